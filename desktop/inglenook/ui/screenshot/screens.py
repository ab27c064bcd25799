"""What each screen shows, and where it is among the pixels of the whole desktop.

Regions are measured in those pixels, so that none is scaled, whatever each screen's zoom.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QGuiApplication, QImage, QPainter, QScreen, QTransform

from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr


@dataclass(frozen=True, slots=True)
class Still:
    screen: QScreen
    image: QImage
    place: QRect


def grab_screens() -> list[Still]:
    """On X11 and Windows, where Qt scales a screen's size but not its position."""
    stills = []
    for screen in QGuiApplication.screens():
        image = screen.grabWindow(0).toImage()
        image.setDevicePixelRatio(1)
        stills.append(Still(screen, image, QRect(screen.geometry().topLeft(), image.size())))
    return _checked(stills)


def split_by_screen(desktop: QImage) -> list[Still]:
    """On Wayland, where one picture holds them all, at the sharpest screen's zoom."""
    whole = QGuiApplication.primaryScreen().virtualGeometry()
    to_pixels = QTransform.fromScale(
        desktop.width() / whole.width(), desktop.height() / whole.height()
    ).translate(-whole.x(), -whole.y())
    screens = QGuiApplication.screens()
    places = (to_pixels.mapRect(QRectF(screen.geometry())).toRect() for screen in screens)
    return _checked([Still(s, desktop.copy(p), p) for s, p in zip(screens, places, strict=True)])


def cut_out(stills: Sequence[Still], region: QRect) -> QImage:
    shown = QRect()
    for still in stills:
        shown |= still.place & region
    image = QImage(shown.size(), QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.black)  # beside a screen that is shorter than its neighbour
    with QPainter(image) as painter:
        for still in stills:
            painter.drawImage(still.place.topLeft() - shown.topLeft(), still.image)
    return image


def _checked(stills: list[Still]) -> list[Still]:
    if any(still.image.isNull() for still in stills):
        raise InglenookError(
            tr("Take a screenshot as you usually do, and paste it. This one failed.")
        )
    return stills

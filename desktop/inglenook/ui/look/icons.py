"""Line icons on a 24-unit grid, drawn in whichever colour is asked for."""

from functools import cache

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QIcon, QImage, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from inglenook.common.paths import RESOURCES

_PATHS = {
    "plus": "M12 5v14M5 12h14",
    "minus": "M5 12h14",
    "close": "M7 7l10 10M17 7L7 17",
    "check": "M5 12.5l4.5 4.5L19 7.5",
    "down": "M7.5 10l4.5 4.5 4.5-4.5",
    "up": "M7.5 14l4.5-4.5 4.5 4.5",
    "left": "M14 7.5L9.5 12l4.5 4.5",
    "right": "M10 7.5l4.5 4.5-4.5 4.5",
    "send": "M12 19V5M6 11l6-6 6 6",
    "latest": "M12 5v14M6 13l6 6 6-6",
    "stop": "M8 8h8v8H8zM10 10h4v4h-4zM12 11v2",
    "copy": "M11 9h7a2 2 0 0 1 2 2v7a2 2 0 0 1-2 2h-7a2 2 0 0 1-2-2v-7a2 2 0 0 1 2-2z"
    "M5 15V7a2 2 0 0 1 2-2h8",
    "again": "M19 13a7 7 0 1 1-2.5-6.4L19 9M19 4.5V9h-4.5",
    "edit": "M5 19l1-4.5L15.5 5a2.5 2.5 0 0 1 3.5 3.5L9.5 18zM14 6.5l3.5 3.5",
    "sliders": "M4 8h9M17 8h3M4 16h3M11 16h9M13 8a2 2 0 1 0 4 0a2 2 0 1 0-4 0"
    "M7 16a2 2 0 1 0 4 0a2 2 0 1 0-4 0",
    "menu": "M5 7h14M5 12h14M5 17h14",
    "sidebar": "M6 5h12a2 2 0 0 1 2 2v10a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2V7a2 2 0 0 1 2-2zM10 5v14",
    "more": "M5.5 12h1M11.5 12h1M17.5 12h1",
    "eye": "M3 12c2-4 5-6 9-6s7 2 9 6c-2 4-5 6-9 6s-7-2-9-6z"
    "M9.5 12a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0",
    "file": "M13 4H8a2 2 0 0 0-2 2v12a2 2 0 0 0 2 2h8a2 2 0 0 0 2-2V9zM13 4v5h5",
    "folder": "M4 7a2 2 0 0 1 2-2h4l2 2.5h6a2 2 0 0 1 2 2V17a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2z",
    "pin": "M9 4h6l-.5 6 3 4h-11l3-4zM12 14v6",
    "globe": "M4 12a8 8 0 1 0 16 0a8 8 0 1 0-16 0M4 12h16"
    "M12 4c-4.5 4.5-4.5 11.5 0 16M12 4c4.5 4.5 4.5 11.5 0 16",
    "wrench": "M15.5 4.2a5 5 0 0 0-5.2 6.7l-5.6 5.6a2 2 0 0 0 2.8 2.8l5.6-5.6a5 5 0 0 0 6.7-5.2"
    "l-3 3-3.3-1-1-3.3z",
    "bookmark": "M7 4h10v16l-5-4-5 4z",
    "speaker": "M4 10h3l5-4v12l-5-4H4zM16 9.5a4 4 0 0 1 0 5",
    "microphone": "M9 7a3 3 0 0 1 6 0v4a3 3 0 0 1-6 0zM6 11a6 6 0 0 0 12 0M12 17v3.5",
    "play": "M9 6.5v11l9-5.5zM11 10v4l3.5-2z",
    "pause": "M8.5 7v10h1V7zM14.5 7v10h1V7z",
    "search": "M4.5 10.5a6 6 0 1 0 12 0a6 6 0 1 0-12 0M15 15l4.5 4.5",
    "chat": "M7 5h10a3 3 0 0 1 3 3v5a3 3 0 0 1-3 3h-6l-4 3.5V16a3 3 0 0 1-3-3V8a3 3 0 0 1 3-3z",
    "bold": "M8 5h5a3.5 3.5 0 0 1 0 7H8zM8 12h6a3.5 3.5 0 0 1 0 7H8z",
    "italic": "M11 5h6M7 19h6M14 5l-4 14",
    "table": "M6 5h12a2 2 0 0 1 2 2v10a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2V7a2 2 0 0 1 2-2z"
    "M4 10h16M11 5v14",
    "undo": "M9 6l-4 4 4 4M5 10h10a4 4 0 0 1 0 8h-3",
    "redo": "M15 6l4 4-4 4M19 10H9a4 4 0 0 0 0 8h3",
    "talk": "M4.5 10.5v3M8.3 7.5v9M12 4.5v15M15.7 8.5v7M19.5 10.5v3",
    "clock": "M4 12a8 8 0 1 0 16 0a8 8 0 1 0-16 0M12 8v4.5l3 1.5",
}


@cache
def _renderer(name: str, colour: str) -> QSvgRenderer:
    return QSvgRenderer(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><path d="{_PATHS[name]}" '
        f'fill="none" stroke="{colour}" stroke-width="1.9" stroke-linecap="round" '
        'stroke-linejoin="round"/></svg>'.encode()
    )


def draw_icon(painter: QPainter, name: str, box: QRectF, colour: str, size: int = 16) -> None:
    """In the middle of `box`."""
    centre = box.center()
    left, top = round(centre.x() - size / 2), round(centre.y() - size / 2)
    _renderer(name, colour).render(painter, QRectF(left, top, size, size))


def svg_image(svg: str, width: int, height: int) -> QImage:
    image = QImage(width, height, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(svg.encode()).render(painter, QRectF(image.rect()))
    return image


def line_icon(name: str, colour: str) -> QIcon:
    """For Qt's own widgets."""
    picture = QPixmap(64, 64)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        _renderer(name, colour).render(painter)
    return QIcon(picture)


def app_icon() -> QIcon:
    return QIcon(str(RESOURCES / "inglenook.svg"))

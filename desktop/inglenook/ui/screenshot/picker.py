"""Covers each screen with its still, on which a region is dragged out."""

import asyncio
from collections.abc import Sequence

from PySide6.QtCore import QObject, QPoint, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import (
    QCloseEvent,
    QColor,
    QCursor,
    QGuiApplication,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QRegion,
    QTransform,
)
from PySide6.QtWidgets import QApplication, QWidget

from inglenook.common.translation import tr
from inglenook.ui.look import theme
from inglenook.ui.screenshot.screens import Still

HINT = tr("Drag over what you want to ask about. Enter takes the whole screen, and Esc cancels.")
_SMALLEST = 6  # less is a click


class _Selection(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.region = QRect()
        self.chosen: asyncio.Future[QRect | None] = asyncio.get_running_loop().create_future()

    def show(self, region: QRect) -> None:
        self.region = region
        self.changed.emit()

    def end(self, region: QRect | None) -> None:
        if not self.chosen.done():
            self.chosen.set_result(region)


class Cover(QWidget):
    def __init__(self, still: Still, selection: _Selection) -> None:
        super().__init__(
            None, Qt.WindowType.FramelessWindowHint | Qt.WindowType.WindowStaysOnTopHint
        )
        self.setWindowTitle(tr("Screenshot – Inglenook"))
        self.setAccessibleDescription(HINT)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setScreen(still.screen)
        self.setGeometry(still.screen.geometry())
        self.still = still
        self._selection = selection
        self._start: QPoint | None = None
        self._is_entered = False
        selection.changed.connect(self.update)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() is Qt.MouseButton.LeftButton:
            self._start = self._on_desktop(event.position())
        else:
            self._selection.end(None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Every move comes here until the button is let go, also from over another screen."""
        if self._start is not None:
            end = self._on_desktop(event.position())
            self._selection.show(QRectF(self._start, end).normalized().toRect())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        region, self._start = self._selection.region, None
        if min(region.width(), region.height()) >= _SMALLEST:
            self._selection.end(region)
        else:
            self._selection.show(QRect())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._selection.end(None)
        self._is_entered |= _is_enter(event)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        """Not before, or an Enter that is held would go on to send the picture."""
        if self._is_entered and _is_enter(event):
            self._selection.end(self.still.place)

    def closeEvent(self, _event: QCloseEvent) -> None:
        self._selection.end(None)

    def paintEvent(self, _event: QPaintEvent) -> None:
        colours, region = theme.colours(), self._selection.region
        box = self._to_desktop().inverted()[0].mapRect(QRectF(region))
        with QPainter(self) as painter:
            painter.drawImage(self.rect(), self.still.image)
            painter.setClipRegion(QRegion(self.rect()).subtracted(box.toRect()))
            painter.fillRect(self.rect(), QColor(0, 0, 0, 110))
            if region.isEmpty():
                self._paint_hint(painter)
            else:
                painter.setPen(QPen(QColor(colours.accent), 4))
                painter.drawRect(box)

    def _paint_hint(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(theme.font(theme.CONTROL))
        flags = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap
        words = painter.boundingRect(self.rect().adjusted(40, 48, -40, 0), flags, HINT)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.colours().background))
        painter.drawRoundedRect(words.adjusted(-18, -10, 18, 10), 12, 12)
        painter.setPen(QColor(theme.colours().text))
        painter.drawText(words, flags, HINT)

    def _on_desktop(self, point: QPointF) -> QPoint:
        return self._to_desktop().map(point).toPoint()

    def _to_desktop(self) -> QTransform:
        place = self.still.place
        moved = QTransform.fromTranslate(place.x(), place.y())
        return moved.scale(place.width() / self.width(), place.height() / self.height())


def _is_enter(event: QKeyEvent) -> bool:
    return event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not event.isAutoRepeat()


async def pick_region(stills: Sequence[Still]) -> QRect | None:
    """In the desktop's pixels. None if it was cancelled."""
    selection, pointed_at = _Selection(), QGuiApplication.screenAt(QCursor.pos())
    covers = [Cover(still, selection) for still in stills]
    covers.sort(key=lambda cover: cover.still.screen is pointed_at)
    try:
        for cover in covers:
            cover.showFullScreen()
        covers[-1].activateWindow()
        return await selection.chosen
    finally:
        for cover in covers:
            cover.hide()
            cover.deleteLater()


def cancel_picking() -> None:
    for widget in QApplication.topLevelWidgets():
        if isinstance(widget, Cover):
            widget.close()

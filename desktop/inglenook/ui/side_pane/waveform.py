"""A recording's waveform, as a slider."""

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSlider

from inglenook.common.translation import tr
from inglenook.ui.look import theme


class Waveform(QSlider):
    """In tenths of a second."""

    sought = Signal(float)  # seconds

    def __init__(self, seconds: float) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.bars = b""
        self.setAccessibleName(tr("Place in the recording"))
        self.setRange(0, max(round(seconds * 10), 1))
        self.setSingleStep(50)
        self.setPageStep(300)
        self.setFixedHeight(44)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.actionTriggered.connect(lambda: self.sought.emit(self.sliderPosition() / 10))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setValue(round(event.position().x() / self.width() * self.maximum()))
        self.sought.emit(self.value() / 10)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def paintEvent(self, _event: QPaintEvent) -> None:
        colours, played = theme.colours(), self.width() * self.value() / self.maximum()
        step = self.width() / max(len(self.bars), 1)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for number, bar in enumerate(self.bars):
                height, left = 3 + 30 * bar / 255, (number + 0.25) * step
                painter.setBrush(QColor(colours.accent if left < played else colours.secondary))
                painter.drawRoundedRect(QRectF(left, 22 - height / 2, step / 2, height), 1.5, 1.5)
            if self.hasFocus():
                painter.setPen(QColor(colours.accent))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)

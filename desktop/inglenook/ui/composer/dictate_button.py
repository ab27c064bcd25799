"""The microphone button, which becomes a level meter while it listens."""

from collections import deque

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from inglenook.common.translation import tr
from inglenook.ui.widgets.buttons import Button, Look

_BARS = 5


class DictateButton(Button):
    def __init__(self) -> None:
        super().__init__(icon="microphone", height=32)
        self.radius = 16
        self.levels = deque([0.0] * _BARS, _BARS)
        self.show_state(listening=False)

    def show_state(self, *, listening: bool, working: bool = False) -> None:
        self.listening = listening
        self.look = Look.FILLED if listening else Look.QUIET
        self.icon_name = "more" if working else "microphone"
        self.levels.extend([0.0] * _BARS)
        idle = tr("Writing out what you said") if working else tr("Dictate")
        self.set_tip(tr("Finish dictating (Esc discards it)") if listening else idle)
        self.update()

    def show_level(self, level: float) -> None:
        self.levels.append(level)
        self.update()

    def paint_face(self, painter: QPainter, ink: str) -> None:
        if not self.listening:
            super().paint_face(painter, ink)
            return
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(ink))
        for number, level in enumerate(self.levels):
            height = 3 + 15 * level
            painter.drawRoundedRect(QRectF(7 + 4 * number, 16 - height / 2, 2, height), 1, 1)

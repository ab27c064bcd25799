"""What an answer is waiting for, and after a while how long it has."""

import time

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from inglenook.ui.look import theme
from inglenook.ui.widgets.text import ElidedLabel

PATIENCE_SECONDS = 10


class Activity(ElidedLabel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(size=theme.BODY, tone="secondary")
        self.setParent(parent)
        self._words, self._since = "", 0.0
        self._timer = QTimer(self, interval=1000)
        self._timer.timeout.connect(self._show_time)

    def show_words(self, words: str) -> None:
        """Nothing hides it."""
        self.setVisible(bool(words))
        if words != self._words:
            self._words, self._since = words, time.monotonic()
            self._timer.start() if words else self._timer.stop()
            self._show_time()

    def _show_time(self) -> None:
        waited = int(time.monotonic() - self._since)
        clock = f" {waited // 60}:{waited % 60:02}" if waited >= PATIENCE_SECONDS else ""
        self.setText(f"{self._words}…{clock}")

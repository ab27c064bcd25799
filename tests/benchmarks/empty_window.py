"""The floor: an empty PySide6 window."""

import json
import time

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QWidget


class Window(QWidget):
    def paintEvent(self, _event):
        self.painted = getattr(self, "painted", time.monotonic())
        QTimer.singleShot(300, app.quit)


app = QApplication([])
window = Window()
window.resize(1180, 780)
window.show()
app.exec()

import psutil  # noqa: E402  (after the clock has stopped)

print(json.dumps({"window": window.painted, "memory": psutil.Process().memory_full_info().pss}))

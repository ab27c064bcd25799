"""Starts the real app, and prints when its text box and its last chat had been painted.

It imports nothing ahead of the app, and types a key at the first frame.
"""

import json
import sys
import time

from inglenook.cli import main
from inglenook.ui.app.frame import Frame

moments = {"key": 0}


def watch(frame, show=Frame.show_where_it_was):
    from PySide6.QtCore import QEvent, Qt, QTimer
    from PySide6.QtGui import QKeyEvent

    def tick():
        now = time.monotonic()
        moments["key"], frame.ticked = max(moments["key"], now - frame.ticked), now

    def on_paint():
        window = frame._content
        if "window" not in moments:
            QTimer.singleShot(0, after_first_frame)
        elif hasattr(window, "chat") and window.chat.pane.transcript.rows:
            assert window.sidebar.model.lines
            QTimer.singleShot(0, after_last_chat)

    def after_first_frame():
        key = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_A, Qt.KeyboardModifier.NoModifier, "a")
        assert frame.focusWidget() is frame.editor
        frame.editor.event(key)
        frame.ticked = moments.setdefault("window", time.monotonic())
        timer.start()

    def after_last_chat():
        if "thread" not in moments:
            moments["thread"] = time.monotonic()
            timer.stop()
            assert frame.editor.toPlainText().endswith("a")
            frame.editor.clear()
            frame._content.quit_wanted.emit()

    timer = QTimer(frame, interval=5, timeout=tick)
    frame.painted.connect(on_paint)
    show(frame)


Frame.show_where_it_was = watch
status = main([])
print(json.dumps(moments))
sys.exit(status)

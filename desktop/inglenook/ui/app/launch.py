"""Paints a window that takes typing, and only then loads the rest of the app.

Every module that this imports is paid for before the first frame.
"""

import signal
from importlib import import_module

from PySide6.QtCore import QEventLoop, QTimer

from inglenook.common.errors import InglenookError
from inglenook.common.paths import Home
from inglenook.store.settings import DEFAULTS, load_settings
from inglenook.ui.app.application import Application
from inglenook.ui.app.frame import Frame
from inglenook.ui.app.instance import Instance, LaunchRequest
from inglenook.ui.look.theme import Theme

# In steps, with a turn of the event loop after each, so that typing shows meanwhile.
_STEPS = (
    "asyncio",
    "inglenook.chats.updates",
    "inglenook.ui.bridge.engine_client",
    "inglenook.ui.transcript.view",
    "inglenook.ui.chat.widgets.pane",
    "inglenook.ui.app.running",
    # Their own threads would take longer over these, in fighting for the interpreter's lock.
    "inglenook.engine",
    "inglenook.markdown.stream",
)
_PAINT_MS = 500  # a window that starts minimised paints nothing


def run_window(home: Home, request: LaunchRequest) -> int:
    app, instance = Application(), Instance(home)
    if not instance.claim(request):
        return 0
    try:
        if request.quit:
            return 0
        try:
            settings = load_settings(home.settings)
        except InglenookError:  # the engine reports it, in the window
            settings = DEFAULTS
        theme = Theme(app, settings)
        frame = Frame(home) if request.wants_window else None
        if frame is None or _load_behind(app, frame):
            from inglenook.ui.app.running import run

            run(app, instance, theme, request, frame)
    finally:
        instance.release()
    return 0


def _load_behind(app: Application, frame: Frame) -> bool:
    """False if the user has left meanwhile."""
    loop, steps = QEventLoop(), iter(_STEPS)
    timer = QTimer(loop, interval=_PAINT_MS)

    def step() -> None:
        timer.setInterval(0)
        if name := next(steps, None):
            import_module(name)
        else:
            timer.stop()
            loop.quit()

    timer.timeout.connect(step)
    frame.painted.connect(hurry := lambda: timer.setInterval(0))
    app.quit_wanted.connect(frame.close)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: app.quit_soon())
    frame.show_where_it_was()
    timer.start()
    loop.exec()
    frame.painted.disconnect(hurry)
    app.quit_wanted.disconnect(frame.close)
    return frame.isVisible()

"""Starts Qt, and catches every route by which the program can fail."""

import asyncio
import faulthandler
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import qasync
from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from inglenook.errors import InglenookError, Problem
from inglenook.paths import Home
from inglenook.store.settings import DEFAULTS, load_settings
from inglenook.ui.icons import app_icon
from inglenook.ui.instance import Instance, Summons

if TYPE_CHECKING:
    from inglenook.ui.session import Session


class _Application(QApplication):
    """macOS hands over files, and asks for an end, through events."""

    summoned = Signal(object)
    quit_wanted = Signal()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self.summoned.emit(Summons((Path(event.file()),)))
        elif event.type() is QEvent.Type.Quit:
            self.quit_wanted.emit()
        else:
            return super().event(event)
        return True


def prepare(app: QApplication) -> None:
    app.setApplicationName("Inglenook")
    app.setDesktopFileName("inglenook")
    app.setStyle("Fusion")
    app.setWindowIcon(app_icon())
    app.setQuitOnLastWindowClosed(False)  # the engine closes first
    # Each call into Qt gives up the interpreter's lock, and waits this long to get it back.
    sys.setswitchinterval(0.0005)


def run_window(home: Home, summons: Summons) -> int:
    app = _Application(["inglenook"])
    prepare(app)
    instance = Instance(home)
    if not instance.claim(summons):
        return 0
    try:
        with asyncio.Runner(loop_factory=lambda: qasync.QEventLoop(app)) as runner:
            runner.run(_run(app, home, summons, instance))
    finally:
        instance.release()
    return 0


async def _run(app: _Application, home: Home, summons: Summons, instance: Instance) -> None:
    # Only now, so that a launch that hands over, as `inglenook quick` does, is soon done.
    from inglenook.ui.session import Session
    from inglenook.ui.theme import Theme
    from inglenook.ui.windows import Windows

    try:
        settings = load_settings(home.settings)
    except InglenookError:  # the engine reports it, in the window
        settings = DEFAULTS
    session = Session(home, settings)
    windows = Windows(session, Theme(app, settings))
    window = windows.show_first() if summons.wants_window else None
    app.summoned.connect(windows.summon)
    app.quit_wanted.connect(windows.quit)
    instance.summoned.connect(windows.summon)
    for number in (signal.SIGINT, signal.SIGTERM):
        with suppress(NotImplementedError):  # on Windows
            asyncio.get_running_loop().add_signal_handler(number, windows.quit)
    try:
        if window:
            await window.first_frame()
        windows.start(summons)
        _catch_failures(session)
        await windows.all_closed.wait()
    finally:
        instance.stop_listening()
        await windows.shut_down()


def _catch_failures(session: "Session") -> None:
    sys.excepthook = lambda _kind, error, _trace: session.report(error)
    threading.excepthook = lambda hook: session.report(hook.exc_value or hook.exc_type())
    asyncio.get_running_loop().set_exception_handler(
        lambda _loop, context: session.report(
            context.get("exception") or RuntimeError(context["message"])
        )
    )
    # A crash in native code can only be told of at the next launch.
    log = session.home.logs / "crash.log"
    with suppress(OSError):
        if log.exists() and log.stat().st_size:
            kept = log.replace(log.with_name("last-crash.log"))
            session.troubled.emit(Problem(f"Inglenook crashed last time. The details: {kept}"))
        faulthandler.enable(log.open("w"))

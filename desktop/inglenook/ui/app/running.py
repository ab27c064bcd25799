"""The app from its second frame on: the event loop, and every route by which it can fail."""

import asyncio
import faulthandler
import gc
import signal
import sys
import threading
from contextlib import suppress

import qasync

from inglenook.common.errors import Problem
from inglenook.common.translation import tr
from inglenook.ui.app.application import Application
from inglenook.ui.app.frame import Frame
from inglenook.ui.app.instance import Instance, LaunchRequest
from inglenook.ui.app.open_windows import Windows
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.look.icons import app_icon
from inglenook.ui.look.theme import Theme


def run(
    app: Application,
    instance: Instance,
    theme: Theme,
    request: LaunchRequest,
    frame: Frame | None,
) -> None:
    async def until_closed() -> None:
        if app.is_quit_wanted:
            return
        app.setWindowIcon(app_icon())
        client = EngineClient(instance.home, theme.settings)
        windows = Windows(client, theme)
        app.quit_wanted.connect(windows.quit)
        if sys.platform == "darwin":
            app.applicationStateChanged.connect(windows.reopen_from_dock)
        instance.requested.connect(windows.take_request)
        for number in (signal.SIGINT, signal.SIGTERM):
            with suppress(NotImplementedError):  # on Windows
                asyncio.get_running_loop().add_signal_handler(number, windows.quit)
        try:
            windows.start(request, frame)
            app.hand_files_to(windows.take_request)
            _catch_failures(client)
            await windows.first_chat_shown.wait()
            instance.listen()
            gc.freeze()
            gc.set_threshold(700, 10, 10_000)  # a full collection stops every thread, for frames
            gc.enable()
            await windows.all_closed.wait()
        finally:
            instance.stop_listening()
            await windows.shut_down()

    with asyncio.Runner(loop_factory=lambda: qasync.QEventLoop(app)) as runner:
        runner.run(until_closed())


def _catch_failures(client: EngineClient) -> None:
    sys.excepthook = lambda _kind, error, _trace: client.report(error)
    threading.excepthook = lambda hook: client.report(hook.exc_value or hook.exc_type())
    asyncio.get_running_loop().set_exception_handler(
        lambda _loop, context: client.report(
            context.get("exception") or RuntimeError(context["message"])
        )
    )
    # A crash in native code can only be told of at the next launch.
    log = client.home.logs / "crash.log"
    with suppress(OSError):
        if log.exists() and log.stat().st_size:
            kept = log.replace(log.with_name("last-crash.log"))
            client.troubled.emit(
                Problem(tr("Inglenook crashed last time. Details are in {kept}", kept=kept))
            )
        faulthandler.enable(log.open("w"))

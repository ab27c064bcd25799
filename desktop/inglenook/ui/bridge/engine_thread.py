"""The thread that runs the engine. Requests cross as awaitables, events as queued signals."""

import asyncio
import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QThread, Signal

from inglenook.common.errors import InglenookError
from inglenook.common.logs import log
from inglenook.common.paths import Home

if TYPE_CHECKING:
    from inglenook.common.serving import Server
    from inglenook.engine import Engine

T = TypeVar("T")


class EngineThread(QThread):
    announced = Signal(object)  # an Event
    crashed = Signal(object)  # an exception that nothing was waiting for

    def __init__(self, home: Home) -> None:
        super().__init__()
        self.setObjectName("engine")
        self._home = home
        self._engine: Engine | None = None
        self._api: Server | None = None
        self._api_changing = asyncio.Lock()
        self._loop = asyncio.new_event_loop()
        self._loop.set_exception_handler(self._unhandled)
        self._stopping = asyncio.Event()
        self._reopened: asyncio.Event | None = None  # set up while the engine is kept closed
        self._calls: set[asyncio.Task[Any]] = set()

    def call(self, work: Callable[["Engine"], Any]) -> asyncio.Future[Any]:
        """Runs `work` on the engine's thread. Calls begin in the order they are made."""
        return asyncio.wrap_future(asyncio.run_coroutine_threadsafe(self._do(work), self._loop))

    def while_closed(self, work: Callable[[], T]) -> asyncio.Future[T]:
        """Runs `work` on a worker, with no engine. The next call opens a new one."""
        return asyncio.wrap_future(
            asyncio.run_coroutine_threadsafe(self._while_closed(work), self._loop)
        )

    def follow_api_setting(self) -> asyncio.Future[None]:
        """Starts, moves or stops the HTTP API."""
        return self.call(self._follow_api_setting)

    async def _follow_api_setting(self, engine: "Engine") -> None:
        async with self._api_changing:
            settings = engine.settings
            if self._api and not (settings.api_enabled and self._api.port == settings.api_port):
                await self._api.close()
                self._api = None
            if settings.api_enabled and self._api is None:
                from inglenook.api.server import start_api

                self._api = start_api(engine, "127.0.0.1", settings.api_port, log.warning)

    async def stop(self) -> None:
        """After the calls already made."""
        if not self.isRunning():
            self.start()
        self._loop.call_soon_threadsafe(self._stopping.set)
        await asyncio.to_thread(self.wait)

    def run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._serve())

    async def _serve(self) -> None:
        await self._stopping.wait()
        if self._reopened:
            await self._reopened.wait()
        await self._close()

    async def _close(self) -> None:
        api, engine, self._api, self._engine = self._api, self._engine, None, None
        if api:
            await api.close()
        if engine:
            await engine.close()

    async def _while_closed(self, work: Callable[[], T]) -> T:
        self._reopened = reopened = asyncio.Event()
        try:
            for call in self._calls:
                call.cancel()
            await asyncio.gather(*self._calls, return_exceptions=True)
            with suppress(InglenookError):  # its database may be what is damaged
                await self._close()
            return await asyncio.to_thread(work)
        finally:
            self._reopened = None
            reopened.set()

    async def _do(self, work: Callable[["Engine"], Any]) -> Any:
        while self._reopened:
            await self._reopened.wait()
        # Opened by the first call, so that a failure has someone to tell, and Retry tries again.
        if self._engine is None:
            from inglenook.engine import Engine

            self._engine = Engine(self._home, self.announced.emit)
        result = work(self._engine)
        if not inspect.iscoroutine(result):
            return result
        call = asyncio.current_task()
        assert call
        self._calls.add(call)
        call.add_done_callback(self._calls.discard)
        return await result

    def _unhandled(self, _loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        self.crashed.emit(context.get("exception") or RuntimeError(context["message"]))

"""The thread that runs the engine. Requests cross as awaitables, events as queued signals."""

import asyncio
import inspect
from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any, TypeVar, overload

from PySide6.QtCore import QThread, Signal

from inglenook.paths import Home

if TYPE_CHECKING:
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
        self._loop = asyncio.new_event_loop()
        self._loop.set_exception_handler(self._unhandled)
        self._stopping = asyncio.Event()

    @overload
    def call(self, work: Callable[["Engine"], Coroutine[Any, Any, T]]) -> asyncio.Future[T]: ...

    @overload
    def call(self, work: Callable[["Engine"], T]) -> asyncio.Future[T]: ...

    def call(self, work: Callable[["Engine"], Any]) -> asyncio.Future[Any]:
        """Runs `work` on the engine's thread. Calls begin in the order they are made."""
        return asyncio.wrap_future(asyncio.run_coroutine_threadsafe(self._do(work), self._loop))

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
        if self._engine:
            await self._engine.close()

    async def _do(self, work: Callable[["Engine"], Any]) -> Any:
        # Opened by the first call, so that a failure has someone to tell, and Retry tries again.
        if self._engine is None:
            from inglenook.engine import Engine

            self._engine = Engine(self._home, self.announced.emit)
        result = work(self._engine)
        return await result if inspect.iscoroutine(result) else result

    def _unhandled(self, _loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        self.crashed.emit(context.get("exception") or RuntimeError(context["message"]))

"""Background work with a default way to fail: the user is told."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from inglenook.common.errors import Problem
from inglenook.common.logs import explain

T = TypeVar("T")


class Tasks:
    def __init__(self, on_problem: Callable[[Problem], None]) -> None:
        self.on_problem = on_problem
        self._running: set[asyncio.Future[Any]] = set()

    def start(self, work: Awaitable[T]) -> asyncio.Future[T]:
        task = asyncio.ensure_future(work)
        self._running.add(task)
        task.add_done_callback(self._finished)
        return task

    async def finish(self) -> None:
        """Waits for what is under way, and for what that starts."""
        while self._running:
            await asyncio.wait(self._running)

    def cancel(self) -> None:
        for task in self._running:
            task.cancel()

    def _finished(self, task: asyncio.Future[Any]) -> None:
        self._running.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self.on_problem(explain(error))

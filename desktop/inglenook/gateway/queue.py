"""A bounded line in front of Ollama, in which everyone knows their place."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from inglenook.errors import InglenookError, Remedy

OnPosition = Callable[[int], None]  # 1 is next


class QueueFullError(InglenookError):
    def __init__(self) -> None:
        super().__init__(
            "Too many questions are waiting. Let one finish or stop one, then try again.",
            Remedy.WAIT,
        )


class Queue:
    def __init__(self, concurrency: int, max_size: int, on_change: Callable[[], None]) -> None:
        self._concurrency = concurrency
        self._max_size = max_size
        self._on_change = on_change
        self._line: dict[asyncio.Event, OnPosition] = {}
        self.running = 0

    @property
    def waiting(self) -> int:
        return len(self._line)

    def resize(self, concurrency: int, max_size: int) -> None:
        self._concurrency, self._max_size = concurrency, max_size
        self._advance()

    @asynccontextmanager
    async def slot(self, on_position: OnPosition = lambda _: None) -> AsyncIterator[None]:
        if self.running >= self._concurrency and self.waiting >= self._max_size:
            raise QueueFullError
        admitted = asyncio.Event()
        self._line[admitted] = on_position
        try:
            self._advance()
            await admitted.wait()
            yield
        finally:
            if admitted.is_set():
                self.running -= 1
            else:
                del self._line[admitted]
            self._advance()

    def _advance(self) -> None:
        while self._line and self.running < self._concurrency:
            first = next(iter(self._line))
            del self._line[first]
            self.running += 1
            first.set()
        for position, on_position in enumerate(self._line.values(), start=1):
            on_position(position)
        self._on_change()

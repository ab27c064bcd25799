"""A bounded line in front of Ollama, in which everyone knows their place."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from enum import IntEnum, auto
from itertools import count

from inglenook.common.errors import InglenookError, Remedy
from inglenook.common.translation import tr

_numbers = count()


class Priority(IntEnum):
    SIDE_QUESTION = auto()  # joins no line, so that it can be asked during an answer
    QUESTION = auto()
    IDLE = auto()


@dataclass(slots=True)
class Ticket:
    """One piece of work's place in the line, which holds for all its calls."""

    thread_id: str = ""
    priority: Priority = Priority.QUESTION
    on_wait: Callable[[str], None] = lambda _: None  # hears what for, and then an empty string
    number: int = field(default_factory=lambda: next(_numbers))
    served: bool = False  # work that has begun is not turned away
    group: str = ""  # work of one group shares a slot
    has_draft: bool = False  # it holds what the user has not sent yet


class QueueFullError(InglenookError):
    def __init__(self) -> None:
        super().__init__(
            tr("Too many questions are waiting. Let one finish or stop one, then try again."),
            Remedy.WAIT,
        )


class Queue:
    def __init__(self, concurrency: int, max_size: int, on_change: Callable[[], None]) -> None:
        self._concurrency = concurrency
        self._max_size = max_size
        self._on_change = on_change
        self._line: dict[asyncio.Event, Ticket] = {}
        self._admitted: dict[asyncio.Event, Ticket] = {}
        self._empty = asyncio.Event()
        self._empty.set()

    @property
    def running(self) -> int:
        return len({ticket.group or key for key, ticket in self._admitted.items()})

    @property
    def waiting(self) -> int:
        return len(self._line)

    async def until_empty(self) -> None:
        await self._empty.wait()

    def resize(self, concurrency: int, max_size: int) -> None:
        self._concurrency, self._max_size = concurrency, max_size
        self._advance()

    @asynccontextmanager
    async def slot(self, ticket: Ticket) -> AsyncIterator[None]:
        if ticket.priority is Priority.SIDE_QUESTION:
            yield
            return
        is_full = self.running >= self._concurrency and self.waiting >= self._max_size
        if is_full and not (ticket.served or self._has_slot(ticket)):
            raise QueueFullError
        admitted = asyncio.Event()
        self._line[admitted] = ticket
        try:
            self._advance()
            await admitted.wait()
            ticket.served = True
            yield
        finally:
            del (self._admitted if admitted.is_set() else self._line)[admitted]
            self._advance()

    def _has_slot(self, ticket: Ticket) -> bool:
        return bool(ticket.group) and any(t.group == ticket.group for t in self._admitted.values())

    def _advance(self) -> None:
        place = 0
        line = sorted(self._line.items(), key=lambda pair: (pair[1].priority, pair[1].number))
        for admitted, ticket in line:
            if self.running < self._concurrency or self._has_slot(ticket):
                self._admitted[admitted] = self._line.pop(admitted)
                admitted.set()
                continue
            place += 1
            ticket.on_wait(
                tr("Next in line") if place == 1 else tr("Number {place} in line", place=place)
            )
        (self._empty.clear if self.running else self._empty.set)()
        self._on_change()

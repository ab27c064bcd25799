"""Deleting chats, with a way back."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from inglenook.chats.opening import Threads
from inglenook.chats.updates import UNDO_SECONDS, ListChanged, ThreadRemoved
from inglenook.common.errors import InglenookError
from inglenook.common.events import Emit

GRACE_SECONDS = UNDO_SECONDS * 2  # an Undo clicked at the last moment still finds its thread


class Trash:
    def __init__(
        self, threads: Threads, end_work: Callable[[str], Awaitable[None]], emit: Emit
    ) -> None:
        self._threads = threads
        self._end_work = end_work
        self._emit = emit
        self._undoable: dict[str, asyncio.TimerHandle] = {}
        self._erasing: set[asyncio.Task[None]] = set()

    async def put(self, *thread_ids: str) -> None:
        for thread_id in thread_ids:
            await self._end_work(thread_id)
        with self._threads.disk.db.transaction():
            for thread_id in thread_ids:
                self._threads.store_of(thread_id).threads.trash(thread_id)
        later = asyncio.get_running_loop().call_later
        for thread_id in thread_ids:
            self._cancel_timer(thread_id)
            self._undoable[thread_id] = later(GRACE_SECONDS, self._begin_erasing, thread_id)
            self._emit(ThreadRemoved(thread_id))
        self._emit(ListChanged())

    def restore(self, thread_id: str) -> None:
        if thread_id in self._undoable:  # or else part of it is gone already
            self._threads.store_of(thread_id).threads.restore(thread_id)
            self._cancel_timer(thread_id)
            self._emit(ListChanged())

    async def erase(self, thread_id: str) -> None:
        """At once and for good."""
        await self._end_work(thread_id)
        self._emit(ThreadRemoved(thread_id))
        await asyncio.shield(self._begin_erasing(thread_id))

    async def empty_old(self) -> None:
        """What a process that was killed left there."""
        for thread_id in self._threads.disk.threads.trashed(before=time.time() - GRACE_SECONDS):
            await self._erase(thread_id)

    async def close(self) -> None:
        await asyncio.gather(*self._erasing, *map(self._begin_erasing, list(self._undoable)))

    def _begin_erasing(self, thread_id: str) -> asyncio.Task[None]:
        self._cancel_timer(thread_id)
        self._erasing.add(task := asyncio.create_task(self._erase(thread_id)))
        task.add_done_callback(self._erasing.discard)
        return task

    async def _erase(self, thread_id: str) -> None:
        with suppress(InglenookError):  # it stays in the trash until the next launch
            await self._threads.store_of(thread_id).erase_thread(thread_id)
        self._emit(ListChanged())

    def _cancel_timer(self, thread_id: str) -> None:
        if timer := self._undoable.pop(thread_id, None):
            timer.cancel()

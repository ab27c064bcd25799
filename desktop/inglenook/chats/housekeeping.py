"""Housekeeping in the background: leftovers, the index, and the automatic backups."""

import asyncio
import time
from collections.abc import Callable, Collection
from contextlib import suppress

from inglenook.chats.search import Search
from inglenook.chats.trash import Trash
from inglenook.chats.updates import HousekeepingFailed
from inglenook.common.errors import InglenookError
from inglenook.common.events import Emit
from inglenook.common.logs import explain
from inglenook.common.paths import Home
from inglenook.store import backups
from inglenook.store.blobs import FolderBlobs
from inglenook.store.rows.erased import Erased
from inglenook.store.store import Store

EVERY_SECONDS = 30.0
RETRY_SECONDS = 600.0  # what failed may have been a copy of the whole database
_SWEEP_SECONDS = 24 * 3600
_STRAY_FILE_SECONDS = 24 * 3600  # a younger one may be in another process's unsaved draft


class Housekeeping:
    def __init__(
        self,
        home: Home,
        disk: Store,
        files: FolderBlobs,
        trash: Trash,
        search: Search,
        erase_from_backups: Callable[[Collection[Erased]], None],
        emit: Emit,
    ) -> None:
        self._home = home
        self._disk = disk
        self._files = files
        self._trash = trash
        self._search = search
        self._erase_from_backups = erase_from_backups
        self._emit = emit
        self._one_at_a_time = asyncio.Lock()
        self._task: asyncio.Task[None] | None = None

    def start(self, *, at_once: bool = False) -> None:
        """From now on it runs by itself. A command that soon ends never calls this."""
        self._task = self._task or asyncio.create_task(self._run(at_once=at_once))

    async def stop(self) -> None:
        if self._task:
            async with self._one_at_a_time:  # a worker that is copying cannot be cancelled
                self._task.cancel()
            await asyncio.wait([self._task])

    async def sweep(self) -> None:
        """Erases trash from a crash, and files that were attached but never sent."""
        await self._trash.empty_old()
        if not self._home.damaged.exists():  # a database that was set aside may still need them
            before = time.time() - _STRAY_FILE_SECONDS
            await self._disk.remove_unused(
                await asyncio.to_thread(self._files.written_before, before)
            )

    async def tend(self) -> None:
        """It does nothing if nothing has changed."""
        await self._search.catch_up()
        try:
            await self.finish_erasing()
        except InglenookError:
            with suppress(InglenookError):  # one stubborn backup must not stop new ones
                await self._back_up()
            raise
        await self._back_up()

    async def finish_erasing(self) -> None:
        """What was deleted lingers in the index and in the backups. Undo may still need some."""
        async with self._one_at_a_time:
            disk = self._disk
            held = disk.held_for_undo()
            if erased := [each for each in disk.erased.all() if each.id not in held]:
                disk.index.remove_messages([e.id for e in erased if e.kind == "message"])
                await disk.db.purge_index("findable_words")
                await disk.erase_traces(of_memories=True)
                await asyncio.to_thread(self._erase_from_backups, erased)
                disk.erased.remove(erased)

    async def _back_up(self) -> None:
        async with self._one_at_a_time:
            if self._disk.threads.any() and backups.is_due(self._home):
                await asyncio.to_thread(backups.make_if_due, self._home)

    async def _run(self, *, at_once: bool) -> None:
        next_sweep, told = 0.0, None
        while True:
            try:
                if time.monotonic() >= next_sweep:
                    next_sweep = time.monotonic() + _SWEEP_SECONDS
                    await self.sweep()
                await asyncio.sleep(0 if at_once else EVERY_SECONDS)
                at_once = False
                await self.tend()
                told = None
            except Exception as error:  # noqa: BLE001  (it is told, and logged if a bug)
                if (problem := explain(error)) != told:
                    self._emit(HousekeepingFailed(told := problem))
                await asyncio.sleep(RETRY_SECONDS)

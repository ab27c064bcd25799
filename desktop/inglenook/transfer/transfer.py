"""The engine's side of importing and exporting. The code for each loads at its first use."""

import asyncio
import threading
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from inglenook.chats.opening import Threads
from inglenook.chats.updates import ChangedElsewhere, ListChanged
from inglenook.common.events import Emit
from inglenook.common.paths import Home
from inglenook.common.progress import OnProgress, Progress, unwatched
from inglenook.store.backups import Backup
from inglenook.store.rows.erased import Erased
from inglenook.transfer.outcomes import FileKind, Report

if TYPE_CHECKING:
    from inglenook.transfer.chat_page import ChatPage


class _StoppedError(Exception):
    pass


class Transfer:
    def __init__(
        self, home: Home, threads: Threads, size_limit: Callable[[], int], emit: Emit
    ) -> None:
        self._home = home
        self._threads = threads
        self._size_limit = size_limit
        self._emit = emit

    async def identify(self, paths: Sequence[Path]) -> list[FileKind]:
        def look() -> list[FileKind]:
            from inglenook.transfer.sources import identify

            return [identify(path) for path in paths]

        return await asyncio.to_thread(look)

    async def import_chats(
        self, paths: Sequence[Path], on_progress: OnProgress = unwatched
    ) -> Report:
        from inglenook.transfer.importer import Importer

        report = Report()
        try:
            for path in paths:
                await Importer(self._threads.disk, self._size_limit(), report).run(
                    path, on_progress
                )
        finally:
            self._emit(ChangedElsewhere())
            self._emit(ListChanged())
        return report

    async def export_chat(self, thread_id: str, path: Path, other_versions: bool = True) -> None:
        from inglenook.transfer.markdown import write_chat

        store, thread = self._threads.store_of(thread_id), self._threads.thread(thread_id)
        messages = store.messages.tree(thread_id)
        await asyncio.to_thread(write_chat, path, thread, messages, store.blobs, other_versions)

    async def for_page(self, thread_id: str, other_versions: bool) -> "ChatPage":
        """For the window to set out as PDF or HTML."""
        from inglenook.transfer.chat_page import page_of

        store, thread = self._threads.store_of(thread_id), self._threads.thread(thread_id)
        messages = store.messages.tree(thread_id)
        return await asyncio.to_thread(page_of, thread, messages, store.blobs, other_versions)

    async def export_chats(
        self, folder: Path, on_progress: OnProgress = unwatched, only: str | None = None
    ) -> int:
        from inglenook.transfer.markdown import file_name

        threads = [self._threads.thread(only)] if only else self._threads.disk.threads.latest(-1)
        for number, thread in enumerate(threads, start=1):
            on_progress(Progress("Exporting chats", number, len(threads), in_bytes=False))
            await self.export_chat(thread.id, folder / file_name(thread))
        return len(threads)

    async def back_up(self, target: Path, on_progress: OnProgress = unwatched) -> Backup:
        from inglenook.transfer.backup import write_backup

        stopped = threading.Event()

        def report(progress: Progress) -> None:
            if stopped.is_set():
                raise _StoppedError
            on_progress(progress)

        try:
            return await asyncio.to_thread(write_backup, self._home, target, report)
        finally:
            stopped.set()

    def erase_from_backups(self, erased: Collection[Erased]) -> None:
        """It blocks."""
        from inglenook.transfer.erasing_backups import erase_from_backups

        erase_from_backups(self._home, erased)

"""The engine's side of importing and exporting. The code for each loads at its first use."""

import asyncio
import threading
from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from inglenook.chats.opening import Threads
from inglenook.chats.updates import ChangedElsewhere, ListChanged
from inglenook.common.events import Emit
from inglenook.common.paths import Home
from inglenook.common.progress import OnProgress, Progress, unwatched
from inglenook.common.translation import tr
from inglenook.store.backups import Backup
from inglenook.store.records import Message, Thread
from inglenook.store.rows.erased import Erased
from inglenook.store.rows.text_versions import TextVersion, is_file
from inglenook.transfer.outcomes import FileKind, Report

if TYPE_CHECKING:
    from inglenook.transfer.chat_page import ChatPage, Section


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
        """As Word if the path ends so, and otherwise as Markdown."""
        from inglenook.transfer.chat_page import ChatPage

        if path.suffix != ".docx":  # which needs no picture in memory
            thread, sections = self._sections(thread_id, other_versions)
            await self.write_markdown(path, ChatPage(thread, sections, {}, {}))
            return
        from babel import default_locale

        from inglenook.markdown.typesetter import Typesetter
        from inglenook.transfer.page_blocks import blocks_of
        from inglenook.transfer.word import write_word

        page = await self.page_of_chat(thread_id, other_versions)
        with closing(Typesetter()) as typesetter:
            texts = await typesetter.messages([each.message for each in page.sections])
        blocks, is_us = blocks_of(page, texts), (default_locale("LC_PAPER") or "").endswith("_US")
        await asyncio.to_thread(write_word, path, page.thread.title, blocks, is_letter_size=is_us)

    async def write_markdown(self, path: Path, page: "ChatPage") -> None:
        from inglenook.transfer.markdown import write_markdown

        blobs = self._threads.store_of(page.thread.id).blobs
        await asyncio.to_thread(write_markdown, path, page, blobs)

    async def page_of_chat(self, thread_id: str, other_versions: bool) -> "ChatPage":
        from inglenook.transfer.chat_page import page_of

        blobs = self._threads.store_of(thread_id).blobs
        return await asyncio.to_thread(page_of, *self._sections(thread_id, other_versions), blobs)

    async def page_of_answer(self, answer: Message) -> "ChatPage":
        from inglenook.transfer.chat_page import page_alone

        store, thread = (
            self._threads.store_of(answer.thread_id),
            self._threads.thread(answer.thread_id),
        )
        answer = store.messages.get(answer.id) or answer
        return await asyncio.to_thread(page_alone, thread, answer, store.blobs)

    async def page_of_text(self, text: TextVersion) -> "ChatPage":
        """As it now stands."""
        from inglenook.markdown.round_trip import tidied
        from inglenook.transfer.chat_page import as_answer, page_alone

        store, thread = self._threads.store_of(text.thread_id), self._threads.thread(text.thread_id)
        text = store.text_versions.current(thread.id, text.source) or text
        text = replace(text, markdown=await asyncio.to_thread(tidied, text.markdown))
        answer = as_answer(text, store.messages.get(text.source))
        thread, digest = replace(thread, title=text.name), text.source * is_file(text.source)
        return await asyncio.to_thread(page_alone, thread, answer, store.blobs, digest)

    async def export_chats(
        self,
        folder: Path,
        on_progress: OnProgress = unwatched,
        only: str | None = None,
        ending: str = ".md",
    ) -> int:
        from inglenook.transfer.markdown import file_name

        threads = [self._threads.thread(only)] if only else self._threads.disk.threads.latest(-1)
        for number, thread in enumerate(threads, start=1):
            on_progress(Progress(tr("Exporting chats"), number, len(threads), in_bytes=False))
            await self.export_chat(thread.id, folder / file_name(thread, ending))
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

    def _sections(self, thread_id: str, others: bool) -> tuple[Thread, tuple["Section", ...]]:
        from inglenook.transfer.chat_page import sections_of

        store, thread = self._threads.store_of(thread_id), self._threads.thread(thread_id)
        messages, texts = store.messages.tree(thread_id), store.text_versions.current_in(thread_id)
        return thread, tuple(sections_of(thread, messages, texts, others))

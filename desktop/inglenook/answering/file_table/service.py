"""What the window and `inglenook extract` ask of tables from many files."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from inglenook.answering.file_table import columns
from inglenook.answering.file_table.collecting import Collector
from inglenook.answering.file_table.reading import RowReader
from inglenook.answering.file_table.saving import as_corrected, with_cell, with_table
from inglenook.answering.file_table.settling import settled
from inglenook.answering.helper import ModelHelper
from inglenook.answering.options import TurnOptions
from inglenook.answering.services import Services
from inglenook.chats.message_editing import MessageEditor
from inglenook.common.errors import InglenookError
from inglenook.common.intent import Intent
from inglenook.common.phrases import Say
from inglenook.common.translation import tr
from inglenook.composer.snapshot import Snapshot
from inglenook.context.file_text import TextRead, text_read
from inglenook.documents.intake import add_file
from inglenook.store.blobs import MemoryBlobs
from inglenook.store.file_rows import Cell, Column
from inglenook.store.parts import FileTable
from inglenook.store.records import Attachment, Draft, Kind, Message, Thread, new_id
from inglenook.tools.calculator.locale_marks import of_this_computer


class FileTables:
    def __init__(self, services: Services, editor: MessageEditor) -> None:
        self._services = services
        self._editor = editor
        self._changing = asyncio.Lock()

    async def correct(self, answer: Message, row: int, column: int, typed: str | Cell) -> Cell:
        """Returns the cell as it was, for Undo."""
        store = self._services.threads.store_of(answer.thread_id)
        async with self._changing:
            stored = await self._editor.at_rest(answer)
            if not (table := stored.file_table):
                raise InglenookError(tr("That answer has changed meanwhile."))
            old = table.rows[row].cells[column]
            if isinstance(typed, str):
                typed = await asyncio.to_thread(as_corrected, old, typed)
            table = with_cell(table, row, column, typed)
            self._editor.put(await asyncio.to_thread(with_table, store, stored, table))
            await store.remove_unused(each.digest for each in stored.attachments)
        return old

    async def extract(
        self, files: Sequence[tuple[str, Path]], names: Sequence[str], snapshot: Snapshot
    ) -> AsyncIterator[FileTable]:
        """The table after each file. Nothing is stored, and one file is held at a time."""
        services, thread = self._services, Thread(new_id(temporary=True))
        names, question = columns.checked(names), Draft().as_question(thread.id, None)
        if not names:
            raise InglenookError(tr("Name a column, as in --column date."))
        await services.gateway.refresh()
        options = TurnOptions(each=True)
        setup = services.setups.for_question(thread, snapshot, question, Intent(), options)
        wanted = await columns.understood(services.understanding.classify, names)
        collector = Collector(RowReader(services.calls, setup, wanted), of_this_computer())
        vision = partial(ModelHelper.that_sees, services, setup)

        async def text(name: str, path: Path) -> TextRead:
            blobs, limit = MemoryBlobs(), services.gateway.settings.max_upload_bytes
            file = await asyncio.to_thread(add_file, blobs, path, limit, name=name)
            return await text_read(services.ocr, services.transcriber, blobs, file, vision)

        table = FileTable(Say.TEXT(text=""), "", setup.model.name, columns=(*map(Column, names),))
        for done, (name, path) in enumerate(files, start=1):
            rows = await collector.rows_of(
                Attachment("", name, Kind.TEXT, 0), partial(text, name, path)
            )
            title = Say.MADE_TABLE(done=done, count=len(files))
            table = replace(table, title=title, rows=(*table.rows, *rows))
            yield await asyncio.to_thread(settled, replace(table, is_whole=done == len(files)))

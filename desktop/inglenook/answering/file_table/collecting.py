"""A table's rows as they are gathered, one file after another."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from inglenook.answering.file_table.conditions import mentioned
from inglenook.answering.file_table.locating import FileText
from inglenook.answering.file_table.reading import Cells, NoUsableReplyError, RowReader
from inglenook.common.errors import InglenookError, UnwritableError
from inglenook.common.phrases import Say, as_data, from_data
from inglenook.common.stored_names import NOT_READ
from inglenook.context.file_text import TextRead
from inglenook.context.source import key_of
from inglenook.store.file_rows import Cell, Row, cells_stored_as
from inglenook.store.records import Attachment
from inglenook.store.rows.notes import Note, Notes
from inglenook.tools.calculator.locale_marks import Marks

_ALIKE = 3  # values that two files must share to be pointed out


@dataclass(slots=True)
class Collector:
    reader: RowReader
    marks: Marks
    notes: Notes | None = None  # kept with a chat, so that work that was stopped can go on
    names: Sequence[str] = ()  # that the question has
    _first_with: dict[object, Sequence[Row]] = field(default_factory=dict)  # a text, or values

    async def rows_of(self, file: Attachment, text: Callable[[], Awaitable[TextRead]]) -> list[Row]:
        """Trouble with the file becomes its row. Trouble with Ollama is raised."""
        try:
            read = await text()
        except UnwritableError:
            raise
        except InglenookError as error:
            return [self.unread(file.name, str(error), file.digest * (not file.is_stand_in))]
        key = key_of(read.text)
        if first := self._first_with.get(key):
            note = Say.COPY_OF(name=first[0].name)
            return [Row(file.name, file.digest, row.cells, note, False) for row in first]
        try:
            found = await self._cells(read.text, key)
        except NoUsableReplyError as error:
            return [self.unread(file.name, str(error), file.digest)]
        if not read.is_stored:
            found = [tuple(cell._replace(start=0, end=0) for cell in cells) for cells in found]
        # In a list, a name belongs to one row and not to all.
        named = mentioned(self.names, f"{file.name} {read.text}") if len(found) == 1 else ()
        rows = [
            Row(file.name, file.digest, cells, read.note, True, named or self._named_in(cells))
            for cells in found
        ]
        self._first_with[key] = rows
        shown = tuple(cell.shown for cells in found for cell in cells if cell.written)
        first = self._first_with.setdefault(shown, rows) if len(shown) >= _ALIKE else rows
        same = "" if first is rows else Say.SAME_VALUES(name=first[0].name)
        return [row._replace(note=row.note or same) for row in rows]

    def unread(self, name: str, why: str, digest: str = "") -> Row:
        cells = (Cell(),) * len(self.reader.columns)
        return Row(name.removesuffix(NOT_READ), digest, cells, Say.FILE_UNREAD(why=why), False)

    def _named_in(self, cells: Cells) -> tuple[str, ...]:
        return mentioned(self.names, " | ".join(cell.written for cell in cells))

    async def _cells(self, text: str, key: str) -> list[Cells]:
        setup = self.reader.setup
        reading = key_of(repr((setup.model.name, self.reader.columns, key)))
        for note in self.notes.of(reading) if self.notes else ():
            return [cells_stored_as(each) for each in from_data(json.loads(note.text))]
        found = await self.reader.rows(await asyncio.to_thread(FileText, text, self.marks))
        if self.notes:
            self.notes.add(setup.thread.id, reading, Note(0, 1, json.dumps(as_data(found))))
        return found

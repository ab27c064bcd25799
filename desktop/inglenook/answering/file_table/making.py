"""Answering a question with a table."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from inglenook.answering import long_work
from inglenook.answering.file_table import columns, conditions
from inglenook.answering.file_table.choosing import TableJob
from inglenook.answering.file_table.collecting import Collector
from inglenook.answering.file_table.reading import RowReader
from inglenook.answering.file_table.saving import with_table
from inglenook.answering.file_table.settling import settled
from inglenook.answering.helper import ModelHelper
from inglenook.answering.live import LiveAnswer
from inglenook.answering.services import Services
from inglenook.answering.setup import Setup
from inglenook.chats.titles import one_line
from inglenook.chats.updates import Ask
from inglenook.common.errors import InglenookError
from inglenook.common.languages import plain
from inglenook.common.phrases import Say
from inglenook.common.progress import Countdown
from inglenook.common.translation import tr
from inglenook.context import today
from inglenook.context.file_text import TextRead, text_read
from inglenook.store.blobs import Rendition
from inglenook.store.file_rows import Cell, Column, Row
from inglenook.store.parts import FileTable
from inglenook.store.records import Attachment
from inglenook.tools.calculator.locale_marks import of_this_computer

_BYTES_IN_A_TOKEN, _UNREAD_TOKENS, _CELL_TOKENS = 3, 500, 15
_SECONDS_TO_READ_A_PICTURE = 1.5


@dataclass(frozen=True, slots=True)
class TableMaker:
    services: Services
    setup: Setup
    answer: LiveAnswer
    job: TableJob

    async def make(self) -> bool:
        """False if the question asks for nothing that the chat's table lacks."""
        answer, job = self.answer, self.job
        answer.doing(tr("Choosing the columns"))
        if not (names := await self._columns()):
            return False
        answer.update(documents_left_out=True)
        answer.add_part(self._empty(names))
        count, entry = len(job.files), ", ".join(names)
        seconds = await asyncio.to_thread(self._seconds, len(names))
        answer.if_stopped = long_work.STOPPED
        try:
            if long_work.is_long(count, seconds):
                length = Say.TABLE_TAKES(count=count, seconds=round(seconds))
                await long_work.ask_leave(
                    self.setup.store, answer, Ask(length, columns=entry), length
                )
        finally:  # they hold after “Not now” too
            if answer.entered not in ("", entry):
                names = columns.typed_in(answer.entered) or names
                answer.add_part(self._empty(names), instead_of_last=True)
        await self._fill(names)
        return True

    async def _columns(self) -> list[str]:
        job, calls, question = self.job, self.services.calls, self.setup.question
        if job.stopped:
            return [each.name for each in job.stopped.columns]
        names = await columns.asked_for(calls, self.setup, self.services.understanding.classify)
        if job.earlier:
            had = [each.name for each in job.earlier.columns]
            new = [name for name in names if plain(name) in plain(question.content)]
            new = [name for name in new if plain(name) not in map(plain, had)]
            read = {(row.name, row.digest) for row in job.earlier.rows if row.digest}
            wanted = {(each.name, each.digest) for each in job.files if not each.is_stand_in}
            is_more = new or read != wanted or not job.earlier.is_whole
            return columns.checked([*had, *new]) if is_more or self.setup.options.each else []
        with suppress(InglenookError):
            names = names or await columns.suited_to(calls, self.setup, await self._sample())
        if not (names or question.content.strip()):
            raise InglenookError(tr("Say what you want from each file, such as “date and amount”."))
        return names or [one_line(question.content, columns.MAX_NAME).replace(",", "")]

    async def _sample(self) -> str:
        return (await self._text(self.job.files[0])).text

    async def _fill(self, names: Sequence[str]) -> None:
        answer, job, setup = self.answer, self.job, self.setup
        wanted = await columns.understood(self.services.understanding.classify, names)
        reader = RowReader(self.services.calls, setup, wanted)
        question, marks = setup.question.content, await asyncio.to_thread(of_this_computer)
        named = await asyncio.to_thread(conditions.names_asked, question, names)
        collector = Collector(reader, marks, setup.store.notes, named)
        corrected, table = _corrections([job.earlier, job.stopped]), self._empty(names)
        countdown, count = Countdown(0, len(job.files)), len(job.files)
        for done, file in enumerate(job.files):
            await answer.give_way()
            answer.doing(
                countdown.with_time_left(
                    tr("Reading file {done:,} of {count:,}", done=done + 1, count=count), done
                )
            )
            rows = await collector.rows_of(file, partial(self._text, file))
            rows = [_as_corrected(row, n, names, corrected) for n, row in enumerate(rows)]
            title = Say.MADE_TABLE(done=done + 1, count=count)
            table = replace(table, title=title, rows=(*table.rows, *rows))
            answer.add_part(await asyncio.to_thread(settled, table), instead_of_last=True)
        unread = setup.store.space_files.unread_for(setup.thread) if job.is_of_space else []
        rows = [collector.unread(each.name, each.problem) for each in unread]
        if job.earlier and not job.is_of_space:  # those that were never read
            known = {row.name for row in table.rows}
            gone = (row for row in job.earlier.rows if not row.digest and row.name not in known)
            rows += [row._replace(cells=_padded(row, job.earlier, names)) for row in gone]
        asked = conditions.conditions_in(question, table.rows, today.now().date())
        table = replace(table, rows=(*table.rows, *rows), is_whole=True, conditions=asked)
        answer.message = await asyncio.to_thread(with_table, setup.store, answer.message, table)
        answer.if_stopped = None
        setup.store.messages.rewrite(answer.message)

    async def _text(self, file: Attachment) -> TextRead:
        services, setup = self.services, self.setup
        vision = partial(ModelHelper.that_sees, services, setup)
        return await text_read(services.ocr, services.transcriber, setup.store.blobs, file, vision)

    def _empty(self, names: Sequence[str]) -> FileTable:
        title = Say.MADE_TABLE(done=0, count=len(self.job.files))
        return FileTable(title, "", self.setup.model.name, columns=tuple(map(Column, names)))

    def _seconds(self, cells: int) -> float:
        sizes = [self.setup.store.blobs.size(f.digest, Rendition.TEXT) for f in self.job.files]
        read = sum(size // _BYTES_IN_A_TOKEN or _UNREAD_TOKENS for size in sizes)
        helper = ModelHelper(self.services.calls, self.setup)
        seconds = helper.seconds_for(read, len(sizes) * cells * _CELL_TOKENS)
        return seconds + sizes.count(0) * _SECONDS_TO_READ_A_PICTURE


def _corrections(tables: Sequence[FileTable | None]) -> dict[tuple[str, int, str], Cell]:
    """By the file, the row's number among its file's, and the column."""
    found = {}
    for table in filter(None, tables):
        numbers = defaultdict[str, int](int)
        for row in table.rows:
            for column, cell in zip(table.columns, row.cells, strict=True):
                if cell.is_corrected:
                    found[row.digest or row.name, numbers[row.name], column.name] = cell
            numbers[row.name] += 1
    return found


def _as_corrected(
    row: Row, number: int, names: Sequence[str], corrected: dict[tuple[str, int, str], Cell]
) -> Row:
    pairs = zip(names, row.cells, strict=True)
    return row._replace(
        cells=tuple(corrected.get((row.digest or row.name, number, n), c) for n, c in pairs)
    )


def _padded(row: Row, table: FileTable, names: Sequence[str]) -> tuple[Cell, ...]:
    known = {column.name: cell for column, cell in zip(table.columns, row.cells, strict=True)}
    return tuple(known.get(name, Cell()) for name in names)

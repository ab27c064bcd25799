"""A table in its answer, with a copy that queries read. These calls block."""

import io
from dataclasses import replace

from inglenook.answering.file_table import values
from inglenook.answering.file_table.layouts import for_queries
from inglenook.answering.file_table.locating import MOST_CHARACTERS
from inglenook.answering.file_table.settling import settled
from inglenook.common.stored_names import FILE_TABLE
from inglenook.documents import intake
from inglenook.documents.sheets.csv_text import as_csv
from inglenook.store.database import scrub
from inglenook.store.file_rows import Cell, Holds
from inglenook.store.parts import FileTable
from inglenook.store.records import Message
from inglenook.store.store import Store
from inglenook.tools.calculator.locale_marks import of_this_computer


def with_table(store: Store, answer: Message, table: FileTable) -> Message:
    """An unfinished table cannot be queried: its sums would pass for those of all the files."""
    table, attachments = settled(table), []
    if table.is_whole and (queried := for_queries(table)).rows:
        data = as_csv(queried).encode()
        attachments.append(intake.add(store.blobs, FILE_TABLE, io.BytesIO(data), len(data)))
    parts = (table if isinstance(part, FileTable) else part for part in answer.parts)
    return replace(answer, parts=tuple(parts), attachments=tuple(attachments))


def as_corrected(cell: Cell, typed: str) -> Cell:
    """It keeps its place, and its currency unless another is typed."""
    if cell.value and typed == cell.to_edit:  # read again, 1,250 could change its meaning
        return cell._replace(doubt="", is_either=False, is_corrected=True)
    new = values.as_cell(scrub(typed)[:MOST_CHARACTERS], of_this_computer())
    if cell.currency and not new.currency and new.holds in (Holds.MONEY, Holds.NUMBER):
        new = new._replace(holds=Holds.MONEY, currency=cell.currency)
    return new._replace(start=cell.start, end=cell.end, is_corrected=True)


def with_cell(table: FileTable, row: int, column: int, cell: Cell) -> FileTable:
    """A file that could not be read counts once it has been filled in."""
    old, rows = table.rows[row], list(table.rows)
    cells = (*old.cells[:column], cell, *old.cells[column + 1 :])
    is_counted = any(each.written for each in cells) if old.is_unread else old.is_counted
    rows[row] = old._replace(cells=cells, is_counted=is_counted)
    return replace(table, rows=tuple(rows))

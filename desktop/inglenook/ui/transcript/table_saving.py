"""Saving any table of an answer as an Excel or CSV file."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLocale
from PySide6.QtWidgets import QMenu, QWidget

from inglenook.common.errors import Problem
from inglenook.common.translation import tr
from inglenook.documents.sheets.csv_text import as_csv
from inglenook.markdown.citations import without_marks_to_files
from inglenook.markdown.excerpts import table_around
from inglenook.markdown.pieces import Pieces, Table, goes_on
from inglenook.store.parts import ResultTable
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.transcript.clipboard import copy_pieces
from inglenook.ui.widgets.menus import add_item

_KINDS = {tr("Save as Excel…"): "table.xlsx", tr("Save as CSV…"): "table.csv"}


def add_saving(
    menu: QMenu,
    window: QWidget,
    table: Callable[[], ResultTable],
    on_saved: Callable[[Path], object] = lambda _: None,
) -> None:
    """The window owns the dialogs, since a message's widgets go when it scrolls out of sight."""
    from inglenook.ui.widgets.dialog import Question
    from inglenook.ui.widgets.files import pick_new

    decimal = QLocale.system().decimalPoint()  # which the user's spreadsheet expects

    def complain(problem: Problem) -> None:
        Question(window, tr("It was not saved"), problem.text, {}, tr("Close")).open()

    def write(path: Path) -> None:
        from inglenook.transfer.spreadsheets import save

        save(table(), path, decimal)

    async def save(path: Path) -> None:
        await asyncio.to_thread(write, path)
        on_saved(path)

    def start(path: Path) -> None:
        Tasks(complain).start(save(path))

    for label, name in _KINDS.items():
        add_item(menu, label, partial(pick_new, window, label.rstrip("…"), name, start))


def to_paste(table: ResultTable) -> str:
    return as_csv(table, "\t", QLocale.system().decimalPoint())


def tables_in(pieces: Pieces) -> list[Pieces]:
    firsts = (n for n, each in enumerate(pieces) if isinstance(each, Table) and not goes_on(each))
    return [table_around(pieces, first) for first in firsts]


def add_table_items(menu: QMenu, window: QWidget, table: Pieces) -> None:
    """For one that the model wrote."""
    add_item(menu, tr("Copy the table"), partial(copy_pieces, table))
    add_saving(menu, window, partial(_as_cells, table))


def _as_cells(table: Pieces) -> ResultTable:
    from inglenook.markdown.plain_text import words_in

    pieces = (each for each in without_marks_to_files(table) if isinstance(each, Table))
    header, *rows = (tuple(words_in(c).strip() for c in row) for p in pieces for row in p.rows)
    return ResultTable(header, tuple(rows))

"""A table as an Excel or CSV file. These calls block."""

import io
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path

from inglenook.answering.file_table import values
from inglenook.answering.file_table.settling import with_dates_in_order
from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr
from inglenook.documents.sheets.csv_text import as_csv
from inglenook.store.file_rows import Holds
from inglenook.store.files import write_atomically
from inglenook.store.parts import ResultTable
from inglenook.tools.calculator.locale_marks import POINT, of_this_computer
from inglenook.tools.calculator.numerals import marks_shown_by

ENDINGS = (".xlsx", ".csv")
Typed = tuple[str | float | date, str]  # a cell's value, and its number format
_PLAIN = re.compile(r"-?\d+(\.\d+)?(e[-+]?\d\d?)?")
_MOMENT = re.compile(r"(19|2\d)\d\d-\d\d-\d\d[ T]\d\d:\d\d(:\d\d)?")
_MOST_IN_A_CELL, _MOST_DIGITS, _WIDEST = 32_767, 15, 50


def save(table: ResultTable, path: Path, decimal: str = ".") -> None:
    """By its ending. Excel needs the byte order mark to know that a CSV file is UTF-8."""
    if path.suffix.lower() == ".xlsx":
        data = _as_workbook(table)
    else:
        data = as_csv(table, ";" if decimal == "," else ",", decimal).encode("utf-8-sig", "replace")
    write_atomically(path, data, private=False)


def _as_workbook(table: ResultTable) -> bytes:
    from xlsxwriter import Workbook

    if any(len(cell) > _MOST_IN_A_CELL for row in (table.columns, *table.rows) for cell in row):
        raise InglenookError(tr("Save it as CSV. One of its cells is too long for Excel."))
    with Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        sheet, bold, styles = book.add_worksheet(), book.add_format({"bold": True}), {}
        sheet.freeze_panes(1, 0)
        for place, heading in enumerate(table.columns):
            texts = [row[place] for row in table.rows]
            sheet.write_string(0, place, heading, bold)
            sheet.set_column(place, place, min(max(map(len, [heading, *texts])) + 3, _WIDEST))
            cells = _typed(texts, is_numeric=place in table.numeric)
            for number, (value, form) in enumerate(cells, start=1):
                if form not in styles:
                    styles[form] = book.add_format({"num_format": form})
                if not isinstance(value, str):
                    sheet.write(number, place, value, styles[form])
                elif value:  # never as a formula or a link
                    sheet.write_string(number, place, value)
    return file.getvalue()


def _typed(texts: Sequence[str], *, is_numeric: bool) -> list[Typed]:
    """A date that could be read two ways stays text, unless the others show which."""
    marks = POINT if is_numeric else marks_shown_by("\n".join(texts)) or of_this_computer()
    cells = [values.as_cell(text.removesuffix("%"), marks) for text in texts]
    cells, guessed = with_dates_in_order(cells, [""] * len(cells))
    typed = list[Typed]()
    for text, cell in zip(texts, cells, strict=True):
        places = len(cell.value.partition(".")[2])
        form = "0" + f".{'0' * places}" * bool(places)
        if is_numeric and _PLAIN.fullmatch(text) and len(text.partition(".")[0]) <= _MOST_DIGITS:
            typed.append((float(text), form if cell.value else "General"))
        elif moment := _moment(text):
            typed.append((moment, "yyyy-mm-dd hh:mm:ss"))
        elif cell.holds is Holds.DATE and not (cell.is_either and guessed) and cell.value > "1900":
            typed.append(
                (text, "") if text.isdecimal() else (date.fromisoformat(cell.value), "yyyy-mm-dd")
            )
        elif cell.holds in (Holds.TEXT, Holds.DATE):
            typed.append((text, ""))
        elif text.endswith("%"):
            typed.append((float(values.amount_of(cell) / 100), f"{form}%"))
        else:
            typed.append(
                (float(cell.value), f'"{cell.currency} "#,##{form}' if cell.currency else form)
            )
    return typed


def _moment(text: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.fromisoformat(text) if _MOMENT.fullmatch(text) else None
    return None

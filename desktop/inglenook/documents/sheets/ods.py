"""LibreOffice's ODS. It keeps each cell's text as it is shown."""

import re
from collections.abc import Iterator
from functools import partial
from xml.etree.ElementTree import iterparse

from inglenook.common.phrases import Say
from inglenook.documents import notation
from inglenook.documents.file import File
from inglenook.documents.office import open_styles
from inglenook.documents.office import xml_parts as xml
from inglenook.documents.office.open_styles import Styles, words_in
from inglenook.documents.office.xml_parts import Element, attribute
from inglenook.documents.reading import Layout, Reading
from inglenook.documents.sheets.formulas import mark_for
from inglenook.documents.sheets.number_formats import CURRENCY_SIGN, marked_number
from inglenook.documents.sheets.sheet import MOST_COLUMNS, MOST_ROWS, NewSheet, Sheet
from inglenook.documents.sheets.size import check_ods

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}style"
_VALUE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value"


def recognises(file: File) -> bool:
    return "opendocument.spreadsheet" in file.media_type


def read(file: File) -> Reading:
    reading = Reading(layout=Layout.SHEETS)
    reading.text = "\n\n".join(sheet.text(reading) for sheet in sheets(file, reading))
    return reading


def sheets(file: File, reading: Reading, new_sheet: NewSheet = Sheet) -> Iterator[Sheet]:
    check_ods(file)
    styles = Styles(xml.parsed(file, "styles.xml"))
    table = _Table(file, reading, styles, new_sheet(file.name, ""))
    with file.zipped.open("content.xml") as content:
        for _, element in iterparse(content):
            if element.tag == f"{_TABLE}table-row":
                table.add_row(element)
            elif element.tag == f"{_TABLE}table-row-group":
                table.end_group(element)
            elif element.tag == f"{_TABLE}table-column":
                table.add_columns(element)
            elif element.tag == _STYLE:
                styles.add(element)
            elif element.tag == f"{_TABLE}table":
                if styles.form_of(element) == open_styles.HIDDEN:
                    reading.note(Say.HIDDEN_CELLS())
                else:
                    yield table.finished(element)
                table = _Table(file, reading, styles, new_sheet(file.name, ""))


class _Table:
    def __init__(self, file: File, reading: Reading, styles: Styles, sheet: Sheet) -> None:
        self._file, self._reading, self._styles = file, reading, styles
        self._sheet = sheet
        self._row = self._column = 0
        self._merged: list[tuple[range, range]] = []

    def add_columns(self, columns: Element) -> None:
        start, self._column = self._column, self._column + _count(columns, "columns-repeated")
        if _is_hidden(columns):
            self._sheet.hidden_columns.update(range(start, min(self._column, MOST_COLUMNS)))

    def add_row(self, row: Element) -> None:
        cells, column, top = dict[int, str](), 0, self._row
        for cell in row:
            start, column = column, column + _count(cell, "columns-repeated")
            if text := self._shown(cell) if cell.tag == f"{_TABLE}table-cell" else "":
                if self._sheet.holds_values and (formula := cell.get(f"{_TABLE}formula")):
                    text += mark_for(formula, start)
                cells |= dict.fromkeys(range(start, min(column, MOST_COLUMNS)), text)
                down, across = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
                if down * across > 1:
                    self._merged.append((range(top, top + down), range(start, start + across)))
            if len(cell) > 1 or not text:
                self._add_drawings(cell)
        self._row += _count(row, "rows-repeated")
        add = self._sheet.add_hidden_row if _is_hidden(row) else self._sheet.add_row
        for number in range(top, min(self._row, top + MOST_ROWS)) if cells else ():
            add(number, cells)
        if row.get(f"{_TABLE}visibility") == "filter":
            self._sheet.unfold(range(top, self._row))
        row.clear()
        if top + 1 < self._row:  # a group is measured by its rows, when it ends
            row.set(f"{_TABLE}number-rows-repeated", str(self._row - top))

    def end_group(self, group: Element) -> None:
        rows = sum(_count(row, "rows-repeated") for row in group.iter(f"{_TABLE}table-row"))
        self._sheet.unfold(range(self._row - rows, self._row))

    def finished(self, table: Element) -> Sheet:
        self._sheet.name = attribute(table, "name")
        self._add_drawings(table)
        for rows, columns in self._merged:
            self._sheet.merge(rows, columns)
        return self._sheet

    def _shown(self, cell: Element) -> str:
        if self._sheet.holds_values:
            return self._value(cell)
        if not len(cell):  # a program other than LibreOffice may give only the value
            return next((v for k, v in cell.items() if k.endswith(("}value", "-value"))), "")
        text = words_in(cell, self._styles).strip()
        if cell.get(_VALUE, "").startswith("-") and text and not re.search("[-−(]", text):
            text = f"-{text}"  # it was only red
        text = text and (self._styles.form_of(cell) or "{}").format(text)
        if cell[0].tag.endswith("}annotation"):
            text += notation.comment(words_in(cell[0], self._styles))
        return text

    def _value(self, cell: Element) -> str:
        text, kind = words_in(cell, self._styles).strip(), cell.get(f"{_VALUE}-type")
        if kind == "date":
            return attribute(cell, "date-value").replace("T", " ").removesuffix(" 00:00:00")
        is_code = re.fullmatch(r"0\d[-\d ]*", text)
        if kind not in ("float", "percentage", "currency") or is_code or text.startswith("#"):
            return text
        sign = re.search(CURRENCY_SIGN, text)
        unit = "%" if kind == "percentage" else sign[0] if sign else ""
        return marked_number(float(cell.get(_VALUE)), unit)

    def _add_drawings(self, holder: Element) -> None:
        for frame in holder.iterfind(".//{*}frame") if len(holder) else ():
            if frame.find("{*}object") is not None:
                self._reading.note(Say.CHARTS_UNREAD())
            elif (path := attribute(frame.find("{*}image"), "href")) in self._file.parts:
                self._sheet.remarks.append(
                    self._reading.add_picture(partial(self._file.part, path))
                )
            else:
                self._sheet.remarks += notation.labelled(
                    "Text box", [words_in(frame, self._styles)]
                )


def _count(element: Element, what: str) -> int:
    return max(int(element.get(f"{_TABLE}number-{what}", 1)), 1)


def _is_hidden(element: Element) -> bool:
    return bool(element.get(f"{_TABLE}visibility", "visible") != "visible")

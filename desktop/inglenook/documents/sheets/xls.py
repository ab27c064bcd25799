"""Excel 97 to 2003."""

import io
from collections.abc import Iterator
from itertools import compress, count, pairwise
from typing import Any

from inglenook.common.phrases import Say
from inglenook.documents import notation
from inglenook.documents.file import File, damaged
from inglenook.documents.reading import Layout, Reading
from inglenook.documents.sheets.number_formats import BUILT_IN, shown_as, value_in
from inglenook.documents.sheets.sheet import NewSheet, Sheet, require_few_cells

_CHART_BEGINS = b"\x09\x08\x10\x00\x00\x06\x20\x00"
_PICTURES = (b"\x89PNG\r\n", b"\xff\xd8\xff\xe0")


def recognises(file: File) -> bool:
    return bool({"Workbook", "Book"} & file.streams)


def read(file: File) -> Reading:
    reading = Reading(layout=Layout.SHEETS)
    reading.text = "\n\n".join(sheet.text(reading) for sheet in sheets(file, reading))
    return reading


def sheets(file: File, reading: Reading, new_sheet: NewSheet = Sheet) -> Iterator[Sheet]:
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=file.data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except Exception as error:  # it raises many kinds, AssertionError among them
        raise file.locked() if "encrypted" in str(error) else damaged(file.name) from error
    shown = [each for each in book.sheets() if not each.visibility]
    require_few_cells(file.name, sum(map(_cells_in, shown)))
    if len(shown) < book.nsheets:
        reading.note(Say.HIDDEN_CELLS())
    if _CHART_BEGINS in file.data:
        reading.note(Say.CHARTS_UNREAD())
    if any(mark in file.stream("Workbook") for mark in _PICTURES):
        reading.note(Say.XLS_PICTURES_UNREAD())
    return (_filled(new_sheet(file.name, each.name), each) for each in shown)


def _cells_in(source: Any) -> int:
    rows, columns = 0, set[int]()
    for row in range(source.nrows):
        filled = [n for n, value in enumerate(source.row_values(row)) if value != ""]
        columns.update(filled)
        rows += bool(filled)
    return rows * len(columns)


def _filled(sheet: Sheet, source: Any) -> Sheet:
    sheet.hidden_columns = {column for column, about in source.colinfo_map.items() if about.hidden}
    for row in range(source.nrows):
        filled = compress(count(), source.row_types(row))  # an empty cell's type is 0
        cells = {n: text for n in filled if (text := _cell(source, row, n, sheet.holds_values))}
        if (about := source.rowinfo_map.get(row)) and about.hidden:
            sheet.add_hidden_row(row, cells)
            if about.outline_level:
                sheet.unfold(range(row, row + 1))
        else:
            sheet.add_row(row, cells)
    for name in source.book.name_map.get("_filterdatabase", ()):
        if name.scope == source.number and name.result and isinstance(name.result.value, list):
            for area in name.result.value:
                sheet.unfold(range(area.rowxlo, area.rowxhi))
    for top, bottom, left, right in source.merged_cells:
        sheet.merge(range(top, bottom), range(left, right))
    for (row, column), remark in source.cell_note_map.items():
        sheet.append_to_cell(row, column, notation.comment(remark.text))
    return sheet


def _cell(source: Any, row: int, column: int, as_value: bool) -> str:
    import xlrd

    kind, value, book = source.cell_type(row, column), source.cell_value(row, column), source.book
    if value == "":
        return ""
    style = book.xf_list[source.cell_xf_index(row, column)]
    if kind == xlrd.XL_CELL_TEXT:
        runs = [(0, style.font_index), *source.rich_text_runlist_map.get((row, column), ())]
        spans = pairwise([*runs, (len(value), 0)])
        parts = ((font, value[start:end]) for (start, font), (end, _) in spans)
        return "".join(_form(book, font).format(text) for font, text in parts if text).strip()
    if kind == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code.get(value, "#ERROR"))
    if kind == xlrd.XL_CELL_BOOLEAN:
        return "TRUE" if value else "FALSE"
    own = book.format_map.get(style.format_key)
    code = own.format_str if own and style.format_key not in (14, 22) else None
    code, from_1904 = code or BUILT_IN.get(style.format_key, ""), bool(book.datemode)
    if as_value:
        return value_in(code, from_1904=from_1904)(value)
    return _form(book, style.font_index).format(shown_as(code, from_1904=from_1904)(value))


def _form(book: Any, number: int) -> str:
    font = book.font_list[number] if number < len(book.font_list) else None
    if font and font.struck_out:
        return notation.STRUCK
    return {1: notation.RAISED, 2: notation.LOWERED}.get(font.escapement if font else 0, "{}")

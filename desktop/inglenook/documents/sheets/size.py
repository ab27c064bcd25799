"""Refusing a workbook with too many cells, before the minutes that parsing them would take.

What a file says of its own size may be missing or wrong, so its rows are counted in the bytes of
its XML. The width comes from some of the rows, and so errs low: `Sheet` has the exact count.
"""

import re
from collections.abc import Iterable, Iterator

from inglenook.documents.file import File
from inglenook.documents.sheets.sheet import MOST_COLUMNS, MOST_ROWS, require_few_cells

_PIECE_BYTES = 2**20
_SAMPLE = 101  # the first rows, and then one in so many
_XLSX_VALUE = re.compile(rb"[<:](?:v|is)>[^<]|[<:]is>")
_XLSX_COLUMN = re.compile(rb' r="([A-Z]{1,3})\d+"[^<>]*(?<!/)>')
_ODS_VALUE = re.compile(rb"value-type=|:p>")
_ODS_CELL = re.compile(rb"table-cell\b([^<>]*)>")
_ODS_ROWS = re.compile(rb'rows-repeated="(\d{1,9})"[^<>]*(?<!/)>')
_ODS_COLUMNS = re.compile(rb'columns-repeated="(\d{1,9})"')


def check_xlsx(file: File, sheets: Iterable[str]) -> None:
    earlier = 0
    for path in sheets:
        rows, width, columns = 0, 0, set[bytes]()
        for rows, row in enumerate(filter(_XLSX_VALUE.search, _cut(file, path, b"row>")), 1):
            if _is_sampled(rows):
                columns.update(_XLSX_COLUMN.findall(row))
                width = max(width, len(columns), row.count(b"v>") // 2 + row.count(b"is>") // 2)
                require_few_cells(file.name, earlier + rows * width)
        require_few_cells(file.name, earlier := earlier + rows * width)


def check_ods(file: File) -> None:
    earlier = rows = width = written = 0
    for row in _cut(file, "content.xml", b"table-row>"):
        if b":table>" in row:  # the end of the sheet before
            earlier, rows, width, written = earlier + rows * width, 0, 0, 0
        if _ODS_VALUE.search(row):
            repeated = b"rows-repeated" in row and _ODS_ROWS.search(row)
            rows += (times := min(int(repeated[1]), MOST_ROWS) if repeated else 1)
            if _is_sampled(written := written + 1) or times > _SAMPLE:
                width = max(width, _filled_ods_cells(row))
                require_few_cells(file.name, earlier + rows * width)
    require_few_cells(file.name, earlier + rows * width)


def _is_sampled(row: int) -> bool:
    return row < _SAMPLE or not row % _SAMPLE


def _filled_ods_cells(row: bytes) -> int:
    filled = (_ODS_COLUMNS.search(about) for about in _ODS_CELL.findall(row) if b"value" in about)
    return sum(min(int(repeated[1]), MOST_COLUMNS) if repeated else 1 for repeated in filled)


def _cut(file: File, path: str, mark: bytes) -> Iterator[bytes]:
    held: list[bytes] = []
    with file.zipped.open(path) as part:
        while piece := part.read(_PIECE_BYTES):
            first, *others = piece.split(mark)
            held.append(first)
            if others:
                yield b"".join(held)
                held = [others.pop()]
                yield from others
    yield b"".join(held)

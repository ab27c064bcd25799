"""A file's cells, with a line for each row and no quoting, which DuckDB can split quickly."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from inglenook.common.errors import InglenookError
from inglenook.common.phrases import Say
from inglenook.common.translation import tr
from inglenook.documents import readers, text, web_page
from inglenook.documents.file import DAMAGE, File, damaged
from inglenook.documents.reading import MAX_CHARACTERS, Reading
from inglenook.documents.sheets import ods, xls, xlsx
from inglenook.documents.sheets.sheet import ValueSheet

LINE_BREAK = "\x1e"  # inside a cell
APART = "\x1f"
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_ONE_NUMBER = re.compile(r"[^\w,]{0,3}\d[\d. ]*(,\d+)*(\.\d+)?[^\w,]{0,3}|")
_STARTS_OF_OTHER_DIGITS = (b"\xef\xbc", b"\xd9", b"\xdb", b"\xe0")  # in UTF-8
_OTHER_FIGURE = re.compile(
    r"(?<![^\x1f\n])(?![ -~]*(?![^\x1f\n]))(?=[^\x1f\n\d]{0,5}\d)"
    r"(?:[^\w\x1f\n]|[\d円元]){1,50}(?![^\x1f\n])"
)
_OTHER_SIGNS = str.maketrans("٫٬٪", ".,%")


class Cells(NamedTuple):
    lines: str
    apart: str  # what is between two cells
    delimiter: str = ""  # of the file, unless it is a sheet
    sheet: str = ""
    title: str = ""  # the line before a document's table
    place: str = ""  # of a document's table, such as "page 3"


def in_file(name: str, data: bytes, reading: Reading, check: Callable[[], None]) -> Iterator[Cells]:
    """`check` is called often, and may raise to stop the work."""
    file = File(name, data, "", readers.read, 0)
    try:
        if reader := next((each for each in (xlsx, ods, xls) if each.recognises(file)), None):
            for sheet in reader.sheets(file, reading, partial(ValueSheet, on_row=check)):
                if sheet.hides_columns:
                    reading.note(Say.HIDDEN_CELLS())
                yield with_plain_digits(
                    Cells(_joined(sheet.rows(), check), APART, sheet=sheet.name)
                )
        elif text.recognises(file) and not web_page.recognises(file):
            yield in_text(name, text.decoded(data, reading), check)
        else:
            raise InglenookError(
                tr("“{name}” is not a spreadsheet inside. Save it as XLSX or CSV.", name=name)
            )
    except DAMAGE as error:
        raise damaged(name) from error


def in_text(name: str, lines: str, check: Callable[[], None]) -> Cells:
    return with_plain_digits(_delimited(name, lines, check))


def with_plain_digits(cells: Cells) -> Cells:
    """Figures in full-width, Arabic or Indian digits. Words keep their spelling."""
    data = b"" if cells.lines.isascii() else cells.lines.encode(errors="ignore")
    if not any(start in data for start in _STARTS_OF_OTHER_DIGITS):  # quicker than a pattern
        return cells
    lines = cells.lines.replace(cells.apart, APART)  # since a wide comma becomes a plain one
    return cells._replace(lines=_OTHER_FIGURE.sub(_plain, lines), apart=APART)


def _plain(figure: re.Match[str]) -> str:
    text = unicodedata.normalize("NFKC", figure[0]).translate(_OTHER_SIGNS)
    return text if text.isascii() else "".join(str(unicodedata.decimal(c, c)) for c in text)


def _delimited(name: str, lines: str, check: Callable[[], None]) -> Cells:
    csv.field_size_limit(MAX_CHARACTERS)
    lines = lines.lstrip("\ufeff\n").rstrip("\x1a")
    if declared := _DECLARED.match(lines):
        lines = lines[declared.end() :]
    delimiter = declared[1] if declared else _delimiter(lines[:50_000])
    if '"' not in lines:
        return Cells(lines, delimiter, delimiter)
    rows = partial(csv.reader, delimiter=delimiter, skipinitialspace=True)
    strict = rows(io.StringIO(lines), strict=True)
    try:
        return Cells(_joined(strict, check), APART, delimiter)
    except csv.Error as error:
        # A stray quotation mark does no harm unless it swallows the rows after it.
        if LINE_BREAK not in (joined := _joined(rows(io.StringIO(lines.rstrip())), check)):
            return Cells(joined, APART, delimiter)
        line = joined.count("\n", 0, joined.index(LINE_BREAK)) + 1
        raise InglenookError(
            tr(
                "“{name}” has a quotation mark that is not closed, between lines {line:,} "
                "and {line_num:,}. Correct it, and attach the file again.",
                name=name,
                line=line,
                line_num=strict.line_num,
            )
        ) from error


def _delimiter(start: str) -> str:
    """The one that cuts most rows into equally many cells. A comma may be a decimal one."""

    def even_rows(delimiter: str) -> int:
        rows = csv.reader(io.StringIO(start), delimiter=delimiter, skipinitialspace=True)
        widths = Counter(len(row) for row in islice(rows, 200) if len(row) > 1)
        return max(widths.values(), default=0)

    heading, *rest = start.split("\n")[:200]
    is_one_column = "," not in heading and all(map(_ONE_NUMBER.fullmatch, rest))
    best = max("\t;|,", key=even_rows)
    return (
        APART if is_one_column or 2 * even_rows(best) < min(len([*filter(None, rest)]), 4) else best
    )


def _joined(rows: Iterable[list[str]], check: Callable[[], None]) -> str:
    rows, batches = iter(rows), []
    while batch := [APART.join(row).replace("\n", LINE_BREAK) for row in islice(rows, 5000)]:
        check()
        batches.append("\n".join(batch))
    return "\n".join(batches)

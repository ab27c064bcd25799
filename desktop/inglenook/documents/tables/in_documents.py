"""The tables in a document's stored text, joined where one goes on from page to page."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import zip_longest

from inglenook.documents.tables import LEAST_ROWS
from inglenook.documents.tables.cells import APART, LINE_BREAK, Cells, with_plain_digits
from inglenook.documents.tables.headers import is_heading
from inglenook.documents.tables.rows import Row, filled, is_figure, is_period, is_value, is_word

_TABLE = re.compile(r"(?m)(?:^\|.*\|(?:\n|\Z))+")
_PAGE = re.compile(r"(?m)^\[(p\.|slide) (\d+)\]$")
_RULE = re.compile(r"[-:| ]*-[-:| ]*")
_BETWEEN_CELLS = re.compile(r"(?<!\\)\|")
_ADDED = re.compile(r"\*\*|\[\^\w+\]| ?\[(?:Comment|deleted)[^\]]*\]|~~.*?~~|\\(?=[^\w\s])")
_INSERTED = re.compile(r"\[inserted: ([^\]]*)\]")
_GOES_ON = re.compile(r"(?i)\bcont|forts|suite|page|seite|\d (of|/) \d")
_MERGED = " (merged)"
_LONGEST_TITLE = 100
_MOST_LINES_BETWEEN = 16  # such as a page's footer, and the next one's header


@dataclass(slots=True)
class _Table:
    rows: list[Row]
    title: str
    unit: str
    first_page: int
    last_page: int


def tables_in(text: str) -> Iterator[Cells]:
    """Only those with figures: a model reads the others as they are."""
    for table in _joined(text):
        if sum(any(map(_is_amount, row)) for row in table.rows) >= LEAST_ROWS:
            first, last = table.first_page, table.last_page
            place = f"{table.unit} {first}" if first == last else f"{table.unit}s {first} to {last}"
            lines = "\n".join(map(APART.join, table.rows))
            yield with_plain_digits(Cells(lines, APART, "", "", table.title, place * bool(first)))


def _is_amount(cell: str) -> bool:
    return is_figure(cell) and not is_period(cell)


def _joined(text: str) -> Iterator[_Table]:
    last, end, page, unit = None, 0, 0, "page"
    headers = set[tuple[str, ...]]()  # of the tables before the last
    for found in _TABLE.finditer(text):
        between, end = text[end : found.start()], found.end()
        for mark in _PAGE.finditer(between):
            unit, page = "slide" if mark[1] == "slide" else "page", int(mark[2])
        lines = (line for line in found[0].split("\n") if not _RULE.fullmatch(line))
        if not (rows := [row for row in map(_row, lines) if any(row)]):
            continue
        title = _PAGE.split(between)[-1].strip().rpartition("\n")[2].strip("#* ")
        title = title if len(title) < _LONGEST_TITLE else ""
        is_near = len(re.findall(r"(?m)^.*\S", between)) <= _MOST_LINES_BETWEEN
        if last and page == last.last_page + 1 and is_near:
            # Where tables share a header, each title begins a new one.
            is_new = tuple(rows[0]) in headers and title not in ("", last.title)
            if not is_new and (more := _going_on(last, rows, title)):
                last.rows += more
                last.last_page = page
                continue
        if last:
            headers.add(tuple(last.rows[0]))
            yield last
        last = _Table(rows, title, unit, page, page)
    if last:
        yield last


def _going_on(table: _Table, rows: list[Row], title: str) -> list[Row]:
    """Its further rows, if these are under the same header or under none."""
    header = table.rows[0]
    if rows[0] == header:
        return [] if _is_another_title(table.title, title) else rows[1:]
    if is_heading(rows[0], rows[1] if rows[1:] else []) and filled(rows[0]) > 1:
        places = [header.index(name) for name in rows[0] if header.count(name) == 1]
        if len(places) < len(rows[0]):
            return []
        # A column that is empty on this page may be missing.
        own = (dict(zip(places, row, strict=False)) for row in rows[1:])
        return [[cells.get(n, "") for n in range(len(header))] for cells in own]
    fits = (
        len(rows[0]) == len(header)
        and not _worded(rows) & _numbered(table.rows[1:])
        and not _worded(table.rows[1:]) & _numbered(rows)
    )
    return rows if fits else []


def _is_another_title(title: str, other: str) -> bool:
    """Such as "Spent 2024" after "Plan 2024". Any other line may be the page's own header."""
    if title in other or other in title or _GOES_ON.search(other):
        return False
    words, others = title.lower().split(), other.lower().split()
    is_numbered = all(re.match(r"\w+ \d+[.:]", each) for each in (title, other))
    is_alike = len(words) == len(others) and any(map(str.__eq__, words, others))
    return is_alike or (is_numbered and words[0] == others[0] and words[1] != others[1])


def _numbered(rows: list[Row]) -> set[int]:
    return _columns_where(rows, is_value)


def _worded(rows: list[Row]) -> set[int]:
    return _columns_where(rows, is_word)


def _columns_where(rows: list[Row], holds: Callable[[str], bool]) -> set[int]:
    columns = ([*filter(None, column)] for column in zip_longest(*rows[-50:], fillvalue=""))
    return {n for n, cells in enumerate(columns) if 3 * sum(map(holds, cells)) > 2 * len(cells) > 2}


def _row(line: str) -> Row:
    cells = (
        _INSERTED.sub(r"\1", _ADDED.sub("", cell)) for cell in _BETWEEN_CELLS.split(line)[1:-1]
    )
    return [_unmerged(cell.strip().replace("<br>", LINE_BREAK)) for cell in cells]


def _unmerged(cell: str) -> str:
    own = cell.removesuffix(_MERGED)
    return "" if own != cell and is_figure(own) else own

"""Where the tables are among a file's cells: their titles, headers, rows and footnotes."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, pairwise

from inglenook.common.phrases import Say
from inglenook.documents.sheets.number_formats import NUMBER_MARK
from inglenook.documents.tables.cells import LINE_BREAK, Cells
from inglenook.documents.tables.dates import is_date
from inglenook.documents.tables.numbers import is_number, shape_of

_TOP_LINES, _MOST_GAPS, _MOST_FOOTNOTES = 120, 200, 10
_YEAR = re.compile(rf"{NUMBER_MARK}?(19|20)\d\d")
Row = list[str]


@dataclass(slots=True)
class Block:
    header: Row  # empty if there is none
    body: Cells
    notes: list[str] = field(default_factory=list)


def quoted(text: str, limit: int = 60) -> str:
    words = " ".join(text[: limit * 4].replace(NUMBER_MARK, "").replace(LINE_BREAK, " ").split())
    return f"“{words[:limit]}{'…' * (len(words) > limit)}”"


def blocks_in(cells: Cells) -> Iterator[Block]:
    while cells.lines.strip(f"{cells.apart} \t\n"):
        block = _headed(cells)
        lines, end = block.body.lines, _end_of(block)
        block.body, cells = cells._replace(lines=lines[:end]), cells._replace(lines=lines[end:])
        _drop_footnotes(block)
        yield block


def _row(line: str, apart: str) -> Row:
    return [cell.strip() for cell in line.split(apart)]


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _is_value(cell: str) -> bool:
    return len(cell) < 50 and (is_number(shape := shape_of(cell)) or is_date(shape))


def _is_heading(row: Row, below: Row) -> bool:
    """Years, dates and 1, 2, 3 head a column too, where something else is under them."""
    values = [
        pair for pair in zip(row, below + [""] * len(row), strict=False) if _is_value(pair[0])
    ]
    counts = [cell.lstrip(NUMBER_MARK) for cell, _ in values]
    if _filled(row) > len(counts) > 3 and counts == [str(n + 1) for n in range(len(counts))]:
        return True
    if len(values) == 1 and row[0] == values[0][0]:  # a year that begins a row of data
        return False
    heads_figures = any(_is_value(under) and not _is_period(under) for _, under in values)
    return not values or (heads_figures and all(_is_period(cell) for cell, _ in values))


def _is_period(cell: str) -> bool:
    return bool(_YEAR.fullmatch(cell)) or is_date(shape_of(cell))


def _headed(cells: Cells) -> Block:
    lines = cells.lines.split("\n", _TOP_LINES)[:_TOP_LINES]
    rows = {n: row for n, line in enumerate(lines) if any(row := _row(line, cells.apart))}
    if not rows:
        return Block([], cells._replace(lines=cells.lines.lstrip(f"{cells.apart} \t\n")))
    header = _header_among(rows)
    first = header if header is not None else _first_wide(rows)
    has_units = header is not None and _holds_units(rows.get(header + 1, []))
    start = sum(len(line) + 1 for line in lines[: first + (header is not None) + has_units])
    block = Block([] if header is None else rows[header], cells._replace(lines=cells.lines[start:]))
    if above := [cell for n, row in rows.items() if n < first for cell in row if cell]:
        block.notes.append(Say.ABOVE_LEFT_OUT(text=quoted(" ".join(above), 100)))
    if has_units:
        block.notes.append(Say.UNITS_LEFT_OUT(text=quoted(" ".join(rows[first + 1]))))
    if header is None:
        block.notes.append(Say.NO_HEADER())
    return block


def _holds_units(row: Row) -> bool:
    units = [cell for cell in row if cell not in ("", "-")]
    return bool(units) and all(
        not _is_value(cell) and (cell[0] + cell[-1] in ("()", "[]") or is_number(f"9 {cell}"))
        for cell in units
    )


def _names(row: Row) -> int:
    """A heading that spans several columns counts once."""
    return len(set(row) - {""})


def _usual_width(rows: dict[int, Row]) -> int:
    counts = Counter(map(_filled, rows.values()))
    with_values = Counter(_filled(row) for row in rows.values() if any(map(_is_value, row)))
    counts = Counter({width: n for width, n in with_values.items() if width > 1}) or counts
    return max(counts, key=lambda width: (counts[width] * width, width))


def _first_wide(rows: dict[int, Row]) -> int:
    usual = _usual_width(rows)
    return next(n for n, row in rows.items() if 2 * _filled(row) > usual)


def _header_among(rows: dict[int, Row]) -> int | None:
    """The widest row of words before the first whole row of data."""
    usual, best = _usual_width(rows), None
    if not any(_is_value(cell) for row in rows.values() for cell in row):
        return _first_wide(rows)
    for (number, row), (_, below) in pairwise([*rows.items(), (0, [])]):
        if _is_heading(row, below):
            is_wide = 2 * _filled(row) > usual or (
                usual == 2 and row[1:2] and row[1] and not row[0]
            )
            if is_wide and (best is None or _names(row) > _names(rows[best])):
                best = number
            elif usual == 1 and best is not None and number - 1 not in rows:
                best = number  # the other was a title
        elif _filled(row) >= usual and (best is not None or not _is_preamble(number, rows)):
            break
    return best


def _is_preamble(number: int, rows: dict[int, Row]) -> bool:
    """Such as "Account, 12345", with a gap and a header soon after it."""
    later = (n for n in rows if number < n <= number + 10 and n - 1 not in rows)
    return _filled(rows[number]) == 2 and any(
        _filled(rows[n]) > 1 and _is_heading(rows[n], rows.get(n + 1, [])) for n in later
    )


def _end_of(block: Block) -> int:
    """Another table begins where a gap is followed by a new header, or a title and one."""
    lines, apart = block.body.lines, block.body.apart
    gaps = list(islice(re.finditer(rf"\n[{re.escape(apart)} \n]*\n", lines), _MOST_GAPS + 1))
    for gap in gaps if len(gaps) <= _MOST_GAPS else ():
        last = _row(lines[lines.rfind("\n", 0, gap.start()) + 1 : gap.start()], apart)
        after = (
            _row(line, apart) for line in lines[gap.end() : gap.end() + 20_000].split("\n")[:6]
        )
        row, below, *_ = [each for each in after if _filled(each) > 1] + [Row()] * 2
        # Unlike a row whose numbers are missing, it has words where the rows around have values.
        worded = [n for n, cell in enumerate(row) if len(cell) > 1 and re.search(r"[^\W\d]", cell)]
        is_new = [*filter(None, row)] != [*filter(None, block.header)]
        heads_values = any(_is_value(below[n]) for n in worded if n < len(below))
        if is_new and heads_values and any(map(_is_value, last)) and _is_heading(row, below):
            return gap.start()
    return len(lines)


def _drop_footnotes(block: Block) -> None:
    lines, apart, width = block.body.lines, block.body.apart, _filled(block.header)
    end, dropped = len(lines), list[str]()
    while width > 1 and end > 0 and len(dropped) < _MOST_FOOTNOTES:
        start = lines.rfind("\n", 0, end) + 1
        first, *rest = _row(lines[start:end], apart)
        is_note = first.startswith(("#", "*", "```")) or ":" in first or len(first.split()) > 2
        if any(rest) or (first and (not is_note or _is_value(first))):
            break
        dropped[:0] = [first] * bool(first)
        end = max(start - 1, 0)
    if dropped:
        block.notes.append(Say.BELOW_LEFT_OUT(text=quoted(" ".join(dropped), 100)))
        block.body = block.body._replace(lines=lines[:end])

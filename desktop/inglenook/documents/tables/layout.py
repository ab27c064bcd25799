"""Where the tables are among a file's cells: their titles, headers, rows and footnotes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, zip_longest

from inglenook.common.phrases import Say
from inglenook.documents.sheets.number_formats import NUMBER_MARK
from inglenook.documents.sheets.sheet import HIDDEN_MARK
from inglenook.documents.tables.beside import parted
from inglenook.documents.tables.cells import Cells
from inglenook.documents.tables.headers import Head, head_of, is_heading
from inglenook.documents.tables.rows import (
    Row,
    are_years_in_turn,
    filled,
    is_value,
    is_word,
    quoted,
    row_of,
)

MAX_TABLES = 50  # in one file
_TOP_LINES, _MOST_FOOTNOTES, _MOST_TRIED, _AROUND = 120, 10, 1000, 6
_PAGE = re.compile(r"(?i)\b(page|seite|p[aá]gina|continued|cont'd|fortsetzung)\b|\d (of|/) \d")


@dataclass(slots=True)
class Block:
    header: Row  # empty if there is none
    body: Cells
    notes: list[str] = field(default_factory=list)
    title: str = ""
    repeated: list[Row] = field(default_factory=list)  # rows that may come again on each page


def blocks_in(cells: Cells) -> Iterator[Block]:
    waiting = [cells]
    while waiting:
        cells = waiting.pop()
        cells = cells._replace(lines=_without_empty_start(cells))
        if not cells.lines:
            continue
        if sides := parted(cells):
            waiting += reversed(sides)
            continue
        block = _headed(cells, head := _head(cells))
        lines = block.body.lines
        if (end := _end_of(block, head)) < len(lines):
            end += len(cells.lines) - len(lines)
            waiting.append(cells._replace(lines=cells.lines[end:], title=""))
            waiting.append(
                cells._replace(lines=cells.lines[:end])
            )  # which may be two, side by side
        else:
            _drop_footnotes(block)
            yield block


def _without_empty_start(cells: Cells) -> str:
    first = re.search(rf"[^\s{re.escape(cells.apart)}]", cells.lines)
    return cells.lines[cells.lines.rfind("\n", 0, first.start()) + 1 :] if first else ""


def _lines_from(lines: str, start: int, count: int) -> list[str]:
    found = list[str]()
    while len(found) < count and start < len(lines):
        end = lines.find("\n", start) + 1 or len(lines) + 1
        found.append(lines[start : end - 1])
        start = end
    return found


def _head(cells: Cells) -> Head:
    lines = enumerate(_lines_from(cells.lines, 0, _TOP_LINES))
    shown = ((n, row_of(line, cells.apart)) for n, line in lines if HIDDEN_MARK not in line)
    rows = {n: row for n, row in shown if any(row)}
    return head_of(rows) if rows else Head([], [], [], 0)


def _headed(cells: Cells, head: Head) -> Block:
    start = sum(len(line) + 1 for line in _lines_from(cells.lines, 0, head.lines))
    block = Block(head.names, cells._replace(lines=cells.lines[start:]), title=cells.title)
    block.repeated = [*head.tiers, *head.above[-3:]] if head.tiers else []
    if above := [cell for row in head.above for cell in row if cell]:
        block.notes.append(Say.ABOVE_LEFT_OUT(text=quoted(" ".join(above), 100)))
        if filled(head.above[-1]) == 1:
            block.title = above[-1].replace(NUMBER_MARK, "")
    if head.units:
        block.notes.append(Say.UNITS_LEFT_OUT(text=quoted(" ".join(head.units))))
    if not head.tiers:
        block.notes.append(Say.NO_HEADER())
    return block


def _end_of(block: Block, head: Head) -> int:
    """Where the next table's title or header begins."""
    lines, apart = block.body.lines, block.body.apart
    for start in _possible_headers(lines, apart, head):
        row = row_of(_lines_from(lines, start, 1)[0], apart)
        if filled(row) < 2 or not is_heading(row, ["1"] * len(row)):
            continue
        end, between, last = _back_to_values(lines, apart, start)
        after = (row_of(line, apart) for line in _lines_from(lines, start, _AROUND)[1:])
        below = next((each for each in after if _is_data(each)), [])
        if last and below and _begins_a_table(head, last, between, row, below):
            is_same = _same(row, head.tiers[0] if head.tiers else [])
            if is_same and lines.count(f"\n{_lines_from(lines, start, 1)[0]}\n") >= MAX_TABLES:
                break  # so many are the sections of one
            return end
    return len(lines)


def _possible_headers(lines: str, apart: str, head: Head) -> Iterator[int]:
    """Where each begins. Far down a long table, only lines with few digits are tried."""
    start = 0
    for found in islice(re.finditer("\n(?=.)", lines), _MOST_TRIED):
        yield (start := found.end())
    with_years = any(is_value(cell) for tier in head.tiers for cell in tier)
    pattern = r"\n(?=.)(?:[^0-9\n]++|(?:19|20)\d\d)*+$" if with_years else r"\n[^0-9\n]++$"
    for found in islice(re.compile(pattern, re.MULTILINE).finditer(lines, start), _MOST_TRIED):
        yield found.start() + 1


def _is_data(row: Row) -> bool:
    return filled(row) > 1 and any(map(is_value, row)) and not are_years_in_turn(row[1:])


def _back_to_values(lines: str, apart: str, start: int) -> tuple[int, list[Row], Row]:
    """The end of the last row of data before a line, the rows between them, and that row."""
    end, between = start - 1, list[Row]()
    while end > 0 and sum(map(any, between)) < _AROUND and len(between) < _TOP_LINES:
        begin = lines.rfind("\n", 0, end) + 1
        row = row_of(lines[begin:end], apart)
        if any(map(is_value, row[1:])) or _is_data(row):
            return end, between, row
        between.insert(0, row)
        end = begin - 1
    return end, between, []


def _same(row: Row, other: Row) -> bool:
    return [*filter(None, row)] == [*filter(None, other)]


def _begins_a_table(head: Head, last: Row, between: list[Row], row: Row, below: Row) -> bool:
    """Unlike a row whose numbers are missing, a header is set off, or changes the columns."""
    titles = [each for each in between if filled(each) == 1]
    if any(_same(row, tier) for tier in head.tiers):
        own = (t for t in titles if not any(_same(t, above) for above in head.above))
        return any(not _PAGE.search("".join(title)) for title in own) and (
            bool(head.above) or not all(map(any, between))
        )
    if not is_heading(row, below) or any(_same(row, above) for above in head.above):
        return False
    over = [n for n, cell in enumerate(below[: len(row)]) if is_value(cell) and row[n]]
    if any(
        row[n] == tier[n] and len(row[n]) > 1 for tier in head.tiers for n in over if n < len(tier)
    ):
        return True
    words = [row[n] for n in over if is_word(row[n])]
    if not (words or are_years_in_turn([row[n] for n in over])):
        return False
    if not all(map(any, between)):
        return True
    pairs = zip_longest(last, below, fillvalue="")
    changes = any(a and b and is_value(a) != is_value(b) for a, b in pairs)
    is_wider = filled(row) > max(map(filled, [*head.tiers, last]))
    is_titled = bool(titles and head.above)
    return len(set(words)) == len(words) and (is_titled or is_wider or (changes and len(words) > 1))


def _drop_footnotes(block: Block) -> None:
    lines, apart, width = block.body.lines, block.body.apart, filled(block.header)
    end, dropped = len(lines), list[str]()
    while width > 1 and end > 0 and len(dropped) < _MOST_FOOTNOTES:
        start = lines.rfind("\n", 0, end) + 1
        first, *rest = row_of(lines[start:end], apart)
        is_note = first.startswith(("#", "*", "```")) or ":" in first or len(first.split()) > 2
        is_hidden = HIDDEN_MARK in lines[start:end]
        if any(rest) or is_hidden or (first and (not is_note or is_value(first))):
            break
        dropped[:0] = [first] * bool(first)
        end = max(start - 1, 0)
    if dropped:
        block.notes.append(Say.BELOW_LEFT_OUT(text=quoted(" ".join(dropped), 100)))
        block.body = block.body._replace(lines=lines[:end])

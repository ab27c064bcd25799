"""Tables that only the gaps between their columns show."""

import re
from collections.abc import Sequence
from dataclasses import replace
from statistics import median

from inglenook.documents import notation
from inglenook.documents.pdf import right_to_left
from inglenook.documents.pdf.blocks import blocks_in
from inglenook.documents.pdf.columns import cells_of, columns_of, with_signs_joined
from inglenook.documents.pdf.headings import EarlierTables, Span, Table, heading_rows
from inglenook.documents.pdf.lines import Line, Phrase, is_figure, is_value, line_text, lines_of
from inglenook.documents.pdf.rows import LEADING, Row, rows_of, text_in
from inglenook.documents.pdf.words import Rule

_LIST_MARK = re.compile(r"\W|\(?(\d{1,2}(\.\d+)*|[a-zA-Z]|[ivx]+)[.)]")
_PARAGRAPH_GAP, _TABLE_GAP = 1.75, 3.6  # ems, from one line's base to the next


def with_tables(lines: list[Line], rules: Sequence[Rule], earlier: EarlierTables) -> str:
    written, start = [], 0
    usual = median([_gap(lines, n) for n in range(1, len(lines))] or [0])
    while start < len(lines):
        if start and _gap(lines, start) > min(max(1.2 * usual, 1.4), _PARAGRAPH_GAP):
            written.append("")
        first = _first_row(lines, start)
        end = _end_of_table(lines, first) if _has_cells(lines[first]) else start + 1
        table = _table(lines[start:end], rules, earlier) if _has_cells(lines[first]) else ""
        written += [f"\n{table}\n"] if table else map(line_text, lines[start:end])
        start = end
    return re.sub(r"\n{3,}", "\n\n", "\n".join(written)).strip("\n")


def _gap(lines: list[Line], place: int) -> float:
    """Above that line."""
    return (lines[place - 1][0].base - lines[place][0].base) / lines[place][0].size


def _has_cells(line: Line) -> bool:
    return len(line) > 2 or (len(line) == 2 and not _LIST_MARK.fullmatch(line[0].text))


def _overlap(one: Phrase, other: Phrase) -> bool:
    return one.left < other.right and other.left < one.right


def _first_row(lines: list[Line], start: int) -> int:
    """A table may open with the upper lines of a wrapped heading."""
    for place in range(start + 1, min(start + 4, len(lines))):
        above = lines[place - 1]
        if len(above) > 1 or above[0].table or _gap(lines, place) > LEADING:
            break
        if _has_cells(row := lines[place]):
            is_inside = all(
                line[0].left > row[0].right and sum(_overlap(line[0], p) for p in row) == 1
                for line in lines[start:place]
            )
            is_beside = place == start + 1 and _gap(lines, place) < 0.9
            return place if is_inside or is_beside else start
    return start


def _end_of_table(lines: list[Line], start: int) -> int:
    """A short line between rows is a wrapped cell, or a row with one value."""
    end, row = start + 1, start
    left, right = lines[start][0].left, lines[start][-1].right
    for place in range(start + 1, len(lines)):
        line, first, gap = lines[place], lines[place][0], _gap(lines, place)
        if first.table or gap > _TABLE_GAP or place - end > 4:
            break
        if _has_cells(line):
            if _opens_another(lines, row, end, place):
                break
            end, row = place + 1, place
            left, right = min(left, first.left), max(right, line[-1].right)
            continue
        is_indented = first.left > left + 2 * first.size
        under = [p for p in lines[row] if _overlap(p, first)]
        is_in_a_cell = len(under) == 1 and abs(under[0].left - first.left) < 1.5 * first.size
        if line[-1].right - first.left > 0.7 * (right - left) and not is_in_a_cell:
            break
        is_wrapped = gap < 0.9 or (gap < LEADING and len(under) <= 1 and first.left > left - 2)
        is_beside = gap < 0.9 and not _overlap(lines[place - 1][0], first)
        if is_beside and first.left > left - 2 and place - end <= 2:
            end = place + 1
        if place == end and (is_wrapped or (is_indented and gap < _PARAGRAPH_GAP)):
            end = place + 1
    return end


def _opens_another(lines: list[Line], row: int, end: int, place: int) -> bool:
    """Headings, set apart from the figures above, and with figures of their own below."""
    line, above = lines[place], lines[row]
    if any(is_value(p.text) for p in line) or not row:
        return False
    before = [p for each in lines[max(row - 1, 0) : end] for p in each]
    if not any(
        c.isdigit() for p in before for c in p.text if not is_figure(p.text) or is_value(p.text)
    ):
        return False
    is_set_apart = max(_gap(lines, n) for n in range(row + 1, place + 1)) > 1.25 * _gap(lines, row)
    if not (is_set_apart or line[-1].font != above[-1].font):
        return False
    values = [p for each in lines[place + 1 : place + 4] for p in each[1:] if is_value(p.text)]
    headed = sum(any(_overlap(p, value) for value in values) for p in line)
    misfits = sum(sum(_overlap(p, each) for each in above) != 1 for p in line) + sum(
        sum(_overlap(p, each) for each in line) > 1 for p in above
    )
    if not any(is_value(p.text) for p in before):
        return (
            is_set_apart
            and _gap(lines, row + 1) > _PARAGRAPH_GAP
            and misfits >= 2
            and len(line) != len(above)
        )
    return headed >= 1 and (headed >= 2 or misfits >= 1 or line[-1].font != above[-1].font)


def _table(lines: list[Line], rules: Sequence[Rule], earlier: EarlierTables) -> str:
    lines = [with_signs_joined(line) for line in lines]
    if not any(len(line) > 1 for line in lines):
        return ""
    is_turned = right_to_left.runs_leftwards("".join(map(line_text, lines)))
    table = next((each for each in earlier.tables if _goes_on(each, lines, earlier.page)), None)
    columns = table.columns if table else columns_of(lines)
    if not table and (blocks := blocks_in(lines, columns)):
        return "\n\n".join(
            with_tables(lines_of(p for line in block for p in line), rules, earlier)
            for block in (blocks[::-1] if is_turned else blocks)
        )
    if len(columns) < 2 or not (table or sum(map(_has_cells, lines)) > 1):
        return ""
    found = _rows(lines, columns, rules, is_turned=is_turned)
    after: list[str] = []  # such as a note, close under the last row
    while len(found) > 1 and {c for line in found[-1] for c in line.parts} == {0}:
        after[:0] = (line.texts[0] for line in found.pop())
    rows = [_texts(row, len(columns)) for row in found]
    if not table and len(rows) < 2:
        rows = [_texts([line], len(columns)) for line in found[0]]
    rows = [row[::-1] for row in rows] if is_turned else rows
    headings = table.headings if table else heading_rows(rows)
    rows = [*table.headings, *rows] if table else rows
    if headings:
        head, body = lines[0][-1].font, lines[-1][-1].font
        font = table.body_font if table else None if head == body else body
        table = table or Table(columns, headings, [], font, is_ruled=False)
        table.last_row, table.foot = rows[-1], lines[-1][0].base
        earlier.add(table)
    written = notation.table([row[::-1] for row in rows] if is_turned else rows)
    return "\n\n".join([written, "\n".join(after)]).strip()


def _rows(
    lines: list[Line], columns: Sequence[Span], rules: Sequence[Rule], *, is_turned: bool
) -> list[Row]:
    """With their columns in reading order."""
    cells = [cells_of(line, columns) for line in lines]
    limits = [*(start for start, _ in columns[1:]), columns[-1][1]]
    if is_turned:
        last = len(columns) - 1
        limits = [float("inf")] * len(columns)
        cells = [
            replace(
                each,
                parts={last - n: part for n, part in each.parts.items()},
                spans={last - n: last - first for n, first in each.spans.items()},
            )
            for each in cells
        ]
    return rows_of(cells, limits, rules)


def _texts(row: Row, width: int) -> list[str]:
    texts = [text_in(row, column) for column in range(width)]
    spans = {column: first for line in row for column, first in line.spans.items()}
    return [
        text or (notation.merged(texts[spans[column]]) if column in spans else "")
        for column, text in enumerate(texts)
    ]


def _goes_on(table: Table, lines: list[Line], page: int) -> bool:
    """Some of its columns may be empty."""
    if table.is_ruled or 2 * max(map(len, lines)) <= len(table.columns):
        return False
    if len(table.columns) == 2 and len(lines) == 1:  # as likely a page's own heading
        return False
    for line in (each for each in lines if len(each) > 1):
        under = [
            [n for n, (start, end) in enumerate(table.columns) if p.left < end and start < p.right]
            for p in line
        ]
        if any(len(each) != 1 for each in under) or len({each[0] for each in under}) < len(line):
            return False
    first = next(line for line in lines if len(line) > 1)
    texts = cells_of(first, table.columns).texts
    row = [texts.get(n, "") for n in range(len(table.columns))]
    return table.goes_on_in(row, first[-1].font, page, first[0].base)

"""Tables that only the gaps between their columns show."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from inglenook.documents import notation
from inglenook.documents.pdf import right_to_left
from inglenook.documents.pdf.lines import Line, Phrase, line_text

_LIST_MARK = re.compile(r"\W|\(?(\d{1,2}(\.\d+)*|[a-z]|[ivx]+)[.)]")
FIGURES = re.compile(r"\W{0,2}\d[\d\W]*")
_PARAGRAPH_GAP, _TABLE_GAP = 1.75, 3.6  # ems, from one line's base to the next
_Span = tuple[float, float]


@dataclass(slots=True)
class LastTable:
    """It may go on, on the next page or under a subheading, with some columns empty."""

    columns: list[_Span] = field(default_factory=list)
    headings: list[str] = field(default_factory=list)

    def goes_on_in(self, lines: list[Line]) -> bool:
        if len(self.columns) < 3 or not any(FIGURES.fullmatch(each.text) for each in lines[0]):
            return False
        for line in (each for each in lines if len(each) > 1):
            under = [
                [
                    n
                    for n, (start, end) in enumerate(self.columns)
                    if p.left < end and start < p.right
                ]
                for p in line
            ]
            if any(len(each) != 1 for each in under) or len({each[0] for each in under}) < len(
                line
            ):
                return False
        return 2 * max(map(len, lines)) > len(self.columns)


def with_tables(lines: list[Line], last: LastTable) -> str:
    written, start = [], 0
    while start < len(lines):
        if (
            start
            and lines[start - 1][0].base - lines[start][0].base
            > _PARAGRAPH_GAP * lines[start][0].size
        ):
            written.append("")
        end = _end_of_table(lines, start)
        if rows := _table(lines[start:end], last):
            written.append(f"\n{notation.table(rows)}\n")
        else:
            written += map(line_text, lines[start:end])
        start = end
    return re.sub(r"\n{3,}", "\n\n", "\n".join(written)).strip("\n")


def _has_cells(line: Line) -> bool:
    return len(line) > 2 or (len(line) == 2 and not _LIST_MARK.fullmatch(line[0].text))


def _end_of_table(lines: list[Line], start: int) -> int:
    """A short line between rows is a wrapped cell, or a row with one value."""
    end = start + 1
    if not _has_cells(lines[start]):
        return end
    left, right = lines[start][0].left, lines[start][-1].right
    for place in range(start + 1, len(lines)):
        line, first = lines[place], lines[place][0]
        gap = (lines[place - 1][0].base - first.base) / first.size
        if first.table or gap > _TABLE_GAP or place - end > 4:
            break
        if _has_cells(line):
            end, left, right = place + 1, min(left, first.left), max(right, line[-1].right)
        elif line[-1].right - first.left > 0.7 * (right - left):
            break
        elif place == end and gap < _PARAGRAPH_GAP and first.left > left + 2 * first.size:
            end = place + 1
    return end


def _table(lines: list[Line], last: LastTable) -> list[list[str]]:
    if not _has_cells(lines[0]):
        return []
    if last.goes_on_in(lines):
        return [last.headings, *_rows(lines, last.columns)]
    if sum(map(_has_cells, lines)) < 2 or len(columns := _columns(lines)) < 2:
        return []
    rows = _rows(lines, columns)
    if len(columns) > 2 and not any(map(FIGURES.fullmatch, rows[0])):
        last.columns, last.headings = columns, rows[0]
    return rows


def _rows(lines: list[Line], columns: list[_Span]) -> list[list[str]]:
    rows = []
    for line in lines:
        cells: list[Line] = [[] for _ in columns]
        again = [""] * len(columns)
        for phrase in (part for each in line for part in _split(each, columns)):
            overlaps = [min(phrase.right, end) - max(phrase.left, start) for start, end in columns]
            under = [n for n, overlap in enumerate(overlaps) if overlap > phrase.size]
            first, *others = under or [overlaps.index(max(overlaps))]
            cells[first].append(phrase)
            for number in others:
                again[number] = notation.merged(phrase.text)
        rows.append([line_text(cell) or also for cell, also in zip(cells, again, strict=True)])
    is_turned = right_to_left.runs_leftwards("".join(map("".join, rows)))
    return [row[::-1] for row in rows] if is_turned else rows


def _columns(lines: list[Line]) -> list[_Span]:
    """Split wherever a line has a gap and next to none has text, since a heading may span two."""
    rows = [line for line in lines if len(line) > 1]
    steps = sorted(step for line in rows for p in line for step in ((p.left, 1), (p.right, -1)))
    depths = list(accumulate(change for _, change in steps))
    spans: list[_Span] = []
    start, peak, allowed = steps[0][0], 0, max(len(rows) // 5, 1)
    for place, (depth, ((x, _), (next_x, _))) in enumerate(
        zip(depths, pairwise(steps), strict=False)
    ):
        peak = max(peak, depth)
        is_dip = (
            depth <= allowed
            and peak >= 2 * depth
            and depths[place + 1] > depth
            and (not place or depths[place - 1] > depth)
        )
        if not depth or (is_dip and _has_gap(rows, (x + next_x) / 2, more_than=depth)):
            spans.append((start, x))
            start, peak = next_x, 0
    return _without_lone_headings([*spans, (start, steps[-1][0])], rows)


def _has_gap(rows: list[Line], x: float, *, more_than: int) -> bool:
    return sum(a.right <= x <= b.left for line in rows for a, b in pairwise(line)) > more_than


def _without_lone_headings(spans: list[_Span], rows: list[Line]) -> list[_Span]:
    """A heading set to the left and its figures set to the right are one column."""

    def used(span: _Span) -> set[int]:
        return {
            n
            for n, line in enumerate(rows)
            if any(p.left < span[1] and span[0] < p.right for p in line)
        }

    joined, before = [spans[0]], used(spans[0])
    for span in spans[1:]:
        now = used(span)
        if before == {0} and 0 not in now:
            joined[-1], before = (joined[-1][0], span[1]), before | now
        else:
            joined.append(span)
            before = now
    return joined


def _split(phrase: Phrase, columns: list[_Span]) -> Iterator[Phrase]:
    """Where two columns stand so close that their words were taken for one phrase."""
    words, start = sorted(phrase.words, key=lambda word: word.left), 0
    for place, (a, b) in enumerate(pairwise(words), start=1):
        between = (
            a.right - 1 < right_start and left_end < b.left + 1
            for (_, left_end), (right_start, _) in pairwise(columns)
        )
        if b.left - a.right > 0.45 * phrase.size and any(between):
            yield Phrase(words[start:place], words[start].left, a.right, phrase.base, phrase.size)
            start = place
    yield Phrase(words[start:], words[start].left, phrase.right, phrase.base, phrase.size)

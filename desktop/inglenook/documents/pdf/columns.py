"""The columns of a table that only gaps show, and the column that each phrase is in."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from inglenook.documents.pdf.headings import Span
from inglenook.documents.pdf.lines import CURRENCIES, Line, Phrase, is_figure, is_value
from inglenook.documents.pdf.rows import Cells


def with_signs_joined(line: Line) -> Line:
    """Accounts set a currency's sign at the left of its column, and the amount at the right."""
    joined: Line = []
    for phrase in line:
        last = joined[-1] if joined else None
        if last and last.length == 1 and last.text in CURRENCIES and is_figure(phrase.text):
            phrase = Phrase(
                last.words + phrase.words, phrase.left, phrase.right, phrase.base, phrase.size
            )
            joined.pop()
        joined.append(phrase)
    return joined


def columns_of(lines: list[Line]) -> list[Span]:
    """Split wherever a line has a gap and next to none has text, since a heading may span two."""
    rows = [line for line in lines if len(line) > 1]
    steps = sorted(step for line in rows for p in line for step in ((p.left, 1), (p.right, -1)))
    depths = list(accumulate(change for _, change in steps))
    spans: list[Span] = []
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
        if not depth or (is_dip and _gaps_at(rows, start, (x + next_x) / 2) > depth):
            spans.append((start, x))
            start, peak = next_x, 0
    spans = _without_lone_headings([*spans, (start, steps[-1][0])], rows)
    # Cells that are centred beside their rows may never share a line with them.
    alone = [line[0] for line in lines if len(line) == 1]
    before = [(p.left, p.right) for p in alone if p.right < spans[0][0]]
    after = [(p.left, p.right) for p in alone if p.left > spans[-1][1]]
    return [*_around(before), *spans, *_around(after)]


def _around(spans: list[Span]) -> list[Span]:
    return [(min(spans)[0], max(end for _, end in spans))] if spans else []


def _gaps_at(rows: list[Line], start: float, x: float) -> int:
    """After the column that begins at `start`."""
    return sum(start < a.right <= x <= b.left for line in rows for a, b in pairwise(line))


def _without_lone_headings(spans: list[Span], rows: list[Line]) -> list[Span]:
    """A heading set to the left and its figures set to the right are one column."""
    body = next((n for n, line in enumerate(rows) if any(is_value(p.text) for p in line)), 1)
    head = set(range(max(body, 1)))
    used = [
        {n for n, line in enumerate(rows) if any(p.left < end and start < p.right for p in line)}
        for start, end in spans
    ]
    joined, before = [spans[0]], used[0]
    for span, now in zip(spans[1:], used[1:], strict=True):
        is_heading = before <= head or (now <= head and len(joined) > 1 and not before & head)
        if is_heading and not before & now:
            joined[-1], before = (joined[-1][0], span[1]), before | now
        else:
            joined.append(span)
            before = now
    return joined


def cells_of(line: Line, columns: Sequence[Span]) -> Cells:
    parts: dict[int, Line] = {}
    spans: dict[int, int] = {}
    for phrase in (part for each in line for part in _split(each, columns)):
        overlaps = [min(phrase.right, end) - max(phrase.left, start) for start, end in columns]
        under = [n for n, overlap in enumerate(overlaps) if overlap > phrase.size]
        first, *others = under or [overlaps.index(max(overlaps))]
        parts.setdefault(first, []).append(phrase)
        spans |= dict.fromkeys(others, first)
    return Cells(parts, {column: first for column, first in spans.items() if column not in parts})


def _split(phrase: Phrase, columns: Sequence[Span]) -> Iterator[Phrase]:
    """Where two columns stand so close that their words were taken for one phrase."""
    words, start = sorted(phrase.words, key=lambda word: word.left), 0
    for place, (a, b) in enumerate(pairwise(words), start=1):
        between = (
            a.right - 1 < right_start and left_end < b.left + 1
            for (_, left_end), (right_start, _) in pairwise(columns)
        )
        if b.left - a.right > 0.45 * phrase.size and a.text not in CURRENCIES and any(between):
            yield Phrase(words[start:place], words[start].left, a.right, phrase.base, phrase.size)
            start = place
    left = words[start].left if start else phrase.left
    yield Phrase(words[start:], left, phrase.right, phrase.base, phrase.size)

"""The order in which a page is read: down each column, and along each row of a table."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from inglenook.documents.pdf import forms, right_to_left
from inglenook.documents.pdf.close_cells import mark_close_cells, without_leaders
from inglenook.documents.pdf.drawings import Drawings
from inglenook.documents.pdf.headings import EarlierTables
from inglenook.documents.pdf.lines import (
    Phrase,
    lines_of,
    phrases_of,
    with_fractions,
    without_line_hyphens,
)
from inglenook.documents.pdf.ruled_tables import ruled_tables
from inglenook.documents.pdf.spaced_tables import with_tables
from inglenook.documents.pdf.ticks import with_tick_boxes
from inglenook.documents.pdf.words import Rule, Word

_DEEPEST = 12
_MOST_GUTTERS = 12
_PROSE_WORDS, _PROSE_LETTERS = 4, 14  # in a phrase: the second is for scripts with no spaces


def text_of(words: list[Word], drawings: Drawings, earlier: EarlierTables) -> str:
    words = with_fractions(with_tick_boxes(words, drawings), drawings.across, drawings.down)
    tables, words = ruled_tables(words, drawings, earlier)
    forms.level_with_labels(words, drawings.across)
    mark_close_cells(words, drawings.down)
    blocks = _in_reading_order([*phrases_of(words), *tables], drawings.across, 0)
    rules = drawings.across + drawings.edges_of_stripes()
    return without_line_hyphens(
        "\n\n".join(
            with_tables([*map(without_leaders, lines_of(block))], rules, earlier)
            for block in blocks
            if block
        )
    ).strip()


def _in_reading_order(
    phrases: list[Phrase], rules: Sequence[Rule], depth: int
) -> Iterator[list[Phrase]]:
    phrases.sort(key=lambda each: -each.base)
    found = _columns(phrases, rules) if depth < _DEEPEST else ()
    if not (best := max(found, key=lambda each: each[2] - each[1], default=None)):
        yield phrases
        return
    gutter, start, end = best
    sides = _sides(phrases[start:end], gutter)
    if right_to_left.runs_leftwards("".join(each.words[0].text for each in sides[0] if each.words)):
        sides = sides[::-1]
    for part in (phrases[:start], *sides, phrases[end:]):
        yield from _in_reading_order(part, rules, depth + 1)


def _columns(phrases: list[Phrase], rules: Sequence[Rule]) -> Iterator[tuple[float, int, int]]:
    """Each gap down the page that has columns beside it, with the phrases that it runs past."""
    edges = Counter(round(each.left) - 2 for each in phrases)
    edges.update(round(each.right) + 2 for each in phrases)
    leftmost, rightmost = min(edges, default=0), max(edges, default=0)
    inner = (
        x for x, count in edges.most_common() if count >= 2 and leftmost + 40 < x < rightmost - 40
    )
    for gutter, _ in zip(inner, range(_MOST_GUTTERS), strict=False):
        start = 0
        for crosses, group in groupby(phrases, lambda each: each.left < gutter < each.right):  # noqa: B023
            run = list(group)
            for first, last in () if crosses else _stretches(run):
                if last - first >= 4 and _are_columns(run[first:last], gutter, rules):
                    yield gutter, start + first, start + last
            start += len(run)


def _stretches(run: list[Phrase]) -> Iterator[tuple[int, int]]:
    """A wide gap right across sets a heading or a page number apart."""
    gaps = (
        n
        for n, (a, b) in enumerate(pairwise(run), 1)
        if a.base - b.base > 3.5 * a.size and not a.table
    )
    return pairwise([0, *gaps, len(run)])


def _sides(run: list[Phrase], gutter: float) -> tuple[list[Phrase], list[Phrase]]:
    return [each for each in run if each.right <= gutter], [
        each for each in run if each.right > gutter
    ]


def _are_columns(run: list[Phrase], gutter: float, rules: Sequence[Rule]) -> bool:
    """Rather than a table, whose rows belong together."""
    sides = _sides(run, gutter)
    few, many = sorted(sides, key=len)
    if len(few) < 2:
        return False
    bases = [each.base for each in reversed(many)]
    offsets = [_nearest(bases, each.base) / each.size for each in few]
    if 2 * sum(offset < 1 for offset in offsets) < len(few):  # one side is above the other
        return False
    if forms.are_labels_and_values(*sides) and not all(map(_flows, sides)):
        return False
    in_file = sorted(run, key=lambda each: each.order)
    switches = sum((a.right <= gutter) != (b.right <= gutter) for a, b in pairwise(in_file))
    is_one_by_one = switches <= 2 or switches <= len(run) // 12
    if not all(map(_is_prose, sides)):
        askew = sum(0.2 < offset < 1 for offset in offsets)
        is_centred = _is_centred_beside(few, many) or _is_centred_beside(many, few)
        return is_one_by_one and askew >= max(3, 0.4 * len(few)) and not is_centred
    if is_one_by_one:
        return True
    top, bottom = run[0].base, run[-1].base
    is_ruled = any(rule.start < gutter < rule.end and bottom < rule.at < top for rule in rules)
    return not is_ruled and switches >= len(few) and all(map(_flows, sides))


def _is_centred_beside(cells: list[Phrase], wrapped: list[Phrase]) -> bool:
    """Most are level with a line of the other side, or halfway between two."""
    bases = sorted({each.base for each in wrapped})
    places = sorted([*bases, *((a + b) / 2 for a, b in pairwise(bases))])
    return sum(_nearest(places, p.base) < 0.06 * p.size for p in cells) >= 0.75 * len(cells)


def _nearest(rising: list[float], value: float) -> float:
    place = bisect(rising, value)
    return min(abs(each - value) for each in rising[max(place - 1, 0) : place + 1])


def _is_prose(side: list[Phrase]) -> bool:
    long = sum(
        p.length
        for p in side
        if len(p.words) >= _PROSE_WORDS or p.length >= _PROSE_LETTERS * len(p.words)
    )
    return long > 0.55 * sum(each.length for each in side)


def _flows(side: list[Phrase]) -> bool:
    """Its sentences run on from line to line."""
    return sum(each.words[0].text[0].islower() for each in side if each.words) >= 0.3 * len(side)

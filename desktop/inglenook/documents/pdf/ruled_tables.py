"""Tables that have lines around their cells."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from inglenook.documents import notation
from inglenook.documents.pdf import right_to_left
from inglenook.documents.pdf.drawings import Drawings
from inglenook.documents.pdf.lines import (
    Phrase,
    line_text,
    lines_of,
    phrases_of,
    without_line_hyphens,
)
from inglenook.documents.pdf.spaced_tables import FIGURES
from inglenook.documents.pdf.words import Rule, Word

_NEAR = 3  # points
_MOST_RULES = 400
_Cell = tuple[int, int]  # its row and column


def ruled_tables(words: list[Word], drawings: Drawings) -> tuple[list[Phrase], list[Word]]:
    """With the words that are in none."""
    tables = []
    for across, down in _grids(drawings.across, drawings.down):
        xs = _apart(
            [*(r.at for r in down), min(r.start for r in across), max(r.end for r in across)]
        )
        ys = _apart([*(r.at for r in across), min(r.start for r in down), max(r.end for r in down)])
        inside = [
            w for w in words if xs[0] < (w.left + w.right) / 2 < xs[-1] and ys[0] < w.base < ys[-1]
        ]
        if (
            _is_whole(xs, across)
            and _is_whole(ys, down)
            and (rows := _rows(inside, xs, ys, across, down))
        ):
            tables.append(
                Phrase([], xs[0], xs[-1], ys[-1], 10, table=f"\n{notation.table(rows)}\n")
            )
            taken = set(map(id, inside))
            tables[-1].order = sum(1 for _ in phrases_of(words[: words.index(inside[0])]))
            words = [word for word in words if id(word) not in taken]
    return tables, words


def _grids(across: list[Rule], down: list[Rule]) -> Iterator[tuple[list[Rule], list[Rule]]]:
    """The groups of lines that touch each other."""
    if max(len(across), len(down)) > _MOST_RULES:
        return
    groups: list[tuple[set[Rule], set[Rule]]] = []
    for rule in down:
        touched = {each for each in across if _covers(each, rule.at) and _covers(rule, each.at)}
        uprights = {rule}
        for group in [each for each in groups if each[0] & touched]:
            groups.remove(group)
            touched, uprights = touched | group[0], uprights | group[1]
        groups.append((touched, uprights))
    yield from ((sorted(a), sorted(d)) for a, d in groups if len(a) >= 2)


def _is_whole(places: list[float], rules: list[Rule]) -> bool:
    """The boxes of a form may touch as well, but no line of theirs runs from side to side."""
    return len(places) > 2 and any(_covers(r, places[0]) and _covers(r, places[-1]) for r in rules)


def _covers(rule: Rule, place: float) -> bool:
    return rule.start - _NEAR < place < rule.end + _NEAR


def _apart(places: list[float]) -> list[float]:
    places.sort()
    return [places[0], *(b for a, b in pairwise(places) if b - a > 1.5 * _NEAR)]


def _rows(
    words: list[Word], xs: list[float], ys: list[float], across: list[Rule], down: list[Rule]
) -> list[list[str]]:
    origins = _origins(xs, ys, across, down)
    held: dict[_Cell, list[Word]] = defaultdict(list)
    for word in words:
        row = len(ys) - 1 - bisect(ys, word.base)
        held[origins[row, bisect(xs, (word.left + word.right) / 2) - 1]].append(word)
    lines = {cell: lines_of(phrases_of(each)) for cell, each in held.items()}
    # Several figures in one cell, side by side or one under another, mean that lines are missing.
    for cell in lines.values():
        figures = [p for line in cell for p in line if FIGURES.fullmatch(p.text)]
        if len(figures) >= 3 or (len(figures) == 2 and len(ys) <= 4 and sum(map(len, cell)) == 2):
            return []
    texts = {
        cell: without_line_hyphens("\n".join(map(line_text, each))).replace("\n", " ")
        for cell, each in lines.items()
    }
    columns = sorted({column for _, column in texts})
    if len(columns) < 2 or len(texts) < 4:
        return []
    if right_to_left.runs_leftwards("".join(texts.values())):
        columns.reverse()

    def shown(cell: _Cell) -> str:
        return (
            texts.get(cell, "")
            if origins[cell] == cell
            else notation.merged(texts.get(origins[cell], ""))
        )

    return [[shown((row, column)) for column in columns] for row in range(len(ys) - 1)]


def _origins(
    xs: list[float], ys: list[float], across: list[Rule], down: list[Rule]
) -> dict[_Cell, _Cell]:
    """For each place in the grid, the first place of the cell that covers it."""
    at_x, at_y = (
        [[r for r in rules if abs(r.at - at) < 2 * _NEAR] for at in places]
        for rules, places in ((down, xs), (across, ys[::-1]))
    )
    origins: dict[_Cell, _Cell] = {}
    for row, (top, bottom) in enumerate(pairwise(ys[::-1])):
        for column, (left, right) in enumerate(pairwise(xs)):
            if column and not any(_covers(rule, (top + bottom) / 2) for rule in at_x[column]):
                origins[row, column] = origins[row, column - 1]
            elif row and not any(_covers(rule, (left + right) / 2) for rule in at_y[row]):
                origins[row, column] = origins[row - 1, column]
            else:
                origins[row, column] = (row, column)
    return origins

"""Tables that have lines around their cells."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from inglenook.documents import notation
from inglenook.documents.pdf import margins, right_to_left
from inglenook.documents.pdf.blocks import is_an_address
from inglenook.documents.pdf.drawings import Drawings
from inglenook.documents.pdf.headings import EarlierTables, Rows, Table, heading_rows
from inglenook.documents.pdf.lines import (
    Line,
    Phrase,
    cell_text,
    is_figure,
    line_text,
    lines_of,
    phrases_of,
)
from inglenook.documents.pdf.rows import LEADING, Cells, rows_of, runs_on, text_in
from inglenook.documents.pdf.words import Rule, Word

_NEAR = 3  # points
_MOST_RULES = 400
_Cell = tuple[int, int]  # its row and column


@dataclass(slots=True)
class _Grid:
    xs: list[float]
    ys: list[float]  # from the bottom
    origins: dict[_Cell, _Cell]  # for each place, the first place of the cell that covers it

    def holds(self, word: Word) -> bool:
        middle = (word.left + word.right) / 2
        return self.xs[0] < middle < self.xs[-1] and self.ys[0] < word.base < self.ys[-1]

    def place_of(self, word: Word | Phrase) -> _Cell:
        row = len(self.ys) - 1 - bisect(self.ys, word.base)
        return row, bisect(self.xs, (word.left + word.right) / 2) - 1


def ruled_tables(
    words: list[Word], drawings: Drawings, earlier: EarlierTables
) -> tuple[list[Phrase], list[Word]]:
    """With the words that are in none."""
    grids = []
    for across, down in _grids(drawings.across, drawings.down):
        xs = _apart(
            [*(r.at for r in down), min(r.start for r in across), max(r.end for r in across)]
        )
        ys = _apart([*(r.at for r in across), min(r.start for r in down), max(r.end for r in down)])
        if _is_whole(xs, across) and _is_whole(ys, down, least=2):
            grids.append(_Grid(xs, ys, _origins(xs, ys, across, down)))
    tables, in_grids = [], {id(word) for grid in grids for word in words if grid.holds(word)}
    for grid in sorted(grids, key=lambda each: -each.ys[-1]):
        inside = [word for word in words if grid.holds(word)]
        if len(inside) < 2:
            continue
        beside: list[Word] = []
        if len(grid.ys) > 2 and len(phrases_of(inside)) >= 4:  # rather than a form's boxes
            grid, beside = _widened(grid, inside, [w for w in words if id(w) not in in_grids])
        if rows := _table(grid, inside + beside, earlier):
            table = f"\n{notation.table(rows)}\n"
            tables.append(Phrase([], grid.xs[0], grid.xs[-1], grid.ys[-1], 10, table=table))
            taken = set(map(id, inside + beside))
            tables[-1].order = len(phrases_of(words[: words.index(inside[0])]))
            words = [word for word in words if id(word) not in taken]
    return tables, words


def _widened(grid: _Grid, inside: list[Word], free: list[Word]) -> tuple[_Grid, list[Word]]:
    """By the names and the headings that stand outside its lines."""
    xs, ys, phrases = grid.xs, grid.ys, phrases_of(free)
    left, right = margins.names_beside(xs, ys, inside, phrases)
    wide = [min(p.left for p in left) - 1] if left else []
    wide += [*xs, max(p.right for p in right) + 1] if right else xs
    above = margins.headings_above(wide, ys[-1], inside, phrases)
    high = [*ys, max(p.base + p.size for p in above)] if above else ys
    down, across = len(high) - len(ys), int(bool(left))
    origins = {(r, c): (r, c) for r in range(len(high) - 1) for c in range(len(wide) - 1)}
    for (row, column), (first_row, first_column) in grid.origins.items():
        origins[row + down, column + across] = first_row + down, first_column + across
    return _Grid(wide, high, origins), [w for p in (*left, *right, *above) for w in p.words]


def _table(grid: _Grid, words: list[Word], earlier: EarlierTables) -> Rows:
    rows = _rows(grid, words)
    columns, first = list(pairwise(grid.xs)), [w for w in words if w.base > grid.ys[-2]]
    if not (rows := [row for row in rows if any(row)]):
        return []
    head, body = (each[-1].font for each in (first or words, words))
    table = next(
        (
            each
            for each in earlier.tables
            if _has_columns(each, grid.xs)
            and each.page < earlier.page
            and each.goes_on_in(rows[0], head, earlier.page, grid.ys[-1])
        ),
        None,
    )
    if table:
        rows = [*table.headings, *rows]
    elif len(grid.ys) < 3:
        return []
    elif headings := heading_rows(rows):
        table = Table(columns, headings, [], None if head == body else body, is_ruled=True)
    own = [[bool(cell) and not cell.endswith("(merged)") for cell in row] for row in rows]
    used = [n for n in range(len(columns)) if any(row[n] for row in own)]
    if len(used) < 2 or sum(map(sum, own)) < 4:
        return []
    if table:
        table.last_row, table.foot = rows[-1], grid.ys[0]
        earlier.add(table)
    if right_to_left.runs_leftwards("".join(map("".join, rows))):
        used.reverse()
    return [[row[n] for n in used] for row in rows]


def _has_columns(table: Table, xs: list[float]) -> bool:
    """By their widths, since facing pages have other margins. Names outside vary in theirs."""
    if not table.is_ruled or len(table.columns) != len(xs) - 1:
        return False
    pairs = zip(table.columns, pairwise(xs), strict=True)
    same = [abs((b - a) - (d - c)) < _NEAR for (a, b), (c, d) in pairs]
    return all(same) or (len(same) > 2 and (all(same[1:]) or all(same[:-1])))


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


def _is_whole(places: list[float], rules: list[Rule], least: int = 3) -> bool:
    """The boxes of a form may touch as well, but no line of theirs runs from side to side."""
    return len(places) >= least and any(
        _covers(r, places[0]) and _covers(r, places[-1]) for r in rules
    )


def _covers(rule: Rule, place: float) -> bool:
    return rule.start - _NEAR < place < rule.end + _NEAR


def _apart(places: list[float]) -> list[float]:
    places.sort()
    return [places[0], *(b for a, b in pairwise(places) if b - a > 1.5 * _NEAR)]


def _rows(grid: _Grid, words: list[Word]) -> Rows:
    held: dict[_Cell, list[Word]] = defaultdict(list)
    for word in words:
        held[grid.origins[grid.place_of(word)]].append(word)
    cells = {cell: lines_of(phrases_of(each)) for cell, each in held.items()}
    origins = _unmerged(grid, cells)
    # Figures side by side in one cell mean that lines are missing.
    for lines in cells.values():
        counts = [sum(is_figure(p.text) for p in line) for line in lines if len(line) > 1]
        if sum(count for count in counts if count > 1) >= (3 if len(grid.ys) > 4 else 2):
            return []
    texts = {cell: cell_text(lines) for cell, lines in cells.items()}
    rows, columns = [], range(len(grid.xs) - 1)
    for row in range(len(grid.ys) - 1):
        if inner := _rows_in_band({n: cells[row, n] for n in columns if (row, n) in cells}, grid):
            rows += inner
            continue
        rows.append(
            [
                texts.get((row, n), "")
                if origins[row, n] == (row, n)
                else notation.merged(texts.get(origins[row, n], ""))
                for n in columns
            ]
        )
    return rows


def _rows_in_band(cells: dict[int, list[Line]], grid: _Grid) -> Rows:
    """Figures one under another, beside other lines, are rows that no line parts."""
    texts = [list(map(line_text, each)) for each in cells.values()]
    has_figures = any(sum(map(is_figure, each)) > 1 for each in texts)
    # So are entries side by side, in a table that has no lines across its body.
    has_entries = (
        len(grid.ys) <= 4
        and sum(sum(t[0].isalnum() and not t[0].islower() for t in each) > 2 for each in texts) > 1
        and not any(map(is_an_address, texts))
    )
    if not (has_figures or has_entries) or sum(len(each) > 1 for each in texts) < 2:
        return []
    levels: list[dict[int, Line]] = []
    last = None
    for column, line in sorted(
        ((n, line) for n, each in cells.items() for line in each), key=lambda e: -e[1][0].base
    ):
        if not last or last.base - line[0].base > 0.4 * last.size or column in levels[-1]:
            levels.append({})
            last = line[0]
        levels[-1][column] = line
    rows = rows_of([Cells(each) for each in levels], grid.xs[1:], ())
    filled = [len({column for line in row for column in line.parts}) for row in rows]
    if not has_figures and 3 * sum(count > 1 for count in filled) < 2 * len(rows) + 1:
        return []
    return [[text_in(row, n) for n in range(len(grid.xs) - 1)] for row in rows]


def _unmerged(grid: _Grid, cells: dict[_Cell, list[Line]]) -> dict[_Cell, _Cell]:
    """Parts each cell that lacks the lines between several, whose texts keep to their places."""
    covered: dict[_Cell, list[_Cell]] = defaultdict(list)
    for place, origin in grid.origins.items():
        covered[origin].append(place)
    bases: dict[int, list[float]] = defaultdict(list)  # of the lines in each row
    for (row, _), lines in (each for each in cells.items() if len(covered[each[0]]) == 1):
        bases[row] += [line[0].base for line in lines]
    origins = dict(grid.origins)
    for origin, lines in [each for each in cells.items() if len(covered[each[0]]) > 1]:
        parts: dict[_Cell, list[Line]] = defaultdict(list)
        for paragraph in _paragraphs(lines, grid, bases):
            row = grid.place_of(paragraph[(len(paragraph) - 1) // 2][0])[0]
            is_spread = any(len(line) > 1 for line in paragraph) and all(
                bisect(grid.xs, p.left + 1) == bisect(grid.xs, p.right - 1)
                for line in paragraph
                for p in line
            )
            for line in paragraph:
                for column, part in groupby(
                    line,
                    lambda p: grid.place_of(p)[1] if is_spread else origin[1],  # noqa: B023
                ):
                    parts[row, column].append(list(part))
        if len(parts) > 1 and parts.keys() <= set(covered[origin]):
            del cells[origin]
            cells |= parts
            origins |= {place: place for place in covered[origin]}
    return origins


def _paragraphs(lines: list[Line], grid: _Grid, bases: dict[int, list[float]]) -> list[list[Line]]:
    """A new one begins in a new row, after a gap or level with that row's text."""
    found = [lines[:1]]
    for above, line in pairwise(lines):
        first, row = line[0], grid.place_of(line[0])[0]
        is_level = all(
            any(abs(base - each.base) < 0.1 * first.size for base in bases[grid.place_of(each)[0]])
            for each in (above[0], first)
        )
        is_apart = above[0].base - first.base > (LEADING + 0.1) * first.size
        if row != grid.place_of(above[0])[0] and (
            is_apart or (is_level and not runs_on(line_text(above), line_text(line)))
        ):
            found.append([])
        found[-1].append(line)
    return found


def _origins(
    xs: list[float], ys: list[float], across: list[Rule], down: list[Rule]
) -> dict[_Cell, _Cell]:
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

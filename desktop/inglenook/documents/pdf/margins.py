"""The names of rows and the headings of columns that stand outside a table's lines."""

from bisect import bisect
from collections import defaultdict
from itertools import pairwise

from inglenook.documents.pdf import right_to_left
from inglenook.documents.pdf.lines import Line, Phrase, is_figure, lines_of, phrases_of
from inglenook.documents.pdf.rows import LEADING
from inglenook.documents.pdf.words import Word


def names_beside(
    xs: list[float], ys: list[float], inside: list[Word], free: list[Phrase]
) -> tuple[list[Phrase], list[Phrase]]:
    """On the left, and on the right."""
    bases = defaultdict(list)  # of the words in each row
    for word in inside:
        bases[bisect(ys, word.base)].append(word.base)
    left = _names([p for p in free if p.right < xs[0] + 2], ys, bases)
    right = _names([p for p in free if p.left > xs[-1] - 2], ys, bases)
    first = [word.text for word in inside if word.right < xs[1] and word.base < ys[-2]]
    lacks_names = 2 * sum(not any(map(str.isalpha, text)) for text in first) >= len(first)
    is_turned = right_to_left.runs_leftwards("".join(p.text for p in right))
    return left, right if is_turned or (lacks_names and not left) else []


def _names(side: list[Phrase], ys: list[float], bases: dict[int, list[float]]) -> list[Phrase]:
    """They keep to the rows, as a column of text or another table beside them would not."""
    names = [p for p in side if ys[0] < p.base < ys[-1]]
    rows: dict[int, list[Line]] = defaultdict(list)
    for line in lines_of(names):
        rows[bisect(ys, line[0].base)].append(line)
    if len(rows) < max(2, 0.6 * (len(bases) - 1)):
        return []
    lines = [line for each in rows.values() for line in each]
    if 2 * sum(len(line) > 1 and is_figure(line[-1].text) for line in lines) > len(lines):
        return []
    level = sum(_is_level(each, bases[row]) for row, each in rows.items() if row in bases)
    is_cut = any(p.base + 0.5 * p.size > ys[bisect(ys, p.base)] for p in names)
    top, bottom = max(p.base for p in names), min(p.base for p in names)
    goes_on = any(
        0 < max(p.base - top, bottom - p.base) < LEADING * p.size and len(p.words) > 3 for p in side
    )
    flows = 2 * sum(
        len(each[0][0].words) > 4 and each[0][0].text[0].islower() for each in rows.values()
    ) > len(rows)
    return [] if level < 0.75 * len(rows) or is_cut or goes_on or flows else names


def _is_level(lines: list[Line], bases: list[float]) -> bool:
    """By their tops, their middles or their feet."""
    top, bottom, high, low = lines[0][0].base, lines[-1][0].base, max(bases), min(bases)
    offsets = top - high, bottom - low, (top + bottom - high - low) / 2
    return min(map(abs, offsets)) < 0.35 * lines[0][0].size


def headings_above(
    xs: list[float], top: float, inside: list[Word], free: list[Phrase]
) -> list[Phrase]:
    """Lines just over the table, whose phrases each keep to a column."""
    near = [
        p for p in free if 0 < p.base - top < 5 * p.size and xs[0] < p.right and p.left < xs[-1]
    ]
    found: list[Phrase] = []
    floor = top
    for line in reversed(lines_of(near)):
        columns = [bisect(xs, p.left + 3) for p in line]
        fits = columns == [bisect(xs, p.right - 3) for p in line] and xs[0] < line[0].left + 3
        is_enough = bool(found) or 2 * len(line) >= max(len(xs) - 1, 4)
        if not (fits and is_enough and all(a < b for a, b in pairwise([*columns, len(xs)]))):
            break
        if line[0].base - floor > LEADING * line[0].size or (found and columns == [1]):
            break
        found, floor = found + line, line[0].base
    highest = max(word.base for word in inside)
    first_row = phrases_of(word for word in inside if highest - word.base < 2)
    has_headings = not any(is_figure(p.text) for p in first_row)
    return [] if has_headings and len(found) < len(xs) - 2 else found

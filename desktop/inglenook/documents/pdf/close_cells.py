"""Cells that stand so close that their words would be taken for one phrase."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from inglenook.documents.pdf.lines import (
    CURRENCIES,
    WIDE_GAP,
    Line,
    is_figure,
    lines_of,
    phrases_of,
)
from inglenook.documents.pdf.words import Rule, Word

_AMOUNT = re.compile(r"\W{0,2}\d[\d,.']*[.,]\d+\W{0,2}")
_THOUSANDS = re.compile(r"\W?\d{1,3} \d{3}([.,]\d+)?\W?")
_ALIGNED, _SHORTEST_WALL = 0.7, 25  # points
_ROOMY = 0.39  # ems
_LINES_AROUND, _LINE_GAP = 4, 3.2  # how many are compared, and at most how many ems apart


def mark_close_cells(words: list[Word], uprights: Sequence[Rule]) -> None:
    if not uprights and _is_plain_text(words):
        return
    lines = lines_of(phrases_of(words))
    rows = [sorted((w for p in line for w in p.words), key=lambda w: w.left) for line in lines]
    uprights = [rule for rule in uprights if rule.end - rule.start > _SHORTEST_WALL]
    for number, (line, row) in enumerate(zip(lines, rows, strict=True)):
        walls = [rule.at for rule in uprights if rule.start < line[0].base < rule.end]
        around = list(_around(lines, number))
        is_among_cells = any(len(lines[n]) > 1 for n in around)
        for place, (a, b) in enumerate(pairwise(row), start=1):
            gap = b.left - a.right
            if (walls and any(a.right - 1 < wall < b.left + 1 for wall in walls)) or (
                (is_among_cells or gap > _ROOMY * b.size or _AMOUNT.fullmatch(b.text))
                and -1 < gap < WIDE_GAP * max(a.size, b.size)
                and _is_between_columns(line, row, place, [rows[n] for n in around])
            ):
                b.starts_cell = True


def _is_plain_text(words: list[Word]) -> bool:
    """It runs straight down the page, with no gap wider than a space, and no amounts in a row."""
    return all(
        0 < b.left - a.right <= _ROOMY * b.size
        and not (a.text[-1].isdigit() and _AMOUNT.match(b.text))
        if a.base == b.base
        else a.base - b.base > a.size
        for a, b in pairwise(words)
    )


def without_leaders(line: Line) -> Line:
    """The dots that lead from a name to its figure."""
    words = [word for phrase in line for word in phrase.words]
    if not any(word.text.endswith(("..", "…")) or word.text == "." for word in words):
        return line
    kept: list[Word] = []
    has_changed = False
    for word in sorted(words, key=lambda each: each.left):
        if kept and kept[-1].text[-1] in ".…" and (is_figure(word.text) or word.text in CURRENCIES):
            start = len(kept)
            while start and not kept[start - 1].text.strip(".…"):
                start -= 1
            name = kept[start - 1]
            own = len(name.text) - len(name.text.rstrip(".…"))
            dots = own + sum(len(each.text) for each in kept[start:])
            if start and dots >= 4:
                has_changed = True
                del kept[start:]
                name.text, word.starts_cell = name.text.rstrip(".…"), True
                name.right = max(name.right - 0.3 * own * name.size, name.left + 1)
        kept.append(word)
    return [replace(p, order=line[0].order) for p in phrases_of(kept)] if has_changed else line


def _around(lines: list[Line], number: int) -> Iterator[int]:
    for step in (-1, 1):
        for place in range(number + step, number + step * (_LINES_AROUND + 1), step):
            if not 0 <= place < len(lines):
                break
            one, other = lines[place][0], lines[place - step][0]
            if abs(one.base - other.base) > _LINE_GAP * one.size:
                break
            yield place


def _is_between_columns(line: Line, row: list[Word], place: int, others: list[list[Word]]) -> bool:
    """The lines around have a gap there too, and what follows it is in line."""
    a, b = row[place - 1 : place + 1]
    if len(a.text) == 1 and not a.text.isalnum():  # a bullet, or a currency's sign
        return False
    if _is_thousands(a, b) or (b.is_joined and abs(a.base - b.base) > 0.08 * b.size):
        return False
    middle, start = (a.right + b.left) / 2, max(p.left for p in line if p.left <= a.left)
    wide, narrow, crossing = [], [], 0
    for other in others:
        at = bisect(other, middle, key=lambda word: word.right)
        if at == len(other):
            continue
        before, word = other[at - 1] if at else None, other[at]
        is_close = before is not None and word.left - before.right < WIDE_GAP * word.size
        if word.left < middle or not _are_in_line(row, place, other, at):
            crossing += word.left < middle or is_close
        elif before and is_close:
            narrow.append((before, word))
        elif before and start < before.right:
            wide.append(word.base)
    if crossing >= len(wide) + len(narrow):
        return False
    if _AMOUNT.fullmatch(a.text) and _AMOUNT.fullmatch(b.text):
        return True
    if not wide:
        return _is_roomy(a, b) and sum(_is_roomy(*each) for each in narrow) >= 2 and not crossing
    if _is_roomy(a, b) or b.left - a.right < 0.15 * b.size or _is_unlike_its_spaces(row, place):
        return len(wide) + len(narrow) >= 2 or len(others) == 1
    is_a_row = len(line) > 1 or is_figure(b.text) or min(wide) < b.base < max(wide)
    return is_a_row and len(wide) >= max(2, len(narrow)) and not crossing


def _is_thousands(a: Word, b: Word) -> bool:
    """As in 12 500."""
    return b.left - a.right < _ROOMY * b.size and bool(_THOUSANDS.fullmatch(f"{a.text} {b.text}"))


def _are_in_line(row: list[Word], place: int, other: list[Word], at: int) -> bool:
    """By their left edges. Figures may be so by their right edges, or their middles."""
    left = row[place].left - other[at].left
    if abs(left) < _ALIGNED or not (is_figure(row[place].text) and is_figure(other[at].text)):
        return abs(left) < _ALIGNED
    right = _end_of_figure(row, place) - _end_of_figure(other, at)
    return min(abs(right), abs(left + right) / 2) < _ALIGNED


def _end_of_figure(row: list[Word], place: int) -> float:
    while place + 1 < len(row) and _is_thousands(row[place], row[place + 1]):
        place += 1
    return row[place].right


def _is_roomy(a: Word, b: Word) -> bool:
    """More than a space, which in a typewriter's font is as wide as a letter."""
    gap = b.left - a.right
    is_typed = all(abs((w.right - w.left) / len(w.text) / gap - 1) < 0.04 for w in (a, b) if gap)
    ends_sentence = a.text[-1] in ".,:;" and not is_figure(a.text)
    return gap > _ROOMY * b.size and not is_typed and not ends_sentence


def _is_unlike_its_spaces(row: list[Word], place: int) -> bool:
    """The spaces before it are all of one width."""
    *spaces, gap = (b.left - a.right for a, b in pairwise(row[max(place - 3, 0) : place + 1]))
    is_even = bool(spaces) and max(spaces) - min(spaces) < 0.1 and row[place - 1].text[-1].isalnum()
    return is_even and 0.08 < abs(gap - spaces[0]) / row[place].size < 0.5

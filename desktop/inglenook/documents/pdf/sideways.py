"""Text that is set sideways or at a slant, which in a table heads a column or a group of rows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from inglenook.documents.pdf.drawings import Drawings
from inglenook.documents.pdf.words import HYPHEN, Aslant, Rule, Word

_MOST_LABELS = 200  # a map has more


@dataclass(slots=True)
class _Label:
    words: list[Aslant]

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words).replace(f"{HYPHEN} ", "")

    @property
    def size(self) -> float:
        return self.words[0].size

    @property
    def is_upright(self) -> bool:
        return abs(math.cos(self.words[0].angle)) < 0.2

    def middle_line(self) -> list[tuple[float, float]]:
        """Both ends of each word, at half its letters' height."""
        cos, sin = math.cos(self.words[0].angle), math.sin(self.words[0].angle)
        return [
            (x + along * cos - 0.3 * self.size * sin, y + along * sin + 0.3 * self.size * cos)
            for word in self.words
            for (x, y) in [word.start]
            for along in (0, word.length)
        ]


def headings_among(
    aslant: Sequence[Aslant], words: Sequence[Word], drawings: Drawings
) -> tuple[list[Word], str]:
    """Each as one level word, in its place. The rest, such as a watermark, as a line of text."""
    labels = list(_labels(aslant, drawings.down))
    headings, placed = [], set()
    if words and 0 < len(labels) <= _MOST_LABELS:
        size = median(word.size for word in words)
        small = [each for each in labels if each.size < 1.6 * size]
        over: dict[float, list[tuple[_Label, Word]]] = {}  # by the base of the line under them
        for label in small:
            word, (bottom, top) = _as_word(label), _height(label)
            if label.is_upright and _is_in_a_cell(word, bottom, top, drawings):
                headings.append(word)
                placed.add(id(label))
            elif under := _word_under(word, bottom, label.size * 4 + top - bottom, words):
                over.setdefault(round(under.base / 3), []).append((label, word))
        for row in filter(_are_side_by_side, over.values()):
            base = _base_of([word for _, word in row], words)
            for label, word in row:
                word.base = base
                headings.append(word)
                placed.add(id(label))
    return headings, " ".join(label.text for label in labels if id(label) not in placed)


def _labels(words: Sequence[Aslant], uprights: Sequence[Rule]) -> Iterator[_Label]:
    run: list[Aslant] = []
    for word in words:
        if run and not _goes_on(run, word, uprights):
            yield _Label(run)
            run = []
        run.append(word)
    if run:
        yield _Label(run)


def _goes_on(run: list[Aslant], word: Aslant, uprights: Sequence[Rule]) -> bool:
    """On the same line, or on the next of the same heading."""
    last = run[-1]
    cos, sin = math.cos(last.angle), math.sin(last.angle)
    x, y = word.start[0] - last.start[0], word.start[1] - last.start[1]
    along, down = (x * cos + y * sin) / last.size, (x * sin - y * cos) / last.size
    if math.cos(word.angle - last.angle) < 0.99:
        return False
    if abs(down) < 0.5:
        return 0 < along < last.length / last.size + 1.2
    left, right = sorted((last.start[0], word.start[0]))
    return (
        0 < down < 1.35
        and along < last.length / last.size
        and not any(left < r.at < right and r.start < word.start[1] < r.end for r in uprights)
    )


def _height(label: _Label) -> tuple[float, float]:
    ys = [y for _, y in label.middle_line()]
    return min(ys), max(ys)


def _as_word(label: _Label) -> Word:
    """A slanting one belongs where its foot is."""
    points = label.middle_line()
    foot, bottom = min(points, key=lambda point: point[1])
    xs = [x for x, _ in points] if label.is_upright else [foot]
    left, right = min(xs) - label.size / 2, max(xs) + label.size / 2
    return Word(label.text, left, right, bottom + 1, label.size, starts_cell=True)


def _is_in_a_cell(word: Word, bottom: float, top: float, drawings: Drawings) -> bool:
    x, y = (word.left + word.right) / 2, (bottom + top) / 2
    walls = [r.at - x for r in drawings.down if r.start < y < r.end]
    floors = [r.at for r in drawings.across if r.start < x < r.end]
    reach = 6 * word.size
    return (
        any(-reach < each < 0 for each in walls)
        and any(0 < each < reach for each in walls)
        and any(each < bottom + 2 for each in floors)
        and not any(bottom + 2 < each < top - word.size / 2 for each in floors)
    )


def _word_under(word: Word, bottom: float, reach: float, words: Sequence[Word]) -> Word | None:
    under = (
        each
        for each in words
        if 0 < bottom - each.base < reach
        and each.left - word.size < word.right
        and word.left < each.right + word.size
    )
    return max(under, key=lambda each: each.base, default=None)


def _are_side_by_side(row: list[tuple[_Label, Word]]) -> bool:
    """Unlike the figures up a chart's side."""
    lefts = sorted(word.left for _, word in row)
    return len(row) > 1 and all(b - a > row[0][1].size for a, b in pairwise(lefts))


def _base_of(headings: list[Word], words: Sequence[Word]) -> float:
    """That of a level heading beside them, if there is one."""
    lowest, size = min(each.base for each in headings), headings[0].size
    beside = (each.base for each in words if -0.6 * size < each.base - lowest < size)
    return min(beside, default=lowest)

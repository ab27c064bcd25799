"""How wide a table's columns are, so that no word or number in them is broken."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from inglenook.markdown.pieces import Span, Spans

_WORD = re.compile(r"[\u2e80-\u9fff]|[^\s\u2e80-\u9fff]{1,40}")  # a longer one may break
_CHARACTER_WIDTH = 8  # pixels, about
_EASY_WIDTH = 200  # of a column of words, in a table that scrolls anyway


def widest_in(rows: Sequence[Sequence[Spans]]) -> tuple[tuple[Spans, Spans], ...]:
    return tuple(
        (max(_words(cells), key=_guess, default=()), max(cells, key=_guess))
        for cells in zip(*rows, strict=True)
    )


def column_widths(least: Sequence[float], whole: Sequence[float], room: float) -> list[float]:
    """Each gets its longest word, and the wordy ones share what is left."""
    wishes = [max(wish - own, 1) for own, wish in zip(least, whole, strict=True)]
    if (spare := room - sum(least)) < 0:
        return [max(own, min(wish, _EASY_WIDTH)) for own, wish in zip(least, whole, strict=True)]
    widths = list(least)
    # The modest ones are served first, so that a date stays on one line beside an essay.
    for served, column in enumerate(sorted(range(len(least)), key=wishes.__getitem__)):
        share = min(wishes[column], spare / (len(least) - served))
        widths[column], spare = widths[column] + share, spare - share
    return [width + spare / len(widths) for width in widths]


def _words(cells: Iterable[Spans]) -> Iterable[Spans]:
    for cell in cells:
        if len(cell) == 1 and not cell[0].formula:
            yield (replace(cell[0], text=max(_WORD.findall(cell[0].text), key=len, default="")),)
            continue
        text = "".join(" " if span.formula else span.text for span in cell)
        yield (Span(max(_WORD.findall(text), key=len, default="")),)
        yield from ((span,) for span in cell if span.formula)


def _guess(spans: Spans) -> float:
    return sum(s.formula.width / _CHARACTER_WIDTH if s.formula else len(s.text) for s in spans)

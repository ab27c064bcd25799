"""The order in which a slide's shapes are read. Its file has them from the back to the front."""

import re
from collections.abc import Sequence
from typing import NamedTuple

_DEEPEST, _MOST_SHAPES = 20, 500
_SLACK = 0.12  # of a shape's side, at each end: frames overlap where their words do not
_LEFTWARDS = re.compile("[\u0590-\u08ff]")


class Frame(NamedTuple):
    left: float
    top: float
    width: float
    height: float


class Shape(NamedTuple):
    frame: Frame | None  # if it is known
    text: str
    is_title: bool = False


_Placed = tuple[Frame, int]


def in_reading_order(shapes: Sequence[Shape]) -> list[int]:
    """Their numbers: the title, and then from the top, with each column in turn."""
    text = "".join(shape.text for shape in shapes)
    is_turned = 2 * len(_LEFTWARDS.findall(text)) > sum(map(str.isalpha, text))
    first = [n for n, shape in enumerate(shapes) if shape.is_title]
    placed = [
        (frame._replace(left=-frame.left - frame.width) if is_turned else frame, n)
        for n, (frame, words, is_title) in enumerate(shapes)
        if frame and words.strip() and not is_title
    ]
    known = {*first, *(n for _, n in placed)}
    rest = [n for n in range(len(shapes)) if n not in known]
    return [*first, *_ordered(placed, 0 if len(placed) < _MOST_SHAPES else _DEEPEST), *rest]


def _ordered(shapes: list[_Placed], depth: int) -> list[int]:
    if len(shapes) < 2 or depth >= _DEEPEST:
        return [n for _, n in sorted(shapes, key=lambda each: (each[0].top, each[0].left))]
    parts = _with_columns_whole(_cut(shapes, down=True))
    if len(parts) == 1:
        parts = _cut(shapes, down=False)
    if len(parts) == 1:  # the others lie on the largest
        largest = max(shapes, key=lambda each: each[0].width * each[0].height)
        parts = [[largest], [each for each in shapes if each is not largest]]
    return [n for part in parts for n in _ordered(part, depth + 1)]


def _cut(shapes: list[_Placed], *, down: bool) -> list[list[_Placed]]:
    """At each gap that runs right through them."""

    def extent(shape: _Placed) -> tuple[float, float]:
        start, length = shape[0][down::2]
        return start + _SLACK * length, start + (1 - _SLACK) * length

    parts: list[list[_Placed]] = []
    reach = 0.0
    for shape in sorted(shapes, key=extent):
        start, end = extent(shape)
        if not parts or start > reach:
            parts.append([])
            reach = end
        parts[-1].append(shape)
        reach = max(reach, end)
    return parts


def _with_columns_whole(bands: list[list[_Placed]]) -> list[list[_Placed]]:
    """Headings side by side each keep what is under them. Rows that are all alike stay rows."""
    runs: list[list[list[_Placed]]] = []
    for band in bands:
        if runs and _is_under(runs[-1], band, is_only_pair=len(bands) == 2):
            runs[-1].append(band)
        else:
            runs.append([band])
    return [[shape for band in run for shape in band] for run in runs]


def _is_under(run: list[list[_Placed]], band: list[_Placed], *, is_only_pair: bool) -> bool:
    heads, below = (sorted(frame for frame, _ in each) for each in (run[0], band))
    columns = _cut([*(shape for each in run for shape in each), *band], down=False)
    widths = [frame.width for frame in heads]
    if len(heads) < 2 or len(columns) != len(heads) or min(widths) < 0.7 * max(widths):
        return False
    low, high = sorted(max(frame.height for frame in each) for each in (heads, below))
    if high > 1.25 * low:
        return len(below) > 1 or below[0].height == high
    above = min(frame for frame, _ in run[-1])
    gap = below[0].top - above.top - above.height
    return is_only_pair and gap < heads[1].left - heads[0].left - heads[0].width

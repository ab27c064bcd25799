"""What is on a page besides text: straight lines, pictures and charts."""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from ctypes import c_float, c_uint, create_string_buffer
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

from pypdfium2 import raw

from inglenook.documents.pdf.objects import Box, Painted
from inglenook.documents.pdf.words import Rule, Turn

_THIN = 2.5  # points
_MOST_SEGMENTS = 20_000  # on a page; a map has far more
_MOST_STRIPES = 300
_CHART_SIDE, _LARGEST_TICK_BOX, _SHORTEST_STRIPE = 60, 20, 200  # points


class Shape(NamedTuple):
    box: Box
    ink: tuple[int, ...] | None  # the colour that fills it, unless that is pale
    is_filled: bool


@dataclass(slots=True)
class Drawings:
    across: list[Rule] = field(default_factory=list)
    down: list[Rule] = field(default_factory=list)
    images: dict[int, float] = field(default_factory=dict)
    curves: int = 0  # and slanting lines
    has_chart: bool = False
    bars: list[Box] = field(default_factory=list)
    small_shapes: list[Shape] = field(default_factory=list)  # squares and circles
    ticks: list[tuple[float, float]] = field(default_factory=list)

    def edges_of_stripes(self) -> list[Rule]:
        """Shading parts rows as lines do, except where it goes on in another piece."""
        bars = self.bars if len(self.bars) <= _MOST_STRIPES else []
        edges = [
            Rule(left, right, at)
            for left, bottom, right, top in bars
            for at, outside in ((bottom, bottom - 1), (top, top + 1))
            if not any(b[0] < (left + right) / 2 < b[2] and b[1] < outside < b[3] for b in bars)
        ]
        return [edge for edge in _joined(edges) if edge.end - edge.start > _SHORTEST_STRIPE]

    def add_line(self, left: float, bottom: float, right: float, top: float) -> None:
        if right - left > max(top - bottom, 1.5):
            self.across.append(Rule(left, right, (bottom + top) / 2))
        elif top - bottom > _THIN:
            self.down.append(Rule(bottom, top, (left + right) / 2))


def upright_box(turn: Turn, box: Box) -> Box:
    (left, right), (bottom, top) = map(
        sorted, zip(turn.upright(*box[:2]), turn.upright(*box[2:]), strict=True)
    )
    return left, bottom, right, top


def drawings_on(page: Any, painted: Sequence[Painted], turn: Turn) -> Drawings:
    found, (width, height), budget = Drawings(), page.get_size(), _MOST_SEGMENTS
    for each in painted:
        if each.kind not in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE):
            continue
        left, bottom, right, top = box = upright_box(turn, each.box)
        if each.kind == raw.FPDF_PAGEOBJ_IMAGE:
            mark = _checksum(each.handle)
            share = (right - left) * (top - bottom) / max(width * height, 1)
            found.images[mark] = found.images.get(mark, 0) + share
        elif min(right - left, top - bottom) <= _THIN:
            found.add_line(*box)
        elif (budget := budget - raw.FPDFPath_CountSegments(each.handle)) > 0:
            _add_shape(found, each.handle, each.matrix, turn, box)
        else:
            found.has_chart, found.curves = True, _MOST_SEGMENTS
    found.across, found.down = _joined(found.across), _joined(found.down)
    found.has_chart |= _are_a_chart(found.bars)
    return found


def _checksum(image: Any) -> int:
    data = create_string_buffer(size := raw.FPDFImageObj_GetImageDataRaw(image, None, 0))
    raw.FPDFImageObj_GetImageDataRaw(image, data, size)
    return zlib.crc32(data)


def _add_shape(found: Drawings, path: Any, matrix: Any, turn: Turn, box: Box) -> None:
    x, y, points = c_float(), c_float(), []
    for index in range(raw.FPDFPath_CountSegments(path)):
        raw.FPDFPathSegment_GetPoint(segment := raw.FPDFPath_GetPathSegment(path, index), x, y)
        place = turn.upright(*matrix.on_point(x.value, y.value))
        points.append((raw.FPDFPathSegment_GetType(segment), *place))
    filled, stroked = raw.c_int(), raw.c_int()
    raw.FPDFPath_GetDrawMode(path, filled, stroked)
    is_large = max(box[2] - box[0], box[3] - box[1]) > _CHART_SIDE
    slanting, strokes = 0.0, 0
    for (_, x0, y0), (kind, x1, y1) in pairwise(points):
        across, down = abs(x1 - x0), abs(y1 - y0)
        if kind == raw.FPDF_SEGMENT_MOVETO:
            continue
        if kind == raw.FPDF_SEGMENT_BEZIERTO or min(across, down) > 0.7:
            found.curves += 1
            slanting += min(across, down)
            strokes += kind == raw.FPDF_SEGMENT_LINETO
        elif stroked.value:
            found.add_line(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))
    found.has_chart |= is_large and slanting > _CHART_SIDE  # more than round corners have
    width, height = box[2] - box[0], box[3] - box[1]
    if strokes and max(width, height) < _LARGEST_TICK_BOX and len(points) <= 6:
        found.ticks.append((box[0] + width / 2, box[1] + height / 2))
    elif not strokes and width < _LARGEST_TICK_BOX and abs(width - height) < 1:
        is_ring = sum(kind == raw.FPDF_SEGMENT_MOVETO for kind, _, _ in points) > 1
        is_filled = bool(filled.value) and not is_ring
        found.small_shapes.append(Shape(box, _ink(path) if is_filled else None, is_filled))
    if filled.value and len(points) <= 6:
        found.bars.append(box)


def _ink(path: Any) -> tuple[int, ...] | None:
    raw.FPDFPageObj_GetFillColor(path, *(parts := [c_uint() for _ in range(4)]))
    *colour, opacity = (each.value for each in parts)
    return tuple(colour) if opacity > 100 and sum(colour) < 3 * 170 else None


def _joined(rules: list[Rule]) -> list[Rule]:
    lines: list[list[Rule]] = []
    for rule in sorted(rules, key=lambda each: each.at):
        if not lines or rule.at - lines[-1][0].at > 1.2:
            lines.append([])
        lines[-1].append(rule)
    joined: list[Rule] = []
    for line in lines:
        first = len(joined)
        for rule in sorted(line):
            if len(joined) > first and rule.start <= joined[-1].end + _THIN:
                joined[-1] = joined[-1]._replace(end=max(joined[-1].end, rule.end))
            else:
                joined.append(rule._replace(at=line[0].at))
    return joined


def _are_a_chart(bars: list[Box]) -> bool:
    """Bars of one thickness that stand apart on one line, and differ in length."""
    groups = defaultdict(set)  # of where each bar stands, and where it ends
    for left, bottom, right, top in bars:
        groups[2, round(bottom), round(right - left)].add((left, round(top / 3)))
        groups[3, round(left), round(top - bottom)].add((bottom, round(right / 3)))
    return any(
        len({end for _, end in each}) >= least
        and all(thickness + 1 < b - a < 6 * thickness for (a, _), (b, _) in pairwise(sorted(each)))
        for (least, _, thickness), each in groups.items()
    )

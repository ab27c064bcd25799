"""Tick boxes and radio buttons that are drawn on the page, as ☐ and ☑."""

from dataclasses import dataclass

from inglenook.documents.pdf.drawings import Drawings
from inglenook.documents.pdf.objects import Box
from inglenook.documents.pdf.words import Word

_MOST_SHAPES = 600
_SMALLEST, _SMALLEST_FILLED = 5, 6.5  # points; a list's bullets are smaller
_TICKS = frozenset("xX×✓✔✕✖✗✘√●•■")


@dataclass(slots=True)
class _TickBox:
    box: Box
    ink: tuple[int, ...] | None
    is_ticked: bool = False

    @property
    def width(self) -> float:
        return self.box[2] - self.box[0]

    def holds(self, x: float, y: float) -> bool:
        return self.box[0] < x < self.box[2] and self.box[1] < y < self.box[3]


def with_tick_boxes(words: list[Word], drawings: Drawings) -> list[Word]:
    """None unless one is ticked, since a chart's key has such squares too."""
    if not (boxes := _boxes(drawings)):
        return words
    marks, taken = [word for word in words if word.text in _TICKS], set()
    for box in boxes:
        inside = {id(w) for w in marks if box.holds((w.left + w.right) / 2, w.base + w.size / 3)}
        box.is_ticked |= bool(inside) or any(box.holds(*tick) for tick in drawings.ticks)
        taken |= inside
    filled = [box for box in boxes if box.ink]
    if _are_choices(filled, [box for box in boxes if not box.ink], drawings):
        for box in filled:
            box.is_ticked = True
    if not any(box.is_ticked for box in boxes):
        return words
    return [word for word in words if id(word) not in taken] + [
        Word("☑" if each.is_ticked else "☐", each.box[0], each.box[2], each.box[1] + 1, each.width)
        for each in boxes
        if each.is_ticked or not each.ink
    ]


def _boxes(drawings: Drawings) -> list[_TickBox]:
    """One may be drawn several times: its ground, its edge, and a dot in it."""
    boxes: list[_TickBox] = []
    for shape in sorted(drawings.small_shapes[:_MOST_SHAPES], key=lambda s: s.box[0] - s.box[2]):
        left, bottom, right, top = shape.box
        outer = next((b for b in boxes if b.holds((left + right) / 2, (bottom + top) / 2)), None)
        if outer is None:
            boxes += [_TickBox(shape.box, shape.ink)] * (right - left > _SMALLEST)
        elif shape.ink and right - left < 0.75 * outer.width:
            outer.is_ticked = True
        elif shape.is_filled:
            outer.ink = shape.ink if right - left > 0.6 * outer.width else outer.ink
    return boxes


def _are_choices(filled: list[_TickBox], empty: list[_TickBox], drawings: Drawings) -> bool:
    """They have one colour, and stand in line with empty boxes of their size."""
    if len({box.ink for box in filled}) != 1 or (drawings.has_chart and len(filled) == 1):
        return False
    return any(
        one.width > _SMALLEST_FILLED
        and abs(one.width - other.width) < 2.5
        and min(abs(one.box[0] - other.box[0]), abs(one.box[1] - other.box[1])) < 2
        for one in filled
        for other in empty
    )

"""The texts that may not show, by their places and colours. Most pages have none."""

import math
from collections.abc import Sequence
from ctypes import c_float, c_int, c_uint
from typing import Any, NamedTuple

import numpy as np
from pypdfium2 import raw

from inglenook.documents.pdf.objects import Box, Painted
from inglenook.documents.pdf.unseen.canvas import DARK, FAINT, Flags

_NO_INK = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
_THIN = 2.5  # points: a rule, which hides no letter
_TOUCH = 1  # point
_MOST_LAYERS = 4
_ANY_COLOUR = (math.nan,) * 3
_COLOUR = [c_uint() for _ in range(4)]


class Doubt(NamedTuple):
    text: Painted
    covers: int  # how many things are painted over it
    colour: Sequence[float]
    has_ink: bool
    is_pale: bool


def doubts_among(painted: Sequence[Painted], marks: Sequence[Box]) -> list[Doubt]:
    """`marks` lie over all that is painted."""
    patches = np.array(
        [(*each.box, each.order, *colour) for each in painted if (colour := _patch_colour(each))]
        + [(*box, math.inf, *_ANY_COLOUR) for box in marks]
    ).reshape(-1, 8)
    boxes = patches[:, :4] + (_TOUCH, _TOUCH, -_TOUCH, -_TOUCH)
    texts = [each for each in painted if each.kind == raw.FPDF_PAGEOBJ_TEXT]
    found = []
    for text in texts:
        *colour, opacity = _fill_of(text)
        has_ink = bool(opacity) and raw.FPDFTextObj_GetTextRenderMode(text.handle) not in _NO_INK
        is_pale, covers, blends_in = min(colour) >= 255 - FAINT, 0, False
        if len(patches) and len(near := patches[overlapping(text.box, boxes)]):
            covers = int((near[:, 4] > text.order).sum())
            blends_in = not (np.abs(near[:, 5:] - colour).max(axis=1) >= DARK).all()
        if covers or blends_in or is_pale or not has_ink:
            found.append(Doubt(text, covers, colour, has_ink, is_pale))
    return found


def in_layers(doubts: Sequence[Doubt]) -> list[list[Doubt]]:
    """So that a label or a watermark on a box is looked at apart from the words under it."""
    boxes = np.array([each.text.box for each in doubts])
    looks = np.nan_to_num([(each.covers, *each.colour) for each in doubts])
    numbers = np.full(len(doubts), -1)
    layers: dict[int, list[Doubt]] = {}
    for index, doubt in enumerate(doubts):
        near = overlapping(doubt.text.box, boxes)
        taken = set(numbers[near][(looks[near] != looks[index]).any(axis=1)])
        numbers[index] = number = min(set(range(_MOST_LAYERS)) - taken, default=_MOST_LAYERS - 1)
        layers.setdefault(number, []).append(doubt)
    return list(layers.values())


def overlapping(box: Box, others: Any) -> Flags:
    lefts, bottoms, rights, tops = others.reshape(-1, 4).T
    flags: Flags = (lefts < box[2]) & (box[0] < rights) & (bottoms < box[3]) & (box[1] < tops)
    return flags


def are_centred_in(areas: Sequence[Box], boxes: Sequence[Box]) -> list[bool]:
    lefts, bottoms, rights, tops = np.array(boxes).reshape(-1, 4).T
    xs, ys = (lefts + rights) / 2, (bottoms + tops) / 2
    centres, inside = np.stack((xs, ys, xs, ys), axis=1), np.zeros(len(boxes), bool)
    for area in areas:
        inside |= overlapping(area, centres)
    return list(inside)


def _patch_colour(each: Painted) -> Sequence[float] | None:
    """None for what is no patch, such as a table's lines."""
    left, bottom, right, top = each.box
    if each.kind == raw.FPDF_PAGEOBJ_TEXT or min(right - left, top - bottom) <= _THIN:
        return None
    if each.kind != raw.FPDF_PAGEOBJ_PATH:
        return _ANY_COLOUR
    filled, stroked, width = c_int(), c_int(), c_float()
    raw.FPDFPath_GetDrawMode(each.handle, filled, stroked)
    if stroked.value and raw.FPDFPageObj_GetStrokeWidth(each.handle, width):
        matrix = each.matrix
        if width.value * math.sqrt(abs(matrix.a * matrix.d - matrix.b * matrix.c)) > _THIN:
            return _ANY_COLOUR
    return _fill_of(each)[:3] if filled.value else None


def _fill_of(each: Painted) -> Sequence[float]:
    is_known = raw.FPDFPageObj_GetFillColor(each.handle, *_COLOUR)
    return [part.value for part in _COLOUR] if is_known else (*_ANY_COLOUR, 255)

"""Words that a reader of the page does not see: under a box, black on black, or with no ink.

Their places and colours only say which are in doubt. Drawing the page decides.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any

import numpy as np
from pypdfium2 import raw

from inglenook.documents.pdf.objects import Box, Painted
from inglenook.documents.pdf.unseen import marks, scans
from inglenook.documents.pdf.unseen.canvas import DARK, FAINT, Canvas, Flags
from inglenook.documents.pdf.unseen.doubts import (
    Doubt,
    are_centred_in,
    doubts_among,
    in_layers,
    overlapping,
)
from inglenook.documents.pdf.words import PageText


@dataclass(slots=True)
class Unseen:
    """Letters, by their index."""

    covered: set[int] = field(default_factory=set)  # the page shows that something is missing
    hidden: set[int] = field(default_factory=set)
    scanners: int = 0  # how many a scanner has put over or under its picture
    covered_entries: set[int] = field(default_factory=set)  # annotations, by their number
    places: list[Box] = field(default_factory=list)  # of the covered letters

    def is_under(self, boxes: Sequence[Box]) -> bool:
        return any(are_centred_in(boxes, self.places))


def unseen_on(page: Any, painted: Sequence[Painted], text: PageText) -> Unseen:
    found, added = Unseen(), marks.marks_on(page)
    canvas = Canvas(page, painted, added)
    if doubts := doubts_among(painted, [mark.box for mark in added if mark.may_cover]):
        _look(found, doubts, canvas, text)
    if redactions := [box for mark in added for box in mark.redacted]:
        letters = text.letters()
        found.covered.update(compress(letters, are_centred_in(redactions, text.boxes(letters))))
    found.covered_entries = {
        entry.number
        for entry in added
        if entry.is_entry and _is_covered(entry, added, redactions, canvas)
    }
    found.hidden -= found.covered
    found.places = text.boxes(found.covered)
    return found


def _look(found: Unseen, doubts: Sequence[Doubt], canvas: Canvas, text: PageText) -> None:
    owned = text.letters_by_object()
    copies = [p for p in canvas.of_kind(raw.FPDF_PAGEOBJ_TEXT) if p.address not in owned]
    doubts = [each for each in doubts if each.text.address in owned]
    inkless = [each.text for each in doubts if not each.has_ink]
    for layer in in_layers([each for each in doubts if each.has_ink]):
        for doubt, letters in _without_effect(layer, copies, owned, canvas, text):
            is_hidden = doubt.is_pale and not doubt.covers
            (found.hidden if is_hidden else found.covered).update(letters)
    recognised = [letter for each in inkless for letter in owned[each.address]]
    on_scan = scans.under_a_scan(sorted(found.covered), canvas, text)
    found.covered -= set(on_scan)
    found.scanners = len(recognised + on_scan)
    found.covered |= scans.blocked(sorted(recognised + on_scan), canvas, text)
    if inkless and not scans.is_mostly_pictures(canvas):  # a scan's words may be badly placed
        blank = compress(inkless, canvas.are_blank([each.box for each in inkless]))
        found.hidden.update(letter for each in blank for letter in owned[each.address])


def _without_effect(
    doubts: Sequence[Doubt],
    copies: Sequence[Painted],
    owned: dict[int, list[int]],
    canvas: Canvas,
    text: PageText,
) -> list[tuple[Doubt, list[int]]]:
    """The letters of each, for most of whose ink the page looks the same without them."""
    # Of a text that is drawn twice, for a shadow or an outline, PDFium gives only the first.
    places = np.array([copy.box for copy in copies]).reshape(-1, 4)
    stacks = [
        [doubt.text, *compress(copies, _are_at(doubt.text.box, places))] if copies else [doubt.text]
        for doubt in doubts
    ]
    ink = canvas.ink_of([stack[-1] for stack in stacks])
    inked = ink > 0
    shown = canvas.whole[inked].astype(np.int16)
    ground = canvas.without([each for stack in stacks for each in stack])[inked]
    is_faint = np.abs(shown - ground).max(axis=1) <= FAINT * (ink[inked] / 255)
    # A printer's black is not a screen's, but nobody reads one on the other.
    is_dark = np.maximum(shown, ground).max(axis=1) < DARK
    lost = np.zeros_like(ink)
    lost[inked] = ink[inked] * (is_faint | is_dark)
    found = []
    for doubt in doubts:
        if lost[canvas.area(doubt.text.box)].any():
            letters = owned[doubt.text.address]
            areas = map(canvas.area, text.boxes(letters))
            are_lost = [2 * lost[area].sum() > ink[area].sum() for area in areas]
            found.append((doubt, list(compress(letters, are_lost))))
    return found


def _are_at(box: Box, places: Any) -> Flags:
    near: Flags = np.abs(places - box).max(axis=1) < min(box[2] - box[0], box[3] - box[1]) / 2
    return near


def _is_covered(
    entry: marks.Mark, added: Sequence[marks.Mark], redactions: Sequence[Box], canvas: Canvas
) -> bool:
    """Where in its field an entry stands is not known, so any part of the field counts."""
    if any(are_centred_in([entry.box], redactions) + are_centred_in(redactions, [entry.box])):
        return True
    later = [mark for mark in added if mark.number > entry.number and mark.is_drawing]
    above = list(compress(later, overlapping(entry.box, np.array([m.box for m in later]))))
    return bool(above) and canvas.has_solid_patch(entry.box, above)

"""The words that OCR found in a scan. They are never drawn, and the picture shows for them."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from pypdfium2 import raw

from inglenook.documents.pdf.objects import Box, Painted, around
from inglenook.documents.pdf.unseen.canvas import DARK, Canvas, Flags, brightest
from inglenook.documents.pdf.unseen.doubts import are_centred_in
from inglenook.documents.pdf.words import PageText

_MANY_LETTERS, _SAMPLE = 100, 300
# In ems: a square that no stroke of a letter fills, and how far above the base its middle is.
_SQUARE, _ON_THE_LINE, _UNDER_THE_LINE = 0.4, 0.3, -0.25
# Print varies by at least so much of 255, and so many times more than the paper under its line.
_PRINT, _BUSIER = 20, 1.3


def is_mostly_pictures(canvas: Canvas) -> bool:
    width, height = canvas.size
    return 2 * sum(map(_area, canvas.of_kind(raw.FPDF_PAGEOBJ_IMAGE))) >= width * height


def under_a_scan(letters: Sequence[int], canvas: Canvas, text: PageText) -> list[int]:
    """Some scanners put their words under the picture. A label on a patch is too small to count."""
    found = _on_print(letters, canvas, text)
    return found if len(found) >= _MANY_LETTERS or is_mostly_pictures(canvas) else []


def _on_print(letters: Sequence[int], canvas: Canvas, text: PageText) -> list[int]:
    """Those inside pictures, if the pictures have print where they are and none between lines."""
    pictures = canvas.of_kind(raw.FPDF_PAGEOBJ_IMAGE)
    if not (pictures and letters):
        return []
    squares = _squares(letters, text, _ON_THE_LINE)
    inside = list(compress(letters, are_centred_in([each.box for each in pictures], squares)))
    if not inside:
        return []
    grey, some = brightest(canvas.only(pictures)), inside[:: len(inside) // _SAMPLE + 1]

    def contrast(height: float) -> float:
        parts = (grey[canvas.area(square)] for square in _squares(some, text, height))
        return sum(float(part.std()) for part in parts if part.size) / len(some)

    is_print = contrast(_ON_THE_LINE) > max(_PRINT, _BUSIER * contrast(_UNDER_THE_LINE))
    return inside if is_print else []


def blocked(letters: Sequence[int], canvas: Canvas, text: PageText) -> set[int]:
    """Those where the page is solid black, or where something opaque lies over the scan."""
    if not letters:
        return set()
    solid = brightest(canvas.whole) < DARK
    covers = _over_the_scan(canvas)
    if covers and not _on_print(letters, canvas, text):
        covers = []  # such as the ground of letters that are drawn as outlines
    if covers or canvas.covering_marks:
        solid |= canvas.opaque(covers, canvas.covering_marks)
    if not _has_patch(solid):
        return set()
    parts = (solid[canvas.area(square)] for square in _squares(letters, text, _ON_THE_LINE))
    found = set(compress(letters, (part.size and part.all() for part in parts)))
    # OCR knows where a word is, but only roughly where each of its letters is.
    return text.whole_words(found)


def _over_the_scan(canvas: Canvas) -> list[Painted]:
    """A scan may come in strips or layers. A picture that was pasted on is inside another."""
    if not (pictures := canvas.of_kind(raw.FPDF_PAGEOBJ_IMAGE)):
        return []
    scan = max(pictures, key=_area)
    smaller = [each for each in pictures if 2 * _area(each) < _area(scan)]
    pasted = compress(smaller, are_centred_in([scan.box], [each.box for each in smaller]))
    others = (*pasted, *canvas.of_kind(raw.FPDF_PAGEOBJ_PATH))
    return [each for each in others if each.order > scan.order]


def _has_patch(solid: Flags) -> bool:
    """A quick look, which spares most pages a look at each letter."""
    corners = solid[:-3, :-3] & solid[3:, :-3] & solid[:-3, 3:] & solid[3:, 3:]
    return bool(np.any(corners & solid[1:-2, 1:-2] & solid[2:-1, 2:-1]))


def _squares(letters: Sequence[int], text: PageText, height: float) -> list[Box]:
    found = []
    for letter in map(text.letter, letters):
        x, y = text.turn.back((letter.left + letter.right) / 2, letter.base + height * letter.size)
        half = _SQUARE * letter.size / 2
        found.append(around((x - half, x + half), (y - half, y + half)))
    return found


def _area(picture: Painted) -> float:
    left, bottom, right, top = picture.box
    return (right - left) * (top - bottom)

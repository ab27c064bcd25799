"""Drawing a page with some of its parts taken away, to learn what each adds."""

import math
from collections.abc import Collection, Sequence
from contextlib import closing
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pypdfium2 import PdfMatrix, PdfPosConv, raw

from inglenook.documents.pdf.objects import Box, Painted
from inglenook.documents.pdf.unseen.marks import Mark, switched_off

Pixels = NDArray[np.uint8]
Flags = NDArray[np.bool_]

FAINT, DARK = 5, 64  # of 255: a difference that nobody sees, and a colour that passes for black
_SCALE, _MOST_PIXELS = 1.5, 2400  # to a point, and to a side
_WHITE, _BLACK, _CLEAR = (255, 255, 255, 255), (0, 0, 0, 255), (0, 0, 0, 0)
_PATCH = 5  # points: thicker than a pen's line


class Canvas:
    """Nothing is drawn until it is asked for."""

    def __init__(self, page: Any, painted: Sequence[Painted], marks: Sequence[Mark]) -> None:
        self._page, self._painted, self._marks = page, painted, marks
        self.size: tuple[float, float] = page.get_size()
        self._scale = min(_SCALE, _MOST_PIXELS / max(*self.size, 1))
        self.covering_marks = [mark for mark in marks if mark.may_cover]

    def of_kind(self, kind: int) -> list[Painted]:
        return [each for each in self._painted if each.kind == kind]

    @cached_property
    def whole(self) -> Pixels:
        return self.without(())

    def without(self, gone: Collection[Painted]) -> Pixels:
        return self._draw(gone, self.covering_marks, _WHITE)

    def only(self, kept: Collection[Painted]) -> Pixels:
        return self._draw({*self._painted} - {*kept}, (), _WHITE)

    def ink_of(self, kept: Collection[Painted]) -> Pixels:
        return self._draw({*self._painted} - {*kept}, (), _CLEAR)[..., 3]

    def opaque(self, kept: Collection[Painted], marks: Collection[Mark]) -> Flags:
        """Where these look the same, whatever is under them."""
        gone = {*self._painted} - {*kept}
        on_white, on_black = (self._draw(gone, marks, paper) for paper in (_WHITE, _BLACK))
        return brightest(np.maximum(on_white, on_black) - on_black) <= FAINT

    def are_blank(self, boxes: Sequence[Box]) -> list[bool]:
        parts = (self.whole[self.area(box)] for box in boxes)
        return [bool(part.size and np.ptp(part, axis=(0, 1)).max() <= FAINT) for part in parts]

    def has_solid_patch(self, box: Box, marks: Collection[Mark]) -> bool:
        solid, side = self.opaque((), marks)[self.area(box)], math.ceil(_PATCH * self._scale)
        if min(solid.shape) < side:
            return bool(solid.size and solid.all())
        squares = np.lib.stride_tricks.sliding_window_view(solid, (side, side))
        return bool(squares.all(axis=(2, 3)).any())

    def area(self, box: Box) -> tuple[slice, slice]:
        """The rows and columns of a box on the unturned page."""
        left, top, right, bottom = (
            round(edge) if 0 < edge < math.inf else 0 for edge in self._to_pixels.on_rect(*box)
        )
        return slice(top, max(bottom, top + bool(top))), slice(left, max(right, left + bool(left)))

    @cached_property
    def _to_pixels(self) -> Any:
        fine, far = 64, 1000  # PDFium answers in whole pixels
        sides = (math.ceil(side * self._scale) * fine for side in self.size)
        places = PdfPosConv(self._page, (0, 0, *sides, 0))
        origin, *ends = (
            np.array([places.to_bitmap(*p) for p in ((0, 0), (far, 0), (0, far))]) / fine
        )
        across, up = ((end - origin) / far for end in ends)
        return PdfMatrix(*map(float, (*across, *up, *origin)))

    def _draw(
        self, gone: Collection[Painted], marks: Collection[Mark], paper: tuple[int, ...]
    ) -> Pixels:
        shown = {mark.number for mark in marks}
        for each in gone:
            raw.FPDFPageObj_SetIsActive(each.handle, False)
        try:
            with (
                switched_off(self._page, (m for m in self._marks if m.number not in shown)),
                closing(
                    self._page.render(self._scale, fill_color=paper, may_draw_forms=False)
                ) as bitmap,
            ):
                return np.array(bitmap.to_numpy())
        finally:
            for each in gone:
                raw.FPDFPageObj_SetIsActive(each.handle, True)


def brightest(pixels: Pixels) -> Pixels:
    """Each pixel's strongest colour. `max` along so short an axis is many times slower."""
    return np.maximum(np.maximum(pixels[..., 0], pixels[..., 1]), pixels[..., 2])

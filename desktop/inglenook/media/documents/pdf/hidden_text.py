"""Text that a reader of the page does not see: white on white, or drawn with no ink."""

from collections.abc import Sequence
from contextlib import closing
from ctypes import addressof, c_uint
from typing import Any

from pypdfium2 import raw

_NO_INK = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
_WHITE = 250  # of 255
_PIXELS = 1000
_red, _green, _blue, _opacity = _COLOUR = [c_uint() for _ in range(4)]


def may_be_hidden(text: Any) -> bool:
    """It may yet stand on a dark ground, or spell out letters that are a picture."""
    if raw.FPDFTextObj_GetTextRenderMode(text) in _NO_INK:
        return True
    return bool(raw.FPDFPageObj_GetFillColor(text, *_COLOUR)) and (
        not _opacity.value or min(_red.value, _green.value, _blue.value) >= _WHITE
    )


def hidden_among(page: Any, texts: Sequence[tuple[Any, Sequence[float]]]) -> set[int]:
    """The addresses of those in whose box the drawn page is blank."""
    hidden = set()
    with closing(page.render(_PIXELS / max(page.get_size()), grayscale=True)) as bitmap:
        picture, places = bitmap.to_pil(), bitmap.get_posconv(page)
        for text, box in texts:
            xs, ys = zip(places.to_bitmap(*box[:2]), places.to_bitmap(*box[2:]), strict=True)
            # With a margin, since a white “l” on a dark ground fills its own box.
            left, top = max(min(xs) - 1, 0), max(min(ys) - 1, 0)
            right, bottom = min(max(xs) + 1, picture.width), min(max(ys) + 1, picture.height)
            if left < right and top < bottom:
                darkest, _ = picture.crop((left, top, right, bottom)).getextrema()
                if darkest >= _WHITE:
                    hidden.add(addressof(text.contents))
    return hidden

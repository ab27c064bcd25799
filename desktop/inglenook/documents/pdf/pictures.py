"""A page as it looks, and where its words stand."""

import io
from collections.abc import Iterator
from contextlib import closing
from typing import Any, BinaryIO

from PIL import Image, ImageDraw

from inglenook.documents.pdf.objects import around, painted_on
from inglenook.documents.pdf.opening import opened
from inglenook.documents.pdf.right_to_left import as_read
from inglenook.documents.pdf.unseen import unseen_on
from inglenook.documents.pdf.unseen.marks import marks_on
from inglenook.documents.pdf.words import GAP, HYPHEN, PageText
from inglenook.media.ocr.printed import Corners

_PIXELS = 1536
_PIXELS_FOR_PRINT, _FINEST = 5_000_000, 4  # pixels to a point
_GRID = 10_000


def picture_of(name: str, data: bytes | BinaryIO, number: int, edge: int = _PIXELS) -> bytes:
    """A PNG."""
    output = io.BytesIO()
    with opened(name, data) as pdf, closing(pdf[number - 1]) as page:
        picture = _drawn(page, edge / max(page.get_size()))
    picture.save(output, "PNG", compress_level=1)
    return output.getvalue()


def in_detail(name: str, data: bytes | BinaryIO, number: int) -> Image.Image:
    """Large enough for its smallest print."""
    with opened(name, data) as pdf, closing(pdf[number - 1]) as page:
        width, height = page.get_size()
        return _drawn(page, min((_PIXELS_FOR_PRINT / (width * height)) ** 0.5, _FINEST))


def words_on(name: str, data: BinaryIO, number: int) -> list[tuple[str, Corners]]:
    """Those that can be seen, in the file's order. Places are shares of the page as it is drawn."""
    with (
        opened(name, data) as pdf,
        closing(pdf[number - 1]) as page,
        closing(page.get_textpage()) as layer,
    ):
        return list(_placed(page, PageText(layer)))


def _placed(page: Any, text: PageText) -> Iterator[tuple[str, Corners]]:
    from pypdfium2 import PdfPosConv

    unseen, places = (
        unseen_on(page, painted_on(page), text),
        PdfPosConv(page, (0, 0, _GRID, _GRID, 0)),
    )
    text.leave_out(unseen.hidden | unseen.covered)

    def at(x: float, y: float) -> tuple[float, float]:
        across, down = places.to_bitmap(*text.turn.back(x, y))
        return across / _GRID, down / _GRID

    for word in (each for each in text.words() if each.text != GAP):
        top, bottom = word.base + 0.9 * word.size, word.base - 0.25 * word.size
        corners = (
            at(word.left, top),
            at(word.right, top),
            at(word.right, bottom),
            at(word.left, bottom),
        )
        yield as_read(word.text).replace(HYPHEN, "-"), corners


def _drawn(page: Any, scale: float) -> Image.Image:
    with closing(page.render(scale)) as bitmap:
        picture: Image.Image = bitmap.to_pil().convert("RGB")
        places = bitmap.get_posconv(page)
        for box in (box for mark in marks_on(page) for box in mark.redacted):
            xs, ys = zip(places.to_bitmap(*box[:2]), places.to_bitmap(*box[2:]), strict=True)
            ImageDraw.Draw(picture).rectangle(around(xs, ys), "black")
    return picture

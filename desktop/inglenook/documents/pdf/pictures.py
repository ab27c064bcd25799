"""A page as it looks, with a passage highlighted."""

import io
import re
from contextlib import closing
from difflib import SequenceMatcher
from typing import Any, BinaryIO

from PIL import Image, ImageChops, ImageDraw
from PIL.PngImagePlugin import PngInfo

from inglenook.documents.pdf.objects import around
from inglenook.documents.pdf.opening import opened
from inglenook.documents.pdf.right_to_left import as_read
from inglenook.documents.pdf.unseen.marks import marks_on
from inglenook.documents.pdf.words import PageText, Word

_PIXELS = 1536
_PIXELS_FOR_PRINT, _FINEST = 5_000_000, 4  # pixels to a point
_HIGHLIGHT = "#FFE58A"


def picture_of(name: str, data: bytes, number: int, passage: str = "") -> bytes:
    """A PNG, whose text "Passage" says how far down the page that starts."""
    output, notes = io.BytesIO(), PngInfo()
    with opened(name, data) as pdf, closing(pdf[number - 1]) as page:
        bitmap = page.render(_PIXELS / max(page.get_size()))
        picture = _redacted(page, bitmap)
        if passage:
            picture = ImageChops.multiply(picture, marks := _marks(page, bitmap, passage))
            _, top, *_ = ImageChops.invert(marks).getbbox() or (0, 0)
            notes.add_text("Passage", f"{top / picture.height:.3f}")
        bitmap.close()
    picture.save(output, "PNG", compress_level=1, pnginfo=notes)
    return output.getvalue()


def in_detail(name: str, data: bytes | BinaryIO, number: int) -> Image.Image:
    """Large enough for its smallest print."""
    with opened(name, data) as pdf, closing(pdf[number - 1]) as page:
        width, height = page.get_size()
        scale = min((_PIXELS_FOR_PRINT / (width * height)) ** 0.5, _FINEST)
        with closing(page.render(scale)) as bitmap:
            return _redacted(page, bitmap)


def _redacted(page: Any, bitmap: Any) -> Image.Image:
    picture: Image.Image = bitmap.to_pil().convert("RGB")
    places = bitmap.get_posconv(page)
    for box in (box for mark in marks_on(page) for box in mark.redacted):
        xs, ys = zip(places.to_bitmap(*box[:2]), places.to_bitmap(*box[2:]), strict=True)
        ImageDraw.Draw(picture).rectangle(around(xs, ys), "black")
    return picture


def _marks(page: Any, bitmap: Any, passage: str) -> Image.Image:
    marks, places = (
        Image.new("RGB", (bitmap.width, bitmap.height), "white"),
        bitmap.get_posconv(page),
    )
    with closing(page.get_textpage()) as layer:
        text = PageText(layer)
        for word in _words_of(passage, text.words()):
            corners = (
                (word.left - 2, word.base - 0.25 * word.size),
                (word.right + 2, word.base + 0.9 * word.size),
            )
            xs, ys = zip(
                *(places.to_bitmap(*text.turn.back(*each)) for each in corners), strict=True
            )
            ImageDraw.Draw(marks).rectangle(around(xs, ys), _HIGHLIGHT)
    return marks


def _words_of(passage: str, words: list[Word]) -> list[Word]:
    def bare(text: str) -> str:
        return re.sub(r"\W", "", text)

    words = [word for word in words if bare(word.text)]
    on_page, wanted = (
        [bare(as_read(word.text)) for word in words],
        list(filter(None, map(bare, passage.split()))),
    )
    found: list[Word] = []
    # Again with what is left, since the file need not hold the words in the order of reading.
    for _ in range(3):
        blocks = SequenceMatcher(None, on_page, wanted, autojunk=False).get_matching_blocks()
        for start, other, size in blocks:
            if size >= min(3, len(wanted)) or (size and len(wanted[other]) > 12):
                found += words[start : start + size]
                on_page[start : start + size], wanted[other : other + size] = (
                    ["-"] * size,
                    ["+"] * size,
                )
    return found

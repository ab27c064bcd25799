"""A page or a picture to look at, with the place of each word of its text. These calls block."""

import io
import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from inglenook.documents import pdf
from inglenook.media.ocr.printed import Corners
from inglenook.store.blobs import Blobs, Rendition
from inglenook.store.contents import content_of, open_readable
from inglenook.store.records import Attachment, Kind

_USUAL_EDGE = 1536
_SPACELESS = "\u2e80-\u9fff\uff00-\uffef"
_TOKEN = re.compile(rf"[{_SPACELESS}]|[^\s|{_SPACELESS}]+")
_ROUNDS, _MOST_WORDS = 3, 8000


class PlacedWord(NamedTuple):
    text: str
    corners: Corners  # as shares of the page's width and height
    start: int = 0  # in the page's text. Both are 0 if that does not have it
    end: int = 0


def picture_of_page(blobs: Blobs, file: Attachment, page: int, edge: int) -> bytes:
    """About `edge` pixels long, if it has so many."""
    if (
        file.kind is Kind.PICTURE
        and edge <= _USUAL_EDGE
        and blobs.has(file.digest, Rendition.FOR_MODEL)
    ):
        return content_of(blobs, file, Rendition.FOR_MODEL)
    with open_readable(blobs, file) as data:
        if pdf.begins(data.read(1024)):
            from inglenook.documents.pdf.pictures import picture_of

            data.seek(0)
            return picture_of(file.name, data, page, edge)
    from inglenook.documents.ocr.originals import page_in_detail

    picture, output = page_in_detail(blobs, file, page), io.BytesIO()
    picture.thumbnail((edge, edge))
    picture.save(output, "PNG", compress_level=1)
    return output.getvalue()


def real_words(blobs: Blobs, file: Attachment, page: int) -> list[tuple[str, Corners]]:
    """Those of a PDF that are text, and no picture of it."""
    with open_readable(blobs, file) as data:
        if not pdf.begins(data.read(1024)):
            return []
        from inglenook.documents.pdf.pictures import words_on

        data.seek(0)
        return words_on(file.name, data, page)


def aligned(words: Iterable[tuple[str, Corners]], text: str) -> list[PlacedWord]:
    """In the order of `text`, the page's. A file need not hold its words as they are read."""
    placed = [part for word in words for part in _parts_of(*word)][:_MOST_WORDS]
    tokens = list(_TOKEN.finditer(text))[:_MOST_WORDS]
    ours, theirs = (
        [_bare(each) for each in some]
        for some in ([w.text for w in placed], [t[0] for t in tokens])
    )
    pairs = dict[int, int]()
    for _ in range(_ROUNDS):
        for first, other, size in SequenceMatcher(None, ours, theirs).get_matching_blocks():
            for step in range(size if size > 1 else 0):
                pairs[first + step] = other + step
                ours[first + step], theirs[other + step] = f"\0{first + step}", f"\1{other + step}"
    left = defaultdict[str, deque[int]](deque)
    for number, spelling in enumerate(theirs):
        left[spelling].append(number)
    pairs |= {number: left[word].popleft() for number, word in enumerate(ours) if left[word]}
    ordered, last = [], 0
    for number, word in enumerate(placed):
        if number in pairs:
            token = tokens[last := pairs[number]]
            word = word._replace(start=token.start(), end=token.end())
        ordered.append((last, number, word))
    return [word for *_, word in sorted(ordered)]


def _bare(word: str) -> str:
    return re.sub(r"\W", "", word) or word


def _parts_of(text: str, corners: Corners) -> Iterator[PlacedWord]:
    """A run of Chinese is as many words as it has characters."""
    top_left, top_right, bottom_right, bottom_left = corners

    def between(
        one: tuple[float, float], other: tuple[float, float], at: int
    ) -> tuple[float, float]:
        share = at / len(text)
        return one[0] + (other[0] - one[0]) * share, one[1] + (other[1] - one[1]) * share

    for part in _TOKEN.finditer(text):
        a, b = (between(top_left, top_right, at) for at in part.span())
        d, c = (between(bottom_left, bottom_right, at) for at in part.span())
        yield PlacedWord(part[0], (a, b, c, d))

"""A PDF's pages, one by one: their words, and what on them is no words."""

import io
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any

import pypdfium2
from PIL.Image import Image
from pypdfium2 import raw

from inglenook.common.phrases import Say
from inglenook.documents import notation
from inglenook.documents.file import File
from inglenook.documents.pages import (
    COVERED,
    FIGURE_UNREAD,
    MAX_PAGES,
    SCANNED,
    as_pages,
    too_many_pages,
)
from inglenook.documents.pdf import annotations, layout, sideways
from inglenook.documents.pdf.drawings import Drawings, drawings_on, upright_box
from inglenook.documents.pdf.headings import EarlierTables
from inglenook.documents.pdf.objects import painted_on
from inglenook.documents.pdf.opening import opened
from inglenook.documents.pdf.pictures import in_detail, picture_of
from inglenook.documents.pdf.unseen import unseen_on
from inglenook.documents.pdf.words import GAP, PageText
from inglenook.documents.reading import Layout, Picture, Reading, not_read, require_short

_STAMP_CHARACTERS = 400  # a page that is all picture, with more than these, has been through OCR
_MOST_OF_A_PAGE, _A_FIGURE = 0.5, 0.02  # of its area
_MOSTLY_UNREADABLE = 0.3


@dataclass(slots=True)
class _Page:
    text: str
    images: dict[int, float]  # the share of the page that each covers, by a mark of its content
    has_chart: bool = False
    is_unreadable: bool = False  # its letters are outlines, or in a font that hides what they are
    has_scanners_text: bool = False


def read(file: File) -> Reading:
    reading, pages, size = Reading(layout=Layout.PAGES), [], 0
    with opened(file.name, file.data, file.password) as pdf:
        if len(pdf) > MAX_PAGES:
            raise too_many_pages(file.name)
        earlier = EarlierTables()
        for index in range(len(pdf)):
            pages.append(_read_page(pdf, index, reading, earlier))
            require_short(file.name, size := size + len(pages[-1].text))
        if pdf.get_formtype() == raw.FORMTYPE_XFA_FULL:
            reading.note(Say.FORM_UNREAD())
        if pdf.count_attachments():
            reading.note(Say.INNER_FILES_UNREAD())
        if file.password:
            pdf.save(copy := io.BytesIO(), flags=raw.FPDF_REMOVE_SECURITY)
            reading.unlocked = copy.getvalue()
    _drop_garbled_text(pages, partial(in_detail, file.name, reading.unlocked or file.data))
    uses = Counter(mark for page in pages if page.text for mark in page.images)
    decoration = {mark for mark, count in uses.items() if count >= 3}  # a logo, or a background
    mentioned: set[int] = set()
    for number, page in enumerate(pages, start=1):
        shares = [share for mark, share in page.images.items() if mark not in decoration]
        # A background can be a printed form, so it is mentioned once.
        backgrounds = {m for m in decoration - mentioned if page.images.get(m, 0) > _MOST_OF_A_PAGE}
        mentioned |= backgrounds
        is_all_picture = sum(shares) > (_MOST_OF_A_PAGE if page.text else 0)
        if page.is_unreadable or (is_all_picture and len(page.text) < _STAMP_CHARACTERS):
            page.text = f"{SCANNED}\n{page.text}".strip()
        elif page.has_chart or backgrounds or max(shares, default=0) > _A_FIGURE:
            load = partial(picture_of, file.name, reading.unlocked or file.data, number)
            reading.pictures.append(Picture(f"picture on p. {number}", load))
            page.text += f"\n{FIGURE_UNREAD}"
    reading.text = as_pages(page.text for page in pages)
    return reading


def _drop_garbled_text(pages: list[_Page], draw: Callable[[int], Image]) -> None:
    if layers := {n: page.text for n, page in enumerate(pages, 1) if page.has_scanners_text}:
        from inglenook.documents.pdf.scanners_text import are_garbled

        for number in layers if are_garbled(layers, draw) else ():
            pages[number - 1] = _Page(COVERED * (COVERED in layers[number]), {}, is_unreadable=True)


def _read_page(pdf: Any, index: int, reading: Reading, earlier: EarlierTables) -> _Page:
    earlier.turn_page()
    try:
        with closing(pdf[index]) as page, closing(page.get_textpage()) as layer:
            text, painted = PageText(layer), painted_on(page)
            drawings, unseen = drawings_on(page, painted, text.turn), unseen_on(page, painted, text)
            if text.leave_out(unseen.hidden):
                reading.note(Say.HIDDEN_TEXT())
            text.leave_out(unseen.covered, with_gaps=True)
            remarks = annotations.read(pdf, page, text, drawings, unseen)
            left, bottom, right, top = upright_box(text.turn, page.get_bbox())
            words = [
                w
                for w in text.words(drawings.across, drawings.down)
                if left < w.right and w.left < right and bottom - w.size < w.base < top
            ]
            words += remarks.entries
            if any(word.text == GAP for word in words):
                reading.note(Say.COVERED_WORDS())
            if text.unreadable_share > _MOSTLY_UNREADABLE:
                return _Page("", {}, is_unreadable=True)
            if text.unreadable_share or text.is_garbled:
                reading.note(Say.LETTERS_UNSURE())
            headings, aslant = sideways.headings_among(text.aslant, words, drawings)
            lines = [layout.text_of(words + headings, drawings, earlier), aslant, *remarks.comments]
            written = "\n".join(filter(None, lines)).replace(GAP, COVERED)
            is_scanners = 2 * unseen.scanners > sum(len(word.text) for word in words) > 0
            return _page(notation.finished(written), drawings, is_scanners)
    except pypdfium2.PdfiumError:
        reading.note(Say.PAGE_DAMAGED(number=index + 1))
        return _Page(not_read("damaged page"), {})


def _page(text: str, drawings: Drawings, is_scanners: bool) -> _Page:
    is_outlines = drawings.curves > (10 + 4 * len(text) if len(text) < _STAMP_CHARACTERS else 1e9)
    return _Page(
        text,
        drawings.images,
        drawings.has_chart,
        is_outlines and (not text or drawings.curves > 2000),
        is_scanners and sum(drawings.images.values()) > _MOST_OF_A_PAGE,
    )

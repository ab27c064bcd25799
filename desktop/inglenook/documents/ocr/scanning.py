"""Making the text of one picture, or of a document's scanned pages. These calls block."""

import io
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from dataclasses import dataclass
from threading import Event

from PIL import Image

from inglenook.documents.ocr.layout import text_of_print
from inglenook.documents.ocr.originals import page_in_detail
from inglenook.documents.ocr.places import Places
from inglenook.documents.pages import (
    NO_TEXT,
    SCANNED,
    UNREADABLE,
    beside_the_scan,
    pages_of,
    scanned_pages,
    with_pages,
)
from inglenook.documents.pdf.headings import EarlierTables
from inglenook.documents.stored import text_of
from inglenook.media.ocr.networks import Networks
from inglenook.media.ocr.pages import read_page, seems_to_have_print
from inglenook.media.ocr.printed import PrintedPage
from inglenook.store.blobs import Blobs, Rendition, remove_if_deleted
from inglenook.store.contents import content_of
from inglenook.store.records import Attachment

_WORTH_KEEPING = 0.7  # the share of a page that was read
_FEWEST_LETTERS = 3  # fewer are found in any photo
_LONG_AND_THIN = 3  # times: such a picture's print is lost in its small copy
_SAVE_SECONDS = 15


@dataclass(frozen=True, slots=True)
class Scanning:
    networks: Networks
    blobs: Blobs
    file: Attachment
    stop: Event

    def picture(self) -> None:
        printed = self.page(1) if self._may_have_print() else PrintedPage(1, 1)
        self._keep_text(_text_of(printed, "", EarlierTables()))

    def scans(self, on_page: Callable[[int, int], object]) -> None:
        """It goes on from where it was stopped. `on_page` hears how many are done, of how many."""
        text, places = text_of(self.blobs, self.file) or "", Places(self.blobs, self.file.digest)
        pages, wanted, earlier = pages_of(text), scanned_pages(text), EarlierTables()
        read, saved = dict[int, str](), time.monotonic()
        try:
            for done, number in enumerate(wanted):
                on_page(done, len(wanted))
                earlier.turn_page()
                known = beside_the_scan(pages[number])
                read[number] = _text_of(self.page(number, places), known, earlier)
                if time.monotonic() > saved + _SAVE_SECONDS:
                    self._keep_pages(read)
                    saved = time.monotonic()
        finally:
            self._keep_pages(read)

    def page(self, number: int, places: Places | None = None) -> PrintedPage:
        places = places or Places(self.blobs, self.file.digest)
        if printed := places.on(number):
            return printed
        if self.stop.is_set():
            raise CancelledError
        printed = read_page(self.networks, page_in_detail(self.blobs, self.file, number), self.stop)
        places.keep(number, printed)
        if remove_if_deleted(self.blobs, self.file.digest):
            raise CancelledError
        return printed

    def _may_have_print(self) -> bool:
        if not self.blobs.has(self.file.digest, Rendition.FOR_MODEL):
            return True
        small = Image.open(io.BytesIO(content_of(self.blobs, self.file, Rendition.FOR_MODEL)))
        is_thin = max(small.size) > _LONG_AND_THIN * min(small.size)
        return is_thin or seems_to_have_print(self.networks, small.convert("RGB"))

    def _keep_pages(self, read: dict[int, str]) -> None:
        """Into the text as it is now, in which a model may have read some of them."""
        if read and self.blobs.has(self.file.digest, Rendition.TEXT):
            text = text_of(self.blobs, self.file) or ""
            unread = read.keys() & scanned_pages(text)
            if (changed := with_pages(text, {page: read[page] for page in unread})) != text:
                self._keep_text(changed)
        read.clear()

    def _keep_text(self, text: str) -> None:
        self.blobs.write(self.file.digest, Rendition.TEXT, text.encode())
        remove_if_deleted(self.blobs, self.file.digest)


def _text_of(printed: PrintedPage, known: str, earlier: EarlierTables) -> str:
    """`known` is the page's real text, such as a stamp."""
    text = text_of_print(printed, earlier) if printed.share_read >= _WORTH_KEEPING else ""
    if sum(map(str.isalnum, text.replace(UNREADABLE, ""))) < _FEWEST_LETTERS:
        text = ""
    words = set(text.split())
    missed = (
        line
        for line in known.splitlines()
        if 2 * sum(word in words for word in line.split()) < len(line.split())
    )
    text = "\n".join(filter(None, [text, *missed]))
    return (text or NO_TEXT) if printed.is_legible else f"{SCANNED}\n{text}".strip()

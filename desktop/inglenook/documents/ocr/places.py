"""Where each word that OCR read stands: a line of JSON for each page. These calls block."""

from contextlib import suppress

from inglenook.media.ocr.printed import PrintedPage
from inglenook.store.blobs import Blobs, Rendition


class Places:
    def __init__(self, blobs: Blobs, digest: str) -> None:
        self._blobs, self._digest = blobs, digest
        self._starts: dict[bytes, int] = {}  # of each page's line
        if file := blobs.open(digest, Rendition.PLACES):
            with file:
                while line := file.readline():
                    self._starts[line.partition(b" ")[0]] = file.tell() - len(line)

    def on(self, page: int) -> PrintedPage | None:
        start = self._starts.get(b"%d" % page)
        if start is not None and (file := self._blobs.open(self._digest, Rendition.PLACES)):
            with file, suppress(ValueError):  # a crash cut it short
                file.seek(start)
                return PrintedPage.from_json(file.readline().partition(b" ")[2])
        return None

    def keep(self, page: int, printed: PrintedPage) -> None:
        self._blobs.append(self._digest, Rendition.PLACES, f"\n{page} {printed.as_json()}".encode())

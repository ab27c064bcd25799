"""Text in pages, each of which begins with a line such as [p. 3]. Some may be scans."""

import re
from collections.abc import Iterable

from inglenook.common.errors import InglenookError

MAX_PAGES = 5000
SCANNED = "[scanned page, not read yet]"  # a page's first line. Any stamp's words follow
COVERED = "[covered]"  # in place of words that the page does not show
_MARK = re.compile(r"(?m)^\[p\. (\d+)\]\n?")


def as_pages(texts: Iterable[str]) -> str:
    return "\n\n".join(f"[p. {number}]\n{text}" for number, text in enumerate(texts, start=1))


def pages_of(text: str) -> dict[int, str]:
    _, *cut = _MARK.split(text)
    return dict(zip(map(int, cut[::2]), map(str.strip, cut[1::2]), strict=True))


def scanned_pages(text: str) -> list[int]:
    if SCANNED not in text:
        return []
    return [int(page) for page in re.findall(rf"(?m)^\[p\. (\d+)\]\n{re.escape(SCANNED)}$", text)]


def with_page_read(text: str, page: int, words: str) -> str:
    return text.replace(f"[p. {page}]\n{SCANNED}", f"[p. {page}]\n{words}", 1)


def with_scans_from(older: str, text: str) -> str:
    """Keeps the pages that a model has read, when a document's text is made again."""
    if scans := scanned_pages(text):
        before, now = pages_of(older), pages_of(text)
        # The older text of a page may hold the words that are now known to be covered.
        for page in (page for page in scans if COVERED not in now[page]):
            if not set(before.get(page, "").split()) <= set(now[page].split()):
                text = with_page_read(text, page, before[page])
    return text


def too_many_pages(name: str) -> InglenookError:
    return InglenookError(f"“{name}” has over {MAX_PAGES:,} pages. Attach a part.")

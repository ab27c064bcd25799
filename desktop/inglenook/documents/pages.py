"""Text in pages, each of which begins with a line such as [p. 3]. Some may be scans."""

import re
from collections.abc import Iterable, Mapping

from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr

MAX_PAGES = 5000
SCANNED = "[scanned page, not read yet]"  # a page's first line. Any stamp's words follow
FIGURE_UNREAD = "[picture or chart, not read]"  # a page's last line
NO_TEXT = "[no text]"  # all that a scanned page or a picture may have
UNREADABLE = "[unreadable]"  # in place of a line of print or handwriting
COVERED = "[covered]"  # in place of words that the page does not show
_MARK = re.compile(r"(?m)^\[p\. (\d+)\]\n?")


def as_pages(texts: Iterable[str]) -> str:
    return "\n\n".join(f"[p. {number}]\n{text}" for number, text in enumerate(texts, start=1))


def pages_of(text: str) -> dict[int, str]:
    _, *cut = _MARK.split(text)
    return dict(zip(map(int, cut[::2]), map(str.strip, cut[1::2]), strict=True))


def has_words(text: str) -> bool:
    """Besides the marks of pages, and of what could not be read."""
    for mark in (SCANNED, FIGURE_UNREAD, NO_TEXT, UNREADABLE, COVERED):
        text = text.replace(mark, "")
    return bool(re.search(r"\w", _MARK.sub("", text)))


def without_page_marks(text: str) -> str:
    return _MARK.sub("", text)


def scanned_pages(text: str) -> list[int]:
    if SCANNED not in text:
        return []
    return [int(page) for page in re.findall(rf"(?m)^\[p\. (\d+)\]\n{re.escape(SCANNED)}$", text)]


def with_pages(text: str, changed: Mapping[int, str]) -> str:
    return as_pages((pages_of(text) | dict(changed)).values()) if changed else text


def beside_the_scan(page: str) -> str:
    """What is known of a scanned page that is not read yet."""
    return page.removeprefix(SCANNED).strip()


def with_scans_from(older: str, text: str) -> str:
    """Keeps the scanned pages that have been read, when a document's text is made again."""
    if not (scans := scanned_pages(text)):
        return text
    before, now = pages_of(older), pages_of(text)
    read = {
        page: words
        for page in scans
        # The older text of a page may hold the words that are now known to be covered.
        if COVERED not in now[page]
        and not (words := before.get(page, "")).startswith(SCANNED)
        and not words.endswith(FIGURE_UNREAD)  # which followed a scanner's own text
        and not set(words.split()) <= set(now[page].split())
    }
    return with_pages(text, read)


def too_many_pages(name: str) -> InglenookError:
    return InglenookError(
        tr("“{name}” has over {most:,} pages. Attach a part.", name=name, most=MAX_PAGES)
    )

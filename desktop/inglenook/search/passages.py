"""A long text in passages that know their page or time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from inglenook.search.sentences import sentence_ends
from inglenook.store.parts import Passage
from inglenook.store.records import Attachment

_PLACE = re.compile(r"\[(?:(p\. \d+|slide \d+|sheet: .*)\]$|(\d+(?::\d\d){1,2})\])")
LENGTH = 600  # characters. In a longer passage, one sentence's meaning is drowned
_TABLES = (".csv", ".tsv")
_TITLE = re.compile(r"#{1,6} \S")
_UNDER_A_HEADING = "| --- |"
_INK = re.compile(r"\S")
_LINE_START = re.compile(r"(?<=[^\n])\n *([^\W\d_])")


@dataclass(frozen=True, slots=True)
class Excerpt:
    source: str  # the file's name
    place: str  # "p. 3", "slide 2", "sheet: Sales", "12:05" or "line 40"
    text: str
    passage: Passage

    def __str__(self) -> str:
        return f"[{self.source}, {self.place}]\n{self.text}"


def excerpts_of(
    file: Attachment, text: str, length: int = LENGTH, span: range | None = None
) -> Iterator[Excerpt]:
    """Each of about `length` characters. Together they hold every word, or those of `span`."""
    span = range(len(text)) if span is None else span
    # A table's rows mean little without its first.
    is_table = file.name.lower().endswith(_TABLES)
    heading = _first_row(text)[: length // 2] if is_table else ""
    held: list[tuple[int, str]] = []  # where each line of the passage starts, and its place
    start = end = offset = span.start
    place, above = (_place_before(text, start), heading) if start else ("", "")
    before = title = ""

    def excerpt(stop: int, runs_on: str = "") -> Excerpt:
        body = text[start:stop].rstrip()
        whole = "\n".join(filter(None, [above, body, runs_on])).strip()
        return Excerpt(file.name, held[0][1], whole, Passage(file.digest, start, start + len(body)))

    lines = text[span.start : span.stop].split("\n")
    for number, line in enumerate(lines, start=text.count("\n", 0, span.start) + 1):
        at, offset = offset, offset + len(line) + 1
        if marker := _PLACE.match(line):
            place = marker[1] or marker[2]
        if marker and marker[1]:
            if held:
                yield excerpt(end, _rest_of_sentence(text, offset, length // 2))
            held, above, line = [], "", ""
        is_title = not is_table and bool(_TITLE.match(line))
        title = line[: length // 4] if is_title else title
        if line.startswith(_UNDER_A_HEADING):
            heading = before[: length // 2]
        elif not (is_table or line.startswith("|")):
            heading = "" if is_title else title
        # Where it can, a passage begins with a section or a paragraph.
        is_long = held and at - start > (length // 6 if is_title else length // 2)
        if is_long and (is_title or not before.strip()):
            yield excerpt(end)
            held, above = [], heading
        if not (before := line).strip():
            continue
        start, end = start if held else at, at + len(line)
        held.append((at, place or f"line {number}"))
        while held and end - start > length:
            is_row = is_table or line.startswith("|")
            cut = _cut(text, start, length, end, is_row=is_row)
            if cut is None:
                break
            yield excerpt(cut)
            start, above = next((m.start() for m in _INK.finditer(text, cut, end)), end), heading
            begun = sum(each <= start for each, _ in held)
            held = held[begun - 1 :] if start < end else []
    if held:
        yield excerpt(end)


def _cut(text: str, start: int, length: int, end: int, *, is_row: bool) -> int | None:
    """Where a passage that has grown too long ends. None if that is past `end`."""
    least, most = start + length // 3, start + length
    line_end = text.rfind("\n", start + 1, most + 1)
    # Lines that were only wrapped to fit a page mostly begin in the middle of a sentence.
    firsts = _LINE_START.findall(text, start, most + length // 2)
    is_wrapped = not is_row and not all(map(str.isupper, firsts))
    if line_end > (start if is_row else least) and not is_wrapped:
        return line_end
    ends = [] if is_row else list(sentence_ends(text, least, most + length // 2))
    if ends:
        cut = max((each for each in ends if each <= most), default=ends[0])
        return cut if cut <= end else None
    for gap in ("\n", ". ", "；", "，", "、", " "):
        if (at := text.rfind(gap, least, most)) > 0:
            return at + len(gap.strip())
    return most


def _rest_of_sentence(text: str, page_start: int, most: int) -> str:
    """That a page begins with. The page before is sent with it, so as to end where that does."""
    if not text[page_start : page_start + 1].islower():
        return ""
    end = next(sentence_ends(text, page_start, page_start + most), page_start)
    return text[page_start:end] if text[end - 1] in ".!?" else ""


def _place_before(text: str, at: int) -> str:
    while (at := text.rfind("\n[", 0, at)) >= 0 or text.startswith("["):
        if marker := _PLACE.match(text[at + 1 : at + 200].partition("\n")[0]):
            return marker[1] or marker[2]
        if at < 0:
            break
    return ""


def _first_row(table: str) -> str:
    """Past any title above it, which has fewer cells than the rows have."""
    lines = table[:20_000].split("\n")[:20]
    widths = [len(re.findall(r"[^,;\t]+", line)) for line in lines]
    return next(
        line
        for line, width in zip(lines, widths, strict=True)
        if 2 * width > max(widths) or not max(widths)
    )

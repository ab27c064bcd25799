"""A long text in passages that know their page or time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from inglenook.store.parts import Passage
from inglenook.store.records import Attachment

_PLACE = re.compile(r"\[(?:(p\. \d+|slide \d+|sheet: .*)\]$|(\d+(?::\d\d){1,2})\])")
LENGTH = 600  # characters. In a longer passage, one sentence's meaning is drowned
_TABLES = (".csv", ".tsv")
_TITLE = re.compile(r"#{1,6} \S")
_UNDER_A_HEADING = "| --- |"


@dataclass(frozen=True, slots=True)
class Excerpt:
    source: str  # the file's name
    place: str  # "p. 3", "slide 2", "sheet: Sales", "12:05" or "line 40"
    text: str
    passage: Passage

    def __str__(self) -> str:
        return f"[{self.source}, {self.place}]\n{self.text}"


def excerpts_of(file: Attachment, text: str, length: int = LENGTH) -> Iterator[Excerpt]:
    """Each of about `length` characters. Together they hold every word."""
    # A table's rows mean little without its first.
    is_table = file.name.lower().endswith(_TABLES)
    heading = _first_row(text)[: length // 2] if is_table else ""
    held: list[str] = []
    size = start = end = offset = 0
    place = first_place = before = title = ""

    def excerpt() -> Excerpt:
        return Excerpt(
            file.name, first_place, "\n".join(held).strip(), Passage(file.digest, start, end)
        )

    for number, line in enumerate(text.split("\n"), start=1):
        at, offset = offset, offset + len(line) + 1
        if marker := _PLACE.match(line):
            place = marker[1] or marker[2]
        if marker and marker[1]:
            if size:
                yield excerpt()
            held, size, line = [], 0, ""
        is_title = not is_table and bool(_TITLE.match(line))
        title = line[: length // 4] if is_title else title
        if line.startswith(_UNDER_A_HEADING):
            heading = before[: length // 2]
        elif not (is_table or line.startswith("|")):
            heading = "" if is_title else title
        # Where it can, a passage begins with a section or a paragraph.
        if size > (length // 6 if is_title else length // 2) and (is_title or not before.strip()):
            yield excerpt()
            held, size = [heading] if heading else [], 0
        for part in _wrapped(before := line, length):
            at = text.index(part, at)
            if size and size + len(part) > length:
                yield excerpt()
                held, size = [heading] if heading else [], 0
            if not size:
                first_place, start = place or f"line {number}", at
            if size or part.strip():
                held.append(part)
                size, end = size + len(part) + 1, at + len(part) if part.strip() else end
            at += len(part)
    if size:
        yield excerpt()


def _first_row(table: str) -> str:
    """Past any title above it, which has fewer cells than the rows have."""
    lines = table[:20_000].split("\n")[:20]
    widths = [len(re.findall(r"[^,;\t]+", line)) for line in lines]
    return next(
        line
        for line, width in zip(lines, widths, strict=True)
        if 2 * width > max(widths) or not max(widths)
    )


def _wrapped(line: str, length: int) -> Iterator[str]:
    """Not textwrap, whose time grows with the square of a word's length."""
    start = 0
    while len(line) - start > length:
        space = line.rfind(". ", start + length // 2, start + length + 1) + 1
        space = space or line.rfind(" ", start + 1, start + length + 1)
        end = space if space > 0 else start + length
        yield line[start:end]
        start = end + (space > 0)
    yield line[start:]

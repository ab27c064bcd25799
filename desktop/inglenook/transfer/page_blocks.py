"""What a page shows from top to bottom, for each format that is laid out: Word, PDF and HTML."""

import io
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from PIL import Image

from inglenook.common.stored_names import shown_name
from inglenook.common.translation import tr
from inglenook.markdown.citations import citation_pieces
from inglenook.markdown.pieces import Paragraph, Pieces, Span, Style, Table
from inglenook.markdown.splitting import plain
from inglenook.store.parts import (
    Citation,
    FileTable,
    PlanStep,
    ResultTable,
    Text,
    Thinking,
    ToolUse,
)
from inglenook.store.records import Message, Role
from inglenook.transfer.chat_page import ChatPage, heading_of_problem

Texts = Sequence[tuple[Pieces, ...]]  # for each section, those of its message's text parts
_WIDEST, _TALLEST = 480, 360  # pixels, of a picture
_IN_PLACE_OF_A_PICTURE = re.compile(r"\[(picture \d+), not read(?:: (.*))?\]")


class Title(NamedTuple):
    text: str
    is_later: bool = False


class Speaker(NamedTuple):
    name: str
    about: str


class Words(NamedTuple):
    pieces: Pieces
    is_asked: bool = False


class Aside(NamedTuple):
    text: str


class Transcript(NamedTuple):
    pieces: Pieces


class Picture(NamedTuple):
    data: bytes  # PNG or JPEG
    name: str
    width: int
    height: int


class Chart(NamedTuple):
    """Of this table, if it has numbers to draw. Only the window can."""

    table: ResultTable


class Sources(NamedTuple):
    citations: Sequence[Citation]

    @property
    def each(self) -> list[Pieces]:
        """Apart, since their marks have gaps."""
        return [citation_pieces([citation]) for citation in self.citations]


Block = Title | Speaker | Words | Aside | Transcript | Picture | Chart | Sources


def blocks_of(page: ChatPage, texts: Texts) -> Iterator[Block]:
    """It blocks."""
    if not page.is_alone:
        yield Title(page.thread.title)
        if system := page.thread.options.system:
            yield Aside(tr("System prompt: {system}", system=system))
    for section, own in zip(page.sections, texts, strict=True):
        if section.begins_other_versions:
            yield Title(tr("Other versions"), is_later=True)
        if not page.is_alone:
            yield Speaker(section.heading, section.about)
        yield from _attachments(section.message, page)
        yield from _parts(section.message, own, page)


def _attachments(message: Message, page: ChatPage) -> Iterator[Block]:
    for item in message.attachments:
        if picture := page.pictures.get(item.digest):
            yield _picture(picture, item.name)
        elif not page.is_alone:
            yield Aside(tr("Attached: {name}", name=shown_name(item.name)))
        if transcript := page.transcripts.get(item.digest):
            yield Transcript(plain(transcript))


def _parts(message: Message, texts: Sequence[Pieces], page: ChatPage) -> Iterator[Block]:
    """As the window shows them, with thinking and the steps' details folded away."""
    remaining = iter(texts)
    for part in message.parts:
        if isinstance(part, Text):
            yield from _with_pictures(Words(next(remaining), message.role is Role.USER), page)
        elif not (isinstance(part, Thinking) or page.is_alone) and part.title:
            yield Aside(part.title)
        if isinstance(part, ToolUse | PlanStep | FileTable) and part.table:
            yield Words((_as_piece(part.table),))
            yield Chart(_for_a_chart(part) if isinstance(part, FileTable) else part.table)
        yield from map(Aside, part.totals if isinstance(part, FileTable) else ())
    if message.problem:
        yield Aside(f"{heading_of_problem(message)}: {message.problem.text}")
    yield from map(Aside, message.findings)
    if sources := message.sources or message.citations:
        yield Sources(sources)


def _with_pictures(words: Words, page: ChatPage) -> Iterator[Block]:
    start = 0
    for place, piece in enumerate(words.pieces if page.is_alone and page.pictures else ()):
        text = "".join(span.text for span in piece.spans) if isinstance(piece, Paragraph) else ""
        if (found := _IN_PLACE_OF_A_PICTURE.fullmatch(text)) and found[1] in page.pictures:
            yield Words(words.pieces[start:place])
            yield _picture(page.pictures[found[1]], found[2] or "")
            start = place + 1
    yield words._replace(pieces=words.pieces[start:])


def _picture(data: bytes, name: str) -> Picture:
    with Image.open(io.BytesIO(data)) as image:
        scale = min(1, _WIDEST / image.width, _TALLEST / image.height)
        return Picture(data, name, *(max(round(side * scale), 1) for side in image.size))


def _for_a_chart(table: FileTable) -> ResultTable:
    from inglenook.answering.file_table.layouts import for_a_chart

    return for_a_chart(table) if table.is_whole else ResultTable((), ())


def _as_piece(table: ResultTable) -> Table:
    header = tuple((Span(name, Style.BOLD),) for name in table.columns)
    rows = (tuple((Span(cell),) for cell in row) for row in table.rows)
    sides = ("right" if n in table.numeric else "" for n in range(len(header)))
    return Table((header, *rows), tuple(sides))

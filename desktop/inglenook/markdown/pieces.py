"""A message as a flat run of pieces. They compare by value, so only changed ones are redrawn."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, Flag, auto
from itertools import groupby
from typing import NamedTuple
from unicodedata import bidirectional

_DECIDING, _STRONG = 20, ("L", "R", "AL")


class Style(Flag):
    PLAIN = 0
    BOLD = auto()
    ITALIC = auto()
    STRUCK = auto()
    CODE = auto()
    RAISED = auto()
    LOWERED = auto()
    DOUBTED = auto()
    CORRECTED = auto()


class Tone(Enum):
    TEXT = auto()
    KEYWORD = auto()
    LITERAL = auto()
    COMMENT = auto()


class Tex(NamedTuple):
    source: str
    display: bool  # on a line of its own
    is_diagram: bool = False  # then it is Mermaid


@dataclass(frozen=True, slots=True)
class Drawing:
    """A formula or a diagram."""

    svg: str  # a formula is in `currentColor`, and padded so that its baseline meets the text's
    width: float
    height: float
    has_colours: bool = False  # which are for a light ground


@dataclass(frozen=True, slots=True)
class Span:
    text: str  # of a formula, its source
    style: Style = Style.PLAIN
    link: str = ""
    tone: Tone = Tone.TEXT
    formula: Drawing | None = None
    waiting: Tex | None = None  # a formula that has yet to be typeset
    tip: str = ""


Spans = tuple[Span, ...]


@dataclass(frozen=True, slots=True)
class Place:
    lists: int = 0  # how deep in lists
    quotes: int = 0


@dataclass(frozen=True, slots=True)
class Paragraph:
    spans: Spans
    place: Place = Place()
    marker: str = ""  # the bullet or number of a list item
    heading: int = 0
    centred: bool = False
    continues: bool = False  # the one before, which was too long to be one piece


@dataclass(frozen=True, slots=True)
class CodeLine:
    spans: Spans
    place: Place = Place()
    language: str | None = None  # set on the first line of a block alone


@dataclass(frozen=True, slots=True)
class Table:
    rows: tuple[tuple[Spans, ...], ...]
    alignments: tuple[str, ...]
    place: Place = Place()
    widest: tuple[tuple[Spans, Spans], ...] = ()  # of each column, a word and a line
    # For a table that is too long to be one piece:
    is_split: bool = False
    first_cell: Spans | None = None  # on each piece after the first


@dataclass(frozen=True, slots=True)
class Rule:
    place: Place = Place()


Piece = Paragraph | CodeLine | Table | Rule
Pieces = tuple[Piece, ...]


def spans_in(pieces: Pieces) -> Iterator[Span]:
    for piece in pieces:
        if isinstance(piece, Table):
            yield from (span for row in piece.rows for cell in row for span in cell)
        elif not isinstance(piece, Rule):
            yield from piece.spans


def with_spans(pieces: Pieces, change: Callable[[Spans], Spans]) -> Pieces:
    """Of paragraphs and cells. A piece that does not change stays the same object."""

    def each(piece: Piece) -> Piece:
        changed = piece
        if isinstance(piece, Table):
            changed = replace(piece, rows=tuple(tuple(map(change, row)) for row in piece.rows))
        elif isinstance(piece, Paragraph) and (spans := change(piece.spans)) is not piece.spans:
            changed = replace(piece, spans=spans)
        return changed

    return tuple(map(each, pieces))


def goes_on(piece: Piece) -> bool:
    """Whether it belongs to the same block as the piece before it."""
    match piece:
        case CodeLine(language=None) | Paragraph(continues=True) | Table(first_cell=tuple()):
            return True
    return False


def in_blocks(pieces: Pieces) -> Iterator[Pieces]:
    """The lines of one block of code, and whatever was split for drawing, come together again."""
    count = 0

    def number(piece: Piece) -> int:
        nonlocal count
        count += not goes_on(piece)
        return count

    return (tuple(group) for _, group in groupby(pieces, number))


def runs_leftwards(piece: Piece) -> bool:
    """By most of its first words: an Arabic sentence may begin with “Python”."""
    spans = getattr(piece, "spans", ())
    if isinstance(piece, Table):
        spans = piece.rows[0][0] if piece.first_cell is None else piece.first_cell
    text = "".join(span.text for span in spans if not span.formula and Style.CODE not in span.style)
    if isinstance(piece, CodeLine) or text.isascii():
        return False
    kinds = (map(bidirectional, word) for word in text.split(maxsplit=_DECIDING)[:_DECIDING])
    leftwards = [next((kind != "L" for kind in each if kind in _STRONG), None) for each in kinds]
    votes = [each for each in leftwards if each is not None]
    return bool(votes) and (
        2 * sum(votes) > len(votes) or (votes[0] and 3 * sum(votes) >= len(votes))
    )

"""A message as a flat run of pieces. They compare by value, so only changed ones are redrawn."""

from dataclasses import dataclass
from enum import Enum, Flag, auto


class Style(Flag):
    PLAIN = 0
    BOLD = auto()
    ITALIC = auto()
    STRUCK = auto()
    CODE = auto()


class Tone(Enum):
    TEXT = auto()
    KEYWORD = auto()
    LITERAL = auto()
    COMMENT = auto()


@dataclass(frozen=True, slots=True)
class Formula:
    svg: str  # drawn in `currentColor`, and padded so that its baseline meets the text's
    width: float
    height: float


@dataclass(frozen=True, slots=True)
class Span:
    text: str  # of a formula, its source
    style: Style = Style.PLAIN
    link: str = ""
    tone: Tone = Tone.TEXT
    formula: Formula | None = None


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


@dataclass(frozen=True, slots=True)
class Rule:
    place: Place = Place()


Piece = Paragraph | CodeLine | Table | Rule
Pieces = tuple[Piece, ...]


def plain(text: str) -> Pieces:
    """Text that is not Markdown."""
    return tuple(Paragraph((Span(part),)) for part in text.strip().split("\n\n") if part)

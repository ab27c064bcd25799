"""Syntax colouring, a line at a time."""

from functools import lru_cache
from typing import TYPE_CHECKING

from pygments import token

from inglenook.markdown.pieces import Span, Spans, Tone

if TYPE_CHECKING:
    from pygments.lexer import Lexer

MAX_COLOURED = 200_000  # characters; more is shown plain
_TONES = (
    (token.Comment, Tone.COMMENT),
    (token.Literal, Tone.LITERAL),
    (token.Generic.Inserted, Tone.LITERAL),
    (token.Generic.Deleted, Tone.KEYWORD),
    (token.Keyword, Tone.KEYWORD),
    (token.Operator.Word, Tone.KEYWORD),
    (token.Name.Builtin, Tone.KEYWORD),
    (token.Name.Tag, Tone.KEYWORD),
)


@lru_cache(maxsize=64)
def _lexer(language: str) -> "Lexer | None":
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        return get_lexer_by_name(language)
    except ClassNotFound:
        return None


_NOT_COLOURED = (".csv", ".tsv", ".svg", ".ics", ".vcf", ".vtt")


def ending_for(language: str) -> str:
    lexer = _lexer(language) if language else None
    endings = [name[1:] for name in lexer.filenames if name[2:].isalnum()] if lexer else []
    own = f".{language.lower()}"
    return own if own in (*endings, *_NOT_COLOURED) else next(iter(endings), ".txt")


@lru_cache(maxsize=256)
def _tone(kind: token._TokenType) -> Tone:
    return next(
        (tone for family, tone in _TONES if token.is_token_subtype(kind, family)), Tone.TEXT
    )


def colour(code: str, language: str) -> tuple[list[Spans], int]:
    """The lines of `code`, and how many of them end outside any string or comment.

    Colouring can start afresh after those, which spares a growing block from being read again.
    """
    lexer = _lexer(language) if language and len(code) <= MAX_COLOURED else None
    if lexer is None:
        uncoloured: list[Spans] = [(Span(line),) if line else () for line in code.split("\n")]
        return uncoloured, len(uncoloured) - 1
    lines: list[list[Span]] = [[]]
    closed, breaks = 0, code.count("\n")
    for _, kind, text in lexer.get_tokens_unprocessed(code + "\n"):
        tone = _tone(kind)
        for number, part in enumerate(text.split("\n")):
            if number:
                if len(lines) <= breaks and tone is Tone.TEXT:
                    closed = len(lines)
                lines.append([])
            if part and lines[-1] and lines[-1][-1].tone is tone:
                lines[-1][-1] = Span(lines[-1][-1].text + part, tone=tone)
            elif part:
                lines[-1].append(Span(part, tone=tone))
    coloured = [tuple(line) for line in lines[:-1]]
    # A few lexers drop or add text, and code must be shown exactly.
    if "\n".join("".join(span.text for span in line) for line in coloured) != code:
        return colour(code, "")
    return coloured, closed

"""The user's own message, exactly as it was typed. Only quotes and fenced code are set apart."""

import re

from inglenook.markdown.code import colour
from inglenook.markdown.parser import BARE_LINK
from inglenook.markdown.pieces import CodeLine, Paragraph, Piece, Pieces, Place, Span
from inglenook.markdown.splitting import in_small_pieces

QUOTE_MARK = re.compile(r"(?m)^>(?: |$)")
_OPENING = re.compile(r"(`{3,}) ?([\w+#.-]{0,30}) *")


def as_typed(text: str, *, coloured: bool = True) -> Pieces:
    pieces: list[Piece] = []
    held: list[str] = []
    opening = None
    for line in re.split(r"\r\n?|\n", text):
        if opening is None and (opening := _OPENING.fullmatch(line)):
            pieces += _words("\n".join(held).strip("\n"))
            held = [line]
        elif opening and line.rstrip() == opening[1]:
            first, *rest = colour("\n".join(held[1:]), opening[2] if coloured else "")[0]
            pieces += [CodeLine(first, language=opening[2]), *map(CodeLine, rest)]
            held, opening = [], None
        else:
            held.append(line)
    return tuple(in_small_pieces([*pieces, *_words("\n".join(held).strip("\n"))]))


def _words(text: str) -> list[Piece]:
    """A piece for each run of lines, so that each can run in its own direction."""
    return [_paragraph(block) for block in text.split("\n\n")] if text else []


def _paragraph(text: str) -> Paragraph:
    is_quote = text.startswith("> ") and all(map(QUOTE_MARK.match, text.split("\n")))
    parts = enumerate(BARE_LINK.split(QUOTE_MARK.sub("", text) if is_quote else text))
    spans = (Span(part, link=part if number % 2 else "") for number, part in parts if part)
    return Paragraph(tuple(spans), Place(quotes=int(is_quote)))

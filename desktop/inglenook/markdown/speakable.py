"""A message as sentences for a voice: no Markdown marks, no code, and no addresses."""

import re

from inglenook.common.translation import tr
from inglenook.markdown.pieces import Paragraph, Pieces, Spans, Table

_SENTENCE_END = re.compile(r"(?<=[.!?…])\s+(?![a-z])|(?<=[。！？])|\n")
# Marks that are left over, such as the start of bold text that has yet to end, and citations.
_MARKS = re.compile(r"[*_~]{2,}|(?<!\S)[*_](?=\w)|[`|]|\[\d+(:\d\d)*\]")


def sentences(pieces: Pieces) -> list[str]:
    lines: list[str] = []
    for piece in pieces:
        if isinstance(piece, Paragraph):
            lines.append(_words(piece.spans))
        elif isinstance(piece, Table):
            lines += [", ".join(map(_words, row)) for row in piece.rows]
    parts = (" ".join(part.split()) for line in lines for part in _SENTENCE_END.split(line))
    return [part for part in parts if any(character.isalnum() for character in part)]


def _words(spans: Spans) -> str:
    said = (
        tr("a formula") if s.formula or s.waiting else tr("a link") if s.link == s.text else s.text
        for s in spans
    )
    return _MARKS.sub(" ", "".join(said))

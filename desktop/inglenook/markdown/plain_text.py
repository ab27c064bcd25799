"""Pieces as text without marks. A table's cells are parted by tabs, as a spreadsheet wants."""

import csv
import io

from inglenook.documents.sheets.csv_text import as_cell
from inglenook.markdown.pieces import (
    Paragraph,
    Piece,
    Pieces,
    Rule,
    Spans,
    Style,
    Table,
    goes_on,
)
from inglenook.markdown.splitting import GOES_ON, rejoined

_SHIFTED = {
    Style.RAISED: ("^", str.maketrans("0123456789+-n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ")),
    Style.LOWERED: ("_", str.maketrans("0123456789+-", "₀₁₂₃₄₅₆₇₈₉₊₋")),
}


def as_plain_text(pieces: Pieces) -> str:
    parts = []
    for before, piece in zip((None, *pieces), pieces, strict=False):
        if before is not None:
            parts.append("\n" if _follows_closely(piece, before) else "\n\n")
        parts.append(_text_of(piece))
    return rejoined("".join(parts)).replace(GOES_ON, "")


def words_in(spans: Spans) -> str:
    """10³ must not become 103."""
    parts = []
    for span in spans:
        text = span.text
        for style, (sign, digits) in _SHIFTED.items():
            if style in span.style:
                is_covered = all(ord(each) in digits for each in text)
                text = text.translate(digits) if is_covered else f"{sign}({text})"
        parts.append(text)
    return "".join(parts)


def _follows_closely(piece: Piece, before: Piece) -> bool:
    return goes_on(piece) or bool(piece.place.lists and before.place.lists)


def _text_of(piece: Piece) -> str:
    if isinstance(piece, Rule):
        return "---"
    if isinstance(piece, Table):
        writer = csv.writer(text := io.StringIO(), delimiter="\t", lineterminator="\n")
        writer.writerows([as_cell(words_in(cell)) for cell in row] for row in piece.rows)
        return text.getvalue().removesuffix("\n")
    if isinstance(piece, Paragraph) and piece.marker:
        return f"{'    ' * (piece.place.lists - 1)}{piece.marker} {words_in(piece.spans)}"
    return words_in(piece.spans)

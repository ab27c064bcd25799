"""Part of a message, between two marks."""

import sys
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from inglenook.markdown.pieces import (
    CodeLine,
    Paragraph,
    Piece,
    Pieces,
    Rule,
    Spans,
    Table,
    goes_on,
)


class Mark(NamedTuple):
    piece: int
    cell: int = 0  # of a table, counted along its rows
    offset: int = 0  # as Qt counts: two for an emoji, and one for a formula


START, END = Mark(0), Mark(sys.maxsize)


def between(pieces: Pieces, start: Mark, end: Mark) -> Pieces:
    kept: list[Piece] = []
    for index, piece in enumerate(pieces[start.piece : end.piece + 1], start=start.piece):
        first, last = start if index == start.piece else None, end if index == end.piece else None
        if isinstance(piece, Table):
            kept.append(_cells(piece, first, last))
        elif isinstance(piece, Rule) or not (first or last):
            kept.append(piece)
        elif spans := clipped(piece.spans, first, last):
            kept.append(replace(piece, spans=spans))
    if kept and isinstance(only := kept[0], Paragraph) and (len(kept) == 1 or start.offset):
        is_whole = only is pieces[start.piece]
        kept[0] = only if is_whole else Paragraph(only.spans)  # a few words are no list or heading
    elif kept and isinstance(line := kept[0], CodeLine):
        kept[0] = replace(line, language=line.language or "")
    return tuple(kept)


def _cells(table: Table, first: Mark | None, last: Mark | None) -> Piece:
    """Qt selects a block of cells within a table, and whole rows from outside it."""
    columns, rows = len(table.alignments), table.rows
    top, left = divmod(first.cell, columns) if first else (0, 0)
    bottom, right = divmod(
        min(last.cell if last else sys.maxsize, len(rows) * columns - 1), columns
    )
    if first and last and first.cell == last.cell and top < len(rows):
        return Paragraph(clipped(rows[top][left], first, last))
    across = slice(min(left, right), max(left, right) + 1) if first and last else slice(None)
    kept = tuple(row[across] for row in rows[top : bottom + 1])
    return replace(table, rows=kept, alignments=table.alignments[across])


def clipped(spans: Spans, first: Mark | None, last: Mark | None) -> Spans:
    start, end, kept = first.offset if first else 0, last.offset if last else sys.maxsize, []
    for span in spans:
        units = b"  " if span.formula else span.text.encode("utf-16-le", "replace")
        if part := units[2 * max(start, 0) : 2 * min(max(end, 0), len(units))]:
            text = part.decode("utf-16-le", "ignore")
            kept.append(span if span.formula else replace(span, text=text))
        start, end = start - len(units) // 2, end - len(units) // 2
    return tuple(kept)


def table_around(pieces: Pieces, index: int) -> Pieces:
    """A long table is several pieces. Nothing if the piece at `index` is no table."""
    if not (pieces and isinstance(pieces[index], Table)):
        return ()
    first = next((n for n in range(index, 0, -1) if not goes_on(pieces[n])), 0)
    return (pieces[first], *takewhile(goes_on, pieces[first + 1 :]))

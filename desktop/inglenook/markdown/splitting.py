"""Cuts what is too large to draw in a frame into pieces that follow each other without a gap."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

from inglenook.markdown.pieces import (
    CodeLine,
    Paragraph,
    Piece,
    Pieces,
    Span,
    Spans,
    Table,
    spans_in,
)

GOES_ON = "\u2060"  # ends a piece that was cut in mid-line. It has no width
_MOST = 4000  # weight, in one piece
_SPAN, _FORMULA, _BLOCK = 12, 200, 30


def plain(text: str) -> Pieces:
    """Text that is not Markdown."""
    parts = filter(None, text.strip().split("\n\n"))
    return tuple(in_small_pieces(Paragraph((Span(part),)) for part in parts))


def rejoined(text: str) -> str:
    return text.replace(f"{GOES_ON}\n", "")


def in_small_pieces(pieces: Iterable[Piece]) -> Iterator[Piece]:
    for piece in pieces:
        if isinstance(piece, Table):
            yield from _table(piece)
        elif isinstance(piece, Paragraph | CodeLine) and _weight(piece.spans) > 2 * _MOST:
            first, *rest = _cut(piece.spans)
            yield replace(piece, spans=first)
            for spans in rest:
                if isinstance(piece, CodeLine):
                    yield CodeLine(spans, piece.place)
                else:
                    yield replace(piece, spans=spans, marker="", continues=True)
        else:
            yield piece


def weight_of(piece: Piece) -> int:
    """What it costs to draw, in characters of plain text."""
    blocks = sum(map(len, piece.rows)) if isinstance(piece, Table) else 1
    return blocks * _BLOCK + _weight(spans_in((piece,)))


def _weight(spans: Iterable[Span]) -> int:
    return sum(_FORMULA if s.formula or s.waiting else len(s.text) + _SPAN for s in spans)


def _cut(spans: Spans) -> Iterator[Spans]:
    held: list[Span] = []
    room = _MOST
    for span in spans:
        for part in (span,) if span.formula or span.waiting else _short_spans(span):
            weight = _weight([part])
            if part.text == "\n" and room < _MOST // 2:  # a cut that nobody sees
                yield tuple(held)
                held, room = [], _MOST
                continue
            if weight > room and held:
                yield (*held, Span(GOES_ON))
                held, room = [], _MOST
            held.append(part)
            room -= weight
    yield tuple(held)


def _short_spans(span: Span) -> Iterator[Span]:
    """Each ends at a line's end or after a space, if it can. A line break stands alone."""
    text, start = span.text, 0
    while start < len(text):
        end = min(start + _MOST // 4, len(text))
        if (line_end := text.find("\n", start, end)) >= 0:
            end = max(line_end, start + 1)
        elif end < len(text):
            end = text.rfind(" ", start, end) + 1 or end
        yield replace(span, text=text[start:end])
        start = end


def _table(table: Table) -> Iterator[Piece]:
    weights = [_BLOCK * len(row) + _weight(chain(*row)) for row in table.rows]
    if sum(weights) <= 2 * _MOST:
        yield table
    elif max(weights) > 4 * _MOST:  # no column could hold it
        rows = (chain(*((*cell, Span(" | ")) for cell in row)) for row in table.rows)
        yield from in_small_pieces(Paragraph((*row,)[:-1], table.place) for row in rows)
    else:
        starts, room = [], 0
        for number, weight in enumerate(weights):
            if weight > room:
                starts.append(number)
                room = _MOST // 2
            room -= weight
        table = replace(table, is_split=True)
        for start, end in zip(starts, [*starts[1:], None], strict=True):
            first_cell = table.rows[0][0] if start else None
            yield replace(table, rows=table.rows[start:end], first_cell=first_cell)

"""Taking a selection out of a text, and putting other words in its place. The rest stays."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import count, takewhile
from operator import and_

from inglenook.markdown.excerpts import Mark, between, clipped
from inglenook.markdown.pieces import (
    CodeLine,
    Paragraph,
    Piece,
    Pieces,
    Rule,
    Span,
    Spans,
    Style,
    Table,
    spans_in,
    with_spans,
)
from inglenook.markdown.round_trip import joined


def selected(pieces: Pieces, start: Mark, end: Mark) -> Pieces:
    """Within one paragraph or cell, only its words, without the look that they all have."""
    if (spans := _line_of(pieces, start, end)) is None:
        return between(pieces, start, end)
    style, link = _shared_look(own := clipped(spans, start, end))
    bare = (replace(s, style=s.style & ~style, link="" if link else s.link) for s in own)
    return (Paragraph(tuple(bare)),)


def with_replaced(pieces: Pieces, start: Mark, end: Mark, new: Pieces) -> Pieces:
    """A selection that leaves a cell has to take whole tables, and one in code whole lines."""
    first, last = pieces[start.piece], pieces[end.piece]
    if (spans := _line_of(pieces, start, end)) is not None:
        style, link = _shared_look(clipped(spans, start, end))
        new = with_spans(
            new,
            lambda own: tuple(replace(s, style=s.style | style, link=s.link or link) for s in own),
        )
    if isinstance(first, Table) and spans is not None:
        cell = (*clipped(spans, None, start), *in_one_line(new), *clipped(spans, end, None))
        middle: list[Piece] = [_with_cell(first, start.cell, joined(cell))]
    elif isinstance(first, CodeLine) and isinstance(last, CodeLine) and new:
        middle = _as_code(new, first)
    else:
        quotes = min(piece.place.quotes for piece in pieces[start.piece : end.piece + 1])
        middle = [
            replace(piece, place=replace(piece.place, quotes=max(piece.place.quotes, quotes)))
            for piece in _with_ends(
                _numbered_on(_as_deep(new, first), first), first, start, last, end
            )
        ]
    return (*pieces[: start.piece], *middle, *pieces[end.piece + 1 :])


def _line_of(pieces: Pieces, start: Mark, end: Mark) -> Spans | None:
    """The paragraph or cell that holds all of it."""
    piece = pieces[start.piece]
    if start[:2] != end[:2] or isinstance(piece, Rule | CodeLine):
        return None
    if isinstance(piece, Paragraph):
        return piece.spans
    row, column = divmod(start.cell, len(piece.alignments))
    return piece.rows[row][column]


def _shared_look(spans: Spans) -> tuple[Style, str]:
    links = {span.link * (span.link != span.text) for span in spans}
    style = reduce(and_, (span.style for span in spans)) if spans else Style.PLAIN
    return style, links.pop() if len(links) == 1 else ""


def in_one_line(pieces: Pieces) -> Spans:
    """As a cell can hold them."""

    def lines(piece: Piece) -> list[Spans]:
        if isinstance(piece, Table):
            return [_apart(row, "\t") for row in piece.rows]
        return [tuple(spans_in((piece,)))]

    return _apart([line for piece in pieces for line in lines(piece)], "\n")


def _apart(parts: Sequence[Spans], gap: str) -> Spans:
    return tuple(span for part in parts for span in (Span(gap), *part))[1:]


def _with_cell(table: Table, number: int, spans: Spans) -> Table:
    rows, (row, column) = [*map(list, table.rows)], divmod(number, len(table.alignments))
    rows[row][column] = spans
    return replace(table, rows=tuple(map(tuple, rows)))


def _as_code(new: Pieces, first: CodeLine) -> list[Piece]:
    if all(isinstance(piece, CodeLine) for piece in new) or not any(
        isinstance(piece, CodeLine) for piece in new
    ):
        lines = "".join(span.text for span in in_one_line(new)).split("\n")
        return [
            CodeLine((Span(line),) * bool(line), first.place, None if n else first.language)
            for n, line in enumerate(lines)
        ]
    return list(new)


def _as_deep(new: Pieces, first: Piece) -> list[Piece]:
    """In Markdown, a list cannot begin at its second level."""
    by = max(first.place.lists - 1, 0)
    deeper = (replace(p.place, lists=p.place.lists + by * bool(p.place.lists)) for p in new)
    return [replace(piece, place=place) for piece, place in zip(new, deeper, strict=True)]


def _numbered_on(new: list[Piece], first: Piece) -> list[Piece]:
    """A model counts from 1, wherever the items were in their list."""
    if not (isinstance(first, Paragraph) and first.marker[:1].isdigit()):
        return new
    numbers = count(int(first.marker[:-1]))
    for place, piece in enumerate(takewhile(lambda each: each.place.lists, new)):
        if isinstance(piece, Paragraph) and piece.place.lists == first.place.lists:
            marker = f"{next(numbers)}." if piece.marker[:1].isdigit() else piece.marker
            new[place] = replace(piece, marker=marker)
    return new


def _with_ends(new: list[Piece], first: Piece, start: Mark, last: Piece, end: Mark) -> list[Piece]:
    """With the words of its first and last paragraph that were not selected."""
    if isinstance(first, Paragraph):
        head, opening = clipped(first.spans, None, start), new[0] if new else Paragraph(())
        is_plain = isinstance(opening, Paragraph) and opening == Paragraph(opening.spans)
        if isinstance(opening, Paragraph) and is_plain and (head or start.piece == end.piece):
            new[:1] = [replace(first, spans=joined((*head, *opening.spans)))]
        elif head:
            new.insert(0, replace(first, spans=head))
    if isinstance(last, Paragraph) and (tail := clipped(last.spans, end, None)):
        if new and isinstance(closing := new[-1], Paragraph):
            new[-1] = replace(closing, spans=joined((*closing.spans, *tail)))
        else:
            new.append(replace(last, spans=tail))
    return new

"""Pieces into a QTextDocument that can be edited, and out again.

Its formats hold only what a thing is. How that looks is in looks.py, so that it follows the theme.
"""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QTextBlock,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextLength,
    QTextList,
    QTextListFormat,
    QTextTable,
    QTextTableFormat,
)

from inglenook.markdown.excerpts import Mark
from inglenook.markdown.pieces import (
    CodeLine,
    Paragraph,
    Piece,
    Pieces,
    Place,
    Rule,
    Span,
    Spans,
    Style,
    Table,
)
from inglenook.markdown.round_trip import joined

_Property, _Shift = QTextFormat.Property, QTextCharFormat.VerticalAlignment
_Kind, _Tick = QTextListFormat.Style, QTextBlockFormat.MarkerType
CODE, QUOTES = _Property.BlockCodeLanguage, _Property.BlockQuoteLevel
RULE = _Property.BlockTrailingHorizontalRulerWidth
_SHIFTS = {Style.RAISED: _Shift.AlignSuperScript, Style.LOWERED: _Shift.AlignSubScript}
_TICKS = {"☐": _Tick.Unchecked, "☑": _Tick.Checked}
_SIDES = {"right": Qt.AlignmentFlag.AlignRight, "center": Qt.AlignmentFlag.AlignHCenter}
_BULLETS = (_Kind.ListDisc, _Kind.ListCircle, _Kind.ListSquare)
_WASH, _LINE = QColor(140, 128, 110, 28), QColor(140, 128, 110, 80)  # on light and on dark
_GAP, _QUOTE_INDENT = 10, 16
_ALL = range(2**31 - 1)
_INTO_A_BLOCK = str.maketrans(
    {"\n": "\u2028", "\r": "", "\u2029": "\u2028", "\ufdd0": "", "\ufdd1": ""}
)
_OUT_OF_A_BLOCK = str.maketrans({"\u2028": "\n", "\ufffc": ""})


class Read(NamedTuple):
    pieces: Pieces
    starts: list[int]  # each piece's position


def write(cursor: QTextCursor, pieces: Pieces) -> None:
    """Into an empty block."""
    lists, is_empty = dict[int, QTextList](), True
    for piece in pieces:
        if isinstance(piece, Table):
            _write_table(cursor, piece, is_at_start=is_empty)
            lists, is_empty = {}, True
            continue
        if not is_empty:
            cursor.insertBlock(QTextBlockFormat(), QTextCharFormat())
        cursor.setBlockFormat(block_format(piece))
        lists = {depth: each for depth, each in lists.items() if depth <= piece.place.lists}
        if isinstance(piece, Paragraph) and piece.marker:
            lists[piece.place.lists] = join_list(cursor, piece, lists.get(piece.place.lists))
        if not isinstance(piece, Rule):
            write_spans(cursor, piece.spans)
        is_empty = False


def write_spans(cursor: QTextCursor, spans: Spans) -> None:
    for span in spans:
        look = QTextCharFormat()
        look.setFontWeight(QFont.Weight.Bold if Style.BOLD in span.style else QFont.Weight.Normal)
        look.setFontItalic(Style.ITALIC in span.style)
        look.setFontStrikeOut(Style.STRUCK in span.style)
        look.setFontFixedPitch(Style.CODE in span.style)
        for style in filter(span.style.__contains__, _SHIFTS):
            look.setVerticalAlignment(_SHIFTS[style])
        if span.link and span.link != span.text:  # an address that is edited leads elsewhere
            look.setAnchor(True)
            look.setAnchorHref(span.link)
        cursor.insertText(span.text.translate(_INTO_A_BLOCK), look)


def block_format(piece: Piece) -> QTextBlockFormat:
    block, marker = QTextBlockFormat(), piece.marker if isinstance(piece, Paragraph) else ""
    block.setLineHeight(4, QTextBlockFormat.LineHeightTypes.LineDistanceHeight.value)
    block.setProperty(QUOTES, piece.place.quotes)
    block.setLeftMargin(piece.place.quotes * _QUOTE_INDENT)
    block.setIndent(0 if marker else piece.place.lists)
    block.setMarker(_TICKS.get(marker, _Tick.NoMarker))
    block.setTopMargin(2 if marker else _GAP)
    if isinstance(piece, CodeLine):
        block.setProperty(CODE, piece.language or "")
        block.setTopMargin(0 if piece.language is None else _GAP)
        block.setBackground(_WASH)
        block.setLineHeight(0, QTextBlockFormat.LineHeightTypes.SingleHeight.value)
    elif isinstance(piece, Rule):
        block.setProperty(RULE, QTextLength(QTextLength.Type.PercentageLength, 100))
    elif isinstance(piece, Paragraph) and piece.heading:
        block.setHeadingLevel(piece.heading)
        block.setTopMargin(_GAP + 6)
    return block


def join_list(cursor: QTextCursor, item: Paragraph, above: QTextList | None) -> QTextList:
    number = int(item.marker[:-1]) if item.marker[0].isdigit() else None
    if above and is_numbered(above) == (number is not None) and number != 1:
        above.add(cursor.block())
        return above
    shape = QTextListFormat()
    shape.setStyle(_BULLETS[(item.place.lists - 1) % 2] if number is None else _Kind.ListDecimal)
    shape.setIndent(item.place.lists)
    shape.setStart(1 if number is None else number)
    return cursor.createList(shape)


def reshape(cursor: QTextCursor, shape: Paragraph, around: QTextList | None = None) -> None:
    """An item joins the list above it, or else `around`, if that is of its kind."""
    if listed := cursor.currentList():
        listed.remove(cursor.block())
    cursor.setBlockFormat(block_format(shape))
    if not shape.marker:
        return
    block, kind = cursor.block().previous(), (shape.place.lists, shape.marker[0].isdigit())
    while (above := block.textList()) and above.format().indent() > shape.place.lists:
        block = block.previous()
    for each in (above, around):
        if each and (each.format().indent(), is_numbered(each)) == kind:
            each.add(cursor.block())
            return
    join_list(cursor, shape, None)


def is_numbered(listed: QTextList) -> bool:
    return listed.format().style() not in _BULLETS


def _write_table(cursor: QTextCursor, piece: Table, *, is_at_start: bool) -> None:
    shape = QTextTableFormat()
    shape.setBorderCollapse(True)
    shape.setBorder(1)
    shape.setBorderBrush(_LINE)
    shape.setBorderStyle(QTextTableFormat.BorderStyle.BorderStyle_Solid)
    shape.setCellPadding(6)
    shape.setTopMargin(0 if is_at_start else _GAP)
    shape.setBottomMargin(_GAP)
    shape.setWidth(QTextLength(QTextLength.Type.PercentageLength, 100))
    table = cursor.insertTable(len(piece.rows), len(piece.alignments), shape)
    for down, row in enumerate(piece.rows):
        for across, (spans, side) in enumerate(zip(row, piece.alignments, strict=True)):
            inside, block = table.cellAt(down, across).firstCursorPosition(), QTextBlockFormat()
            block.setAlignment(_SIDES.get(side, Qt.AlignmentFlag.AlignLeft))
            inside.setBlockFormat(block)
            write_spans(inside, spans)
            if not (down or spans):
                (bold := QTextCharFormat()).setFontWeight(QFont.Weight.Bold)
                inside.setBlockCharFormat(bold)
    cursor.setPosition(table.lastPosition() + 1)
    cursor.setBlockFormat(block_format(Paragraph(())))


def read(document: QTextDocument, within: range = _ALL) -> Read:
    pieces, starts, block = list[Piece](), list[int](), document.findBlock(within.start)
    frames = document.rootFrame().childFrames()
    tables = {each.firstPosition(): each for each in frames if isinstance(each, QTextTable)}
    while block.isValid() and block.position() <= within.stop:
        start, before = block.position(), pieces[-1] if pieces else None
        if table := tables.get(start):
            piece: Piece = _read_table(table)
            block = document.findBlock(table.lastPosition())
        else:
            piece = piece_in(block, within, is_after_code=isinstance(before, CodeLine))
        # Qt keeps a block on each side of a table.
        is_padding = isinstance(before, Table) or start + 1 in tables
        if not (is_padding and piece == Paragraph(())):
            pieces.append(piece)
            starts.append(start)
        block = block.next()
    while within is _ALL and pieces and pieces[-1] == Paragraph(()):
        del pieces[-1], starts[-1]
    return Read(tuple(pieces), starts)


def selected(cursor: QTextCursor) -> Pieces:
    """An end that was cut out of a paragraph is words alone, without that paragraph's shape."""
    text, within = cursor.document(), range(cursor.selectionStart(), cursor.selectionEnd())
    block = text.findBlock(within.start)
    if block.contains(within.stop):
        return (Paragraph(joined([*_spans_in(block, within)])),)
    if QTextCursor(block).currentTable():
        QTextCursor(copied := QTextDocument()).insertFragment(cursor.selection())
        return read(copied).pieces
    pieces = list(read(text, within).pieces)
    if isinstance(pieces[0], Paragraph) and block.position() < within.start:
        pieces[0] = Paragraph(pieces[0].spans)
    if not isinstance(pieces[-1], Table) and text.findBlock(within.stop).position() == within.stop:
        pieces[-1] = Paragraph(())
    return tuple(pieces)


def piece_in(block: QTextBlock, within: range = _ALL, *, is_after_code: bool = False) -> Piece:
    shape, listed = block.blockFormat(), block.textList()
    spans = joined([*_spans_in(block, within)])
    place = Place(listed.format().indent() if listed else shape.indent(), shape.intProperty(QUOTES))
    if shape.hasProperty(RULE) and not spans:
        return Rule()
    if shape.hasProperty(CODE) or shape.nonBreakableLines():
        goes_on = is_after_code and not shape.topMargin()
        line = joined([Span(span.text) for span in spans])
        return CodeLine(line, place, None if goes_on else shape.stringProperty(CODE))
    marker = ""
    if listed and is_numbered(listed):
        marker = f"{listed.format().start() + listed.itemNumber(block)}."
    elif listed:
        ticks = (sign for sign, tick in _TICKS.items() if tick == shape.marker())
        marker = next(ticks, "•" if place.lists % 2 else "◦")
    if shape.headingLevel() and all(Style.BOLD in span.style for span in spans):  # as pasted
        spans = tuple(replace(span, style=span.style & ~Style.BOLD) for span in spans)
    return Paragraph(spans, place, marker, shape.headingLevel())


def _spans_in(block: QTextBlock, within: range = _ALL) -> Iterator[Span]:
    for each in block:  # type: ignore[attr-defined]
        look, words = (fragment := each.fragment()).charFormat(), fragment.text()
        style = Style.BOLD if look.fontWeight() >= QFont.Weight.DemiBold.value else Style.PLAIN
        for own, is_on in (
            (Style.ITALIC, look.fontItalic()),
            (Style.STRUCK, look.fontStrikeOut()),
            (Style.CODE, look.fontFixedPitch()),
            *((shifted, look.verticalAlignment() == shift) for shifted, shift in _SHIFTS.items()),
        ):
            style |= own if is_on else Style.PLAIN
        if within is not _ALL:
            start, end = (
                2 * max(at - fragment.position(), 0) for at in (within.start, within.stop)
            )
            words = words.encode("utf-16-le")[start:end].decode("utf-16-le", "ignore")
        yield Span(words.translate(_OUT_OF_A_BLOCK), style, look.anchorHref())


def _read_table(table: QTextTable) -> Table:
    def cell_at(row: int, column: int) -> Spans:
        cell, spans = table.cellAt(row, column), list[Span]()
        block = table.document().findBlock(cell.firstPosition())
        is_own = (cell.row(), cell.column()) == (row, column)  # not under a merged one
        while is_own and block.isValid() and block.position() <= cell.lastPosition():
            spans += [Span("\n"), *_spans_in(block)]
            block = block.next()
        return joined(spans[1:])

    def side_of(column: int) -> str:
        side = table.cellAt(0, column).firstCursorPosition().blockFormat().alignment()
        return next((name for name, flag in _SIDES.items() if side & flag), "")

    columns = range(table.columns())
    rows = tuple(tuple(cell_at(row, column) for column in columns) for row in range(table.rows()))
    return Table(rows, tuple(map(side_of, columns)))


def mark_at(cursor: QTextCursor, starts: list[int]) -> Mark:
    index = max(bisect_right(starts, cursor.position()) - 1, 0)
    if not (table := cursor.currentTable()):
        return Mark(index, 0, max(cursor.position() - starts[index], 0))
    cell = table.cellAt(cursor)
    number = cell.row() * table.columns() + cell.column()
    return Mark(index, number, cursor.position() - cell.firstPosition())

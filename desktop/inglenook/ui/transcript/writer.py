"""Writes pieces into a QTextDocument, leaving alone those that are there already."""

import math
from bisect import bisect_left
from collections.abc import Generator
from dataclasses import dataclass, replace
from itertools import compress, count
from operator import is_not

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextImageFormat,
    QTextLength,
    QTextOption,
)

from inglenook.common.translation import tr
from inglenook.markdown.excerpts import Mark
from inglenook.markdown.pieces import (
    CodeLine,
    Drawing,
    Paragraph,
    Piece,
    Pieces,
    Place,
    Rule,
    Span,
    Spans,
    Style,
    Table,
    Tone,
    goes_on,
    runs_leftwards,
)
from inglenook.markdown.splitting import weight_of
from inglenook.ui.look import theme
from inglenook.ui.look.icons import svg_image
from inglenook.ui.transcript.tables import TableWriter
from inglenook.ui.widgets.text import as_tooltip

CODE_HEADER, CODE_FOOT, CODE_SIDE = 34, 10, 15
LIST_INDENT, QUOTE_INDENT = 30, 16
_GAP = 10
_MAX_INDENT = 260
_HEADING_SIZES = {1: 20, 2: 17, 3: 15}
_OWN_LINKS = {
    "attachment": tr("Show it in the file"),
    "moment": tr("Play from here"),
    "put-in": "",
    "put-back": "",
}
_MEASURED = 200  # characters of a cell
_PERCENT = QTextLength.Type.PercentageLength
_ADD_TO_LINE = QTextBlockFormat.LineHeightTypes.LineDistanceHeight.value


def indent_of(place: Place) -> int:
    return min(place.lists * theme.zoomed(LIST_INDENT) + place.quotes * QUOTE_INDENT, _MAX_INDENT)


@dataclass(slots=True)
class Run:
    """Pieces that have something painted behind them: a code block, a quote or a rule."""

    first: int
    last: int


class DocumentWriter:
    def __init__(self, document: QTextDocument, pixel_ratio: float, ink: str) -> None:
        self.pieces: list[Piece] = []
        self.runs: list[Run] = []
        self._document = document
        self._pixel_ratio = pixel_ratio
        self._ink = ink
        self._width = theme.COLUMN
        self.widest_diagram = 0  # at its full size, with its margins
        self.tables = TableWriter(self._spans, self._width_of)
        self._starts: list[int] = []  # where the document ended before each piece
        self._weights: list[int] = []
        self._formats: dict[tuple[Style, Tone, int, bool, bool], QTextCharFormat] = {}

    def set_width(self, width: int) -> None:
        self._width = width
        self.tables.set_width(width)

    @property
    def weight(self) -> int:
        return sum(self._weights)

    def position_of(self, index: int) -> int:
        """A position within the piece's block."""
        return self._starts[index] + (index > 0)

    def mark_at(self, position: int) -> Mark:
        index = max(bisect_left(self._starts, position) - 1, 0)
        piece = self.pieces[index]
        if isinstance(piece, Table):
            return Mark(index, *self.tables.cell_at(index, position))
        marker = len(piece.marker) + 1 if isinstance(piece, Paragraph) and piece.marker else 0
        return Mark(index, 0, max(position - self.position_of(index) - marker, 0))

    def update(self, pieces: Pieces) -> Generator[int, None, None]:
        """Yields each piece's weight, so that a long message can be spread over several frames."""
        unlike = compress(count(), map(is_not, self.pieces, pieces))
        changed = (index for index in unlike if self.pieces[index] != pieces[index])
        kept = next(changed, min(len(self.pieces), len(pieces)))
        self.pieces[:kept] = pieces[:kept]  # equal, and quicker to compare next time
        cursor = QTextCursor(self._document)
        cursor.beginEditBlock()
        try:
            if kept == len(self.pieces) - 1 and kept < len(pieces):
                kept += self._extend(cursor, pieces[kept])
            self._cut(cursor, kept)
            cursor.movePosition(QTextCursor.MoveOperation.End)
            for piece in pieces[kept:]:
                self._append(cursor, piece)
                self._weights.append(weight_of(piece))
                yield self._weights[-1]
        finally:
            cursor.endEditBlock()

    def _extend(self, cursor: QTextCursor, piece: Piece) -> bool:
        """Adds only the new words, if the last piece has just grown. A selection in it holds."""
        old = self.pieces[-1]
        if not (isinstance(old, Paragraph | CodeLine) and type(piece) is type(old) and old.spans):
            return False
        assert isinstance(piece, Paragraph | CodeLine)
        *settled, last = old.spans
        grown, *added = piece.spans[len(settled) :] or (Span("\0"),)
        as_before = (
            *piece.spans[: len(settled)],
            replace(grown, text=grown.text[: len(last.text)]),
        )
        if last.formula or replace(piece, spans=as_before) != old:
            return False
        if runs_leftwards(piece) != runs_leftwards(old):
            return False
        cursor.movePosition(QTextCursor.MoveOperation.End)
        new = (replace(grown, text=grown.text[len(last.text) :]), *added)
        self._spans(cursor, new, getattr(piece, "heading", 0), isinstance(piece, CodeLine))
        self.pieces[-1], self._weights[-1] = piece, weight_of(piece)
        return True

    def _width_of(self, spans: Spans) -> float:
        """On one line, and as if it were bold."""
        metrics = QFontMetricsF(theme.font(theme.zoomed(theme.BODY), bold=True))
        return sum(
            theme.zoomed(span.formula.width)
            if span.formula
            else metrics.horizontalAdvance(span.text[:_MEASURED])
            for span in spans
        )

    def _cut(self, cursor: QTextCursor, kept: int) -> None:
        if kept < len(self.pieces):
            cursor.setPosition(self._starts[kept])
            cursor.movePosition(QTextCursor.MoveOperation.End, QTextCursor.MoveMode.KeepAnchor)
            cursor.removeSelectedText()
            self.tables.forget_from(kept)
            del self.pieces[kept:], self._starts[kept:], self._weights[kept:]
            while self.runs and self.runs[-1].first >= kept:
                self.runs.pop()
            if self.runs:
                self.runs[-1].last = min(self.runs[-1].last, kept - 1)

    def _append(self, cursor: QTextCursor, piece: Piece) -> None:
        index, before = len(self.pieces), self.pieces[-1] if self.pieces else None
        self._starts.append(cursor.position())
        self.pieces.append(piece)
        self._extend_runs(index, piece, before)
        gap = _gap_above(piece, before)
        if index == 0:  # Qt ignores the first block's own margin
            frame = self._document.rootFrame().frameFormat()
            if frame.topMargin() != gap:
                frame.setTopMargin(gap)
                self._document.rootFrame().setFrameFormat(frame)
        if isinstance(piece, Table):
            self.tables.write(cursor, index, piece, gap, indent_of(piece.place))
            return
        block = _block_format(piece, gap if index else 0)
        is_code = isinstance(piece, CodeLine)
        heading = piece.heading if isinstance(piece, Paragraph) else 0
        base = self._format(Span(""), heading, is_code)
        if index:
            cursor.insertBlock(block, base)
        else:  # a document always has its first block
            cursor.setBlockFormat(block)
            cursor.setBlockCharFormat(base)
        if isinstance(piece, Paragraph) and piece.marker:
            cursor.insertText(f"{piece.marker}\t", self._format(Span("", tone=Tone.COMMENT)))
        if not isinstance(piece, Rule):
            self._spans(cursor, piece.spans, heading, is_code)

    def _extend_runs(self, index: int, piece: Piece, before: Piece | None) -> None:
        if isinstance(piece, CodeLine):
            continues = piece.language is None
        elif isinstance(piece, Paragraph) and piece.place.quotes:
            continues = isinstance(before, Paragraph) and before.place == piece.place
        elif isinstance(piece, Rule):
            continues = False
        else:
            return
        if continues:
            self.runs[-1].last = index
        else:
            self.runs.append(Run(index, index))

    def _spans(
        self, cursor: QTextCursor, spans: Spans, heading: int = 0, is_code: bool = False
    ) -> None:
        for span in spans:
            if span.formula:
                cursor.insertImage(self._image(span.formula))
                continue
            char_format = self._format(span, heading, is_code)
            if span.link or span.tip:
                char_format = _as_link(char_format, span)
            cursor.insertText(span.text.translate(_WITHIN_BLOCK), char_format)

    def _format(self, span: Span, heading: int = 0, is_code: bool = False) -> QTextCharFormat:
        # Many Chinese, Japanese and Korean fonts have one weight, which Qt thickens only for Bold.
        is_heavy = Style.BOLD in span.style and max(span.text, default="") >= "\u2e80"
        key = (span.style, span.tone, heading, is_code, is_heavy)
        if key not in self._formats:
            colours, inline_code = theme.colours(), Style.CODE in span.style
            size = _HEADING_SIZES.get(heading, theme.BODY)
            font = QFont(theme.code_font() if is_code or inline_code else theme.reading_font(size))
            if heading or Style.BOLD in span.style:
                font.setWeight(QFont.Weight.Bold if is_heavy else QFont.Weight.DemiBold)
            font.setItalic(Style.ITALIC in span.style)
            font.setStrikeOut(Style.STRUCK in span.style)
            tones = {
                Tone.KEYWORD: colours.accent,
                Tone.LITERAL: colours.good,
                Tone.COMMENT: colours.secondary,
            }
            result = self._formats[key] = QTextCharFormat()
            result.setFont(font)
            result.setForeground(QColor(tones.get(span.tone, self._ink)))
            if span.style & (Style.RAISED | Style.LOWERED):
                shift = QTextCharFormat.VerticalAlignment
                is_raised = Style.RAISED in span.style
                result.setVerticalAlignment(
                    shift.AlignSuperScript if is_raised else shift.AlignSubScript
                )
            if inline_code:
                result.setBackground(QColor(colours.selection))
        return self._formats[key]

    def _image(self, formula: Drawing) -> QTextImageFormat:
        width, height = (theme.zoomed(math.ceil(side)) for side in (formula.width, formula.height))
        if formula.has_colours:  # Qt would shrink it coarsely, and forget the block's margins
            self.widest_diagram = max(self.widest_diagram, width + 2 * CODE_SIDE)
            scale = min(max(self._width - 2 * CODE_SIDE, 50) / width, 1)
            width, height = round(width * scale), max(round(height * scale), 1)
        svg = formula.svg.replace("currentColor", self._ink)
        if formula.has_colours and theme.colours() is theme.DARK:
            from inglenook.markdown.diagrams import for_dark

            svg = for_dark(svg)
        image = svg_image(svg, round(width * self._pixel_ratio), round(height * self._pixel_ratio))
        name = f"formula:{hash(formula) & 0xFFFFFFFFFFFF}"
        self._document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), image)
        result = QTextImageFormat()
        result.setName(name)
        result.setWidth(width)
        result.setMaximumWidth(QTextLength(_PERCENT, 100))
        result.setFont(theme.reading_font())
        result.setVerticalAlignment(QTextCharFormat.VerticalAlignment.AlignMiddle)
        return result


# A piece is one block, whatever its text holds. The last two are Qt's own frame markers.
_WITHIN_BLOCK = str.maketrans(
    {"\n": "\u2028", "\r": "", "\u2029": "\u2028", "\ufdd0": "\ufffd", "\ufdd1": "\ufffd"}
)


def _as_link(plain: QTextCharFormat, span: Span) -> QTextCharFormat:
    result, colours = QTextCharFormat(plain), theme.colours()
    if span.link:
        result.setAnchor(True)
        result.setAnchorHref(span.link)
    if span.style & (Style.DOUBTED | Style.CORRECTED):
        is_doubted, lines = Style.DOUBTED in span.style, QTextCharFormat.UnderlineStyle
        result.setUnderlineStyle(lines.WaveUnderline if is_doubted else lines.DotLine)
        result.setUnderlineColor(QColor(colours.accent if is_doubted else colours.good))
    else:
        result.setForeground(QColor(colours.accent))
        result.setFontUnderline(True)
    own = _OWN_LINKS.get(span.link.partition(":")[0])
    result.setToolTip(as_tooltip(span.tip or (span.link if own is None else own)))
    return result


def _gap_above(piece: Piece, before: Piece | None) -> int:
    if goes_on(piece):
        return 0
    gap = 0
    if before is not None:
        gap = 4 if piece.place.lists and before.place.lists else _GAP
        gap += CODE_FOOT + 4 if isinstance(before, CodeLine) else 0
        gap += 6 if isinstance(piece, Paragraph) and piece.heading else 0
    return gap + (CODE_HEADER if isinstance(piece, CodeLine) else 0)


def _block_format(piece: Piece, gap: int) -> QTextBlockFormat:
    block, indent = QTextBlockFormat(), indent_of(piece.place)
    block.setTopMargin(gap)
    if leftwards := runs_leftwards(piece):
        block.setLayoutDirection(Qt.LayoutDirection.RightToLeft)
        block.setRightMargin(indent)
    else:
        block.setLayoutDirection(Qt.LayoutDirection.LeftToRight)
        block.setLeftMargin(indent)
    block.setLineHeight(theme.zoomed(4), _ADD_TO_LINE)
    if isinstance(piece, CodeLine):
        block.setLeftMargin(indent + CODE_SIDE)
        block.setRightMargin(CODE_SIDE)
        block.setLineHeight(3, _ADD_TO_LINE)
        if piece.spans and piece.spans[0].formula:
            block.setAlignment(Qt.AlignmentFlag.AlignHCenter)
    elif isinstance(piece, Paragraph) and piece.centred:
        block.setAlignment(Qt.AlignmentFlag.AlignHCenter)
    elif isinstance(piece, Paragraph) and piece.marker:
        hang = theme.zoomed(LIST_INDENT - (0 if piece.marker[0].isdigit() else 12))
        block.setTextIndent(-hang)
        side = QTextOption.TabType.RightTab if leftwards else QTextOption.TabType.LeftTab
        block.setTabPositions([QTextOption.Tab(hang, side)])
    return block

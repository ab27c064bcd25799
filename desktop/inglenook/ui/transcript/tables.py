"""A message's tables. One that is too wide keeps its words whole, and is moved sideways."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field

from PySide6.QtCore import Qt
from PySide6.QtGui import (
    QColor,
    QTextBlockFormat,
    QTextCursor,
    QTextFrameFormat,
    QTextLength,
    QTextTable,
    QTextTableCellFormat,
    QTextTableFormat,
)

from inglenook.markdown.columns import column_widths
from inglenook.markdown.pieces import Spans, Table, runs_leftwards
from inglenook.ui.look import theme

_ALIGNMENTS = {"right": Qt.AlignmentFlag.AlignRight, "center": Qt.AlignmentFlag.AlignHCenter}
_FIXED_LINE = QTextBlockFormat.LineHeightTypes.FixedHeight.value
_FIXED = QTextLength.Type.FixedLength
_PADDING, _GAP = 6, 12


@dataclass(slots=True)
class WholeTable:
    """A long one is several of Qt's, one under the other."""

    least: list[float]  # of each column, from the left
    whole: list[float]
    indent: int
    is_mirrored: bool  # Qt lays every table out from the left
    fills: bool
    grids: dict[int, QTextTable] = field(default_factory=dict)  # by the number of the piece
    overflow: int = 0
    offset: int = 0


class TableWriter:
    def __init__(
        self, write_spans: Callable[[QTextCursor, Spans], None], width_of: Callable[[Spans], float]
    ) -> None:
        self._write_spans = write_spans
        self._width_of = width_of
        self._width = theme.COLUMN
        self.tables: list[WholeTable] = []

    def set_width(self, width: int) -> None:
        if width != self._width:
            self._width = width
            for table in self.tables:
                self.scroll(table, table.offset)

    def scroll(self, table: WholeTable, offset: int) -> None:
        table.offset = offset
        for grid in table.grids.values():
            grid.setFormat(self._sized(grid.format(), table))

    def forget_from(self, index: int) -> None:
        for table in self.tables:
            table.grids = {number: grid for number, grid in table.grids.items() if number < index}
        self.tables = [table for table in self.tables if table.grids]

    def cell_at(self, index: int, position: int) -> tuple[int, int]:
        """Its number, and the place in it."""
        table = next(each for each in self.tables if index in each.grids)
        grid = table.grids[index]
        if not grid.firstPosition() <= position <= grid.lastPosition():
            return (0, 0) if position < grid.firstPosition() else (sys.maxsize, 0)
        cell, columns = grid.cellAt(position), grid.columns()
        column = columns - 1 - cell.column() if table.is_mirrored else cell.column()
        return cell.row() * columns + column, position - cell.firstPosition()

    def write(self, cursor: QTextCursor, index: int, piece: Table, gap: int, indent: int) -> None:
        if piece.first_cell is None:
            self.tables.append(self._measured(piece, indent))
        table, columns = self.tables[-1], len(piece.alignments)
        frame = QTextTableFormat()
        frame.setBorder(0)
        frame.setBorderCollapse(True)
        frame.setCellSpacing(0)
        frame.setTopMargin(max(gap - _PADDING, 0))
        grid = cursor.insertTable(len(piece.rows), columns, self._sized(frame, table))
        table.grids[index] = grid
        for column, alignment in enumerate(piece.alignments):
            cell_format, block = _formats(alignment, _GAP * bool(column), table.is_mirrored)
            for number, row in enumerate(piece.rows):
                cell = grid.cellAt(number, columns - 1 - column if table.is_mirrored else column)
                cell.setFormat(cell_format)
                inside = cell.firstCursorPosition()
                inside.setBlockFormat(block)
                self._write_spans(inside, row[column])
        cursor.movePosition(QTextCursor.MoveOperation.End)
        after = QTextBlockFormat()
        after.setLineHeight(1, _FIXED_LINE)
        cursor.setBlockFormat(after)

    def _measured(self, piece: Table, indent: int) -> WholeTable:
        is_mirrored = runs_leftwards(piece)
        least, whole = (
            [
                self._width_of(pair[which]) + _PADDING + _GAP * bool(column) + 2
                for column, pair in enumerate(piece.widest)
            ][:: -1 if is_mirrored else 1]
            for which in (0, 1)
        )
        offset = sys.maxsize if is_mirrored else 0
        return WholeTable(least, whole, indent, is_mirrored, len(least) > 3, offset=offset)

    def _sized(self, frame: QTextTableFormat, table: WholeTable) -> QTextTableFormat:
        room = self._width - table.indent
        share = 1 if table.fills else max(len(table.least), 2) / 4
        wanted = min(max(room * share, sum(table.whole)), room)
        widths = column_widths(table.least, table.whole, wanted)
        table.overflow = max(round(sum(widths)) - room, 0)
        left = table.indent - min(table.offset, table.overflow)
        frame.setLeftMargin(
            room - sum(widths) if table.is_mirrored and not table.overflow else left
        )
        frame.setColumnWidthConstraints([QTextLength(_FIXED, width) for width in widths])
        return frame


def _formats(
    alignment: str, gap: int, is_mirrored: bool
) -> tuple[QTextTableCellFormat, QTextBlockFormat]:
    cell, block = QTextTableCellFormat(), QTextBlockFormat()
    cell.setPadding(_PADDING)
    (cell.setRightPadding if is_mirrored else cell.setLeftPadding)(gap)
    cell.setBottomBorder(1)
    cell.setBottomBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
    cell.setBottomBorderBrush(QColor(theme.colours().line))
    block.setAlignment(_ALIGNMENTS.get(alignment, Qt.AlignmentFlag.AlignLeading))
    if is_mirrored:
        block.setLayoutDirection(Qt.LayoutDirection.RightToLeft)
    return cell, block

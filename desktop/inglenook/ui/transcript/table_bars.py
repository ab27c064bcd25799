"""The scroll bars of tables that are wider than their message."""

from functools import partial

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QScrollBar, QWidget

from inglenook.common.translation import tr
from inglenook.ui.transcript.tables import TableWriter, WholeTable

HEIGHT = 10
_BELOW_THE_WORDS = 8


class TableBars:
    def __init__(self, parent: QWidget, document: QTextDocument) -> None:
        self._parent = parent
        self._document = document
        self.bars: dict[int, tuple[QScrollBar, range]] = {}  # with the heights that it moves
        self._tables: TableWriter | None = None

    def place(self, tables: TableWriter, width: int) -> None:
        self._tables = tables
        wide = {number: table for number, table in enumerate(tables.tables) if table.overflow}
        for number in self.bars.keys() - wide.keys():
            self.bars.pop(number)[0].deleteLater()
        for number, table in wide.items():
            bar = self.bars[number][0] if number in self.bars else self._new_bar(number, table)
            first, last = table.grids[min(table.grids)], table.grids[max(table.grids)]
            top = round(self._box_at(first.firstPosition()).top())
            ends = (last.cellAt(last.rows() - 1, n).lastPosition() for n in range(last.columns()))
            bottom = round(max(self._box_at(end).bottom() for end in ends)) + _BELOW_THE_WORDS
            bar.setGeometry(table.indent, bottom, width - table.indent, HEIGHT)
            bar.setMaximum(table.overflow)
            bar.setPageStep(width)
            if bar.value() != min(table.offset, table.overflow):  # it has been written again
                tables.scroll(table, bar.value())
            self.bars[number] = bar, range(top - 8, bottom + HEIGHT)

    def at(self, y: int) -> QScrollBar | None:
        return next((bar for bar, heights in self.bars.values() if y in heights), None)

    def reveal(self, place: QRect) -> None:
        if (bar := self.at(place.y())) and not 0 <= place.x() < bar.width() - 60:
            bar.setValue(bar.value() + place.x() - bar.width() // 2)

    def _box_at(self, position: int) -> QRectF:
        return self._document.documentLayout().blockBoundingRect(self._document.findBlock(position))

    def _new_bar(self, number: int, table: WholeTable) -> QScrollBar:
        bar = QScrollBar(Qt.Orientation.Horizontal, self._parent)
        bar.setAccessibleName(tr("Scroll the table sideways"))
        bar.setCursor(Qt.CursorShape.ArrowCursor)
        bar.setSingleStep(24)
        bar.setMaximum(table.overflow)
        bar.setValue(min(table.offset, table.overflow))
        bar.valueChanged.connect(partial(self._scroll, number))
        bar.show()
        return bar

    def _scroll(self, number: int, offset: int) -> None:
        if self._tables and number < len(self._tables.tables):
            self._tables.scroll(self._tables.tables[number], offset)

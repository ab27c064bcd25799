"""A sheet or a CSV file as a grid."""

import asyncio
import re
from bisect import bisect_right
from functools import lru_cache, partial

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor, QFont
from PySide6.QtWidgets import QMenu, QTableView, QWidget

from inglenook.documents.grids import Grid, csv_in, sheets_in
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.documents.pages import Index
from inglenook.ui.look import theme
from inglenook.ui.widgets.buttons import Look
from inglenook.ui.widgets.layout import column, row
from inglenook.ui.widgets.menus import MenuButton, add_item
from inglenook.ui.widgets.text import as_tooltip

_ROLES_OF_THE_TEXT = (
    Qt.ItemDataRole.DisplayRole,
    Qt.ItemDataRole.ToolTipRole,
    Qt.ItemDataRole.FontRole,
)
_WIDEST = 280
_MOST_SHOWN = 2000  # characters of a cell


class GridView(QWidget):
    def __init__(self, text: str, passage: range, tasks: Tasks, *, is_csv: bool) -> None:
        super().__init__()
        self._passage = passage
        self._grids: list[Grid] = []
        self.sheet = MenuButton(
            self._fill_sheets, "Reading…", tip="Choose a sheet", look=Look.OUTLINED
        )
        self.table = table = QTableView()
        table.setAccessibleName("Cells")
        table.setFont(theme.font(theme.CONTROL))
        table.setWordWrap(False)
        table.setTabKeyNavigation(False)
        table.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        for header in (table.horizontalHeader(), table.verticalHeader()):
            header.hide()
            header.setResizeContentsPrecision(40)
        table.horizontalHeader().setMaximumSectionSize(_WIDEST)
        self.setLayout(column(row(self.sheet, None), table, spacing=8))
        self.setFocusProxy(table)
        tasks.start(self._load(text, is_csv))

    async def _load(self, text: str, is_csv: bool) -> None:
        self._grids = await asyncio.to_thread(csv_in if is_csv else sheets_in, text)
        self.sheet.setVisible(not is_csv)
        reached = [
            grid for grid in self._grids if grid.starts and grid.starts[0] <= self._passage.start
        ]
        self._show(reached[-1] if reached else self._grids[0])

    def _fill_sheets(self, menu: QMenu) -> None:
        for grid in self._grids:
            add_item(
                menu, grid.name, partial(self._show, grid), checked=grid.name == self.sheet.label
            )

    def _show(self, grid: Grid) -> None:
        self.sheet.show_label(grid.name)
        self.table.setModel(cells := _Cells(self, grid, self._passage))
        if self._passage:
            first = max(bisect_right(grid.starts, self._passage.start) - 2, 0)
            self.table.scrollTo(cells.index(first, 0), QTableView.ScrollHint.PositionAtTop)
        for number in range(min(grid.width, 60)):
            self.table.resizeColumnToContents(number)


class _Cells(QAbstractTableModel):
    def __init__(self, parent: QWidget, grid: Grid, passage: range) -> None:
        super().__init__(parent)
        self._grid, self._passage = grid, passage
        self._row = lru_cache(maxsize=200)(grid.row)

    def rowCount(self, parent: Index | None = None) -> int:
        return 0 if parent and parent.isValid() else len(self._grid.starts)

    def columnCount(self, parent: Index | None = None) -> int:
        return 0 if parent and parent.isValid() else self._grid.width

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        number, grid = index.row(), self._grid
        if role == Qt.ItemDataRole.BackgroundRole:
            is_cited = (
                self._passage.start < grid.ends[number] and grid.starts[number] < self._passage.stop
            )
            return QColor(theme.colours().highlight) if is_cited else None
        if role not in _ROLES_OF_THE_TEXT:
            return None
        cell = "".join(self._row(number)[index.column() : index.column() + 1])[:_MOST_SHOWN]
        if is_struck := not grid.delimiter and re.fullmatch("~~[^~]+~~", cell):
            cell = cell[2:-2]
        if role == Qt.ItemDataRole.FontRole:
            font = QFont(theme.font(theme.CONTROL))
            font.setStrikeOut(bool(is_struck))
            return font
        return as_tooltip(cell) if role == Qt.ItemDataRole.ToolTipRole else cell.replace("\n", " ")

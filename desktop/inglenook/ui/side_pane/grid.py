"""A sheet or a CSV file as a grid."""

import asyncio
import re
from bisect import bisect_right
from functools import lru_cache, partial
from itertools import groupby

from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    QPoint,
    Qt,
)
from PySide6.QtGui import QColor, QFont, QGuiApplication, QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu, QTableView, QWidget

from inglenook.common.translation import tr
from inglenook.documents.grids import Grid, csv_in, sheets_in
from inglenook.documents.sheets.csv_text import as_cell
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.look import theme
from inglenook.ui.side_pane.view import View
from inglenook.ui.widgets.buttons import Look
from inglenook.ui.widgets.layout import column
from inglenook.ui.widgets.menus import MenuButton, add_item, new_menu
from inglenook.ui.widgets.text import as_tooltip

Index = QModelIndex | QPersistentModelIndex
_ROLES_OF_THE_TEXT = (
    Qt.ItemDataRole.DisplayRole,
    Qt.ItemDataRole.ToolTipRole,
    Qt.ItemDataRole.FontRole,
)
_WIDEST = 280
_MOST_SHOWN = 2000  # characters of a cell


class GridView(View):
    def __init__(self, text: str, tasks: Tasks, *, is_csv: bool) -> None:
        super().__init__(text)
        self._passage = range(0)
        self._grids: list[Grid] = []
        self.sheet = MenuButton(
            self._fill_sheets, tr("Reading…"), tip=tr("Choose a sheet"), look=Look.OUTLINED
        )
        self.table = table = QTableView()
        table.setAccessibleName(tr("Cells"))
        table.setFont(theme.reading_font(theme.CONTROL))
        table.setWordWrap(False)
        table.setTabKeyNavigation(False)
        table.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        for header in (table.horizontalHeader(), table.verticalHeader()):
            header.hide()
            header.setResizeContentsPrecision(40)
        table.horizontalHeader().setMaximumSectionSize(_WIDEST)
        self.setLayout(column(table, margins=(12, 0, 12, 0)))
        self.tools = [] if is_csv else [self.sheet]
        table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        table.customContextMenuRequested.connect(self._open_menu)
        copy = QShortcut(QKeySequence.StandardKey.Copy, table, self._copy)
        copy.setContext(Qt.ShortcutContext.WidgetShortcut)
        self.setFocusProxy(table)
        tasks.start(self._load(text, is_csv))

    async def _load(self, text: str, is_csv: bool) -> None:
        self._grids = await asyncio.to_thread(csv_in if is_csv else sheets_in, text)
        self.show_span(self._passage)

    def show_span(self, span: range) -> None:
        self._passage = span
        if not self._grids:
            return
        reached = [
            grid for grid in self._grids if grid.starts and grid.starts[0] <= self._passage.start
        ]
        self._show(reached[-1] if reached else self._grids[0])

    def selected_text(self) -> str:
        chosen = sorted(self.table.selectionModel().selectedIndexes()) if self._grids else []
        rows = groupby(chosen, QModelIndex.row)
        return "\n".join("\t".join(as_cell(cell.data()) for cell in cells) for _, cells in rows)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() is QEvent.Type.StyleChange and self.layout():
            self.table.setFont(theme.reading_font(theme.CONTROL))
            self._fit_cells()

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self.selected_text())

    def _open_menu(self, place: QPoint) -> None:
        menu, has_cells = new_menu(self), bool(self.selected_text())
        add_item(menu, tr("Copy"), self._copy if has_cells else None)
        add_item(menu, tr("Quote in your next message"), self.quote if has_cells else None)
        menu.popup(self.table.viewport().mapToGlobal(place))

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
        self._fit_cells()

    def _fit_cells(self) -> None:
        self.table.verticalHeader().setDefaultSectionSize(theme.zoomed(28))
        for number in range(min(self.table.horizontalHeader().count(), 60)):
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
            font = QFont(theme.reading_font(theme.CONTROL))
            font.setStrikeOut(bool(is_struck))
            return font
        return as_tooltip(cell) if role == Qt.ItemDataRole.ToolTipRole else cell.replace("\n", " ")

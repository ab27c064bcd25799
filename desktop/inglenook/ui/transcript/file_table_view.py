"""A table from many files, on its answer. A cell opens its place, and can be corrected."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QAbstractItemModel, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from inglenook.answering.file_table.layouts import for_a_chart, for_a_spreadsheet
from inglenook.common.translation import tr
from inglenook.markdown.pieces import Style
from inglenook.store.file_rows import Cell
from inglenook.store.parts import FileTable, ResultTable
from inglenook.ui.look import theme
from inglenook.ui.transcript.chart_data import ChartData
from inglenook.ui.transcript.result_grid import CellPainter, Index, ResultGrid
from inglenook.ui.transcript.result_view import ResultView
from inglenook.ui.widgets.buttons import Button
from inglenook.ui.widgets.text import Label


class FileGrid(ResultGrid):
    opened = Signal(int, int)  # a row, and a column of the table's own, or -1
    corrected = Signal(int, int, str)

    def __init__(self, part: FileTable) -> None:
        self.part, self.is_running = part, True
        super().__init__(part.table)
        self.setAccessibleName(tr("Table of your files"))
        self.setItemDelegate(_Corrector(self))
        self.setEditTriggers(self.EditTrigger.DoubleClicked | self.EditTrigger.EditKeyPressed)
        # The side pane would move the table from under the second half of a double click.
        pause = QGuiApplication.styleHints().mouseDoubleClickInterval()
        self._opening = QTimer(self, singleShot=True, interval=pause)
        self._opening.timeout.connect(self._open_current)
        self.clicked.connect(lambda _: self._opening.start())
        self.doubleClicked.connect(self._hold_back_opening)

    def tip_at(self, index: Index) -> str:
        cell, note = self._cell_at(index), self.part.rows[index.row()].note
        said = (
            tr("You corrected this") if cell and cell.is_corrected else cell.doubt if cell else ""
        )
        return "\n".join(dict.fromkeys(filter(None, [super().tip_at(index), said, note])))

    def is_editable(self, index: Index) -> bool:
        return not self.is_running and self._cell_at(index) is not None

    def text_to_edit(self, index: Index) -> str:
        return cell.to_edit if (cell := self._cell_at(index)) else ""

    def style_at(self, index: Index) -> Style:
        style = Style.PLAIN if self.part.rows[index.row()].is_counted else Style.STRUCK
        if cell := self._cell_at(index):
            style |= Style.DOUBTED if cell.doubt else Style.PLAIN
            style |= Style.CORRECTED if cell.is_corrected else Style.PLAIN
        return style

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter and self.hasFocus():
            self._open_current()
        elif not is_enter:  # that one has ended a correction
            super().keyPressEvent(event)

    def _cell_at(self, index: Index) -> Cell | None:
        cells = self.part.rows[index.row()].cells if index.isValid() else ()
        return cells[index.column() - 1] if 0 < index.column() <= len(cells) else None

    def _hold_back_opening(self, index: Index) -> None:
        if self.is_editable(index):
            self._opening.stop()

    def _open_current(self) -> None:
        is_editing = self.state() is self.State.EditingState
        if (index := self.currentIndex()).isValid() and not is_editing:
            self.opened.emit(index.row(), index.column() - 1 if self._cell_at(index) else -1)


class _Corrector(CellPainter):
    def setEditorData(self, editor: QWidget, index: Index) -> None:
        editor.setFont(theme.reading_font(theme.CONTROL))
        super().setEditorData(editor, index)

    def setModelData(self, editor: QWidget, _model: QAbstractItemModel, index: Index) -> None:
        """Enter on a doubted value says that it is right."""
        grid = self.parent()
        assert isinstance(editor, QLineEdit) and isinstance(grid, FileGrid)
        is_confirmed = Style.DOUBTED in grid.style_at(index) and editor.hasFocus()
        if is_confirmed or editor.text() != grid.text_to_edit(index):
            grid.corrected.emit(index.row(), index.column() - 1, editor.text())


class FileTableView(ResultView):
    grid: FileGrid

    def __init__(self, parent: QWidget, part: FileTable) -> None:
        super().__init__(parent, part.table, FileGrid(part))
        self.totals = Label(wrap=True)
        self.totals.setParent(self)
        self.totals.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        tip = tr("Change the cell that is selected")
        self.correct = Button(tr("Correct"), "edit", tip, self._edit, size=theme.SMALL)
        self.tools.addWidget(self.correct)
        self.grid.selectionModel().currentChanged.connect(self._show_button)
        self._shown: tuple[FileTable, bool] | None = None

    def show_part(self, part: FileTable, *, is_running: bool) -> None:
        if self._shown and self._shown[0] is part and self._shown[1] == is_running:
            return
        grid, bar = self.grid, self.grid.verticalScrollBar()
        follows = is_running and bar.value() == bar.maximum()
        self._shown, grid.part, grid.is_running = (part, is_running), part, is_running
        grid.show_table(part.table)
        if follows:
            grid.scrollToBottom()
        elif part.is_whole and not grid.currentIndex().isValid():
            grid.scrollToTop()
        self.totals.setText("\n".join(part.totals))
        self.offer_chart(ChartData.of(for_a_chart(part)) if part.is_whole else None)
        self._show_button()

    def to_save(self) -> Callable[[], ResultTable]:
        return partial(for_a_spreadsheet, self.grid.part)

    def place_above_bar(self, top: int, width: int) -> int:
        self.totals.setFont(theme.reading_font())
        height = self.totals.heightForWidth(width) + 16 if self.totals.text() else 0
        self.totals.setGeometry(0, top, width, height)
        return top + height

    def _show_button(self) -> None:
        self.correct.setVisible(self.grid.is_editable(self.grid.currentIndex()))

    def _edit(self) -> None:
        if self.chart:
            self.choices["Table"].click()
        self.grid.edit(self.grid.currentIndex())

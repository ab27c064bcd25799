"""A query's result on an answer: a table or a chart, to copy or save."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QMenu, QWidget
from shiboken6 import isValid

from inglenook.common.translation import tr, tr_as
from inglenook.store.parts import ResultTable
from inglenook.ui.look import theme
from inglenook.ui.transcript.chart import Chart
from inglenook.ui.transcript.chart_data import ChartData
from inglenook.ui.transcript.result_grid import ResultGrid
from inglenook.ui.transcript.table_saving import add_saving, to_paste
from inglenook.ui.widgets.buttons import Button, CopyButton
from inglenook.ui.widgets.layout import row
from inglenook.ui.widgets.menus import MenuButton
from inglenook.ui.widgets.text import ElidedLabel

_BAR_HEIGHT, _NOTE_HEIGHT, _CHART_HEIGHT = 28, 20, 260


class ResultView(QWidget):
    resized = Signal()

    def __init__(self, parent: QWidget, table: ResultTable, grid: ResultGrid | None = None) -> None:
        super().__init__(parent)
        self._table = table
        self.grid = grid or ResultGrid(table)
        self.grid.setParent(self)
        self.chart: Chart | None = None
        self.choices = {name: self._choice(name) for name in ("Table", "Bar", "Line")}
        self.copy = CopyButton(lambda: to_paste(self.to_save()()), tr("Copy"), tr("Copy the table"))
        self.save = MenuButton(
            self._fill_saving, tr("Save"), tip=tr("Save the table"), size=theme.SMALL
        )
        self.note = ElidedLabel(size=theme.SMALL, tone="secondary")
        self.note.setParent(self)
        self._said = ""
        self._bar, group = QWidget(self), QButtonGroup(self)
        self.tools = row(*self.choices.values(), self.copy, self.save, spacing=0)
        self._bar.setLayout(row(self.tools, None, spacing=0))
        for button in self.choices.values():
            group.addButton(button)
        self.offer_chart(None if grid else ChartData.of(table))

    def offer_chart(self, data: ChartData | None) -> None:
        if self.chart:
            self.chart.hide()
            self.chart.deleteLater()
        self.chart = Chart(self, data) if data else None
        if self.chart:
            self.chart.hide()
        self.grid.show()
        self.choices["Table"].setChecked(True)
        for button in self.choices.values():
            button.setVisible(bool(data))

    def to_save(self) -> Callable[[], ResultTable]:
        """It may be called on a worker, and after this view has gone."""
        table = self._table
        return lambda: table

    def place_above_bar(self, top: int, width: int) -> int:
        return top

    def fit(self, width: int) -> int:
        """Returns its height."""
        if self.chart and not self.chart.isHidden():
            self.chart.setGeometry(0, 0, width, top := theme.zoomed(_CHART_HEIGHT))
            left_out = self.chart.data.left_out
        else:
            top, left_out = self.grid.fit(width), ""
        rows = (
            tr("Only the first {count:,} rows are kept.", count=len(self._table.rows))
            * self._table.is_cut
        )
        self.note.setText(note := " ".join(filter(None, [self._said, rows, left_out])))
        self.note.setGeometry(0, top + 4, width, _NOTE_HEIGHT if note else 0)
        top = self.place_above_bar(top + 4 + self.note.height(), width)
        self._bar.setGeometry(0, top, width, _BAR_HEIGHT)
        return self._bar.geometry().bottom() + 1

    def _choice(self, name: str) -> Button:
        label, tip = {
            "Table": (tr("Table"), tr("Show as a table")),
            "Bar": (tr_as("a kind of chart", "Bar"), tr("Show as a bar chart")),
            "Line": (tr_as("a kind of chart", "Line"), tr("Show as a line chart")),
        }[name]
        button = Button(label, "", tip, partial(self._show_as, name), size=theme.SMALL, height=24)
        button.setCheckable(True)
        return button

    def _show_as(self, name: str) -> None:
        assert self.chart
        self.chart.draw_as(lines=name == "Line")
        self.chart.setVisible(name != "Table")
        self.grid.setVisible(name == "Table")
        self.resized.emit()

    def _fill_saving(self, menu: QMenu) -> None:
        add_saving(
            menu,
            self.window(),
            self.to_save(),
            lambda p: self._say(tr("Saved {name}.", name=p.name)),
        )

    def _say(self, words: str) -> None:
        if isValid(self):
            self._said = words
            self.resized.emit()

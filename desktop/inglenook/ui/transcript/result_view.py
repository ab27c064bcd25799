"""A query's result on an answer: a table or a chart, to copy or save."""

import asyncio
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QWidget
from shiboken6 import isValid

from inglenook.common.errors import Problem
from inglenook.store.parts import ResultTable
from inglenook.transfer.result_csv import as_csv, save_csv
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.look import theme
from inglenook.ui.transcript.chart import Chart
from inglenook.ui.transcript.chart_data import ChartData
from inglenook.ui.transcript.result_grid import ResultGrid
from inglenook.ui.widgets.buttons import Button, CopyButton
from inglenook.ui.widgets.files import pick_new
from inglenook.ui.widgets.layout import row
from inglenook.ui.widgets.text import ElidedLabel

_BAR_HEIGHT, _NOTE_HEIGHT, _CHART_HEIGHT = 28, 20, 260


class ResultView(QWidget):
    resized = Signal()

    def __init__(self, parent: QWidget, table: ResultTable) -> None:
        super().__init__(parent)
        self._table, self._tasks = table, Tasks(self._show_problem)
        self.grid = ResultGrid(self, table)
        self.chart = Chart(self, data) if (data := ChartData.of(table)) else None
        self.choices = {name: self._choice(name) for name in ("Table", "Bar", "Line") if data}
        self.copy = CopyButton(partial(as_csv, table, "\t"), "Copy", "Copy the table")
        self.save = Button("Save as CSV", on_click=self._pick_file, size=theme.SMALL)
        self.note = ElidedLabel(size=theme.SMALL, tone="secondary")
        self.note.setParent(self)
        self._said = ""
        self._bar, group = QWidget(self), QButtonGroup(self)
        self._bar.setLayout(row(*self.choices.values(), 8, self.copy, self.save, None, spacing=0))
        for button in self.choices.values():
            group.addButton(button)
        if self.chart:
            self.chart.hide()
            self.choices["Table"].setChecked(True)

    def fit(self, width: int) -> int:
        """Returns its height."""
        if self.chart and not self.chart.isHidden():
            self.chart.setGeometry(0, 0, width, top := theme.zoomed(_CHART_HEIGHT))
            left_out = self.chart.data.left_out
        else:
            top, left_out = self.grid.fit(width), ""
        rows = f"Only the first {len(self._table.rows):,} rows are kept." * self._table.is_cut
        self.note.setText(note := " ".join(filter(None, [self._said, rows, left_out])))
        self.note.setGeometry(0, top + 4, width, _NOTE_HEIGHT if note else 0)
        self._bar.setGeometry(0, top + 4 + self.note.height(), width, _BAR_HEIGHT)
        return self._bar.geometry().bottom() + 1

    def _choice(self, name: str) -> Button:
        tip = "Show as a table" if name == "Table" else f"Show as a {name.lower()} chart"
        button = Button(name, "", tip, partial(self._show_as, name), size=theme.SMALL, height=24)
        button.setCheckable(True)
        return button

    def _show_as(self, name: str) -> None:
        assert self.chart
        self.chart.draw_as(lines=name == "Line")
        self.chart.setVisible(name != "Table")
        self.grid.setVisible(name == "Table")
        self.resized.emit()

    def _pick_file(self) -> None:
        # The window owns the dialog, since this view goes when it scrolls out of sight.
        pick_new(self.window(), "Save as CSV", "table.csv", self._save)

    def _save(self, path: Path) -> None:
        async def save() -> None:
            await asyncio.to_thread(save_csv, self._table, path)
            self._say(f"Saved {path.name}.")

        self._tasks.start(save())

    def _show_problem(self, problem: Problem) -> None:
        self._say(problem.text)

    def _say(self, words: str) -> None:
        if isValid(self):
            self._said = words
            self.resized.emit()

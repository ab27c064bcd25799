"""Finding words in what the side pane shows."""

import asyncio
from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from inglenook.common.translation import tr
from inglenook.search.matching import occurrences
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.look import theme
from inglenook.ui.widgets.access import announce
from inglenook.ui.widgets.buttons import Button
from inglenook.ui.widgets.dialog import line_edit
from inglenook.ui.widgets.layout import row
from inglenook.ui.widgets.text import Label


class FindRow(QWidget):
    found = Signal(object)  # a range of the text

    def __init__(self, tasks: Tasks, text: Callable[[], str]) -> None:
        super().__init__()
        self._tasks, self._text = tasks, text
        self._matches: list[tuple[int, int]] = []
        self._place, self._searched = 0, ""
        self._searching: asyncio.Future[None] | None = None
        self.field = line_edit(tr("Find in this file"), tr("Find in this file"))
        self.count = Label(size=theme.SMALL, tone="secondary")
        self.previous = Button("", "up", tr("Previous match"), lambda: self._step(-1))
        self.next = Button("", "down", tr("Next match"), lambda: self._step(1))
        self.setLayout(
            row(self.field, 4, self.count, self.previous, self.next, margins=(12, 0, 12, 8))
        )
        self.field.textChanged.connect(self._search_soon)
        self.hide()

    def begin(self, words: str = "") -> None:
        self.show()
        self.field.setText(words or self.field.text())
        self.field.setFocus()
        self.field.selectAll()
        self._search_soon()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        backwards = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        match event.key():
            case Qt.Key.Key_Return | Qt.Key.Key_Enter | Qt.Key.Key_F3 | Qt.Key.Key_Down:
                self._step(-1 if backwards else 1)
            case Qt.Key.Key_Up:
                self._step(-1)
            case _:
                super().keyPressEvent(event)

    def _search_soon(self) -> None:
        if self._searching:
            self._searching.cancel()
        self._searching = self._tasks.start(self._search())

    async def _search(self) -> None:
        text = self._text()
        self._matches = await asyncio.to_thread(occurrences, text, self.field.text())
        self._place, self._searched = 0, text
        self._step(0)

    def _step(self, by: int) -> None:
        if self._searched != self._text():  # it has been edited
            self._search_soon()
            return
        total = len(self._matches)
        self._place = (self._place + by) % max(total, 1)
        nothing = tr("No matches") if self.field.text().strip() else ""
        self.count.setText(
            tr("{place:,} of {total:,}", place=self._place + 1, total=total) if total else nothing
        )
        for button in (self.previous, self.next):
            button.setEnabled(total > 0)
        announce(self, self.count.text())
        if total:
            self.found.emit(range(*self._matches[self._place]))

"""Ctrl+K: finds words in every chat, and runs any command by its name."""

import asyncio
from collections.abc import Callable, Iterable
from datetime import date
from typing import Any

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem, QWidget

from inglenook.chats.updates import MAX_HITS, Hit
from inglenook.common.local_forms import moment_in_words
from inglenook.common.stored_names import shown_title
from inglenook.common.translation import english, tr, tr_n
from inglenook.search.matching import indexed, phrases_of
from inglenook.store.records import FoundIn, Space
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.look import theme
from inglenook.ui.palette.commands import Action, Commands
from inglenook.ui.palette.rows import Line, LineDelegate
from inglenook.ui.widgets.access import announce
from inglenook.ui.widgets.dialog import line_edit
from inglenook.ui.widgets.layout import column
from inglenook.ui.widgets.text import Label

_WIDTH, _TOP = 640, 72
_COMMANDS_SHOWN = 5
_WITH_THE_CHATS = 0.02  # seconds. Matches in files that take longer are added after
_ONLY_THE_NEWEST = tr("Add a word to see older matches.")
_ICONS = {FoundIn.TRANSCRIPT: "microphone", FoundIn.DESCRIPTION: "eye", FoundIn.TEXT: "edit"}
Choice = Action[Any] | Space | Hit
_STEPS = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1, Qt.Key.Key_PageUp: -6, Qt.Key.Key_PageDown: 6}


class Palette(QWidget):
    """Covers its window. The field keeps the focus, and passes the keys on."""

    chosen = Signal(object)  # a Hit
    space_chosen = Signal(object)
    dismissed = Signal()

    def __init__(
        self,
        window: QWidget,
        client: EngineClient,
        tasks: Tasks,
        commands: Commands,
        spaces: Callable[[], Iterable[Space]],
    ) -> None:
        super().__init__(window)
        self.setObjectName("scrim")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._window = window
        self._client = client
        self._tasks = tasks
        self._commands = commands
        self._spaces = spaces
        self._searching: asyncio.Future[None] | None = None
        self._indexing: asyncio.Future[None] | None = None
        self.choices: list[Choice] = []
        self._rows_height = 0
        self.field = line_edit(tr("Search"), tr("Search chats and files, or type a command"))
        self.field.setObjectName("bare")
        self.field.setFont(theme.font(15))
        self.field.setTextMargins(10, 8, 10, 8)
        self.list = QListWidget()
        self.list.setAccessibleName(tr("Results"))
        self.list.setItemDelegate(LineDelegate(self.list))
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.list.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.note = Label(tone="secondary")
        self.note.setContentsMargins(12, 8, 12, 8)
        self._box = QFrame(self)
        self._box.setObjectName("popup")
        self._box.setLayout(column(self.field, self.list, self.note, margins=(8, 8, 8, 8)))
        commands.running.connect(self.dismiss)
        self.field.textChanged.connect(self._search_soon)
        self.list.itemClicked.connect(lambda item: self._choose(self.list.row(item)))

    def begin(self) -> None:
        self.arrange()
        self.show()
        self.raise_()
        self.field.setFocus()
        self.field.selectAll()
        if self._indexing is None or self._indexing.done():
            self._indexing = self._client.tasks.start(self._catch_up())
            self._indexing.add_done_callback(self._indexed)
        self._search_soon()

    def dismiss(self) -> None:
        if self.isVisible():
            self.hide()
            self.dismissed.emit()

    def arrange(self) -> None:
        self.setGeometry(self._window.rect())
        width, top = min(_WIDTH, self.width() - 24), min(_TOP, self.height() // 12)
        rows = self._rows_height
        self.list.setVisible(bool(rows))
        self.list.setFixedHeight(min(rows + 2, self.height() - top - 130, 480))
        self._box.layout().activate()  # type: ignore[union-attr]
        height = self._box.sizeHint().height()
        self._box.setGeometry((self.width() - width) // 2, top, width, height)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self._box.geometry().contains(event.position().toPoint()):
            self.dismiss()

    def focusNextPrevChild(self, forwards: bool) -> bool:
        self._step(1 if forwards else -1)
        return True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key == Qt.Key.Key_Escape:
            self.dismiss()
        elif key in _STEPS:
            self._step(_STEPS[key])
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._tasks.start(self._choose_when_found())

    def _step(self, by: int) -> None:
        if self.choices:
            row, last = self.list.currentRow() + by, len(self.choices) - 1
            self.list.setCurrentRow(row % (last + 1) if abs(by) == 1 else max(min(row, last), 0))
            announce(self, self.list.currentItem().text())

    async def _catch_up(self) -> None:
        await self._client.call(ENGINE.search.catch_up)
        self._indexed(None)
        await self._client.call(ENGINE.file_search.catch_up)

    def _indexed(self, _task: object) -> None:
        if self._window.isVisible() and self.isVisible():
            self._search_soon()

    def _search_soon(self) -> None:
        if self._searching:
            self._searching.cancel()
        self._searching = self._tasks.start(self._search())

    async def _search(self) -> None:
        query = self.field.text()
        hits = await self._client.call(ENGINE.search.search, query)
        in_files = self._client.call(ENGINE.file_search.search, query)
        try:
            await asyncio.wait([in_files], timeout=_WITH_THE_CHATS)
            if is_late := not in_files.done():
                self._show(query, hits)
            more = await in_files
        finally:
            in_files.cancel()
        chosen = self.list.currentRow() if is_late else 0
        self._show(query, [*hits, *more])
        self.list.setCurrentRow(max(chosen, 0))

    def _show(self, query: str, hits: list[Hit]) -> None:
        phrases = phrases_of(query) or [query.strip()]
        spaces = [space for space in self._spaces() if _has_all(space.name, phrases)]
        commands = [
            action
            for action in self._commands.enabled()
            if action.id != "search" and _has_all(_words_of(action), phrases)
        ]
        commands.sort(key=lambda action: not action.title.lower().startswith(query.strip().lower()))
        choices: list[Choice] = (
            [*commands[:_COMMANDS_SHOWN], *spaces, *hits] if query.strip() else [*hits, *commands]
        )
        if choices != self.choices:
            self.choices = choices
            self.list.clear()
            lines = [self._line(choice) for choice in choices]
            self._rows_height = sum(line.height for line in lines)
            for line in lines:
                item = QListWidgetItem(str(line))
                item.setData(Qt.ItemDataRole.UserRole, line)
                item.setSizeHint(QSize(0, line.height))
                self.list.addItem(item)
        self.list.setCurrentRow(0)
        behind = self._indexing is not None and not self._indexing.done() and bool(query.strip())
        is_cut = sum(not hit.file for hit in hits) >= MAX_HITS
        note = _ONLY_THE_NEWEST if is_cut else tr("Nothing matches.")
        self.note.setText(tr("Still reading your chats…") if behind else note)
        self.note.setVisible(behind or is_cut or not choices)
        self.arrange()
        announce(self, self.list.item(0).text() if choices else self.note.text())

    def _line(self, choice: Choice) -> Line:
        if isinstance(choice, Action):
            return Line("right", choice.title, self._commands.keys[choice.id])
        if isinstance(choice, Space):
            return Line("folder", choice.name, tr("New chat in this Space"))
        if choice.file:
            return Line(
                "file",
                choice.file.name,
                shown_title(choice.thread.title)[:40],
                choice.line,
                choice.marks,
            )
        day = date.fromtimestamp(choice.moment)
        when = tr("Today") if day == date.today() else moment_in_words(choice.moment, "yMMMd")
        when = tr("Archived · {when}", when=when) if choice.thread.archived else when
        if choice.more:
            return Line(
                "more",
                tr_n(
                    "{count:,} more in “{title}”",
                    "{count:,} more in “{title}”",
                    choice.more,
                    title=shown_title(choice.thread.title),
                ),
                "",
            )
        if choice.kind is FoundIn.TITLE:
            return Line("chat", shown_title(choice.thread.title), when)
        icon = _ICONS.get(choice.kind, "search")
        return Line(icon, shown_title(choice.thread.title), when, choice.line, choice.marks)

    async def _choose_when_found(self) -> None:
        """Enter can come before the results of the last key do."""
        while self._searching and not self._searching.done():
            await asyncio.wait([self._searching])
        if self.choices and self.isVisible():
            self._choose(self.list.currentRow())

    def _choose(self, row: int) -> None:
        choice = self.choices[row]
        self.dismiss()
        if isinstance(choice, Action):
            self._commands[choice.id].trigger()
        elif isinstance(choice, Space):
            self.space_chosen.emit(choice)
        else:
            self.chosen.emit(choice)


def _words_of(action: Action[Any]) -> str:
    """In English too, for one who is lost in another language."""
    return " ".join([action.title, action.also, english(action.title), english(action.also)])


def _has_all(name: str, phrases: list[str]) -> bool:
    words = f" {indexed(name)}"
    return all(f" {phrase}" in words for phrase in phrases)

"""Finding words in the chat on show."""

import asyncio
from collections.abc import Awaitable, Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from inglenook.chats.updates import Occurrence
from inglenook.common.translation import tr
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.chat.conversation import Conversation
from inglenook.ui.chat.widgets.pane import ChatPane
from inglenook.ui.look import theme
from inglenook.ui.widgets.access import announce
from inglenook.ui.widgets.buttons import Button
from inglenook.ui.widgets.dialog import line_edit
from inglenook.ui.widgets.layout import column, row
from inglenook.ui.widgets.text import Label


class FindBar(QWidget):
    transcript_wanted = Signal(object, str)  # a recording, and the words to show in it

    def __init__(
        self, client: EngineClient, tasks: Tasks, conversation: Conversation, pane: ChatPane
    ) -> None:
        super().__init__()
        self._client = client
        self._tasks = tasks
        self._conversation = conversation
        self._pane = pane
        self._matches: list[Occurrence] = []
        self._place = 0
        self._working: asyncio.Future[None] | None = None
        self.field = line_edit(tr("Find in this chat"), tr("Find in this chat"))
        self.field.setMaximumWidth(320)
        self.count = Label(size=theme.SMALL, tone="secondary")
        self.previous = Button("", "up", tr("Previous match"), lambda: self.step(-1))
        self.next = Button("", "down", tr("Next match"), lambda: self.step(1))
        close = Button("", "close", tr("Close Find"), self.dismiss)
        box = row(None, self.count, 4, self.field, self.previous, self.next, close)
        box.setStretchFactor(self.field, 100)
        self.spoken = Button(
            icon="microphone", tip=tr("Open the transcript here"), size=theme.SMALL
        )
        self.spoken.clicked.connect(self._open_transcript)
        self.setLayout(column(box, row(None, self.spoken), spacing=2, margins=(12, 0, 12, 6)))
        self.spoken.hide()
        self.field.textChanged.connect(self._search_soon)
        conversation.changed.connect(self._count_again)

    def begin(self, words: str = "") -> None:
        self.show()
        if words:
            self.field.setText(words)
        self.field.setFocus()
        self.field.selectAll()
        self._search_soon()

    def dismiss(self) -> None:
        self.hide()
        self._pane.transcript.mark("")
        self._pane.setFocus()

    def step(self, by: int) -> None:
        self._after_the_last(lambda: self._go_to(self._place + by))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        backwards = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        match event.key():
            case Qt.Key.Key_Escape:
                self.dismiss()
            case Qt.Key.Key_Return | Qt.Key.Key_Enter | Qt.Key.Key_F3 | Qt.Key.Key_Down:
                self.step(-1 if backwards else 1)
            case Qt.Key.Key_Up:
                self.step(-1)

    def _open_transcript(self) -> None:
        if self._matches and (
            recording := self._matches[self._place % len(self._matches)].recording
        ):
            self.transcript_wanted.emit(recording, self.field.text())

    def _search_soon(self) -> None:
        self._after_the_last(self._search)

    def _count_again(self) -> None:
        if self.isVisible():
            self._after_the_last(self._count)

    def _after_the_last(self, work: Callable[[], Awaitable[object]]) -> None:
        async def in_turn(earlier: asyncio.Future[None] | None) -> None:
            if earlier:
                await asyncio.wait([earlier])
            if self.isVisible():
                await work()

        self._working = self._tasks.start(in_turn(self._working))

    async def _count(self) -> None:
        thread_id, query = self._conversation.current.id, self.field.text()
        self._matches = await self._client.call(ENGINE.search.in_thread, thread_id, query)
        self._show_count()

    async def _search(self) -> None:
        await self._count()
        transcript = self._pane.transcript
        onwards = {item.message.id for item in transcript.items[transcript.in_view.start :]}
        nearest = (n for n, each in enumerate(self._matches) if each.message_id in onwards)
        await self._go_to(next(nearest, -1))

    async def _go_to(self, place: int) -> None:
        index, match = None, Occurrence("", 0)
        if self._matches:
            self._place = place % len(self._matches)
            match = self._matches[self._place]
            index = await self._conversation.load_through(match.message_id)
        if self.isVisible():
            transcript = self._pane.transcript
            transcript.mark(self.field.text(), None if match.recording else index, match.number)
            if match.recording and index is not None:
                transcript.reveal(index)
                self.spoken.set_label(f"{match.recording.name}: {match.line}")
            self.spoken.setVisible(match.recording is not None)
            self._show_count()
            announce(self, self.count.text())

    def _show_count(self) -> None:
        total = len(self._matches)
        nothing = tr("No matches") if self.field.text().strip() else ""
        self.count.setText(
            tr("{place:,} of {total:,}", place=min(self._place + 1, total), total=total)
            if total
            else nothing
        )
        for button in (self.previous, self.next):
            button.setEnabled(total > 0)

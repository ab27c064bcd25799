"""“About me”, and everything else that is remembered across chats."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from inglenook.common.local_forms import moment_in_words
from inglenook.common.translation import tr
from inglenook.store.records import Memory
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.dialogs.about_me import AboutMe
from inglenook.ui.dialogs.doubtful_memories import DoubtfulMemories
from inglenook.ui.look import theme
from inglenook.ui.models.embedder_offer import EmbedderOffer
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.dialog import MARGINS, Question, WorkingDialog, line_edit
from inglenook.ui.widgets.layout import column, row
from inglenook.ui.widgets.notice import Notice
from inglenook.ui.widgets.text import ElidedLabel, Label
from inglenook.ui.widgets.undo import UndoNotice

SHOWN = 300
_ABOUT = tr(
    "With Memory on, what you tell of your own life is kept word for word, and "
    "recalled in other chats."
)
_FORGETTING = tr(
    "This cannot be undone. Your chats and “About me” stay. With sync on, your "
    "other computers forget them too."
)


class MemoriesDialog(WorkingDialog):
    def __init__(self, parent: QWidget, client: EngineClient) -> None:
        super().__init__(parent, tr("Memory"), 640, 620)
        self._client = client
        self._memories: list[Memory] = []
        self.filter = line_edit(tr("Find a memory"), tr("Find"))
        self.list = QListWidget()
        self.list.setAccessibleName(tr("Memories"))
        self.list.setWordWrap(True)
        self.list.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setFont(theme.font(theme.CONTROL))
        self.origin = ElidedLabel(size=theme.SMALL, tone="secondary")
        self.edit = Button(tr("Edit"), on_click=lambda: self.list.editItem(self.list.currentItem()))
        self.delete = Button(tr("Delete"), on_click=self._delete_current)
        done = Button(tr("Done"), on_click=self.accept, look=Look.FILLED)
        about = Label(_ABOUT, theme.SMALL, "secondary", wrap=True)
        self.about_me = AboutMe(client, self.tasks)
        self.new = line_edit(tr("A new memory"), tr("Add something to remember"))
        self.new.returnPressed.connect(self._add_typed)
        self.add = Button(tr("Add"), on_click=self._add_typed, look=Look.OUTLINED)
        self.forget_all = Button(tr("Forget all…"), on_click=self._ask_to_forget_all)
        self.offer = EmbedderOffer(client)
        heading = row(Label(tr("Memories"), bold=True), None, self.forget_all)
        self.filter.setMaximumWidth(160)
        adding = row(self.new, self.add, 8, self.filter, spacing=8)
        foot = row(self.origin, None, self.edit, self.delete, 4, done)
        self.undo = UndoNotice()
        self.doubts = Notice(closable=False)
        notices = (self.doubts, self.offer, self.notice, self.undo)
        memories = (column(heading, about, spacing=0), adding, self.list, *notices)
        box = column(self.about_me, *memories, foot, spacing=12, margins=MARGINS)
        box.setStretchFactor(self.list, 1)
        self.setLayout(box)
        self.new.setFocus()
        QShortcut(QKeySequence.StandardKey.Delete, self.list, self._delete_current).setContext(
            Qt.ShortcutContext.WidgetShortcut
        )
        self.filter.textChanged.connect(lambda: self.tasks.start(self._reload()))
        self.list.currentRowChanged.connect(self._show_origin)
        self.list.itemChanged.connect(self._edited)
        self.tasks.start(self._reload())

    def commit(self) -> None:
        self.filter.setFocus()  # ends an edit
        self.about_me.save()

    def _add_typed(self) -> None:
        async def add(text: str) -> None:
            await self._client.call(ENGINE.memories.remember, text, None)
            self.notice.hide()
            self.new.clear()
            self.filter.clear()
            await self._reload()

        if typed := self.new.text().strip():
            self.tasks.start(add(typed))

    def _ask_to_forget_all(self) -> None:
        async def forget() -> None:
            await self._client.call(ENGINE.memories.forget_all)
            await self._reload()

        choices = {tr("Forget all"): lambda: self.tasks.start(forget())}
        Question(self, tr("Forget every memory?"), _FORGETTING, choices).open()

    async def _reload(self, place: int = 0) -> None:
        wanted = self.filter.text().strip()
        found = await self._client.call(ENGINE.memories.newest, SHOWN + 1, wanted)
        self.list.clear()
        self._memories = found[:SHOWN]
        for memory in self._memories:
            item = QListWidgetItem(memory.text)
            item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
            self.list.addItem(item)
        if len(found) > SHOWN or not found:
            nothing = tr("Nothing matches.") if wanted else tr("Nothing is remembered yet.")
            note = QListWidgetItem(tr("Use Find for older ones.") if found else nothing)
            note.setFlags(Qt.ItemFlag.NoItemFlags)
            self.list.addItem(note)
        self.list.setCurrentRow(min(place, len(self._memories) - 1))
        self.forget_all.setVisible(bool(found or wanted))
        self.offer.set_wanted(bool(found or wanted))
        self._show_origin()
        if await self._client.call(ENGINE.memory_review.doubtful):
            self.doubts.say(
                tr("Some of these do not seem to be about you."),
                tr("Check"),
                self._check,
                calm=True,
            )

    def _check(self) -> None:
        dialog = DoubtfulMemories(self, self._client)
        dialog.finished.connect(lambda: self.tasks.start(self._reload()))
        dialog.open()

    def _current(self) -> Memory | None:
        index = self.list.currentRow()
        return self._memories[index] if 0 <= index < len(self._memories) else None

    def _show_origin(self) -> None:
        memory = self._current()
        self.edit.setVisible(memory is not None)
        self.delete.setVisible(memory is not None)
        day = moment_in_words(memory.created_at, "yMMMd") if memory else ""
        self.origin.setText(
            tr("{day}, in “{title}”", day=day, title=memory.title)
            if memory and memory.title
            else day
        )

    def _edited(self, item: QListWidgetItem) -> None:
        self.tasks.start(self._rewrite(self._memories[self.list.row(item)], item.text()))

    def _delete_current(self) -> None:
        if memory := self._current():
            self.tasks.start(self._forget(memory))

    async def _rewrite(self, memory: Memory, text: str) -> None:
        await self._client.call(ENGINE.memories.rewrite, memory, text)
        await self._reload()

    async def _forget(self, memory: Memory) -> None:
        await self._client.call(ENGINE.memories.forget, memory)
        await self._reload(self.list.currentRow())
        self.undo.offer(tr("Forgotten."), lambda: self.tasks.start(self._restore(memory)))

    async def _restore(self, memory: Memory) -> None:
        await self._client.call(ENGINE.memories.restore, memory)
        await self._reload()

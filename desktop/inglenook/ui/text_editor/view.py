"""The editor in the side pane: the text, the request for a change, its versions and Save as."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QMenu

from inglenook.chats.edited_texts import OpenText
from inglenook.chats.updates import ChangedElsewhere, TextsChanged
from inglenook.common.events import Event
from inglenook.common.translation import tr
from inglenook.markdown.pieces import Pieces
from inglenook.store.rows.text_versions import MadeBy, TextVersion
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.export.saving import add_save_items
from inglenook.ui.look import theme
from inglenook.ui.side_pane.view import View
from inglenook.ui.text_editor import document
from inglenook.ui.text_editor.box import TextBox
from inglenook.ui.text_editor.change_card import ChangeCard
from inglenook.ui.text_editor.changing import QUICK_CHANGES, AskModel, Changing
from inglenook.ui.text_editor.format_bar import FormatBar
from inglenook.ui.text_editor.keeping import Keeping
from inglenook.ui.transcript.clipboard import as_mime_data
from inglenook.ui.widgets.buttons import Button, CopyButton, Look
from inglenook.ui.widgets.dialog import line_edit
from inglenook.ui.widgets.layout import column, row
from inglenook.ui.widgets.menus import MenuButton, add_item, new_menu
from inglenook.ui.widgets.moments import recent_moment
from inglenook.ui.widgets.notice import Notice
from inglenook.ui.widgets.text import utf16_place

_MADE_BY = {
    MadeBy.COPYING: tr("The original"),
    MadeBy.TYPING: tr("Typed"),
    MadeBy.RESTORING: tr("Restored"),
    MadeBy.UNDO: tr("After Undo"),
}
_IN_A_MENU = 20  # versions
_ELSEWHERE = tr(
    "This text was also changed on another computer or in another window. Both are kept."
)


class EditorView(View):
    renamed = Signal(str)
    delete_wanted = Signal()

    def __init__(
        self,
        client: EngineClient,
        tasks: Tasks,
        text: OpenText,
        pieces: Pieces,
        ask_model: AskModel,
    ) -> None:
        super().__init__("")
        self._client, self._tasks = client, tasks
        self._told_of: set[tuple[str, int]] = set()
        self.box, self.card, self.notice = TextBox(), ChangeCard(), Notice()
        self.bar = FormatBar(self.box)
        self.keeping = Keeping(self.box, client, tasks, text, pieces)
        self.changing = Changing(self.box, self.card, tasks, ask_model)
        self.request = line_edit(tr("Ask for a change"))
        self.send = Button("", "send", tr("Ask for this change"), self._ask, look=Look.FILLED)
        self.quick = {
            change: Button(
                name, "", "", partial(self._ask, change), look=Look.OUTLINED, size=theme.SMALL
            )
            for change, name in QUICK_CHANGES.items()
        }
        self.save_as = MenuButton(self._fill_saving, tr("Save"), size=theme.SMALL)
        self.versions = MenuButton(self._fill_versions, tr("Versions"), size=theme.SMALL)
        copy = CopyButton(
            lambda: as_mime_data(document.read(self.box.document()).pieces), tr("Copy")
        )
        self.tools = [self.save_as, copy, self.versions]
        self._quick_rows = (row(*self.quick.values(), None), row(None))
        asking = (*self._quick_rows, row(self.request, self.send, spacing=6))
        below = column(self.notice, self.card, *asking, spacing=8, margins=(12, 8, 12, 0))
        self.setLayout(box := column(self.bar, self.box, below, spacing=0))
        box.setStretchFactor(self.box, 1)
        self.setFocusProxy(self.box)
        self.box.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.box.selectionChanged.connect(self._name_the_part)
        self.box.refused.connect(self.notice.say)
        self.request.returnPressed.connect(self._ask)
        self.changing.kept.connect(self.keeping.put)
        self.changing.said.connect(partial(self.notice.say, seconds=6, calm=True))
        self.keeping.changed.connect(self._show_state)
        client.announced.connect(self._hear)
        self._name_the_part()
        self._show_state()

    @property
    def current(self) -> TextVersion:
        return self.keeping.text.current

    def show_span(self, span: range) -> None:
        ends = [utf16_place(self.text, at) for at in (span.start, span.stop)]
        if span and ends[1] < self.box.document().characterCount():
            (cursor := self.box.textCursor()).setPosition(ends[0])
            cursor.setPosition(ends[1], cursor.MoveMode.KeepAnchor)
            self.box.setTextCursor(cursor)
            QTimer.singleShot(0, self, self.box.ensureCursorVisible)

    def selected_text(self) -> str:
        return self.box.textCursor().selection().toPlainText()

    def leave(self) -> None:
        self._client.announced.disconnect(self._hear)
        self.keeping.save()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.changing.is_on:
            self.changing.discard()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, _event: QResizeEvent) -> None:
        """In some languages the quick changes need two rows."""
        buttons, (upper, lower) = list(self.quick.values()), self._quick_rows
        needed = sum(each.sizeHint().width() + upper.spacing() for each in buttons)
        own = upper if needed <= self.width() - 24 else lower
        for button in buttons[2:]:
            if own.indexOf(button) < 0:
                (lower if own is upper else upper).removeWidget(button)
                own.insertWidget(own.count() - 1, button)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu, box = new_menu(self), self.box
        has_words = box.textCursor().hasSelection()
        for name, act in {tr("Cut"): box.cut, tr("Copy"): box.copy}.items():
            add_item(menu, name, act if has_words else None)
        add_item(menu, tr("Paste"), box.paste if box.canPaste() else None)
        add_item(menu, tr("Select all"), box.selectAll)
        menu.addSeparator()
        add_item(menu, tr("Quote in your next message"), self.quote if has_words else None)
        menu.popup(event.globalPos())

    def _ask(self, quick: str = "") -> None:
        if request := quick or self.request.text().strip():
            self.notice.hide()
            self.changing.ask(request)
        if not quick:
            self.request.selectAll()
            self.request.setFocus()

    def _name_the_part(self) -> None:
        is_part = self.box.textCursor().hasSelection() or self.box.extraSelections()
        hint = (
            tr("Ask for a change to the selection")
            if is_part
            else tr("Ask for a change to the whole text")
        )
        self.request.setPlaceholderText(hint)

    def _show_state(self) -> None:
        keeping = self.keeping
        self.text = self.box.toPlainText()
        self.bar.undo.setEnabled(keeping.can_undo)
        self.bar.redo.setEnabled(keeping.can_redo)
        self.versions.setEnabled(bool(keeping.text.versions))
        self.move_to(tr("Saved") if keeping.text.versions and keeping.is_saved else "")
        self.renamed.emit(self.current.name)
        for other in keeping.text.others:
            if (other.id, other.revision) not in self._told_of:
                self._told_of.add((other.id, other.revision))
                self.notice.say(_ELSEWHERE, tr("Compare"), partial(self._offer, other), calm=True)

    def _hear(self, event: Event) -> None:
        is_own = isinstance(event, TextsChanged) and event.thread_id == self.current.thread_id
        if (is_own or isinstance(event, ChangedElsewhere)) and self.keeping.is_saved:
            self._tasks.start(self.keeping.catch_up())

    def _fill_saving(self, menu: QMenu) -> None:
        self.keeping.save()
        page = partial(self._client.call, ENGINE.transfer.page_of_text, self.current)
        add_save_items(menu, self.window(), self._client, self.current.name, page)

    def _fill_versions(self, menu: QMenu) -> None:
        own = menu
        for number, version in enumerate(self.keeping.text.versions, start=1):
            is_current = version.id == self.current.id
            offer: Callable[[], None] = partial(self._offer, version)
            add_item(
                own,
                _made_by(version),
                offer,
                detail=recent_moment(version.saved_at),
                checked=is_current,
            )
            if number % _IN_A_MENU == 0 and number < len(self.keeping.text.versions):
                own = own.addMenu(tr("Earlier"))
        menu.addSeparator()
        add_item(menu, tr("Delete this text"), self.delete_wanted.emit)

    def _offer(self, version: TextVersion) -> None:
        async def offer() -> None:
            whole = ENGINE.edited_texts.version
            if found := await self._client.call(whole, version.thread_id, version.id):
                self.changing.offer_version(
                    found.markdown, f"{_made_by(found)} · {recent_moment(found.saved_at)}"
                )

        self._tasks.start(offer())


def _made_by(version: TextVersion) -> str:
    names = {str(change): name for change, name in QUICK_CHANGES.items()}
    return _MADE_BY.get(version.made_by) or names.get(version.request, version.request)

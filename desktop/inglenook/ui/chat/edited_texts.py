"""Opening a chat's answers and files as texts to work on, and listing those that were edited."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from inglenook.chats.updates import ChangedElsewhere, TextsChanged
from inglenook.common.events import Event
from inglenook.common.text_requests import Changed
from inglenook.common.translation import tr
from inglenook.composer.snapshot import Snapshot
from inglenook.store.records import Attachment, Message
from inglenook.store.rows.text_versions import ListedText
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.chat.conversation import Conversation
from inglenook.ui.chat.message_actions import MessageActions
from inglenook.ui.chat.widgets.pane import ChatPane
from inglenook.ui.widgets.menus import add_item, new_menu, pop_up

if TYPE_CHECKING:
    from inglenook.chats.edited_texts import OpenText
    from inglenook.ui.text_editor.view import EditorView

_A_COPY = tr(
    "This is a copy, without the file's fonts, layout, headers or comments. "
    "Tracked changes are accepted. The file stays as it is."
)
_MOST_DOUBTS = 3


class EditedTexts(QObject):
    def __init__(
        self,
        client: EngineClient,
        tasks: Tasks,
        conversation: Conversation,
        pane: ChatPane,
        actions: MessageActions,
        snapshot: Callable[[], Snapshot],
    ) -> None:
        super().__init__(pane)
        self._client = client
        self._tasks = tasks
        self._conversation = conversation
        self._pane = pane
        self._files = actions.attachments
        self._snapshot = snapshot
        self._listed: Sequence[ListedText] = ()
        self._view: EditorView | None = None
        client.announced.connect(self._hear)
        actions.text_wanted.connect(self.open_answer)
        actions.attachments.copy_wanted.connect(self.open_file)
        pane.header.texts.clicked.connect(self._choose)

    def show_list(self, listed: Sequence[ListedText]) -> None:
        self._listed = listed
        self._pane.header.show_texts(len(listed))

    def open_answer(self, answer: Message) -> None:
        doubts = [line for line in answer.findings if line.kind != "corrected"]
        opening = partial(self._client.call, ENGINE.edited_texts.of_answer, answer)
        self._tasks.start(self._open(opening, "\n".join(doubts[:_MOST_DOUBTS])))

    def open_file(self, file: Attachment) -> None:
        thread_id = self._conversation.current.id
        opening = partial(self._client.call, ENGINE.edited_texts.of_file, thread_id, file)
        self._tasks.start(self._open(opening, _A_COPY))

    def open(self, source: str, at_words: str = "") -> None:
        thread_id = self._conversation.current.id
        opening = partial(self._client.call, ENGINE.edited_texts.get, thread_id, source)
        self._tasks.start(self._open(opening, at_words=at_words))

    def save(self) -> None:
        """Before a question, so that the model gets the last key too."""
        if self._view and self._files.side and self._files.side.view is self._view:
            self._view.keeping.save()

    def close(self) -> None:
        self._client.announced.disconnect(self._hear)

    async def _open(
        self, get: Callable[[], Awaitable["OpenText | None"]], note: str = "", at_words: str = ""
    ) -> None:
        from inglenook.markdown.round_trip import from_markdown
        from inglenook.ui.text_editor.view import EditorView

        self.save()
        if (text := await get()) is None:
            return
        pieces = await asyncio.to_thread(from_markdown, text.current.markdown)
        if text.current.thread_id != self._conversation.current.id:
            return
        side = self._files.emptied_side()
        self._view = view = EditorView(self._client, side.tasks, text, pieces, self._ask_model)
        view.renamed.connect(side.name.setText)
        view.delete_wanted.connect(partial(self._delete, view))
        side.show_view(text.current.name, view, "" if text.versions else note, exact=False)
        if at_words:
            side.finding.begin(at_words)

    def _ask_model(
        self, markdown: str, request: str, tell: Callable[[str], None]
    ) -> Awaitable[Changed]:
        thread, change = self._conversation.current, ENGINE.text_changes.change
        return self._client.call(change, thread, self._snapshot(), markdown, request, tell)

    def _delete(self, view: "EditorView") -> None:
        async def delete() -> None:
            versions = await self._client.call(
                ENGINE.edited_texts.delete, text.thread_id, text.source
            )
            undo = partial(self._client.run, ENGINE.edited_texts.restore, versions)
            self._pane.undo.offer(tr("Deleted the text."), undo)

        text = view.current
        self._files.close_side()
        self._tasks.start(delete())

    def _choose(self) -> None:
        if len(self._listed) == 1:
            self.open(self._listed[0].source)
            return
        menu = new_menu(self._pane.header.texts)
        for each in self._listed:
            add_item(menu, each.name, partial(self.open, each.source))
        pop_up(menu, self._pane.header.texts)

    def _hear(self, event: Event) -> None:
        async def look() -> None:
            listed = await self._client.call(ENGINE.threads.edited_texts, thread_id)
            self._hear(TextsChanged(thread_id, listed))

        thread_id = self._conversation.current.id
        if isinstance(event, TextsChanged) and event.thread_id == thread_id:
            self.show_list(event.texts)
        elif isinstance(event, ChangedElsewhere):
            self._tasks.start(look())

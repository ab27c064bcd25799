"""Enter during an answer: the question waits in the engine, and shows above the composer."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from inglenook.chats.titles import one_line
from inglenook.chats.updates import QueuedChanged
from inglenook.common.events import Event
from inglenook.common.translation import tr
from inglenook.composer.snapshot import Snapshot
from inglenook.store.records import Draft
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.chat.conversation import Conversation
from inglenook.ui.chat.drafts import Drafts
from inglenook.ui.chat.widgets.pane import ChatPane

if TYPE_CHECKING:
    from inglenook.ui.chat.widgets.queued_bar import QueuedBar


class Queueing(QObject):
    def __init__(
        self,
        client: EngineClient,
        tasks: Tasks,
        conversation: Conversation,
        pane: ChatPane,
        drafts: Drafts,
        snapshot: Callable[[], Snapshot],
    ) -> None:
        super().__init__(pane)
        self._client = client
        self._tasks = tasks
        self._conversation = conversation
        self._pane = pane
        self._drafts = drafts
        self._snapshot = snapshot
        self._draft = Draft()
        self._after = ""  # the answer that it waits for
        self.bar: QueuedBar | None = None
        client.announced.connect(self._hear)
        conversation.changed.connect(self._refresh)

    def show(self, draft: Draft) -> None:
        self._draft, self._after = draft, self._running_answer()
        self._refresh()

    def _refresh(self) -> None:
        if self._draft and self.bar is None:
            from inglenook.ui.chat.widgets.queued_bar import QueuedBar

            edit, withdraw = (partial(self._take_back, to_edit=each) for each in (True, False))
            self.bar = QueuedBar(self._send, edit, withdraw)
            self._pane.foot.insertWidget(0, self.bar)
        if self.bar:
            is_waiting = bool(self._after) and self._after == self._running_answer()
            self.bar.show_draft(self._draft, is_waiting=is_waiting)

    def _running_answer(self) -> str:
        last = self._conversation.last
        return last.message.id if last and self._conversation.busy else ""

    def _send(self) -> None:
        thread = self._conversation.current
        self._tasks.start(self._client.call(ENGINE.queued.send, thread, self._snapshot()))

    def _take_back(self, *, to_edit: bool) -> None:
        thread = self._conversation.current

        async def take_back() -> None:
            if not (draft := await self._client.call(ENGINE.queued.take_back, thread)):
                return
            if to_edit:
                self._drafts.give_back(thread, draft)
            else:
                undo = partial(self._drafts.give_back, thread, draft)
                named = tr("“{text}” will not be sent.", text=one_line(draft.text, 40))
                unnamed = tr("Your message will not be sent.")
                self._pane.undo.offer(named if draft.text.strip() else unnamed, undo)

        self._tasks.start(take_back())
        self._pane.setFocus()

    def _hear(self, event: Event) -> None:
        if isinstance(event, QueuedChanged) and event.thread_id == self._conversation.current.id:
            self.show(event.draft)

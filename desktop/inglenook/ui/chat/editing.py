"""A question that is being edited in the composer."""

from collections.abc import Callable
from functools import partial

from inglenook.common.translation import tr
from inglenook.store.records import Draft, Message
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.chat.drafts import Drafts
from inglenook.ui.chat.widgets.pane import ChatPane

_EDITING = tr("Editing an earlier message. The original stays, as another version.")


class Editing:
    def __init__(self, client: EngineClient, tasks: Tasks, pane: ChatPane, drafts: Drafts) -> None:
        self._client = client
        self._tasks = tasks
        self._pane = pane
        self._drafts = drafts
        self.message: Message | None = None
        self._paused: dict[str, Message] = {}  # by thread

    def begin(self, message: Message, on_cancel: Callable[[], None]) -> None:
        """Takes up an edit of it that was left unfinished."""
        composer = self._pane.composer
        self.message, original = message, Draft(message.content, message.attachments)
        unfinished = self._client.call(ENGINE.drafts.edit_of, message)
        self._drafts.lend(original, message)
        self._pane.editing.say(_EDITING, tr("Cancel"), on_cancel, calm=True)
        self._pane.setFocus()

        def show(draft: Draft) -> None:
            if self.message is message:
                composer.take_draft()
                composer.put_draft(draft)

        async def take_up() -> None:
            if (draft := await unfinished) and composer.draft == original:
                show(draft)
                back = tr("Your unfinished changes are back.")
                self._pane.notice.say(back, tr("Start again"), partial(show, original), calm=True)

        self._tasks.start(take_up())

    def end(self) -> None:
        self.message = None
        self._pane.editing.hide()

    def pause(self) -> None:
        if self.message:
            self._paused[self.message.thread_id] = self.message

    def take_paused(self, thread_id: str) -> Message | None:
        return self._paused.pop(thread_id, None)

"""Showing what was searched for in the chat: from Find, or from a search of every chat."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from inglenook.chats.updates import Hit
from inglenook.common.translation import tr
from inglenook.store.records import Attachment
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.chat.conversation import Conversation
from inglenook.ui.chat.sending import Sending
from inglenook.ui.chat.widgets.pane import ChatPane

if TYPE_CHECKING:
    from inglenook.ui.chat.widgets.find_bar import FindBar


class Finding:
    def __init__(
        self,
        client: EngineClient,
        tasks: Tasks,
        conversation: Conversation,
        pane: ChatPane,
        sending: Sending,
        open_attachment: Callable[[Attachment, str], None],
    ) -> None:
        self._client = client
        self._tasks = tasks
        self._conversation = conversation
        self._pane = pane
        self._open_attachment = open_attachment
        self.bar: FindBar | None = None
        sending.draft_taken.connect(self.stop)

    def begin(self, words: str = "") -> None:
        from inglenook.ui.chat.widgets.find_bar import FindBar

        if self.bar is None:
            self.bar = FindBar(self._client, self._tasks, self._conversation, self._pane)
            self.bar.transcript_wanted.connect(self._open_attachment)
            self._pane.box.insertWidget(1, self.bar)
        self.bar.begin(words)

    def stop(self) -> None:
        if self.bar:
            self.bar.hide()
        self._pane.transcript.mark("")

    async def reveal(self, hit: Hit) -> None:
        """Once its chat is open: the message, and the words in it or in its attachment."""
        conversation, marked = self._conversation, [hit.line[slice(*each)] for each in hit.marks]
        if hit.more:  # Find takes one run of words, so it gets the one that says most
            self.begin(max(marked, key=len, default=""))
            return
        words, leaf_id = "".join(marked[:1]), conversation.current.leaf_id
        if hit.file:
            self._open_attachment(hit.file, words)
        if not hit.message_id or (index := await conversation.load_through(hit.message_id)) is None:
            return
        self._pane.transcript.reveal(index).take_focus()
        self._pane.transcript.mark(words, index)
        if leaf_id and conversation.current.leaf_id != leaf_id:
            self._pane.notice.say(
                tr("This is another version of the chat, from before an edit or a new answer."),
                tr("Go back"),
                lambda: self._tasks.start(conversation.load_through(leaf_id)),
                calm=True,
            )
        attached = conversation.items[index].message.attachments
        if found := [each for each in attached if each.digest == hit.digest and not hit.file]:
            self._open_attachment(found[0], words)

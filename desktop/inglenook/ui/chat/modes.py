"""What the composer is for, when that is not a plain question: an edit, a side question,
a request to plan, or a question for several models."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from inglenook.answering.options import IN_THE_WINDOW, TurnOptions
from inglenook.chats.updates import MessagesRewritten
from inglenook.common.errors import InglenookError
from inglenook.common.events import Event
from inglenook.common.translation import tr
from inglenook.store.records import Draft, Message, Status
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.chat.choices import Choices
from inglenook.ui.chat.conversation import Conversation
from inglenook.ui.chat.drafts import Drafts
from inglenook.ui.chat.editing import Editing
from inglenook.ui.chat.message_actions import MessageActions
from inglenook.ui.chat.side_question import SideQuestionPanel
from inglenook.ui.chat.widgets.pane import ChatPane

if TYPE_CHECKING:
    from inglenook.ui.chat.widgets.next_question import NextQuestionBar


class Modes(QObject):
    changed = Signal()
    side_question_begun = Signal(object)  # its panel

    def __init__(
        self,
        client: EngineClient,
        tasks: Tasks,
        conversation: Conversation,
        pane: ChatPane,
        drafts: Drafts,
        choices: Choices,
        actions: MessageActions,
    ) -> None:
        super().__init__(pane)
        self._client = client
        self._tasks = tasks
        self._conversation = conversation
        self._pane = pane
        self._drafts = drafts
        self._choices = choices
        self._actions = actions
        self.editing = Editing(client, tasks, pane, drafts)
        self.side_question: SideQuestionPanel | None = None
        self.next_question: NextQuestionBar | None = None
        client.announced.connect(self._hear)
        actions.edit_wanted.connect(self.edit)
        actions.undoable.connect(pane.undo.offer)
        pane.composer.controls.compare_wanted.connect(self.compare)
        pane.transcript.selection.quoted.connect(self._quote)
        actions.attachments.quoted.connect(self._quote)

    @property
    def is_lent(self) -> bool:
        """To a side question or an edit, while the chat's own draft is put aside."""
        return bool(self.side_question or self.editing.message)

    @property
    def is_text_only(self) -> bool:
        return self.side_question is not None

    @property
    def conversation(self) -> Conversation:
        """The one that the composer writes to."""
        return self.side_question.conversation if self.side_question else self._conversation

    @property
    def options(self) -> TurnOptions:
        return self.next_question.options if self.next_question else IN_THE_WINDOW

    def require_room_for_files(self) -> None:
        if self.side_question:
            raise InglenookError(tr("A side question is text only. Close it to attach files."))

    def edit(self, message: Message) -> None:
        self.take_back()
        self.editing.begin(message, self.take_back)
        self.changed.emit()

    def begin_side_question(self) -> None:
        if self.side_question is None:
            self.take_back()
            self.ask_as_usual()
            self._drafts.lend(Draft())
            self._choices.lend()
            tasks, thread = Tasks(self._tasks.on_problem), self._conversation.current
            self.side_question = SideQuestionPanel(self._client, tasks, self._actions, thread)
            self.side_question.close_button.clicked.connect(self.take_back)
            self.side_question.conversation.changed.connect(self.changed)
            self.side_question.transcript.selection.quoted.connect(self._quote)
            self.side_question_begun.emit(self.side_question)
            self._put_above_composer(self.side_question)
            self.changed.emit()
        self._pane.setFocus()

    def next_question_bar(self) -> "NextQuestionBar":
        from inglenook.ui.chat.widgets.next_question import NextQuestionBar

        if self.side_question:
            self.take_back()
        if self.next_question is None:
            self.next_question = NextQuestionBar(self._client)
            self._put_above_composer(self.next_question)
        self._pane.setFocus()
        return self.next_question

    def compare(self, question: str = "") -> None:
        """The question waits in the composer, so that the models can be changed first."""
        if question:
            self._pane.composer.editor.set_text(question)
        try:
            self.next_question_bar().compare(self._choices.snapshot.model)
        except InglenookError as error:
            open_models = self._pane.composer.controls.models_wanted.emit
            self._pane.notice.say(str(error), tr("Open Models"), open_models, calm=True)

    def ask_as_usual(self) -> None:
        if self.next_question:
            self.next_question.hide()

    def take_back(self) -> None:
        if not self.is_lent:
            return
        side_question, self.side_question = self.side_question, None
        self.editing.end()
        self._drafts.take_back()
        self._pane.notice.hide()
        self._pane.setFocus()
        if side_question:
            side_question.discard()
            self._choices.take_back()
        self.changed.emit()

    def _quote(self, text: str) -> None:
        editor = self._pane.composer.editor
        before = editor.toPlainText().rstrip()
        quoted = "\n".join(f"> {line}".rstrip() for line in text.strip("\n").split("\n"))
        editor.selectAll()
        editor.insertPlainText(f"{before}\n\n{quoted}\n\n".lstrip("\n"))  # so that Ctrl+Z works
        self._pane.setFocus()

    def _put_above_composer(self, widget: QWidget) -> None:
        self._pane.foot.insertWidget(self._pane.foot.count() - 1, widget)

    def _hear(self, event: Event) -> None:
        edited = self.editing.message
        if edited and isinstance(event, MessagesRewritten):
            now = {(each.message.id, each.message.status) for each in event.entries}
            if (edited.id, Status.DELETED) in now:
                self.take_back()

"""Puts a chat pane together, opens threads in it, and decides what Enter and Esc do."""

import asyncio
import re
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from inglenook.chats.updates import Hit, PersonaRenamed, ThreadRemoved, ThreadReplaced
from inglenook.common.errors import Problem, Remedy
from inglenook.common.events import Event
from inglenook.common.translation import tr
from inglenook.composer.snapshot import Snapshot
from inglenook.gateway.status import MemoryAdvice
from inglenook.store.records import QUICK, Attachment, Draft, FoundIn, Thread, new_id
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.chat.attaching import Attaching
from inglenook.ui.chat.attachment_actions import AttachmentActions
from inglenook.ui.chat.choices import Choices
from inglenook.ui.chat.conversation import Conversation
from inglenook.ui.chat.dialog_opener import DialogOpener
from inglenook.ui.chat.drafts import Drafts
from inglenook.ui.chat.edited_texts import EditedTexts
from inglenook.ui.chat.finding import Finding
from inglenook.ui.chat.header_controller import HeaderController
from inglenook.ui.chat.memory_notices import MemoryNotices
from inglenook.ui.chat.message_actions import MessageActions
from inglenook.ui.chat.modes import Modes
from inglenook.ui.chat.origin_line import OriginLine
from inglenook.ui.chat.pages import Pages
from inglenook.ui.chat.problems import Problems
from inglenook.ui.chat.queueing import Queueing
from inglenook.ui.chat.remedies import Remedies
from inglenook.ui.chat.sending import Sending
from inglenook.ui.chat.slash_commands import slash_commands
from inglenook.ui.chat.sound import Sound
from inglenook.ui.chat.talking import Talking
from inglenook.ui.chat.transfers import Transfers
from inglenook.ui.chat.widgets.pane import ChatPane
from inglenook.ui.composer.editor import PLACEHOLDER, Editor
from inglenook.ui.composer.slash import SlashMenu, find_command
from inglenook.ui.models.downloads import Downloads

_LIKE_A_COMMAND = re.compile(r"/[A-Za-z]{1,12}(?=\s|$)")


class Chat(QObject):
    changed = Signal()  # the thread on show, its title, or whether it is being answered
    dismissed = Signal()  # Esc, with nothing left for it to close

    def __init__(
        self, window: QWidget, client: EngineClient, editor: Editor, *, quick: bool = False
    ) -> None:
        super().__init__(window)
        self.client = client
        self._quick = quick
        self.tasks = tasks = Tasks(self.complain)
        self.dialogs = dialogs = DialogOpener(window, client)
        self.attachments = files = AttachmentActions(
            window, client, tasks, lambda: self.current.id, self._can_attach
        )
        self.actions = actions = MessageActions(window, client, tasks, files)
        self.pane = pane = ChatPane(client, actions, editor)
        self.composer = composer = pane.composer
        self.conversation = conversation = Conversation(client, tasks, pane.transcript)
        self.drafts = drafts = Drafts(client, tasks, composer)
        self.choices = choices = Choices(client, tasks, conversation, composer, actions, dialogs)
        self.transfers = Transfers(window, client, tasks, pane, drafts)
        self.modes = modes = Modes(client, tasks, conversation, pane, drafts, choices, actions)
        self.sending = sending = Sending(
            client, tasks, conversation, pane, drafts, choices, modes, actions, lambda: self.opening
        )
        self.remedies = Remedies(
            dialogs,
            Downloads(client),
            actions,
            self.retry,
            lambda: tasks.start(sending.send_first_part()),
            self.transfers.offer_recovery,
        )
        self.header = HeaderController(
            client, tasks, conversation, pane.header, drafts, dialogs, choices
        )
        self.problems = Problems(client, pane, self.remedies.apply)
        self.attaching = Attaching(tasks, pane, drafts, modes, files)
        self.memory_notices = MemoryNotices(client, pane)
        self.origin_line = OriginLine(conversation, pane.origin)
        self.queueing = Queueing(client, tasks, conversation, pane, drafts, lambda: self.snapshot)
        self.pages = Pages(
            client,
            tasks,
            conversation,
            pane,
            drafts,
            self.remedies.apply,
            self.transfers.pick_export,
        )
        self.sound = Sound(client, tasks, conversation, pane, modes, actions)
        self.talking = Talking(client, conversation, pane, drafts, modes, self.sound, self.complain)
        self.texts = EditedTexts(client, tasks, conversation, pane, actions, lambda: self.snapshot)
        sending.draft_taken.connect(self.texts.save)
        self.talking.sending.connect(self.texts.save)
        self.finding = Finding(client, tasks, conversation, pane, sending, files.open_attachment)
        self._commands = slash_commands(
            client,
            tasks,
            conversation,
            pane,
            dialogs,
            self.new_chat,
            self.ask_side_question,
            self.plan,
            self.ask_each_file,
            modes.compare,
        )
        self.slash_menu = SlashMenu(self.pane, composer.editor, self._commands)
        self.opening: asyncio.Future[None] | None = None

        client.announced.connect(self._hear)
        conversation.changed.connect(self._show_state)
        modes.changed.connect(self._show_state)
        pane.escaped.connect(self.escape)
        composer.submitted.connect(self.submit)
        actions.branched.connect(self.open)
        dialogs.show_file = files.open_attachment

    @property
    def current(self) -> Thread:
        return self.conversation.current

    @property
    def snapshot(self) -> Snapshot:
        """The main thread's, even while the composer shows a side question's."""
        return self.choices.snapshot

    def open(self, thread: Thread | None) -> asyncio.Future[None]:
        """None is wherever the user left off."""
        self.modes.editing.pause()
        self.modes.take_back()
        self.modes.ask_as_usual()
        self.talking.end()
        self.sound.leave()
        self.attachments.close_side()
        self.pane.notice.hide()
        self.finding.stop()
        self.queueing.show(Draft())
        self.drafts.leave_for(thread or Thread())
        if self.opening:
            self.opening.cancel()
        self.opening = self.tasks.start(self._open(thread))
        return self.opening

    def new_chat(self, *, temporary: bool = False) -> None:
        self.open(Thread(QUICK + new_id() if self._quick else new_id(temporary=temporary)))
        self.pane.setFocus()

    def reveal(self, hit: Hit) -> None:
        async def go(opening: asyncio.Future[None]) -> None:
            await opening
            if hit.kind is FoundIn.TEXT and not hit.more:
                self.texts.open(hit.digest, "".join(hit.line[slice(*at)] for at in hit.marks[:1]))
            else:
                await self.finding.reveal(hit)

        is_of_space = hit.file and not hit.message_id
        thread = Thread(space_id=hit.thread.space_id) if is_of_space else hit.thread
        self.tasks.start(go(self.open(thread)))

    def submit(self, entered: str | None = None) -> None:
        """`entered` is the text at an Enter that came before the chat was there."""
        text = self.composer.draft.text if entered is None else entered
        if self.sound.microphone.is_on:  # what was said is seen before it is sent
            self.sound.dictate()
        elif found := find_command(text, self._commands):
            command, rest = found
            self.composer.editor.clear()
            command.run(rest)
        elif mistyped := _LIKE_A_COMMAND.match(text):  # perhaps /btw, which must not be saved
            unknown = tr("There is no command {mistyped}.", mistyped=mistyped[0])
            self.problems.show_about_draft(unknown, tr("Send anyway"), self.sending.send)
        else:
            self.sending.send(text)

    def escape(self) -> None:
        if self.talking.end() or self.sound.hush():
            return
        if self.modes.is_lent:
            self.modes.take_back()
        elif self.conversation.busy:
            self.sending.stop()
        elif self.attachments.side and self.attachments.side.isVisible():
            self.attachments.close_side()
        elif self.modes.next_question and self.modes.next_question.isVisible():
            self.modes.ask_as_usual()
        else:
            self.pane.notice.hide()
            self.finding.stop()
            self.pane.setFocus()
            self.dismissed.emit()

    def ask_side_question(self, question: str = "") -> None:
        if question and self.composer.chips.chips:
            self.composer.editor.set_text(f"/btw {question}")
            self.complain(Problem(tr("Take off /btw, or the files. A side question is text only.")))
            return
        self.modes.begin_side_question()
        if question:
            self.composer.editor.set_text(question)
            self.submit()

    def plan(self, request: str = "") -> None:
        self.modes.next_question_bar().plan()
        if request:
            self.composer.editor.set_text(request)
            self.sending.send()

    def ask_each_file(self, request: str = "") -> None:
        self.modes.next_question_bar().each()
        if request:
            self.composer.editor.set_text(request)
            self.sending.send()

    def complain(self, problem: Problem) -> None:
        self.problems.show(problem)
        if problem.remedy is Remedy.RECOVER and not self.client.offered_recovery:
            self.remedies.apply(problem)

    def advise(self, advice: MemoryAdvice) -> None:
        label, act = tr("Open Models"), self.dialogs.open_models
        if length := advice.better_length:
            label = tr("Use {length:,}", length=length)
            act = partial(self.client.run, ENGINE.gateway.set_context_length, advice.model, length)
        self.pane.notice.say(advice.text, label, act, calm=True)

    def offer_embedder(self) -> None:
        from inglenook.ui.models.embedder_offer import offer_embedder

        if self.pane.notice.isHidden():  # or else at the next launch
            offer_embedder(self.pane.notice, self.client)
            self.client.run(ENGINE.gateway.note_embedder_offered)

    def retry(self) -> None:
        """For trouble that belongs to no answer."""
        if not self.drafts.loaded:
            self.open(None)
        self.drafts.save()
        self.tasks.start(self.client.connect_engine())

    def close(self) -> None:
        self.remedies.closed = True
        self.attaching.close()
        self.attachments.close_side()
        self.talking.end()
        self.sound.hush()
        self.modes.take_back()
        self.drafts.save()
        if self.drafts.loaded:
            thread = self.current
            self.client.run(ENGINE.threads.leave_off_at, thread)
        self.conversation.close()
        self.client.announced.disconnect(self._hear)
        self.header.close()
        self.choices.close()
        self.pages.close()
        self.texts.close()

    async def _open(self, thread: Thread | None) -> None:
        opened = await self.conversation.open(thread)
        self.drafts.arrive(opened.thread, opened.draft)
        self.choices.arrive(opened.snapshot)
        self.queueing.show(opened.queued)
        self.texts.show_list(opened.texts)
        if paused := self.modes.editing.take_paused(opened.thread.id):
            self.modes.edit(paused)

    def _can_attach(self, attachment: Attachment | None) -> bool:
        return not (self.modes.is_text_only or attachment in self.composer.chips.attachments)

    def _show_state(self) -> None:
        self.composer.set_busy(self.modes.conversation.busy)
        self.composer.attach.setVisible(not self.modes.is_text_only)
        self.composer.editor.setPlaceholderText(
            tr("Ask a side question") if self.modes.side_question else PLACEHOLDER
        )
        self.composer.controls.restrict(
            private=self.current.private, side_question=bool(self.modes.side_question)
        )
        self.header.refresh()
        self.pages.refresh()
        self.changed.emit()

    def _hear(self, event: Event) -> None:
        match event:
            case ThreadReplaced(thread_id, successor) if thread_id == self.current.id:
                self.drafts.hand_over(successor)
                self.open(successor)
            case ThreadRemoved(thread_id) if thread_id == self.current.id == self.drafts.owner.id:
                self.open(Thread(QUICK + new_id()) if self._quick else Thread())
            case PersonaRenamed(old, new) if old == self.current.persona:
                self.conversation.change_thread(persona=new)

"""Hands the draft to the engine, and stops, repeats or continues an answer."""

import asyncio
from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from inglenook.common.translation import tr
from inglenook.composer.snapshot import Snapshot
from inglenook.store.records import Draft, Message, Role, Thread
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.chat.choices import Choices
from inglenook.ui.chat.conversation import Conversation
from inglenook.ui.chat.drafts import Drafts
from inglenook.ui.chat.message_actions import MessageActions
from inglenook.ui.chat.modes import Modes
from inglenook.ui.chat.widgets.pane import ChatPane


class Sending(QObject):
    draft_taken = Signal()

    def __init__(
        self,
        client: EngineClient,
        tasks: Tasks,
        conversation: Conversation,
        pane: ChatPane,
        drafts: Drafts,
        choices: Choices,
        modes: Modes,
        actions: MessageActions,
        opening: Callable[[], asyncio.Future[None] | None],
    ) -> None:
        super().__init__(pane)
        self._client = client
        self._tasks = tasks
        self._conversation = conversation
        self._composer = pane.composer
        self._notice = pane.notice
        self._drafts = drafts
        self._choices = choices
        self._modes = modes
        self._opening = opening
        self._under_way: asyncio.Future[None] | None = None
        pane.composer.stopped.connect(self.stop)
        drafts.saved.connect(self._typed)
        actions.regenerate_wanted.connect(self.regenerate)
        actions.reading_all_wanted.connect(lambda answer: self.regenerate(answer, reads_all=True))
        actions.resume_wanted.connect(self.resume)

    def send(self, entered: str | None = None) -> None:
        if self._modes.is_lent and self._modes.conversation.busy:
            if self._composer.draft:
                self._say_to_wait()
        elif self._under_way is None or self._under_way.done():
            text = self._composer.draft.text if entered is None else entered
            self._under_way = self._tasks.start(self._send(text))

    async def send_first_part(self) -> None:
        thread, draft = self._conversation.current, self._composer.draft
        split = ENGINE.runner.split
        now, later = await self._client.call(split, thread, draft, self._choices.snapshot)
        if self._composer.draft == draft:
            self._composer.take_draft()
            self._composer.put_draft(now)
            try:
                await self._send(now.text)
            finally:
                self._composer.put_draft(later)
            if later:
                rest = tr("The first part is sent. The rest is here, to send next.")
                self._notice.say(rest, calm=True)

    def stop(self) -> None:
        self._client.run(ENGINE.runner.stop, self._modes.conversation.current.id)

    def regenerate(self, message: Message, model: str = "", *, reads_all: bool = False) -> None:
        """Answers again. `message` is the answer, or an imported question that has none."""
        side_question, chosen = self._modes.side_question, self._choices.snapshot
        if side_question and message.thread_id != self._conversation.current.id:
            self._tasks.start(side_question.retry(message, self._composer.controls.snapshot))
            return
        question_id = message.id if message.role is Role.USER else message.parent_id or ""
        snapshot = replace(chosen, model=model or chosen.model)
        again, thread_id = ENGINE.runner.regenerate, message.thread_id
        self._tasks.start(
            self._client.call(again, thread_id, question_id, snapshot, reads_all=reads_all)
        )

    def resume(self, answer: Message) -> None:
        if self._conversation.busy:
            self._say_to_wait()
            return
        resume, snapshot = ENGINE.runner.resume, self._choices.snapshot
        self._tasks.start(self._client.call(resume, answer.thread_id, answer.id, snapshot))

    def _typed(self) -> None:
        if (draft := self._drafts.next_question) and not draft.text.startswith("/"):
            thread, snapshot = self._conversation.current, self._choices.snapshot
            self._client.run(ENGINE.runner.typing, thread, draft, snapshot)

    def _say_to_wait(self) -> None:
        self._notice.say(tr("Wait for this answer, or stop it."), tr("Stop"), self.stop, 4)

    async def _send(self, entered: str) -> None:
        """Waits for the chat and its files. What is typed meanwhile stays in the composer."""
        composer, modes = self._composer, self._modes
        if opening := self._opening():
            await asyncio.shield(opening)
        opening = self._opening()
        if not await self._drafts.all_read() or opening is not self._opening():
            return
        if not composer.draft.text.startswith(entered):  # an older draft came, or an edit
            self._notice.say(tr("Check this message, then send it."), seconds=6, calm=True)
            return
        if not (draft := replace(composer.draft, text=entered)):
            return
        self._notice.hide()
        self.draft_taken.emit()
        thread, snapshot = self._conversation.current, composer.controls.snapshot
        editing, side_question = modes.editing.message, modes.side_question
        composer.put_draft(Draft(self._drafts.take_to_send().text.removeprefix(entered)))
        try:
            if side_question:
                await side_question.ask(draft, snapshot)
            else:
                await self._hand_over(thread, draft, snapshot, editing)
        except Exception:
            if opening is self._opening() and side_question is modes.side_question:
                composer.put_draft(draft)
            elif not side_question:
                self._client.run(ENGINE.drafts.save, thread, draft)
            raise
        if editing and editing is modes.editing.message:
            modes.take_back()

    async def _hand_over(
        self, thread: Thread, draft: Draft, snapshot: Snapshot, editing: Message | None
    ) -> None:
        call, options = self._client.call, self._modes.options
        if self._conversation.busy and not editing:
            await call(ENGINE.queued.add, thread, draft, snapshot, options)
        else:
            await call(ENGINE.runner.submit, thread, draft, snapshot, editing, options)
        self._modes.ask_as_usual()

"""A chat's dictation and its voice. Either ends the other, and any recording that is playing."""

import asyncio

from PySide6.QtCore import QObject, Signal

from inglenook.common.errors import InglenookError
from inglenook.composer.snapshot import Snapshot
from inglenook.markdown.splitting import plain
from inglenook.store.records import Draft, Role, Status, Thread
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.chat.conversation import Conversation
from inglenook.ui.chat.message_actions import MessageActions
from inglenook.ui.chat.modes import Modes
from inglenook.ui.chat.widgets.pane import ChatPane
from inglenook.ui.sound.microphone import Microphone
from inglenook.ui.transcript.rows import Item


class Sound(QObject):
    dictation_begun = Signal()

    def __init__(
        self,
        client: EngineClient,
        tasks: Tasks,
        conversation: Conversation,
        pane: ChatPane,
        modes: Modes,
        actions: MessageActions,
    ) -> None:
        super().__init__(composer := pane.composer)
        self.player = actions.attachments.player
        self.voice = actions.voice
        self._notice = pane.notice
        self.microphone = Microphone(self)
        self._client = client
        self._tasks = tasks
        self._conversation = conversation
        self._composer = composer
        self._button = composer.dictate
        self._dictating: asyncio.Future[None] | None = None
        self._last_followed = ""
        self.reads_all = False  # whatever Speak is set to
        self.player.failed.connect(tasks.on_problem)
        self.voice.failed.connect(tasks.on_problem)
        composer.hidden.connect(self._end_unseen)
        self.microphone.level.connect(self._button.show_level)
        self.microphone.ended.connect(self.dictate)
        self._button.clicked.connect(self.dictate)
        conversation.updated.connect(self.follow)
        modes.side_question_begun.connect(
            lambda side: side.conversation.updated.connect(self.follow)
        )
        actions.reading_wanted.connect(self.read_aloud)
        composer.controls.chosen.connect(self._follow_choice)

    def read_aloud(self, item: Item) -> None:
        """Or stops, if it is being read."""
        if self.voice.message_id == item.message.id:
            self.voice.stop()
        elif self._begin(item):
            self.voice.feed(item.pieces, growing=False)

    def follow(self, item: Item) -> None:
        """With Speak on, an answer is read as it is written, unless the user has stopped that."""
        message, wanted = item.message, self.reads_all or self._composer.controls.snapshot.speech
        running = message.status is Status.RUNNING
        if (
            wanted
            and running
            and message.role is Role.ASSISTANT
            and message.id != self._last_followed
        ):
            self._last_followed = message.id
            self._begin(item)
        if message.id == self.voice.message_id:
            # Its checks come after it has been heard, so what they found is said too.
            after = [
                *message.findings,
                *[message.problem.text if message.problem else ""] * self.reads_all,
            ]
            if message.status is Status.STOPPED:
                self.voice.stop()
            else:
                self.voice.feed((*item.pieces, *plain("\n\n".join(after))), growing=running)

    def dictate(self) -> None:
        """Starts, or stops and writes out what was said."""
        if self._dictating and not self._dictating.done():
            return
        work = (
            self._write_out(self.microphone.stop(), self._conversation.current)
            if self.microphone.is_on
            else self._listen()
        )
        self._dictating = self._tasks.start(work)

    def leave(self) -> None:
        """For another chat. A dictation still goes into this one's draft."""
        if self.microphone.is_on:
            self.dictate()
        self.voice.stop()
        self.player.stop()

    def hush(self) -> bool:
        """Stops every sound, and drops a dictation. Says whether there was any."""
        working = self._dictating is not None and self._dictating.cancel()
        busy = working or self.microphone.is_on or bool(self.voice.message_id)
        self.microphone.stop()
        self._button.show_state(listening=False)
        self.voice.stop()
        self.player.stop()
        return busy

    def _end_unseen(self) -> None:
        if self.microphone.is_on:
            self.dictate()

    def _follow_choice(self, snapshot: Snapshot) -> None:
        if not (snapshot.speech or self.reads_all):
            self.voice.stop()

    def _begin(self, item: Item) -> bool:
        try:
            self.voice.begin(item.message.id)
        except InglenookError as error:
            self._tasks.on_problem(error.problem)
            return False
        return True

    async def _listen(self) -> None:
        self.dictation_begun.emit()
        # Before the user speaks, not after.
        await self._client.call(ENGINE.transcriber.model)
        await self.microphone.ask_leave()
        self.voice.stop()
        self.player.stop()
        self.microphone.start(self._client.settings.microphone)
        self._client.run(ENGINE.transcriber.warm_up)
        self._notice.hide()
        self._button.show_state(listening=True)

    async def _write_out(self, wav: bytes, thread: Thread) -> None:
        self._button.show_state(listening=False, working=True)
        try:
            words = await self._client.call(ENGINE.transcriber.dictate, wav)
        finally:
            self._button.show_state(listening=False)
        if thread.id != self._conversation.current.id:
            self._client.run(ENGINE.drafts.add, thread, Draft(words))
            return
        editor = self._composer.editor
        before = editor.toPlainText()[-1:] if editor.textCursor().atEnd() else ""
        editor.insertPlainText(f" {words}" if before.strip() else words)
        editor.setFocus()

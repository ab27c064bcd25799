"""A chat's spoken conversation: the devices, the bar and the messages. talking/ takes the turns."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from shiboken6 import isValid

from inglenook.answering.options import ALOUD
from inglenook.chats.updates import Ask
from inglenook.common.errors import Problem, Remedy
from inglenook.common.events import Event
from inglenook.common.translation import tr
from inglenook.store.records import Draft, Role, Status
from inglenook.talking.updates import Hearing, Recorded, Said, TalkEnded, TalkState, VoicePaused
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.chat.conversation import Conversation
from inglenook.ui.chat.drafts import Drafts
from inglenook.ui.chat.modes import Modes
from inglenook.ui.chat.sound import Sound
from inglenook.ui.chat.widgets.pane import ChatPane
from inglenook.ui.sound.microphone import Microphone
from inglenook.ui.transcript.rows import Item

if TYPE_CHECKING:
    from inglenook.ui.chat.widgets.talk_bar import TalkBar

_SILENT = tr("The conversation ended after two minutes of silence.")
_UNPLUGGED = Problem(tr("The microphone stopped working. Check it, then try again."), Remedy.RETRY)


class Talking(QObject):
    sending = Signal()
    _told = Signal(object)  # an Event, from the engine's thread

    def __init__(
        self,
        client: EngineClient,
        conversation: Conversation,
        pane: ChatPane,
        drafts: Drafts,
        modes: Modes,
        sound: Sound,
        complain: Callable[[Problem], None],
    ) -> None:
        super().__init__(pane)
        self._client, self._conversation, self._pane = client, conversation, pane
        self._drafts, self._modes, self._sound, self._complain = drafts, modes, sound, complain
        self._tasks = Tasks(self._fail)
        self.microphone = Microphone(self)
        self.bar: TalkBar | None = None
        self.state: TalkState | None = None  # None while the microphone is off
        self._number = 0  # of the last question
        self._last = Draft()  # as it was sent
        self._one_at_a_time = asyncio.Lock()
        self._told.connect(self._hear)
        self.microphone.heard.connect(self._pass_on)
        self.microphone.ended.connect(partial(self._fail, _UNPLUGGED))
        pane.composer.talk.clicked.connect(self.toggle)
        pane.composer.hidden.connect(self.end)  # an open microphone must be plain to see
        client.talk_begun.connect(self._give_way)
        conversation.updated.connect(self._follow_answer)
        modes.changed.connect(self._give_way_to_typing)
        sound.dictation_begun.connect(self.end)
        sound.voice.said.connect(self._note_sentence)
        sound.voice.changed.connect(self._follow_voice)

    @property
    def is_on(self) -> bool:
        return self.bar is not None and not self.bar.isHidden()

    def toggle(self) -> None:
        from inglenook.ui.chat.widgets.talk_bar import TalkBar

        if self.end():
            return
        if self.bar is None:
            self.bar = TalkBar(self._skip, self.end)
            self.bar.hide()
            self.microphone.level.connect(self.bar.show_level)
            self._pane.foot.insertWidget(self._pane.foot.count() - 1, self.bar)
        self._client.talk_begun.emit(self)
        self._modes.take_back()
        self._sound.leave()
        self._pane.notice.hide()
        self._pane.setFocus()
        self.bar.show_state(None)
        self._tasks.start(self._begin())

    def end(self) -> bool:
        """Says whether there was one. An answer that is under way is still written."""
        if not (self.bar and self.is_on):
            return False
        self.bar.hide()
        self._tasks.cancel()
        self.microphone.stop()
        self.state, self._sound.reads_all = None, False
        self._sound.voice.stop()
        self._client.run(ENGINE.talks.end)
        return True

    async def _begin(self) -> None:
        def tell(event: Event) -> None:
            if isValid(self):
                self._told.emit(event)

        await self._client.call(ENGINE.transcriber.model)
        await self.microphone.ask_leave()
        self._number, self._last = 0, Draft()
        self._read_in("")
        await asyncio.gather(self._sound.voice.open(), self._client.call(ENGINE.talks.begin, tell))
        self.microphone.start(self._client.settings.microphone, keeps=False)
        self._sound.reads_all = True
        self._show(TalkState.LISTENING)

    def _pass_on(self, recorded: Recorded) -> None:
        self._tasks.start(self._client.call(ENGINE.talks.hear, recorded))

    def _hear(self, event: Event) -> None:
        match event if self.state else None:
            case Hearing(words):
                if self.state is not TalkState.LISTENING:
                    self._skip()
                self._show(TalkState.LISTENING, words)
                self._read_in(words)
            case VoicePaused(is_paused):
                self._sound.voice.set_paused(is_paused)
            case Said() as said:
                self._number, self._sound.voice.language = said.number, said.language
                self._show(TalkState.THINKING)
                self._client.tasks.start(self._send(said))
            case TalkEnded(None):
                self.end()
                self._pane.notice.say(_SILENT, tr("Talk again"), self.toggle, calm=True)
            case TalkEnded(Problem() as problem):
                self._fail(problem)

    async def _send(self, said: Said) -> None:
        """With the files that wait in the composer. What is typed there stays."""
        call, composer = self._client.call, self._pane.composer
        thread, snapshot = self._conversation.current, composer.controls.snapshot
        async with self._one_at_a_time:
            await self._drafts.all_read()
            files = self._last.attachments if said.replaces_last else ()
            if is_here := thread.id == self._conversation.current.id:
                self.sending.emit()
                typed = self._drafts.take_to_send()
                composer.put_draft(Draft(typed.text))
                files = tuple(dict.fromkeys((*files, *typed.attachments)))
            earlier, self._last = self._last, Draft(said.words, files)
            try:
                await call(ENGINE.runner.stop, thread.id)
                if said.replaces_last:
                    await call(ENGINE.messages.withdraw, thread.id, earlier.text)
                await call(ENGINE.runner.submit, thread, self._last, snapshot, None, ALOUD)
            except Exception:
                self._drafts.give_back(thread, self._last)
                self.end()
                raise
            if is_here:
                self._drafts.save()

    def _read_in(self, words: str) -> None:
        composer = self._pane.composer
        draft, thread = Draft(words, composer.chips.attachments), self._conversation.current
        self._client.run(ENGINE.runner.typing, thread, draft, composer.controls.snapshot)

    def _skip(self) -> None:
        self._show(TalkState.LISTENING)
        self._sound.voice.stop()
        self._client.run(ENGINE.runner.stop, self._conversation.current.id)

    def _follow_answer(self, item: Item) -> None:
        message, is_read = item.message, item.message.id == self._sound.voice.message_id
        if not self.state or message.role is not Role.ASSISTANT or not is_read:
            return
        if isinstance(item.entry.activity, Ask):  # it waits for a click, perhaps for ever
            self._show(TalkState.LISTENING)
        elif message.status is Status.RUNNING and self.state is TalkState.LISTENING:
            self._show(TalkState.THINKING)

    def _note_sentence(self, sentence: str) -> None:
        if self.state:
            self._show(TalkState.SPEAKING, sentence=sentence)

    def _follow_voice(self) -> None:
        if self.state not in (None, TalkState.LISTENING) and not self._sound.voice.message_id:
            self._show(TalkState.LISTENING)

    def _show(self, state: TalkState, words: str = "", sentence: str = "") -> None:
        assert self.bar
        if state is not self.state or sentence:
            self._client.run(ENGINE.talks.answer_is, state, self._number, sentence)
        self.state = state
        self.bar.show_state(state, words)

    def _give_way(self, to: object) -> None:
        if to is not self:
            self.end()

    def _give_way_to_typing(self) -> None:
        if self._modes.is_lent:
            self.end()

    def _fail(self, problem: Problem) -> None:
        self.end()
        if problem.remedy is Remedy.RETRY:
            self._pane.notice.say(problem.text, tr("Try again"), self.toggle)
        else:
            self._complain(problem)

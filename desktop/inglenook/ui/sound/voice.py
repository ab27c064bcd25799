"""Reads a message aloud, a sentence at a time, in a voice for its language."""

import asyncio
from typing import TYPE_CHECKING, Protocol

from PySide6.QtCore import QLocale, QObject, Signal

from inglenook.common.errors import InglenookError, Problem
from inglenook.common.languages import language_of
from inglenook.markdown.pieces import Pieces
from inglenook.markdown.speakable import sentences
from inglenook.store.settings import Settings

if TYPE_CHECKING:
    from inglenook.ui.sound.speaker import Speaker


class VoiceHost(Protocol):
    @property
    def settings(self) -> Settings: ...
    @property
    def speaker(self) -> "Speaker": ...


class Voice(QObject):
    changed = Signal()
    said = Signal(str)  # as each sentence is handed over
    failed = Signal(object)  # a Problem

    def __init__(self, parent: QObject, host: VoiceHost) -> None:
        super().__init__(parent)
        self.message_id = ""  # of what is being read
        self.language = ""  # for words that do not show theirs
        self._host = host
        self._beginning: asyncio.Future[None] | None = None
        self._speaker: Speaker | None = None
        self._sentences: list[str] = []
        self._next = 0
        self._growing = self._is_paused = False
        self._number = 0  # of the sentence that is being said

    def open(self) -> asyncio.Future[None]:
        """Before it is needed. A failure is the caller's to tell."""
        if self._speaker is None:
            self._speaker = speaker = self._host.speaker
            speaker.ended.connect(self._note_ended)
            speaker.failed.connect(self._note_failed)
            speaker.taken.connect(self._give_way)
        return asyncio.ensure_future(self._get_ready(self._speaker))

    def begin(self, message_id: str) -> None:
        async def begin(opening: asyncio.Future[None]) -> None:
            try:
                await opening
            except InglenookError as error:
                self._fail(error.problem)
            self._go_on()

        self.stop()
        self._beginning = asyncio.ensure_future(begin(self.open()))
        self._host.speaker.taken.emit(self)
        self.message_id, self._growing = message_id, True
        self.changed.emit()

    def feed(self, pieces: Pieces, *, growing: bool) -> None:
        """The whole message so far. While it grows, its last sentence may be unfinished."""
        before = self._sentences[:1]
        self._sentences, self._growing = sentences(pieces)[: -1 if growing else None], growing
        if growing and before and before != self._sentences[:1]:  # that was reasoning
            self._next = 0
        self._go_on()

    def set_paused(self, is_paused: bool) -> None:
        """It goes on from the start of the sentence: not every voice can pause within one."""
        self._is_paused = is_paused
        if is_paused and self._number and self._speaker:
            self._next, self._number = max(self._next - 1, 0), 0
            self._speaker.stop()
        self._go_on()

    def stop(self) -> None:
        self._is_paused = False
        if self._beginning:
            self._beginning.cancel()
        if self.message_id and self._speaker:
            self.message_id, self._sentences, self._next, self._number = "", [], 0, 0
            self._speaker.stop()
            self.changed.emit()

    async def _get_ready(self, speaker: "Speaker") -> None:
        await asyncio.to_thread(language_of, "")  # which loads the identifier
        await speaker.open()

    def _go_on(self) -> None:
        if self._number or self._is_paused:
            return
        if not (self.message_id and self._speaker and self._speaker.voices):
            return
        if self._next < len(self._sentences):
            sentence, settings = self._sentences[self._next], self._host.settings
            around = " ".join(self._sentences[max(self._next - 1, 0) : self._next + 2])
            self.language = language_of(around, self.language or self._usual_language())
            self._next += 1
            self.said.emit(sentence)
            self._number = self._speaker.say(
                sentence, self.language, settings.voice, settings.voice_speed
            )
        elif not self._growing:
            self.stop()

    def _usual_language(self) -> str:
        voices, own = self._host.speaker.voices, QLocale.system().name().partition("_")[0]
        return voices.get(self._host.settings.voice) or (
            own if own in voices.values() and own != "C" else "en"
        )

    def _note_ended(self, number: int) -> None:
        if number == self._number:
            self._number = 0
            self._go_on()

    def _note_failed(self, number: int, problem: Problem) -> None:
        if number == self._number:
            self.language = ""
            self._fail(problem)

    def _give_way(self, reader: object) -> None:
        if reader is not self:
            self.stop()

    def _fail(self, problem: Problem) -> None:
        self.stop()
        self.failed.emit(problem)

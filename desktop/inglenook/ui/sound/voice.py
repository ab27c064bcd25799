"""Reads messages aloud in the system's own voices, a sentence at a time."""

import sys
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from inglenook.common.errors import InglenookError
from inglenook.markdown.pieces import Pieces
from inglenook.markdown.speakable import sentences
from inglenook.ui.sound.qt_multimedia import require_sound

if TYPE_CHECKING:
    from PySide6.QtTextToSpeech import QTextToSpeech


class Voice(QObject):
    changed = Signal()
    said = Signal(str)  # as each sentence begins

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.message_id = ""  # of what is being read
        self._engine: QTextToSpeech | None = None
        self._sentences: list[str] = []
        self._next = 0
        self._growing = False
        self._speaking = False

    def begin(self, message_id: str) -> None:
        self.stop()
        self._engine = self._engine or self._new_engine()
        self.message_id, self._growing = message_id, True
        self.changed.emit()

    def feed(self, pieces: Pieces, *, growing: bool) -> None:
        """The whole message so far. While it grows, its last sentence may be unfinished."""
        before = self._sentences[:1]
        self._sentences, self._growing = sentences(pieces)[: -1 if growing else None], growing
        if before and before != self._sentences[:1]:  # that was reasoning, and the answer is new
            self._next = 0
        self._go_on()

    def stop(self) -> None:
        if self.message_id and self._engine:
            self.message_id, self._sentences, self._next, self._speaking = "", [], 0, False
            self._engine.stop()
            self.changed.emit()

    def _go_on(self) -> None:
        if self._speaking or not (self.message_id and self._engine):
            return
        if self._next < len(self._sentences):
            sentence, self._speaking = self._sentences[self._next], True
            self._next += 1
            self._engine.say(sentence)
            self.said.emit(sentence)
        elif not self._growing:
            self.stop()

    def _note_state(self, state: "QTextToSpeech.State") -> None:
        if state.name == "Error":
            self.stop()
        elif state.name == "Ready":
            self._speaking = False
            self._go_on()

    def _new_engine(self) -> "QTextToSpeech":
        require_sound()
        from PySide6.QtTextToSpeech import QTextToSpeech

        for name in QTextToSpeech.availableEngines():
            if name != "mock":  # Qt's own test double, which is silent
                engine = QTextToSpeech(name, self)
                if engine.state() is not QTextToSpeech.State.Error:
                    engine.stateChanged.connect(self._note_state)
                    return engine
                engine.deleteLater()
        where = "speech-dispatcher and espeak-ng" if sys.platform == "linux" else "a system voice"
        raise InglenookError(f"There is no voice to read with. Install {where}.")

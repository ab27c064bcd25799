"""The system's voices, on a thread of their own: starting them can take seconds."""

import asyncio
import math
import sys
from typing import NamedTuple

from PySide6.QtCore import Q_ARG, QLocale, QMetaObject, QObject, Qt, QThread, Signal, Slot
from PySide6.QtTextToSpeech import QTextToSpeech, QVoice

from inglenook.common.errors import InglenookError, Problem, Remedy
from inglenook.common.translation import language_name, tr

_QUEUED, _State = Qt.ConnectionType.QueuedConnection, QTextToSpeech.State
_NO_VOICE = (
    tr(
        "There is no voice to read with. Copy the command that installs one, and run "
        "it in a terminal."
    )
    if sys.platform == "linux"
    else tr("There is no voice to read with. Add one in your computer's settings.")
)


class Sentence(NamedTuple):
    number: int
    text: str
    language: str
    voice: str  # the one that the user likes, if it speaks that language
    speed: int  # percent


class _Worker(QObject):
    opened = Signal(object)  # the language of each voice, by its name
    began = Signal(int)
    ended = Signal(int)
    failed = Signal(int, object)

    def __init__(self) -> None:
        super().__init__()
        self._engine: QTextToSpeech | None = None
        self._untried: list[str] = []
        self._voices: dict[str, list[QVoice]] = {}  # by language, the usual one first
        self._number, self._has_begun = 0, False

    @Slot()
    def open(self) -> None:
        if self._engine is None:
            self._engine = QTextToSpeech("none", self)
            self._engine.stateChanged.connect(self._note_state)
        # "mock" is Qt's own test double, which is silent.
        self._untried = [name for name in QTextToSpeech.availableEngines() if name != "mock"]
        self._try_next()

    def _try_next(self) -> None:
        if not (self._untried and self._engine):
            self.opened.emit({})
            return
        # Called from Python, it would hold Python's lock, and so the window, until it is done.
        QMetaObject.invokeMethod(
            self._engine, "setEngine", _QUEUED, Q_ARG(str, self._untried.pop(0))
        )
        QMetaObject.invokeMethod(self, "list_voices", _QUEUED)

    @Slot()
    def list_voices(self) -> None:
        engine = self._engine
        assert engine
        home, self._voices = QLocale.system().territory(), {}

        def nearest_first(locale: QLocale) -> tuple[bool, bool]:
            usual = QLocale(locale.language()).territory()
            return locale.territory() != home, locale.territory() != usual

        locales = [] if engine.state() is _State.Error else engine.availableLocales()
        for locale in sorted(locales, key=nearest_first):
            engine.setLocale(locale)
            for voice in (engine.voice(), *engine.availableVoices()):
                # Qt does not know espeak's code for Mandarin.
                language = "zh" if "Mandarin" in voice.name() else locale.name().partition("_")[0]
                self._voices.setdefault(language, []).append(voice)
        if self._voices:
            voices = self._voices.items()
            self.opened.emit({voice.name(): language for language, own in voices for voice in own})
        else:
            self._try_next()

    @Slot(object)
    def say(self, sentence: Sentence) -> None:
        engine = self._engine
        assert engine
        if not (voices := self._voices.get(sentence.language)):
            text = tr(
                "There is no {language} voice on this computer.",
                language=language_name(sentence.language),
            )
            self.failed.emit(sentence.number, Problem(text, Remedy.GET_VOICE))
            return
        self._number, self._has_begun = sentence.number, False
        engine.setVoice(next((each for each in voices if each.name() == sentence.voice), voices[0]))
        engine.setRate(math.log2(sentence.speed / 100))
        engine.say(sentence.text)

    @Slot()
    def stop(self) -> None:
        self._number = 0
        if self._engine:
            self._engine.stop()

    @Slot(QTextToSpeech.State)
    def _note_state(self, state: QTextToSpeech.State) -> None:
        if state is _State.Speaking:
            self._has_begun = True
            self.began.emit(self._number)
        elif state is _State.Ready and self._has_begun:  # or else it is that of the one before
            self.ended.emit(self._number)
        elif state is _State.Error and self._number:
            self.failed.emit(self._number, Problem(tr("The voice stopped working. Try again.")))


class Speaker(QObject):
    """One for all windows."""

    taken = Signal(object)  # by this reader, so that any other stops
    _opening, _saying, _stopping = Signal(), Signal(object), Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.voices: dict[str, str] = {}  # the language of each, by its name
        self._count = 0
        self._opened: asyncio.Future[None] | None = None
        self._thread, self._worker = QThread(self), _Worker()
        self.began, self.ended = self._worker.began, self._worker.ended
        self.failed = self._worker.failed
        self._worker.moveToThread(self._thread)
        self._worker.opened.connect(self._note_opened)
        self._opening.connect(self._worker.open)
        self._saying.connect(self._worker.say)
        self._stopping.connect(self._worker.stop)
        self._thread.finished.connect(self._worker.deleteLater)
        self._thread.start()

    async def open(self) -> None:
        if not self.voices:
            if self._opened is None or self._opened.done():
                self._opened = asyncio.get_running_loop().create_future()
                self._opening.emit()
            await asyncio.shield(self._opened)
        if not self.voices:
            raise InglenookError(_NO_VOICE, Remedy.GET_VOICE)

    def say(self, text: str, language: str, voice: str, speed: int) -> int:
        """Returns the number that the signals know it by."""
        self._count += 1
        self._saying.emit(Sentence(self._count, text, language, voice, speed))
        return self._count

    def stop(self) -> None:
        self._stopping.emit()

    async def close(self) -> None:
        self._thread.quit()
        await asyncio.to_thread(self._thread.wait)

    def _note_opened(self, voices: dict[str, str]) -> None:
        self.voices = voices
        if self._opened and not self._opened.done():
            self._opened.set_result(None)

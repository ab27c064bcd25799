"""Whose turn it is. It keeps time by the sound that it is given, so a recording tests it."""

import re
from collections import deque
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from inglenook.common.events import Emit
from inglenook.common.languages import plain
from inglenook.common.numbers import CJK
from inglenook.talking.ears import FRAME_SECONDS, Frame, Sound
from inglenook.talking.updates import Hearing, Said, TalkEnded, TalkState, VoicePaused

SILENCE_SECONDS = 120
_BREATH = 0.16  # seconds
_PAUSE_AFTER_A_STOP, _PAUSE, _PAUSE_IN_MID_SENTENCE = 0.7, 0.85, 2.0
_GOES_ON_WITHIN = 3.0  # seconds after a question, in which more words belong to it
_BEFORE_SPEECH = 24  # frames that are kept, since speech is noticed late over the voice
_FIRST_FRAMES, _FEWEST_FRAMES, _FEWEST_OVER_VOICE = 2, 4, 10
_FEWEST_TO_PAUSE = 3
_ECHO_LEAKS = 2.5  # seconds at the start of an answer, while the canceller learns the room
_MOST_PAUSES = 3  # in one answer, so that a noisy room cannot keep it from ending
_SETTLED_AT_A_BREATH, _SETTLED_ANYWHERE, _LONGEST_TURN = 9, 24, 180  # seconds
_FINISHED = re.compile(r"(?<!\.)[.!?。！？؟।][\"”»」]?\Z")
_UNFINISHED = re.compile(r"(?:\.\.|[,…:;，、—–-])\Z")
_ALIKE = 0.7


class Stretch(NamedTuple):
    """Of speech that is to be written out."""

    sound: Sound
    speech: "_Speech"
    frames: int
    spoken: int  # the frames up to the last that is speech


@dataclass(eq=False)
class _Speech:
    frames: list[Sound]  # since the settled words
    is_over_voice: bool
    follows: str  # the question that it goes on with
    began: float
    count: int = _FIRST_FRAMES  # of the frames that are speech
    spoken: int = 0
    written: int = 0  # of `spoken`, those that `latest` is from
    settled: list[str] = field(default_factory=list)
    latest: str = ""
    language: str = ""
    has_paused_voice: bool = False

    @property
    def words(self) -> str:
        return _joined(*self.settled, self.latest)

    @property
    def silence(self) -> float:
        return (len(self.frames) - self.spoken) * FRAME_SECONDS

    @property
    def is_enough(self) -> bool:
        may_be_echo = self.is_over_voice and not self.has_paused_voice
        return self.count >= (_FEWEST_OVER_VOICE if may_be_echo else _FEWEST_FRAMES)


class Turns:
    def __init__(self, tell: Emit) -> None:
        self.state = TalkState.LISTENING
        self.now = 0.0
        self._tell = tell
        self._recent: deque[Frame] = deque(maxlen=_BEFORE_SPEECH)
        self._speech: _Speech | None = None
        self._last = Said(0, "", "", False)
        self._last_ended = self._quiet_since = 0.0
        self._is_answered = True  # aloud, at least in part
        self._voiced: deque[str] = deque(maxlen=3)
        self._pauses, self._voice_seconds = 0, 0.0  # of this answer

    @property
    def is_hearing(self) -> bool:
        return self._speech is not None

    @property
    def is_voice_on(self) -> bool:
        is_paused = self._speech is not None and self._speech.has_paused_voice
        return self.state is TalkState.SPEAKING and not is_paused

    def answer_is(self, state: TalkState, number: int, sentence: str = "") -> None:
        """News of the answer to an earlier question than the last is too late."""
        self._voiced.extend([sentence] * bool(sentence))
        if number == self._last.number:
            if state is not self.state:
                self._pauses, self._voice_seconds = 0, 0
            self.state, self._quiet_since = state, self.now
            self._is_answered |= state is not TalkState.THINKING

    def hear(self, frame: Frame) -> None:
        self.now += FRAME_SECONDS
        self._voice_seconds += FRAME_SECONDS * self.is_voice_on
        if speech := self._speech:
            speech.frames.append(frame.sound)
            if frame.is_speech:
                speech.count, speech.spoken = speech.count + 1, len(speech.frames)
                self._pause_for(speech)
            self._end_if_over(speech)
        else:
            self._recent.append(frame)
            if all(each.is_speech for each in list(self._recent)[-_FIRST_FRAMES:]):
                self._begin(frame)
        is_silent = self.state is TalkState.LISTENING and not (speech and speech.words)
        if is_silent and self.now - self._quiet_since >= SILENCE_SECONDS:
            self._quiet_since = self.now
            self._tell(TalkEnded())

    def unwritten(self, every: float) -> Stretch | None:
        """At each breath, and every so many seconds of unbroken speech."""
        if not (speech := self._speech) or not speech.is_enough or speech.written >= speech.spoken:
            return None
        is_urgent = self.state is not TalkState.LISTENING and not speech.written
        is_due = (speech.spoken - speech.written) * FRAME_SECONDS >= every + _BREATH * 4
        if not (
            speech.silence >= _BREATH
            or is_due
            or (is_urgent and speech.count >= _FEWEST_OVER_VOICE)
        ):
            return None
        frames = speech.frames[: round((_SETTLED_ANYWHERE + 4) / FRAME_SECONDS)]
        return Stretch(np.concatenate(frames), speech, len(frames), min(speech.spoken, len(frames)))

    def note_written(self, stretch: Stretch, words: str, language: str) -> bool:
        """False if they were the voice's own."""
        if (speech := stretch.speech) is not self._speech:
            return True
        is_echo = speech.is_over_voice and not speech.words and self._is_echo(words)
        if words and not is_echo:
            speech.latest, speech.language = words, language
        speech.written, seconds = stretch.spoken, stretch.frames * FRAME_SECONDS
        at_a_breath = (stretch.frames - stretch.spoken) * FRAME_SECONDS >= _BREATH
        if seconds >= (_SETTLED_AT_A_BREATH if at_a_breath else _SETTLED_ANYWHERE):
            del speech.frames[: stretch.frames]
            speech.spoken, speech.written = (
                speech.spoken - stretch.frames,
                stretch.spoken - stretch.frames,
            )
            speech.settled, speech.latest = [*speech.settled, speech.latest], ""
        if speech.words:
            self.state = TalkState.LISTENING
            self._tell(Hearing(_joined(speech.follows, speech.words)))
        self._end_if_over(speech)
        return not is_echo

    def _begin(self, frame: Frame) -> None:
        is_soon = (
            self.now - self._last_ended < _GOES_ON_WITHIN and self.state is not TalkState.LISTENING
        )
        follows = self._last.words if is_soon or not self._is_answered else ""
        frames = [each.sound for each in self._recent]
        self._speech = _Speech(frames, frame.is_over_voice, follows, self.now, spoken=len(frames))
        self._recent.clear()

    def _pause_for(self, speech: _Speech) -> None:
        may_pause = self._voice_seconds > _ECHO_LEAKS and self._pauses < _MOST_PAUSES
        if self.is_voice_on and may_pause and speech.count >= _FEWEST_TO_PAUSE:
            speech.has_paused_voice, self._pauses = True, self._pauses + 1
            self._tell(VoicePaused(True))

    def _end_if_over(self, speech: _Speech) -> None:
        is_written = speech.written >= speech.spoken
        is_over = speech.silence >= _pause_after(speech.words) and (
            is_written or not speech.is_enough
        )
        if not (is_over or self.now - speech.began > _LONGEST_TURN):
            return
        self._speech = None
        if speech.has_paused_voice:
            self._tell(VoicePaused(False))
        if speech.words:
            words = _joined(speech.follows, speech.words)
            self._last = Said(self._last.number + 1, words, speech.language, bool(speech.follows))
            self._last_ended, self._is_answered = self.now - speech.silence, False
            self.state = TalkState.THINKING
            self._tell(self._last)

    def _is_echo(self, words: str) -> bool:
        heard, voiced = (re.sub(r"\W", "", plain(each)) for each in (words, " ".join(self._voiced)))
        runs = SequenceMatcher(None, heard, voiced, autojunk=False).get_matching_blocks()
        return bool(heard) and sum(r.size for r in runs if r.size > 3) >= _ALIKE * len(heard)


def _pause_after(words: str) -> float:
    if _UNFINISHED.search(words):
        return _PAUSE_IN_MID_SENTENCE
    return _PAUSE_AFTER_A_STOP if _FINISHED.search(words) else _PAUSE


def _joined(*parts: str) -> str:
    return re.sub(rf"(?<=[{CJK}。！？、，]) ", "", " ".join(filter(None, parts)))

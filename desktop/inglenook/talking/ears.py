"""The microphone's sound without the computer's own, in frames that are speech or are not."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pywebrtc_audio import EchoCanceller

from inglenook.media.audio.speech_detector import FRAME, SpeechDetector
from inglenook.talking.echo_filter import EchoFilter
from inglenook.talking.updates import RATE

Sound = NDArray[np.float32]
FRAME_SECONDS = FRAME / RATE
_BLOCK = RATE // 100  # that the canceller takes
_LEAD = RATE * 30 // 1000  # it must get a sound before that sound's echo
_SLIP = RATE * 25 // 1000  # between the two clocks, before they are lined up afresh
_MOST_WAIT, _MOST_KEPT = RATE // 4, 5 * RATE
_CLOCK_SECONDS = 3
_BEGINS, _GOES_ON = 0.5, 0.35  # chances of speech
_AUDIBLE = 0.003
_ECHO_FRAMES = 18  # after the voice has ended
_UNHEARD_FRAMES, _UNHEARD_FRAMES_BLIND = 25, 50  # of the voice, with and without its sound


class Frame(NamedTuple):
    sound: Sound
    is_speech: bool
    is_over_voice: bool


class _Stream:
    def __init__(self) -> None:
        self.first = 0  # the number of the first sample that is kept
        self.sound: Sound = np.zeros(0, np.float32)
        self._starts: deque[tuple[float, float]] = deque()

    @property
    def end(self) -> int:
        return self.first + len(self.sound)

    @property
    def start(self) -> float:
        """When it began. Sound can come late but never early, so the earliest guess is right."""
        return min(start for _, start in self._starts)

    def add(self, sound: Sound, moment: float) -> None:
        self.sound = np.concatenate([self.sound, sound])
        self._starts.append((moment, moment - self.end / RATE))
        while moment - self._starts[0][0] > _CLOCK_SECONDS:
            self._starts.popleft()

    def drop_before(self, sample: int) -> None:
        count = min(max(sample - self.first, 0), len(self.sound))
        self.first, self.sound = self.first + count, self.sound[count:]

    def block_at(self, sample: int) -> Sound:
        is_there = self.first <= sample <= self.end - _BLOCK
        place = sample - self.first
        return self.sound[place : place + _BLOCK] if is_there else np.zeros(_BLOCK, np.float32)


class Ears:
    """Making one blocks."""

    def __init__(self) -> None:
        self._microphone, self._loudspeaker = _Stream(), _Stream()
        self._canceller = EchoCanceller(RATE)
        self._filter = EchoFilter()
        self._detectors = SpeechDetector(), SpeechDetector()
        self._shift: int | None = None  # from a sample of the microphone's to the loudspeaker's
        self._held = np.zeros((3, 0), np.float32)  # as heard, cleaned, and as played
        self._is_speech = False
        self._noise = 1.0
        self._echo_left = self._unheard = 0
        self._has_echo = True

    def expect_echo(self) -> None:
        """Until the microphone has shown that it does not hear the voice, as with headphones."""
        self._has_echo, self._unheard = True, 0

    def add_played(self, sound: Sound, moment: float) -> None:
        self._loudspeaker.add(sound, moment)
        self._loudspeaker.drop_before(self._loudspeaker.end - _MOST_KEPT)

    def hear(self, sound: Sound, moment: float, *, is_voice_on: bool) -> Iterator[Frame]:
        microphone, loudspeaker = self._microphone, self._loudspeaker
        microphone.add(sound, moment)
        if loudspeaker.end:
            shift = round((microphone.start - loudspeaker.start) * RATE) + _LEAD
            if self._shift is None or abs(shift - self._shift) > _SLIP:
                self._shift = shift
        while len(microphone.sound) >= _BLOCK:
            place = microphone.first + (self._shift or 0)
            knows_voice = self._shift is not None and place + _BLOCK <= loudspeaker.end
            is_coming = self._shift is not None and place < loudspeaker.end + _MOST_WAIT
            if not knows_voice and is_coming and len(microphone.sound) < _MOST_WAIT:
                return
            heard, played = microphone.block_at(microphone.first), loudspeaker.block_at(place)
            microphone.drop_before(microphone.first + _BLOCK)
            block = [heard, self._canceller.process(heard, played), played]
            self._held = np.concatenate([self._held, block], axis=1)
            if self._held.shape[1] >= FRAME:
                (heard, cleaned, played), self._held = np.split(self._held, [FRAME], axis=1)
                yield self._frame(heard, cleaned, played if knows_voice else None, is_voice_on)

    def _frame(
        self, heard: Sound, cleaned: Sound, played: Sound | None, is_voice_on: bool
    ) -> Frame:
        raw_chance, chance = map(SpeechDetector.chance, self._detectors, (heard, cleaned))
        self._echo_left = _ECHO_FRAMES if is_voice_on else max(self._echo_left - 1, 0)
        level = float(heard.std())
        if not self._echo_left:
            self._noise += (level - self._noise) * (0.5 if level < self._noise else 0.002)
        elif is_voice_on and self._has_echo and (played is None or played.std() > _AUDIBLE):
            is_quiet = raw_chance < _GOES_ON and level < 2 * self._noise + 1e-4
            self._unheard = self._unheard + 1 if is_quiet else 0
            enough = _UNHEARD_FRAMES_BLIND if played is None else _UNHEARD_FRAMES
            self._has_echo = self._unheard < enough
        if self._echo_left and not self._has_echo:  # the canceller would mute the speaker too
            cleaned, chance = heard, raw_chance
        elif self._echo_left and played is None:
            cleaned, chance = np.zeros_like(heard), 0
        elif self._echo_left and played is not None:  # it chops their words up under a loud voice
            cleaned = self._filter.clean(heard, played)
        self._is_speech = chance >= (_GOES_ON if self._is_speech else _BEGINS)
        return Frame(cleaned, self._is_speech, bool(self._echo_left))

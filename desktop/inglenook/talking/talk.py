"""One spoken conversation, from the microphone's sound to the questions in it."""

import asyncio
import threading
import time
from contextlib import closing, suppress

import numpy as np

from inglenook.common.events import Emit
from inglenook.common.logs import explain
from inglenook.media.audio.transcriber import Transcriber
from inglenook.system import loudspeaker
from inglenook.talking.ears import Ears, Sound
from inglenook.talking.turns import Stretch, Turns
from inglenook.talking.updates import RATE, Recorded, TalkEnded, TalkState

_PLAYED_BLOCK = RATE // 50
_RESTS = 2  # times as long as Whisper took, before it writes out more of unbroken speech


class Talk:
    def __init__(self, transcriber: Transcriber, ears: Ears, tell: Emit) -> None:
        self._transcriber, self._ears, self._tell = transcriber, ears, tell
        self._turns = Turns(tell)
        self._writing: asyncio.Task[None] | None = None
        self._ended = threading.Event()
        self._language, self._took = "", 0.0
        self._left_over: Sound = np.zeros(0, np.float32)

    def hear(self, recorded: Recorded) -> None:
        sound, is_voice_on = self._mono(recorded), self._turns.is_voice_on
        for frame in self._ears.hear(sound, recorded.moment, is_voice_on=is_voice_on):
            self._turns.hear(frame)
        self._write_if_due()

    def hear_played(self, sound: Sound, moment: float) -> None:
        self._ears.add_played(sound, moment)

    def answer_is(self, state: TalkState, number: int, sentence: str = "") -> None:
        if state is TalkState.SPEAKING and self._turns.state is not state:
            self._ears.expect_echo()
        self._turns.answer_is(state, number, sentence)

    async def caught_up(self) -> None:
        while self._writing:
            await asyncio.wait([self._writing])

    def follow_loudspeaker(self) -> None:
        def follow() -> None:
            with closing(loudspeaker.played(RATE, _PLAYED_BLOCK)) as blocks, suppress(RuntimeError):
                for block in blocks:
                    if self._ended.is_set():
                        return
                    sound = np.frombuffer(block, np.float32)
                    loop.call_soon_threadsafe(self.hear_played, sound, time.monotonic())

        loop = asyncio.get_running_loop()
        threading.Thread(target=follow, name="loudspeaker", daemon=True).start()

    def end(self) -> None:
        self._ended.set()
        self._transcriber.hold_back_recordings(self, False)
        if self._writing:
            self._writing.cancel()

    def _write_if_due(self) -> None:
        if self._ended.is_set():
            return
        self._transcriber.hold_back_recordings(self, self._turns.is_hearing)
        if not self._writing and (stretch := self._turns.unwritten(_RESTS * self._took)):
            self._writing = asyncio.create_task(self._write(stretch))

    async def _write(self, stretch: Stretch) -> None:
        began = time.monotonic()
        try:
            words, language = await self._transcriber.words_in(stretch.sound, self._language)
        except Exception as error:  # noqa: BLE001  (it is told, and logged if a bug)
            self._ended.set()
            self._tell(TalkEnded(explain(error)))
            return
        finally:
            self._writing, self._took = None, time.monotonic() - began
        self._language = language if words else self._language
        if not self._turns.note_written(stretch, words, language):
            self._ears.expect_echo()
        self._write_if_due()

    def _mono(self, recorded: Recorded) -> Sound:
        """At Whisper's rate, where the device cannot give that."""
        samples = np.frombuffer(recorded.data, np.int16).reshape(-1, recorded.channels)
        sound: Sound = samples.mean(axis=1, dtype=np.float32) / 32768
        if recorded.rate == RATE:
            return sound
        sound = np.concatenate([self._left_over, sound])
        step = recorded.rate // np.gcd(
            recorded.rate, RATE
        )  # so that no fraction of a sample is lost
        sound, self._left_over = np.split(sound, [len(sound) // step * step])
        edges = np.linspace(0, len(sound), len(sound) * RATE // recorded.rate + 1)
        sums = np.interp(edges, np.arange(len(sound) + 1), np.cumsum([0, *sound]))
        return np.array(np.diff(sums) * RATE / recorded.rate, np.float32)

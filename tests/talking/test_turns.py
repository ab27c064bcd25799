"""Recordings, heard by the real detector, echo canceller and Whisper, with no clock."""

import asyncio
import io
import threading

import numpy as np
import pytest

from inglenook.media.audio.transcriber import Transcriber
from inglenook.store.settings import DEFAULTS
from inglenook.talking import talk
from inglenook.talking.ears import Ears
from inglenook.talking.updates import (
    RATE,
    Hearing,
    Recorded,
    Said,
    TalkEnded,
    TalkState,
    VoicePaused,
)
from tests.support import INPUTS, until
from tests.support.room import as_16_bits, echo_of, in_turn, quiet, speech

STORY = "Tell me a short story about a cat that lives in a lighthouse and is afraid of the sea."
STEP = RATE // 25
PAUSED, GOING_ON = VoicePaused(True), VoicePaused(False)


class Conversation:
    def __init__(self, transcriber):
        self.events, self.now = [], 0.0
        self.talk = talk.Talk(transcriber, Ears(), lambda e: self.events.append((self.now, e)))
        self._hiss = np.random.default_rng(2)

    def of(self, kind):
        return [event for _, event in self.events if isinstance(event, kind)]

    def when(self, kind):
        return next(moment for moment, event in self.events if isinstance(event, kind))

    async def hear(self, sound, rate=RATE):
        for start in range(0, len(sound) - STEP + 1, STEP):
            await self.step(sound[start : start + STEP], rate)

    async def step(self, sound, rate=RATE):
        self.now += len(sound) / rate
        sound = sound + self._hiss.normal(0, 0.001, len(sound))
        self.talk.hear(Recorded(as_16_bits(sound), rate, 1, self.now))
        await self.talk.caught_up()

    async def answer(self, person, gain, *, knows_voice=True):
        """The voice speaks unless it is paused or stopped, and the person meanwhile."""
        whole, heard = in_turn(0.2, "story", 0.3, "story", 1), len(self.of(Hearing))
        person = np.concatenate([person, quiet(20)])
        voice, echo, was_silent = whole.copy(), echo_of(whole, gain), False
        self.talk.answer_is(TalkState.SPEAKING, number := len(self.of(Said)), STORY)
        for start in range(0, len(voice) - STEP, STEP):
            is_silent = len(self.of(Hearing)) > heard or self.of(VoicePaused)[-1:] == [PAUSED]
            if is_silent is not was_silent:
                voice[start:] = 0 if is_silent else whole[start:]
                echo, was_silent = echo_of(voice, gain), is_silent
            part = slice(start, start + STEP)
            if knows_voice:
                self.talk.hear_played(voice[part], self.now + STEP / RATE)
            await self.step(echo[part] + person[part])
        self.talk.answer_is(TalkState.LISTENING, number)


@pytest.fixture
def transcriber(whisper, home):
    return Transcriber(home, lambda: DEFAULTS)


@pytest.fixture
def conversation(transcriber, monkeypatch):
    monkeypatch.setattr(talk, "_RESTS", 0)  # or else it would go by the processor's speed
    return Conversation(transcriber)


async def test_a_question_is_written_out_meanwhile_and_sent_after_a_short_pause(conversation):
    await conversation.hear(in_turn(1, "story", 2))
    (said,) = conversation.of(Said)
    ended = 1 + len(speech("story")) / RATE
    assert "afraid" in said.words and (said.language, said.replaces_last) == ("en", False)
    assert conversation.when(Hearing) < ended - 2 and 0.5 < conversation.when(Said) - ended < 1.1


async def test_one_word_is_enough_at_any_rate_of_the_microphone(conversation):
    sound = in_turn(0.5, "yes", 2.5)
    faster = np.interp(np.arange(0, len(sound), RATE / 44100), np.arange(len(sound)), sound)
    await conversation.hear(faster, 44100)
    assert ["yes" in said.words.lower() for said in conversation.of(Said)] == [True]


@pytest.mark.parametrize("pause", [0.5, 1.5, 2.6])
async def test_a_pause_for_thought_leaves_one_question(conversation, pause):
    await conversation.hear(in_turn(0.5, "start", pause, "butter", 2.5))
    *earlier, last = conversation.of(Said)
    assert "wanted to ask" in last.words and "instead" in last.words
    assert last.replaces_last is bool(earlier)


async def test_words_after_an_answer_are_a_new_question(conversation):
    await conversation.hear(in_turn(0.5, "egg", 2.5))
    conversation.talk.answer_is(TalkState.LISTENING, 1)
    await conversation.hear(in_turn("oven", 2.5))
    assert ["long" in said.words for said in conversation.of(Said)] == [True, False]


async def test_long_speech_loses_no_sentence(conversation):
    await conversation.hear(in_turn(*("egg", 0.3, "oven", 0.3, "story", 0.3) * 4, 2.5))
    (said,) = conversation.of(Said)
    assert [said.words.count(word) for word in ("long", "temperature", "story")] == [4, 4, 4]


async def test_noise_sends_nothing_and_two_minutes_of_it_end_the_conversation(conversation):
    rng, time = np.random.default_rng(3), np.arange(3 * RATE) / RATE
    fan, kettle = rng.normal(0, 0.1, len(time)), 0.3 * np.sin(2 * np.pi * (900 + 60 * time) * time)
    pans = rng.normal(0, 0.6, len(time)) * np.exp(-25 * (time % 0.4))
    music = sum(0.1 * np.sin(2 * np.pi * note * time) for note in (220, 277, 330)) * (time % 0.5)
    await conversation.hear(in_turn(fan, 1, kettle, 1, pans, 1, music, 106))
    assert [event for _, event in conversation.events] == [TalkEnded()]
    assert conversation.when(TalkEnded) == pytest.approx(120, abs=0.2)


@pytest.mark.parametrize(
    ("gain", "knows_voice"), [(0.2, True), (1, True), (1, False), (0.02, False)]
)
async def test_its_own_voice_does_not_stop_it(conversation, gain, knows_voice):
    await conversation.hear(quiet(1))
    for _ in range(3):
        await conversation.answer(quiet(0), gain, knows_voice=knows_voice)
        await conversation.hear(quiet(1))
    assert conversation.events == []


@pytest.mark.parametrize(
    ("gain", "knows_voice"),
    [(0.2, True), (0, True), (0, False)],
    ids=["loudspeaker", "headphones", "Mac"],
)
async def test_speaking_over_it_stops_it(conversation, gain, knows_voice):
    await conversation.hear(quiet(1))
    await conversation.answer(in_turn(3, "stop"), gain, knows_voice=knows_voice)
    assert ["weather" in said.words for said in conversation.of(Said)] == [True]
    assert conversation.when(Hearing) - 4 < 1.5


@pytest.mark.parametrize(
    ("name", "start", "words"),
    [("stop", 6.0, "about the weather"), ("egg", 3.1, "how long should"), ("oven", 6.0, "bread")],
)
async def test_a_person_is_understood_over_a_voice_as_loud(conversation, name, start, words):
    await conversation.hear(quiet(0.5))
    await conversation.answer(in_turn(start, name), 1)
    assert [words in said.words.lower() for said in conversation.of(Said)] == [True]
    assert 0 < conversation.when(VoicePaused) - 0.5 - start < 1


async def test_one_short_word_stops_it(conversation):
    await conversation.hear(quiet(0.5))
    await conversation.answer(in_turn(3, speech("stop")[: RATE // 2]), 0.5)
    assert ["stop" in said.words.lower() for said in conversation.of(Said)] == [True]


async def test_after_a_sound_with_no_words_it_goes_on_and_never_pauses_for_ever(conversation):
    grunt = speech("egg")[3000:6000]
    await conversation.hear(quiet(0.5))
    await conversation.answer(in_turn(3, *(grunt, 1.3) * 5), 0.05)
    assert [event for _, event in conversation.events] == [PAUSED, GOING_ON] * 3


async def test_speech_does_not_wait_behind_a_recording(conversation, transcriber):
    reached, gate = threading.Event(), threading.Event()

    def hold(_times):
        reached.set()
        gate.wait()

    memo = io.BytesIO((INPUTS / "memo.wav").read_bytes())
    recording = asyncio.create_task(transcriber.transcribe("memo", memo, id, on_line=hold))
    try:
        await until(reached.is_set, 60)
        await conversation.hear(in_turn(0.5, "egg", 2.5))
        assert "should" in conversation.of(Said)[0].words
        assert await transcriber.dictate((INPUTS / "memo.wav").read_bytes())
    finally:
        gate.set()
    assert "morning" in await recording

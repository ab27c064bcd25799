"""Where a recording changes language. Told the wrong one, Whisper invents a translation."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inglenook.common.catalogues import ENGLISH, current
from inglenook.media.audio.recordings import RATE

_STRETCH_SECONDS, _LEAST_SECONDS = 20, 2.5  # of speech, for one look
_ONE_LANGUAGE_SECONDS = 8  # less is taken to be in one, so that a dictation is not kept waiting
_SURE, _SURE_OF_A_CHANGE = 0.9, 0.6
SURE_OF_A_FEW_WORDS, _OWN_WEIGHT = 0.7, 20
_Span = tuple[int, int]  # in samples


def likeliest(chances: Mapping[str, float]) -> str:
    """A few words may sound like any language. Whisper leans to English, and this to the user's."""
    best, own = max(chances, key=chances.__getitem__), current().name.partition("_")[0]
    is_open = own != ENGLISH and chances[best] < SURE_OF_A_FEW_WORDS
    return own if is_open and _OWN_WEIGHT * chances.get(own, 0) > chances[best] else best


def by_language(model: Any, sound: NDArray[np.float32]) -> Iterator[tuple[str | None, int, int]]:
    """Each language, with the samples at which it starts and ends. None leaves it to Whisper."""
    from faster_whisper.vad import VadOptions, get_speech_timestamps

    options = VadOptions(min_silence_duration_ms=300, speech_pad_ms=100, max_speech_duration_s=15)
    phrases = [(each["start"], each["end"]) for each in get_speech_timestamps(sound, options)]
    if not (phrases and model.model.is_multilingual):
        yield None, 0, len(sound)
        return
    if len(phrases) < 2 or _seconds(phrases) < _ONE_LANGUAGE_SECONDS:
        chances = model.detect_language(sound, vad_filter=True)[2]
        yield likeliest(dict(chances)), 0, len(sound)
        return

    @cache
    def look(first: int, last: int) -> tuple[str, float]:
        speech = np.concatenate([sound[start:end] for start, end in phrases[first:last]])
        return model.detect_language(speech)[:2]  # type: ignore[no-any-return]

    found = _languages(phrases, look)
    changes = [n for n in range(1, len(found)) if found[n] != found[n - 1]]
    cuts = [0, *((phrases[n - 1][1] + phrases[n][0]) // 2 for n in changes), len(sound)]
    for first, (start, end) in zip([0, *changes], pairwise(cuts), strict=True):
        yield found[first], start, end


def _languages(phrases: list[_Span], look: Callable[[int, int], tuple[str, float]]) -> list[str]:
    """Of each phrase. A look is slow, so single phrases get one only where there is doubt."""
    stretches = list(
        _groups(phrases, 0, len(phrases), min(_STRETCH_SECONDS, _seconds(phrases) / 2.5))
    )
    guesses = [look(*each) for each in stretches]
    usual, found = max(guesses, key=lambda each: each[1])[0], list[str]()
    for place, (first, last) in enumerate(stretches):
        around = {language for language, _ in guesses[max(place - 1, 0) : place + 2]}
        if len(around) == 1 and guesses[place][1] >= _SURE:
            found += [guesses[place][0]] * (last - first)
            continue
        for start, end in _groups(phrases, first, last, _LEAST_SECONDS):
            language, chance = look(start, end)
            is_believed = chance >= (_SURE_OF_A_CHANGE if language in around else _SURE)
            found += [language if is_believed else found[-1] if found else usual] * (end - start)
    return found


def _groups(
    phrases: list[_Span], first: int, last: int, seconds: float
) -> Iterator[tuple[int, int]]:
    for end in range(first + 1, last):
        if (
            _seconds(phrases[first:end]) >= seconds
            and _seconds(phrases[end:last]) >= _LEAST_SECONDS / 2
        ):
            yield first, end
            first = end
    yield first, last


def _seconds(phrases: list[_Span]) -> float:
    return sum(end - start for start, end in phrases) / RATE

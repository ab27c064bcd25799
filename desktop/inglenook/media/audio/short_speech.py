"""A few seconds of speech to text, as quickly as Whisper can. It blocks."""

import zlib
from typing import Any

import numpy as np
from faster_whisper.tokenizer import Tokenizer
from numpy.typing import NDArray

from inglenook.media.audio.languages import SURE_OF_A_FEW_WORDS, likeliest
from inglenook.media.audio.recordings import RATE

# Whisper learnt on 30 seconds. On half of that it is up to four times quicker, and as good, but
# with little silence at the end it repeats itself.
_WHOLE, _LEAST, _SILENCE = 30, 15, 6
_FRAMES, _TOKENS = 100, 14  # in a second; the second at the most
_UNSURE, _GUESSING, _NO_SPEECH = -0.8, -1.2, 0.6  # the first two are logarithms of a token's chance
_OPENING = 10  # letters
_REPETITIVE = 1.6  # times smaller when compressed


def words_in(model: Any, sound: NDArray[np.float32], language: str) -> tuple[str, str]:
    """With their language, which is `language` if that is unclear. No words for a noise."""
    seconds = len(sound) / RATE
    for window in dict.fromkeys((min(max(round(seconds) + _SILENCE, _LEAST), _WHOLE), _WHOLE)):
        padded = np.pad(sound, (0, max(window * RATE - len(sound), 0)))
        encoded = model.encode(model.feature_extractor(padded)[:, : window * _FRAMES])
        spoken = _language_of(model, encoded, language)
        tokens = Tokenizer(model.hf_tokenizer, model.model.is_multilingual, "transcribe", spoken)
        most = round(seconds * _TOKENS) + 8
        (result,) = model.model.generate(
            encoded,
            [[*tokens.sot_sequence, tokens.no_timestamps]],
            beam_size=1,
            max_length=2 * most,
            suppress_tokens=[-1],
            return_scores=True,
            return_no_speech_prob=True,
        )
        words, (score,) = tokens.decode(result.sequences_ids[0]).strip(), result.scores
        is_loop = len(result.sequences_ids[0]) >= most or _is_repetitive(words)
        if not (is_loop or _says_it_twice(words)) and score > _UNSURE:
            break
    is_noise = score < _GUESSING or (score < _UNSURE and result.no_speech_prob > _NO_SPEECH)
    return "" if is_noise or is_loop or not any(map(str.isalnum, words)) else words, spoken


def _language_of(model: Any, encoded: Any, or_else: str) -> str:
    if not model.model.is_multilingual:
        return "en"
    chances = {token.strip("<|>"): p for token, p in model.model.detect_language(encoded)[0]}
    is_unclear = max(chances.values()) < SURE_OF_A_FEW_WORDS
    return or_else if or_else and is_unclear else likeliest(chances)


def _says_it_twice(words: str) -> bool:
    letters = "".join(filter(str.isalnum, words.casefold()))
    return letters.count(letters[: min(max(len(letters) // 2, 2), _OPENING)]) > 1


def _is_repetitive(words: str) -> bool:
    """Longer texts compress better by themselves."""
    data = words.encode()
    return len(data) > len(zlib.compress(data)) * (_REPETITIVE + len(data) / 800)

"""Counting tokens without a tokenizer, by learning each model's rates from Ollama's own counts.

A prompt's count is modelled as a weighted sum of what it is made of. A Kalman filter keeps the
weights: it blames a surprise on whichever ingredient it has seen least of, so the first Chinese
message or picture in an English thread corrects that rate and leaves the others alone.
"""

import string
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from inglenook.gateway.models.families import Family

USUAL_PATCHES = 1728  # of a photo, at the size at which it is sent
_PATCH, _MOST_PATCHES = 32, 2048
_PROSE = (string.ascii_letters + " ").encode()
_ASCII = bytes(range(128))
_FIRST_RATES = (0.25, 0.75, 0.45, 768.0, 25.0, 5.0)
_LEAST_RATES = (0.1, 0.2, 0.1, 16.0, 5.0, 1.0)
_FIRST_DOUBT = (0.05, 0.25, 0.4, 600.0, 10.0, 2.0)  # standard deviations
_DRIFT = 0.02  # of the first variance, at each count: text changes its nature as a chat goes on


class Weight(NamedTuple):
    prose: int = 0  # Latin letters and spaces
    symbols: int = 0  # digits, punctuation and line breaks, of which code is full
    wide_bytes: int = 0  # the UTF-8 bytes of every other script
    pictures: int = 0
    seconds: int = 0  # of sound
    messages: int = 0
    patches: int = 0  # the pictures again, by their area


def weigh(text: str, pictures: Sequence[tuple[int, int]] = (), seconds: int = 0) -> Weight:
    """Each picture is its width and height, which are 0 if unknown."""
    patches = sum(
        min(-(-width // _PATCH) * -(-height // _PATCH), _MOST_PATCHES) or USUAL_PATCHES
        for width, height in pictures
    )
    data = text.encode(errors="replace")
    not_prose = data.translate(None, _PROSE)
    wide = len(not_prose.translate(None, _ASCII))
    prose, symbols = len(data) - len(not_prose), len(not_prose) - wide
    return Weight(prose, symbols, wide, len(pictures), seconds, 1, patches)


def total(weights: Iterable[Weight]) -> Weight:
    return Weight(*map(sum, zip(*weights, strict=True)))


def _dot(left: Iterable[float], right: Iterable[float]) -> float:
    return sum(a * b for a, b in zip(left, right, strict=True))


def _first_covariance() -> list[list[float]]:
    size = range(len(_FIRST_DOUBT))
    return [[_FIRST_DOUBT[i] ** 2 if i == j else 0.0 for j in size] for i in size]


@dataclass(slots=True)
class TokenCounter:
    rates: list[float] = field(default_factory=lambda: list(_FIRST_RATES))
    covariance: list[list[float]] = field(default_factory=_first_covariance)
    pictures_by_area: bool = False

    @classmethod
    def restore(cls, saved: Mapping[str, Any], family: Family) -> "TokenCounter":
        """Rates for another list of ingredients are simply learnt again."""
        if len(saved.get("rates", ())) == len(_FIRST_RATES):
            return cls(saved["rates"], saved["covariance"], family.picture_costs_by_area)
        counter = cls(pictures_by_area=family.picture_costs_by_area)
        counter.rates[Weight._fields.index("pictures")] = family.picture_tokens
        return counter

    def count(self, weight: Weight) -> int:
        return round(_dot(self.rates, self._amounts(weight)))

    def learn(self, weight: Weight, counted: int) -> None:
        for i, doubt in enumerate(_FIRST_DOUBT):
            row = self.covariance[i]
            row[i] += _DRIFT * max(doubt**2 - row[i], 0)
        gain, spread = self._correct(weight, counted)
        self.covariance = [
            [value - gain[i] * spread[j] for j, value in enumerate(row)]
            for i, row in enumerate(self.covariance)
        ]

    def learn_overflow(self, weight: Weight, context_length: int) -> None:
        """Ollama refused the prompt: it is over `context_length` by an unknown amount."""
        self.covariance = _first_covariance()
        self._correct(weight, round(max(context_length, self.count(weight)) * 1.2))

    def _amounts(self, weight: Weight) -> tuple[float, ...]:
        """One for each rate."""
        pictures = weight.patches / USUAL_PATCHES if self.pictures_by_area else weight.pictures
        return (*weight[:3], pictures, weight.seconds, weight.messages)

    def _correct(self, weight: Weight, counted: int) -> tuple[list[float], list[float]]:
        amounts = self._amounts(weight)
        spread = [_dot(row, amounts) for row in self.covariance]
        noise = 16 + (0.003 * counted) ** 2
        gain = [value / (_dot(spread, amounts) + noise) for value in spread]
        surprise = counted - _dot(self.rates, amounts)
        self.rates = [
            max(rate + share * surprise, least)
            for rate, share, least in zip(self.rates, gain, _LEAST_RATES, strict=True)
        ]
        return gain, spread

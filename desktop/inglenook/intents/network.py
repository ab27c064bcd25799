"""A network with one hidden layer, from features to the chance of each label. These calls block."""

import io
from threading import Event
from typing import NamedTuple

import numpy as np

from inglenook.intents.features import LETTERS, Rows
from inglenook.intents.labels import KINDS

_HIDDEN, _PASSES, _BATCH, _RATE = 128, 25, 128, 4e-3
_INPUTS_DROPPED, _HIDDEN_DROPPED = 0.4, 0.3
# Beside a vector, letters count for less.
_LETTERS_ALONE, _LETTERS_BESIDE = 16.0, 8.0


class Network(NamedTuple):
    first: Rows
    first_bias: Rows
    second: Rows
    second_bias: Rows

    def chances(self, rows: Rows) -> Rows:
        # einsum, unlike @, starts no pool of threads.
        used = rows.any(axis=0)
        hidden = np.einsum("id,dh->ih", rows[:, used], self.first[used]) + self.first_bias
        hidden = np.maximum(hidden, 0)
        return _as_chances(np.einsum("ih,hl->il", hidden, self.second) + self.second_bias)

    def __bytes__(self) -> bytes:
        np.savez(file := io.BytesIO(), *(each.astype(np.float16) for each in self))
        return file.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Network":
        with np.load(io.BytesIO(stored)) as arrays:
            return cls(*(each.astype(np.float32) for each in arrays.values()))


def fitted(rows: Rows, wanted: Rows, stop: Event) -> Network:
    """By Adam, with dropout. It is seeded, so the same examples give the same network."""
    centre, scale = _standardised(rows)
    rng, width, labels = np.random.default_rng(0), rows.shape[1], wanted.shape[1]
    first = rng.normal(0, 0.01, (width, _HIDDEN)).astype(np.float32)
    shapes = (_HIDDEN, (_HIDDEN, labels), labels)
    net = Network(first, *(np.zeros(shape, np.float32) for shape in shapes))
    means, squares = ([np.zeros_like(each) for each in net] for _ in range(2))

    def dropped(values: Rows, share: float) -> Rows:
        return values * (rng.random(values.shape, np.float32) > share) / np.float32(1 - share)

    for step in range(1, steps := _PASSES * len(rows) // _BATCH):
        if stop.is_set():
            break
        some = rng.integers(len(rows), size=_BATCH)
        given = dropped((rows[some] - centre) * scale, _INPUTS_DROPPED)
        hidden = dropped(np.maximum(given @ net.first + net.first_bias, 0), _HIDDEN_DROPPED)
        error = _as_chances(hidden @ net.second + net.second_bias) - wanted[some]
        inner = (error @ net.second.T) * (hidden > 0)
        slopes = (given.T @ inner, inner.sum(axis=0), hidden.T @ error, error.sum(axis=0))
        rate = _RATE * min(step / 50, 1 - step / steps)
        for weights, mean, square, slope in zip(net, means, squares, slopes, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope * slope - square)
            weights -= rate * (mean / (np.sqrt(square) + 1e-3) + 0.05 * weights)
    net.first[:] *= scale[:, None]  # so that it takes features as they come
    net.first_bias[:] -= centre @ net.first
    return net


def _standardised(rows: Rows) -> tuple[Rows, Rows]:
    """Models differ: one's vectors are spread out, and another's all but alike."""
    centre, scale = np.zeros_like(rows[0]), np.full_like(rows[0], _LETTERS_ALONE)
    if (vectors := rows[:, LETTERS:]).size:
        centre[LETTERS:], scale[:LETTERS] = vectors.mean(axis=0), _LETTERS_BESIDE
        scale[LETTERS:] = 1 / max((vectors - centre[LETTERS:]).std(), 1e-6)
    return centre, scale


def _as_chances(sums: Rows) -> Rows:
    kinds, tags = sums[:, : len(KINDS)], sums[:, len(KINDS) :]
    kinds = np.exp(kinds - kinds.max(axis=1, keepdims=True))
    return np.hstack([kinds / kinds.sum(axis=1, keepdims=True), (1 + np.tanh(tags / 2)) / 2])

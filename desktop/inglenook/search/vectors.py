"""Nearest neighbours among many vectors, from a bit for each dimension.

The bits of 100,000 entries take a few megabytes, and are compared in milliseconds. The nearest by
that rough measure are then compared exactly.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from inglenook.search.embedder import Vector
from inglenook.store.recall_file import POSITION_BITS


@dataclass(frozen=True, slots=True)
class Scale:
    """Makes models alike: one gives unrelated texts a cosine of 0.05, and another 0.7."""

    unrelated: float
    related: float
    centre: NDArray[np.float32]

    @classmethod
    def measure(cls, questions: Sequence[Vector], answers: Sequence[Vector]) -> "Scale":
        """Each answer belongs to the question in its place, and to no other."""
        asked, answered = np.asarray(questions, np.float32), np.asarray(answers, np.float32)
        cosines, own = np.einsum("id,jd->ij", asked, answered), np.eye(len(asked), dtype=bool)
        unrelated = float(cosines[~own].mean())
        related = max(float(cosines[own].mean()), unrelated + 0.01)
        return cls(unrelated, related, np.vstack([asked, answered]).mean(axis=0))

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Scale":
        values = np.frombuffer(stored, "<f4")
        return cls(float(values[0]), float(values[1]), values[2:])

    def __bytes__(self) -> bytes:
        return np.hstack([self.unrelated, self.related, self.centre]).astype("<f4").tobytes()

    def signature(self, vector: Vector) -> bytes:
        bits = np.packbits(np.asarray(vector, np.float32) > self.centre).tobytes()
        return bits + bytes(-len(bits) % 8)

    def closeness(self, query: Vector, vectors: Sequence[bytes]) -> list[float]:
        """About 0 for what is unrelated, and 1 for a question's plain answer."""
        rows = np.frombuffer(b"".join(vectors), "<f2").reshape(len(vectors), len(query))
        # Ollama's vectors have unit length. einsum, unlike @, starts no pool of threads.
        cosines = np.einsum("id,d->i", rows.astype(np.float32), np.asarray(query, np.float32))
        return list(((cosines - self.unrelated) / (self.related - self.unrelated)).tolist())


def packed(vector: Vector) -> bytes:
    return np.asarray(vector, "<f2").tobytes()


class Signatures:
    def __init__(self) -> None:
        self.last = 0  # of those that were made
        self._entries = np.zeros(0, np.int64)
        self._words = np.zeros((0, 0), np.uint64)  # a row for each 64 bits, a column for each entry

    def extend(self, rows: Sequence[tuple[int, int, bytes]]) -> None:
        made, entries, signatures = zip(*rows, strict=True)
        new = np.frombuffer(b"".join(signatures), np.uint64).reshape(len(rows), -1).T
        self._words = np.ascontiguousarray(np.hstack([self._words, new]) if self.last else new)
        self._entries, self.last = np.append(self._entries, entries), made[-1]

    def among(self, sources: Collection[int]) -> NDArray[np.intp]:
        return np.flatnonzero(np.isin(self._entries >> POSITION_BITS, list(sources)))

    def sample(self, places: NDArray[np.intp], count: int) -> list[int]:
        return list(self._entries[places[:: len(places) // count or 1]].tolist())

    def nearest(self, places: NDArray[np.intp], signature: bytes, count: int) -> list[int]:
        if len(places) > count:
            distance = np.zeros(len(self._entries), np.uint16)
            for row, word in zip(self._words, np.frombuffer(signature, np.uint64), strict=True):
                distance += np.bitwise_count(row ^ word)
            places = places[np.argpartition(distance[places], count)[:count]]
        return list(self._entries[places].tolist())

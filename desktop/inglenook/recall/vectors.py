"""Nearest neighbours among many vectors, from a bit for each dimension.

The bits of 100,000 entries take a few megabytes, and are compared in milliseconds. The nearest by
that rough measure are then compared exactly.
"""

from collections.abc import Mapping, Sequence

import numpy as np


def pack(vector: Sequence[float]) -> tuple[bytes, bytes]:
    """Its signature, and the vector itself."""
    values = np.asarray(vector, np.float32)
    bits = np.packbits(values > 0).tobytes()
    return bits + bytes(-len(bits) % 8), values.astype("<f2").tobytes()


def similarity(query: Sequence[float], packed: Mapping[int, bytes]) -> dict[int, float]:
    """Cosines, since Ollama's vectors have unit length."""
    if not packed:
        return {}
    rows = np.frombuffer(b"".join(packed.values()), "<f2").reshape(len(packed), -1)
    return dict(
        zip(packed, (rows * np.asarray(query, np.float32)).sum(axis=1).tolist(), strict=True)
    )


def mean_similarity(vectors: Sequence[Sequence[float]]) -> float:
    rows = np.asarray(vectors, np.float32)
    return float((rows[:, None] * rows).sum(axis=2)[np.triu_indices(len(rows), 1)].mean())


class Signatures:
    def __init__(self) -> None:
        self._numbers = np.zeros(0, np.int64)
        self._words = np.zeros((0, 0), np.uint64)  # a row for each 64 bits, a column for each entry

    @property
    def last(self) -> int:
        return int(self._numbers[-1]) if len(self._numbers) else 0

    def extend(self, signatures: Mapping[int, bytes]) -> None:
        new = np.frombuffer(b"".join(signatures.values()), np.uint64).reshape(len(signatures), -1).T
        self._words = np.ascontiguousarray(np.hstack([self._words, new]) if self.last else new)
        self._numbers = np.append(self._numbers, list(signatures))

    def nearest(self, query: Sequence[float], count: int) -> list[int]:
        if len(self._numbers) <= count:
            return list(self._numbers.tolist())
        distance = np.zeros(len(self._numbers), np.uint16)
        for row, word in zip(self._words, np.frombuffer(pack(query)[0], np.uint64), strict=True):
            distance += np.bitwise_count(row ^ word)
        return list(self._numbers[np.argpartition(distance, count)[:count]].tolist())

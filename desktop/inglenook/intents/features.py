"""A text as numbers: its letters, and a search model's vector of it if there is one."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from inglenook.search.embedder import Vector

Rows = NDArray[np.float32]
LETTERS = 8192  # the places that runs of letters are hashed to
_LONGEST_RUN, _MOST_CHARACTERS = 4, 1000
_MIX = np.uint64(0x9E3779B97F4A7C15)


def features(texts: Sequence[str], vectors: Sequence[Vector] = ()) -> Rows:
    letters = np.array([_letters(text) for text in texts], np.float32).reshape(-1, LETTERS)
    return np.hstack([letters, np.asarray(vectors, np.float32)]) if len(vectors) else letters


def _letters(text: str) -> Rows:
    plain = " ".join(unicodedata.normalize("NFKC", text[:_MOST_CHARACTERS]).casefold().split())
    marked = f"\x02 {re.sub(r'[0-9]', '0', plain)} \x03".encode("utf-32-le", errors="replace")
    codes = np.frombuffer(marked, np.uint32).astype(np.uint64)
    row, hashes = np.zeros(LETTERS, np.float32), np.zeros_like(codes)
    for extra in range(_LONGEST_RUN):
        hashes = (hashes[: len(codes) - extra] + codes[extra:]) * _MIX
        row[(hashes >> np.uint64(40)) % np.uint64(LETTERS)] = 1
    row /= np.sqrt(row.sum())
    return row

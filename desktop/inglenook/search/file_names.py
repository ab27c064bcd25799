"""Finding files by their names and folders. The index knows only a file's first name."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from inglenook.search.words import terms
from inglenook.store.records import Attachment

_MOST_NAMED = 3


def named_by(question: str, files: Sequence[Attachment]) -> list[Attachment]:
    """Those whose names share the most of its rare words, if they are few."""
    asked = _terms(f"{question[:2000]}.")
    shared = {file: own for file in files if (own := asked & _terms(file.name))}
    spread = Counter(term for own in shared.values() for term in own)
    scores = {file: sum(1 / spread[term] for term in own) for file, own in shared.items()}
    top = max(scores.values(), default=0)
    best = [file for file, score in scores.items() if 3 * score >= 2 * top]
    return sorted(best, key=lambda file: -scores[file]) if len(best) <= _MOST_NAMED else []


@lru_cache(maxsize=30_000)
def _terms(name: str) -> frozenset[str]:
    return frozenset(terms(re.sub(r"\.\w*$|[/_]", " ", name)))

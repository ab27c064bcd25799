"""Reading the examples."""

import hashlib
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

from inglenook.common.paths import RESOURCES
from inglenook.intents.labels import KINDS, Label
from inglenook.search.words import unstemmed

FOLDER = RESOURCES / "intents"


class Example(NamedTuple):
    labels: frozenset[Label]
    text: str


def examples() -> list[Example]:
    lines = (line.split("\t") for path in _files() for line in _lines(path))
    return [Example(_with_implied(set(map(Label, labels.split()))), text) for labels, text in lines]


@cache
def digest() -> str:
    """By which what was fitted from other examples is known."""
    lines = (line for path in _files() for line in _lines(path))
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:16]


def _with_implied(labels: set[Label]) -> frozenset[Label]:
    tells = labels & {Label.FACT, Label.SECRET}
    return frozenset(labels | {Label.STATEMENT} if tells else labels)


def _files() -> list[Path]:
    return sorted(FOLDER.glob("*.tsv"))


def _lines(path: Path) -> list[str]:
    return [line for line in path.read_text("utf-8-sig").splitlines() if line.strip()]


def words_of_secrets() -> list[str]:
    """Those that several secrets have, and hardly a fact. A network can overlook one word."""
    counts = defaultdict[str, Counter[Label]](Counter)
    for example in examples():
        for term in unstemmed(example.text):
            counts[term].update(example.labels.intersection(KINDS))
    return sorted(
        term
        for term, seen in counts.items()
        if seen[Label.SECRET] >= max(6, 8 * seen[Label.FACT], 0.6 * seen.total())
        and not term.isdecimal()
    )

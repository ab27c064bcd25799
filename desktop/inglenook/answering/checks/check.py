"""The interface of every check. None calls a model."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from inglenook.answering.checks.evidence import Evidence
from inglenook.answering.checks.sentences import Sentence, sentences_of
from inglenook.common.phrases import Phrase
from inglenook.store.parts import Citation

MARK = re.compile(r"\[\d{1,4}(?: ?[,;–-] ?\d{1,4})*\](?!\()")
_CODE = re.compile(r"(?ms)^ *(```|~~~).*?(?:^ *\1|\Z)|`[^`\n]+`")
_NO_CLAIM = re.compile(
    rf"(?m){MARK.pattern}|\]\([^)\s]*\)|https?://\S+"
    r"|^[ >]*(?:\d{1,3}[.)]|[-*+•]|#+(?: \d+\.)?)(?= )"
    r"|\$\$[^$]+\$\$|\\\(.+?\\\)|\\\[[^\]]+\\\]|\\[a-zA-Z]+|[*_~]{2,}|\*"
)


class Fix(NamedTuple):
    start: int
    end: int
    words: str
    why: Phrase
    is_sure: bool = True  # or the model may have meant it, and the right words are only offered


class Unfound(NamedTuple):
    start: int
    end: int
    nearest: str = ""
    sentence: Citation | None = None  # that has the nearest


@dataclass(frozen=True)
class Answer:
    """One of its texts."""

    text: str

    @cached_property
    def without_code(self) -> str:
        """Here and below, spaces stand for what is left out, so that all else keeps its place."""
        return _CODE.sub(_blanked, self.text)

    @cached_property
    def prose(self) -> str:
        """Also without marks, addresses, formulas and Markdown."""
        return _NO_CLAIM.sub(_blanked, self.without_code)

    @cached_property
    def claims(self) -> list[Sentence]:
        return list(sentences_of(self.prose, by_lines=True))

    def line_of(self, claim: Sentence) -> str:
        start, end = self.text.rfind("\n", 0, claim.start) + 1, self.text.find("\n", claim.end)
        return self.text[start : end if end >= 0 else None]


def _blanked(found: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", found[0])


Corrector = Callable[[Answer, Evidence], Iterable[Fix]]
Doubter = Callable[[Answer, Evidence], Iterable[Unfound]]

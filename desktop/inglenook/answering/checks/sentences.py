"""Sentences, of an answer or of a source, and the quick keys by which they are compared."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from inglenook.answering.checks.figures import Figure, figures_in, spelt_in
from inglenook.common.dates import Written, dates_in
from inglenook.common.languages import plain
from inglenook.search.sentences import sentence_ends
from inglenook.search.words import SPACELESS, small_words, words

_KEY = 5  # letters. Real stems would take too long for a whole document
_IS_SPACELESS = re.compile(f"[{SPACELESS}]").match
_LINE_END = re.compile(r"\n+")
_WRAPPED = 45  # characters, at least, in a line of prose that runs on
_LONGEST = 3000


def keys_of(text: str) -> set[str]:
    keys, small = set[str](), small_words()
    for word in words(text):
        if word[0] > "\u0dff" and _IS_SPACELESS(word):
            keys.update(word[n : n + 2] for n in range(max(len(word) - 1, 1)))
        elif word not in small and not word.isdecimal():
            keys.add(word[:_KEY] if len(word) > _KEY else word.removesuffix("s"))
    return keys


def letter_for_letter(text: str) -> str:
    """Without case or accents, and with every character in its place."""
    if len(whole := plain(text)) == len(text) and (text.isascii() or "ß" not in text):
        return whole
    return "".join(plain(each)[:1] or " " for each in text)


@dataclass(frozen=True)
class Sentence:
    start: int  # in the text that it is from
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @cached_property
    def keys(self) -> set[str]:
        """Its words' and its figures'."""
        values = (f"#{value.normalize()}" for figure in self.figures for value in figure.values)
        return keys_of(self.text).union(values)

    @cached_property
    def figures(self) -> list[Figure]:
        return list(figures_in(self.text))

    @cached_property
    def spelt(self) -> list[tuple[Figure, frozenset[str]]]:
        return list(spelt_in(self.text))

    @property
    def all_figures(self) -> list[Figure]:
        return [*self.figures, *(figure for figure, _ in self.spelt)]

    @cached_property
    def dates(self) -> list[Written]:
        return dates_in(letter_for_letter(self.text)) if self.figures else []


def sentences_of(text: str, *, by_lines: bool = False) -> Iterator[Sentence]:
    """A row, an item or a short line is one too. `by_lines`, no line is taken to run on."""
    ends, line_start = set(sentence_ends(text, 0, len(text))), 0
    for gap in _LINE_END.finditer(text):
        line, after = text[line_start : gap.start()], text[gap.end() : gap.end() + 1]
        runs_on = after.isalnum() and len(line) >= _WRAPPED // (2 if after.islower() else 1)
        is_row = 2 * sum(map(line.count, ",;\t")) > line.count(" ") and not _IS_SPACELESS(line)
        if by_lines or len(gap[0]) > 1 or is_row or not runs_on:
            ends.add(gap.start())
        line_start = gap.end()
    for first, last in pairwise([0, *sorted(ends), len(text)]):
        for start in range(first, last, _LONGEST):
            piece = text[start : min(start + _LONGEST, last)]
            if stripped := piece.strip():
                yield Sentence(start + len(piece) - len(piece.lstrip()), stripped)

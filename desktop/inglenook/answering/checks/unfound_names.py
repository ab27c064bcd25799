"""Doubting the names that the evidence does not have."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import islice

from inglenook.answering.checks.check import Answer, Unfound
from inglenook.answering.checks.evidence import Evidence
from inglenook.answering.checks.names import (
    Name,
    common_words,
    courtesies,
    has_capital_nouns,
    names_in,
)
from inglenook.answering.checks.sentences import Sentence, letter_for_letter
from inglenook.common.dates import month_named
from inglenook.common.languages import plain
from inglenook.search.words import words

_SAME_LANGUAGE = 0.2  # the share of an answer's words that its sources have
_ENOUGH_WORDS = 6
_SHORTEST_ROOT = 4
_SOURCES, _SENTENCES = 2, 6  # in which the nearest is sought
_LIKELY, _ALIKE = 1.3, 0.5  # the nearest must be spelt alike, or stand among the same words
_NO_NAME = re.compile(r"\[[^\]]{0,40}\Z")  # a blank to fill in, as in [Your Name]
_HEADING = re.compile(r" *(?:#|\*\*[^*]*\*\*:? *$)")


def unfound_names(answer: Answer, evidence: Evidence) -> Iterator[Unfound]:
    if is_translation(answer, evidence):
        return
    known, is_german = _Known(answer, evidence), has_capital_nouns(answer.prose)
    for claim in answer.claims:
        is_header = re.match(
            r"[^\n]*\n *\|?[-:| ]*-{3}", answer.text[claim.start : claim.end + 500]
        )
        if _HEADING.match(answer.line_of(claim)) or (is_header and "|" in claim.text):
            continue
        for name in names_in(claim.text, is_german=is_german):
            is_label = (
                claim.text[name.end :].lstrip().startswith(":")
                and len(claim.text[: name.start].split()) < 3
            )
            if is_label or _NO_NAME.search(claim.text[: name.start]) or _is_a_unit(name, claim):
                continue
            if known.lacks(name, claim, is_german=is_german):
                yield _with_nearest(claim, name, evidence, is_german=is_german)


def _is_a_unit(name: Name, claim: Sentence) -> bool:
    return len(name.text) < 4 and any(name.start - each.end in (0, 1) for each in claim.figures)


def is_translation(answer: Answer, evidence: Evidence) -> bool:
    """Then names and quotations are rightly spelt in another way."""
    said = {key for claim in answer.claims for key in claim.keys if not key.startswith("#")}
    shared = said & evidence.holders.keys()
    return len(said) >= _ENOUGH_WORDS and len(shared) < _SAME_LANGUAGE * len(said)


@dataclass(frozen=True)
class _Known:
    answer: Answer
    evidence: Evidence

    def lacks(self, name: Name, claim: Sentence, *, is_german: bool) -> bool:
        parts = [each for each in re.split(r"[\s·•‐-]+", name.text) if each[:1].isalpha()]
        if not name.text[0].isupper():  # in Chinese
            return any(not self._has_sounds(each) for each in parts)
        if len(parts) > 1 and re.fullmatch("[IVX]+", parts[-1]):  # World War II
            return (
                self._has_word(parts[-2])
                and f" {' '.join(words(' '.join(parts[-2:])))} " not in self._text
            )
        unknown = [each for each in parts if each[0].isupper() and not self._has_word(each)]
        if name.is_first and unknown[:1] == parts[:1]:
            is_plain = plain(parts[0]) in common_words() or parts[0].lower() in self.answer.text
            if is_plain or (len(parts) == 1 and not self._stands_for_a_name(name, claim)):
                unknown = unknown[1:]
        if all(plain(each) in courtesies() for each in unknown):
            return False
        if len(parts) > 1 and all(plain(each) in common_words() for each in parts):  # Pet Policy
            return self._stands_for_a_name(name, claim)
        if is_german:
            unknown = [each for each in unknown if not self._is_a_german_noun(each)]
        if name.may_be_a_noun and unknown:
            return self._stands_for_a_name(name, claim)
        return bool(unknown)

    def _has_word(self, written: str) -> bool:
        word = "".join(words(re.sub(r"['’]s$", "", written))[:1])
        if len(word) < 2 or word in self._words:
            return True
        if written.rstrip("s").isupper():  # such as PDF, or a name's initials
            return word in common_words() or word.rstrip("s") in self._initials
        if month := month_named(word):
            return any(d.day.month == month for s in self.evidence.sentences for d in s.dates)
        root = word[:_SHORTEST_ROOT]
        others = (
            each for each in self._words if each.startswith(root) and len(root) == _SHORTEST_ROOT
        )
        shared = ((each, max(min(len(word), len(each)) - 1, _SHORTEST_ROOT)) for each in others)
        return any(each[:length] == word[:length] for each, length in shared)  # China and Chinese

    def _is_a_german_noun(self, written: str) -> bool:
        """It is a common word, ends a known one, or is a compound of one."""
        word = plain(written)
        starts, ends = zip(*((word[:n], word[n:]) for n in range(len(word))), strict=True)
        is_compound = any(len(part) > 4 and part in self._words for part in (*starts, *ends))
        is_compound = is_compound or any(len(end) > 5 and end in common_words() for end in ends)
        return is_compound or word in common_words() or f"{word} " in self._text

    def _stands_for_a_name(self, name: Name, claim: Sentence) -> bool:
        """A source has the words beside it round another name, or it is all of the answer."""
        before, after = words(claim.text[: name.start])[-2:], words(claim.text[name.end :])[:2]
        if not (before or after):
            return len(self.answer.claims) == 1
        slot = r"\W+".join(
            [*map(re.escape, before), r"(\w+(?:\W+\w+){0,2}?)", *map(re.escape, after)]
        )
        for _, sentence in islice(self.evidence.closest(claim, _SOURCES), _SENTENCES):
            found = re.search(rf"(?i)\b{slot}\b", letter_for_letter(sentence.text))
            if found and sentence.text[found.start(1)].isupper() and found[1] not in common_words():
                return True
        return False

    def _has_sounds(self, part: str) -> bool:
        """But for a character at either end, which may belong to the next word."""
        inner = [part[a : len(part) - b] for a in (0, 1) for b in (0, 1)]
        return any(each in self._text for each in inner if len(each) >= min(len(part), 2))

    @cached_property
    def _text(self) -> str:
        return f" {' '.join(words(' '.join(each.text for each in self.evidence.sentences)))} "

    @cached_property
    def _words(self) -> set[str]:
        return set(self._text.split())

    @cached_property
    def _initials(self) -> str:
        text = " ".join(each.text for each in self.evidence.sentences)
        return "".join(re.findall(r"\b[A-Z]|[.,;:](?= )", text)).lower()


def _with_nearest(claim: Sentence, name: Name, evidence: Evidence, *, is_german: bool) -> Unfound:
    doubted, most = Unfound(claim.start + name.start, claim.start + name.end), 0.0
    said = set(words(f"{claim.text} {evidence.question[:2000]}"))
    asked = claim.keys | (
        evidence.question_keys if claim.text.rstrip(".。") == name.text else set()
    )
    beside = words(claim.text[: name.start])[-1:], words(claim.text[name.end :])[:1]
    for rank, (source, sentence) in enumerate(
        islice(evidence.closest(claim, _SOURCES), _SENTENCES)
    ):
        for other in names_in(sentence.text, is_german=is_german):
            own = set(words(other.text))
            if (other.is_first and own <= common_words()) or own <= said:
                continue
            its = words(sentence.text[: other.start])[-1:], words(sentence.text[other.end :])[:1]
            shared = sum(a == b != [] for a, b in zip(beside, its, strict=True))
            alike = SequenceMatcher(None, name.text, other.text).ratio()
            score = shared + 1 / (1 + rank) + 2 * alike - other.may_be_a_noun
            fits = not (rank or other.is_first) and asked & sentence.keys
            if score > max(most, _LIKELY) and (shared or alike > _ALIKE or fits):
                most = score
                doubted = doubted._replace(nearest=other.text, sentence=source.cite(sentence))
    return doubted

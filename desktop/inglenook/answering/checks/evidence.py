"""What an answer is checked against: all that its model had in view, but its own earlier words."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cached_property

from inglenook.answering.checks.sentences import Sentence, keys_of, sentences_of
from inglenook.store.parts import Citation, Passage

_QUOTED = 300  # characters of a sentence that are kept with an answer


@dataclass(frozen=True, eq=False)
class Source:
    citation: Citation  # its mark is 0 if the model was given none
    text: str
    is_word_for_word: bool = True  # its file has this very text, from the citation's start on

    @cached_property
    def sentences(self) -> list[Sentence]:
        return list(sentences_of(self.text))

    @cached_property
    def keys(self) -> set[str]:
        return set[str]().union(*(sentence.keys for sentence in self.sentences))

    def cite(self, sentence: Sentence) -> Citation | None:
        """None if it has no place in a file."""
        passage = Passage.at(self.citation.url)
        if not (passage and self.is_word_for_word):
            return None
        own = Passage(passage.digest, passage.start + sentence.start, passage.start + sentence.end)
        return Citation(self.citation.title, own.url, sentence.text[:_QUOTED])


@dataclass(frozen=True)
class Evidence:
    question: str
    sources: Sequence[Source] = ()  # this answer's own come first
    told: Sequence[str] = ()  # earlier questions, memories, the date, the results of other tools
    unread: Sequence[str] = ()  # the whole text of the files of which only a part was sent
    results: Sequence[str] = ()  # of this answer's sums and queries, with a decimal point
    sums: Sequence[str] = ()  # that gave them
    files_asked_about: Sequence[Citation] = ()  # those that came with the question, as wholes
    is_surely_about_sources: bool = False  # the question brought some, or follows up on them
    has_pictures: bool = False  # in which a model may count or recognise things
    has_more: bool = False  # the model saw or heard something that has no text
    has_recording: bool = False
    calculations: Sequence[tuple[str, str]] = ()  # the calculator's, each with its result

    @cached_property
    def other_sentences(self) -> list[Sentence]:
        return [each for text in (self.question, *self.told) for each in sentences_of(text)]

    @cached_property
    def sentences(self) -> list[Sentence]:
        return [*self.other_sentences, *(s for source in self.sources for s in source.sentences)]

    @cached_property
    def question_keys(self) -> set[str]:
        return keys_of(self.question[:2000])

    @cached_property
    def holders(self) -> dict[str, list[Source]]:
        found = defaultdict[str, list[Source]](list)
        for source in self.sources:
            for key in source.keys:
                found[key].append(source)
        return dict(found)

    def weight(self, keys: Set[str]) -> float:
        """Rare words and figures count for more."""
        count = len(self.sources) + 1
        return sum(
            (1 + key.startswith("#")) * math.log(1 + count / len(self.holders.get(key, "?")))
            for key in keys
        )

    def fit(self, claim: Sentence, keys: Set[str]) -> float:
        """How well the claim and its question go with a text that has those keys."""
        asked = (self.question_keys - claim.keys) & keys
        return self.weight(claim.keys & keys) + self.weight(asked) / 2

    def closest(self, claim: Sentence, count: int) -> Iterator[tuple[Source, Sentence]]:
        """The sentences of the sources that go best with it, the best first."""
        scores = defaultdict[Source, float](float)
        for key in claim.keys | self.question_keys:
            share = self.weight({key}) * (1 if key in claim.keys else 0.5)
            for source in self.holders.get(key, ()):
                scores[source] += share
        order = {source: number for number, source in enumerate(self.sources)}
        best = sorted(scores, key=lambda source: (-round(scores[source], 6), order[source]))[:count]
        pairs = [
            (source, each) for source in best or self.sources[:count] for each in source.sentences
        ]
        yield from sorted(pairs, key=lambda p: -(self.fit(claim, p[1].keys) + scores[p[0]] / 2))

"""Tying an answer's sentences to their sources, whatever marks the model gave them."""

import re
from collections.abc import Iterator

from inglenook.answering.checks.check import MARK, Answer
from inglenook.answering.checks.evidence import Evidence, Source
from inglenook.answering.checks.sentences import Sentence
from inglenook.store.marks import Marks
from inglenook.store.parts import Text, Tie

_MOSTLY, _WITH_A_FIGURE = 0.45, 0.25  # of a sentence's weight, that its source must have
_NEARLY_AS_WELL = 0.7
_SOURCES, _MOST_CLAIMS, _LONGEST_RANGE = 3, 200, 20
_AN_INDEX = re.compile(r"[A-Za-z_]\Z")  # as in items[1]
_CLOSES = re.compile(r"[*_~]*[.!?。！？]?[\"'”’»)」』]*[*_~]*")


def with_right_marks(text: Text, evidence: Evidence, marks: Marks) -> Text:
    """A mark that leads nowhere is taken out. One to the wrong source is changed."""
    answer = Answer(text.text)
    given = {each.citation.mark: each for each in reversed(evidence.sources)}
    for found, claim in reversed(list(_marks_in(answer, evidence))):
        own = [given[n] for n in _numbers_in(found[0]) if n and n in given]
        best = _source_of(claim, evidence)
        most = evidence.fit(claim, best[0].keys) if best else 0
        others = _numbers_in("".join(MARK.findall(answer.text, claim.start, claim.end + 30)))
        cited = set[str]().union(*(given[n].keys for n in others if n and n in given))
        if best and evidence.fit(claim, cited) < _NEARLY_AS_WELL * most:
            own = [best[0]]
        numbers = [each.citation.mark or marks.of(each.citation.url) for each in own]
        if numbers != _numbers_in(found[0]):
            right = "".join(f"[{number}]" for number in numbers)
            if not right or text.text.startswith(right, found.end()):
                start = len(text.text[: found.start()].rstrip(" ")) if not right else found.start()
                text = text.with_replaced(start, found.end(), "")
            else:
                text = text.with_replaced(*found.span(), right)
    return text


def ties_of(answer: Answer, evidence: Evidence, marks: Marks) -> list[Tie]:
    """It comes after `with_right_marks`."""
    ties, marked = list[Tie](), set[int]()
    for found, claim in _marks_in(answer, evidence):
        marked.add(claim.start)
        for number in _numbers_in(found[0]):
            own = [
                s
                for s in evidence.sources
                if (s.citation.mark or marks.known(s.citation.url)) == number
            ]
            pairs = [(source, sentence) for source in own for sentence in source.sentences]
            if pair := max(pairs, key=lambda p: evidence.fit(claim, p[1].keys), default=None):
                ties.append(_tie(found.start(), *pair, marks))
    for claim in answer.claims[:_MOST_CLAIMS]:
        line = answer.line_of(claim).strip()
        if (
            claim.start in marked
            or line.startswith("#")
            or claim.text.endswith((":", "?", "：", "？"))
        ):
            continue
        if best := _source_of(claim, evidence):
            ties.append(_tie(None if "|" in line else _end_of(claim, answer.text), *best, marks))
    return sorted(ties, key=lambda tie: len(answer.text) + 1 if tie.at is None else tie.at)


def likeliest_sources(answer: Answer, evidence: Evidence, marks: Marks) -> list[Tie]:
    """For an answer that shares too few words with any, such as “Yes” or a translation."""
    whole = Sentence(0, answer.prose[:2000])
    for source, sentence in evidence.closest(whole, 1):
        if evidence.fit(whole, sentence.keys):
            return [_tie(None, source, sentence, marks)]
        break
    return [Tie(None, marks.given_to(each)) for each in evidence.files_asked_about]


def _tie(at: int | None, source: Source, sentence: Sentence, marks: Marks) -> Tie:
    cited = source.citation if source.citation.mark else marks.given_to(source.citation)
    return Tie(at, cited, source.cite(sentence))


def _source_of(claim: Sentence, evidence: Evidence) -> tuple[Source, Sentence] | None:
    if not (claim.keys and (best := next(evidence.closest(claim, _SOURCES), None))):
        return None
    shared = claim.keys & best[0].keys
    least = _WITH_A_FIGURE if any(key.startswith("#") for key in shared) else _MOSTLY
    return best if evidence.weight(shared) >= least * evidence.weight(claim.keys) else None


def _marks_in(answer: Answer, evidence: Evidence) -> Iterator[tuple[re.Match[str], Sentence]]:
    """Each with the sentence that it is in, follows, or else opens."""
    for found, _ in zip(MARK.finditer(answer.without_code), range(_MOST_CLAIMS), strict=False):
        before = answer.text[max(found.start() - 20, 0) : found.start()]
        is_copied = any(f"{before[-12:]}{found[0]}" in each.text for each in evidence.sources)
        is_known = any(
            each.citation.mark in _numbers_in(found[0])
            for each in evidence.sources
            if each.citation.mark
        )
        if (before and is_copied) or (_AN_INDEX.search(before) and not is_known):
            continue
        line_start = answer.text.rfind("\n", 0, found.start()) + 1
        earlier = [each for each in answer.claims if each.start < found.start()]
        later = answer.claims[len(earlier) : len(earlier) + 1]
        is_first = not (earlier and earlier[-1].end > line_start)
        opens = is_first and later and "\n" not in answer.text[found.end() : later[0].start]
        for claim in later if opens else earlier[-1:] or later:
            yield found, claim


def _numbers_in(marks: str) -> list[int]:
    numbers = list[int]()
    for first, last in re.findall(r"(\d+)(?: ?[–-] ?(\d+))?", marks):
        numbers += range(int(first), min(int(last or first), int(first) + _LONGEST_RANGE) + 1)
    return numbers


def _end_of(claim: Sentence, text: str) -> int:
    """Past what closes its bold type."""
    closing = _CLOSES.match(text, claim.end)
    return closing.end() if closing else claim.end

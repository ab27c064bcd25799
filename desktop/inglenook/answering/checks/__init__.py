"""Step 5: check the answer. A new check is one file here, and one line in a list below.

A check can say that something is not in the sources. It cannot say that an answer is right: a
true figure in the wrong place passes.
"""

import re
from dataclasses import replace
from functools import reduce
from itertools import islice

from inglenook.answering.checks.check import Answer, Corrector, Doubter, Fix, Unfound
from inglenook.answering.checks.evidence import Evidence
from inglenook.answering.checks.invented_numbers import from_invented_numbers
from inglenook.answering.checks.miscopied import miscopied
from inglenook.answering.checks.repeats import repeats_of
from inglenook.answering.checks.sentences import keys_of
from inglenook.answering.checks.table_totals import table_totals
from inglenook.answering.checks.ties import likeliest_sources, ties_of, with_right_marks
from inglenook.answering.checks.unfound_figures import unfound_figures
from inglenook.answering.checks.unfound_names import unfound_names
from inglenook.answering.checks.unfound_quotations import unfound_quotations
from inglenook.answering.checks.written_sums import written_sums
from inglenook.common.phrases import Say
from inglenook.store.marks import Marks
from inglenook.store.parts import Correction, Doubt, Parts, Passage, Text

CORRECTORS: list[Corrector] = [miscopied, written_sums, table_totals]
DOUBTERS: list[Doubter] = [unfound_figures, unfound_names, unfound_quotations]

_LONGEST = 30_000  # characters of an answer that are checked
_MOST_FINDINGS = 60
_ON_THE_SUBJECT = 0.3  # the share of the words of a question and its answer that the sources have


def checked(parts: Parts, evidence: Evidence, marks: Marks, *, is_whole: bool = True) -> Parts:
    """Unless the answer `is_whole`, its last word may be cut short."""
    done = list(parts)
    texts = {number: part for number, part in enumerate(parts) if isinstance(part, Text)}
    for number, part in texts.items():
        is_last = number == max(texts)
        cut = len(re.sub(r"\S*\s*\Z", "", part.text[-80:])) + len(part.text[:-80])
        end = min(cut if is_last and not is_whole else len(part.text), _LONGEST)
        text = _with_doubted_results(_corrected(Text(part.text[:end]), evidence), evidence)
        text = _with_sources(text, evidence, marks, is_last)
        if end < len(part.text):  # a mark would stand in the middle of a sentence
            ties = (
                replace(t, at=None) if t.at == len(text.text.rstrip()) else t for t in text.ties
            )
            text = replace(text, ties=tuple(ties))
        done[number] = replace(text, text=text.text + part.text[end:])
    return tuple(done)


def _corrected(text: Text, evidence: Evidence) -> Text:
    """One at a time, since a later sum may build on an earlier one."""
    fixes = list[Fix]()
    for _ in range(_MOST_FINDINGS):
        answer = Answer(text.text)
        found = (fix for corrector in CORRECTORS for fix in corrector(answer, evidence))
        fixes = sorted(fix for fix in found if fix.words != text.text[fix.start : fix.end])
        if not (first := next((fix for fix in fixes if fix.is_sure), None)):
            break
        for fix in reversed([first, *repeats_of(first, answer, evidence)]):
            text = _with_fix(text, fix)
        fixes = []
    text = reduce(_with_fix, fixes[:_MOST_FINDINGS], text)
    kept = (each for each in text.corrections if each.was != text.text[each.start : each.end])
    return replace(text, corrections=tuple(sorted(kept, key=lambda each: each.start)))


def _with_fix(text: Text, fix: Fix) -> Text:
    if fix.is_sure:
        return text.corrected(fix.start, fix.end, fix.words, fix.why)
    if not _is_free(text, fix.start, fix.end):
        return text
    doubt = Doubt(fix.start, fix.end, Say.DOES_NOT_ADD_UP(), fix.words)
    return replace(text, doubts=(*text.doubts, doubt))


def _with_doubted_results(text: Text, evidence: Evidence) -> Text:
    for found in islice(from_invented_numbers(Answer(text.text), evidence), _MOST_FINDINGS):
        if _is_free(text, found.start, found.end):
            doubt = Doubt(found.start, found.end, Say.FROM_INVENTED_NUMBER())
            text = replace(text, doubts=(*text.doubts, doubt))
    return text


def _is_free(text: Text, start: int, end: int) -> bool:
    taken: list[Doubt | Correction] = [*text.doubts, *text.corrections]
    return all(each.end <= start or end <= each.start for each in taken)


def _with_sources(text: Text, evidence: Evidence, marks: Marks, is_last: bool) -> Text:
    if not evidence.sources:
        return text
    text = with_right_marks(text, evidence, marks)
    answer = Answer(text.text)
    said = evidence.question_keys | keys_of(answer.prose)
    is_on_the_subject = len(said & evidence.holders.keys()) >= _ON_THE_SUBJECT * len(said)
    ties = ties_of(answer, evidence, marks)
    if not (evidence.is_surely_about_sources or is_on_the_subject or ties):
        return text
    if is_last and not ties:
        ties = likeliest_sources(answer, evidence, marks)
    for found in (each for doubter in DOUBTERS for each in doubter(answer, evidence)):
        if _is_free(text, found.start, found.end) and (not evidence.has_more or found.nearest):
            text = replace(text, doubts=(*text.doubts, _doubt(found, answer, evidence)))
        if len(text.doubts) >= _MOST_FINDINGS:
            break
    doubts = sorted(text.doubts, key=lambda each: each.start)
    return replace(text, ties=tuple(ties), doubts=tuple(doubts))


def _doubt(found: Unfound, answer: Answer, evidence: Evidence) -> Doubt:
    words = answer.text[found.start : found.end]
    say = Say.NOT_IN_FILES
    if not all(Passage.at(each.citation.url) for each in evidence.sources):
        say = Say.NOT_IN_SOURCES
    elif not any(words in each.text for each in evidence.sources):
        alone = re.compile(rf"{re.escape(words)}(?<![\w.,]{re.escape(words)})(?!\w|[.,]\d)")
        say = Say.NOT_IN_PART_READ if any(map(alone.search, evidence.unread)) else say
    return Doubt(found.start, found.end, say(), found.nearest, found.sentence)

"""Step 5: check the answer. A new check is one file here, and one line in a list below.

A check can say that something is not in the sources. It cannot say that an answer is right: a
true figure in the wrong place passes.
"""

import re
from dataclasses import replace

from inglenook.answering.checks.check import Answer, Corrector, Doubter, Fix, Unfound
from inglenook.answering.checks.evidence import Evidence
from inglenook.answering.checks.figures import figures_in
from inglenook.answering.checks.miscopied import miscopied
from inglenook.answering.checks.sentences import keys_of
from inglenook.answering.checks.table_totals import table_totals
from inglenook.answering.checks.ties import likeliest_sources, ties_of, with_right_marks
from inglenook.answering.checks.unfound_figures import unfound_figures
from inglenook.answering.checks.unfound_names import unfound_names
from inglenook.answering.checks.unfound_quotations import unfound_quotations
from inglenook.answering.checks.written_sums import written_sums
from inglenook.common.phrases import Say
from inglenook.store.marks import Marks
from inglenook.store.parts import Doubt, Parts, Passage, Text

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
        text = _with_sources(_corrected(Text(part.text[:end]), evidence), evidence, marks, is_last)
        done[number] = replace(text, text=text.text + part.text[end:])
    return tuple(done)


def _corrected(text: Text, evidence: Evidence) -> Text:
    """One at a time, since a later sum may build on an earlier one."""
    for _ in range(_MOST_FINDINGS):
        answer = Answer(text.text)
        fixes = (fix for corrector in CORRECTORS for fix in corrector(answer, evidence))
        if not (
            fix := min((f for f in fixes if f.words != text.text[f.start : f.end]), default=None)
        ):
            break
        for each in reversed([fix, *_repeats(fix, answer, evidence)]):
            text = text.corrected(*each)
    kept = (each for each in text.corrections if each.was != text.text[each.start : each.end])
    return replace(text, corrections=tuple(sorted(kept, key=lambda each: each.start)))


def _repeats(fix: Fix, answer: Answer, evidence: Evidence) -> list[Fix]:
    """Of the wrong figure, further on."""
    wrong = answer.text[fix.start : fix.end]
    is_given = any(f.text == wrong for each in evidence.sentences for f in each.figures)
    figures = [each for each in figures_in(answer.without_code) if each.text == wrong]
    is_operand = any(
        re.match(r"\D{0,3} ?[-+×*÷/|]", answer.text[f.end :]) for f in figures if f.end < fix.start
    )
    if is_given or is_operand or len(wrong) < 2:
        return []
    return [
        fix._replace(start=f.start, end=f.end)
        for f in figures
        if f.start >= fix.end and "|" not in answer.text[f.end : f.end + 6]
    ]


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
    doubts = list[Doubt]()
    for found in (each for doubter in DOUBTERS for each in doubter(answer, evidence)):
        taken = [(e.start, e.end) for e in doubts] + [(e.start, e.end) for e in text.corrections]
        is_apart = all(end <= found.start or found.end <= start for start, end in taken)
        if is_apart and (not evidence.has_more or found.nearest):
            doubts.append(_doubt(found, answer, evidence))
    doubts = sorted(doubts, key=lambda each: each.start)[:_MOST_FINDINGS]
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

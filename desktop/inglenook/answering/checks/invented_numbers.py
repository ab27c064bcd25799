"""Doubting a result whose sum has a number from nowhere.

A sum may have constants. So it must also leave out a number of the question, or be about files.
"""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import combinations

from inglenook.answering.checks.check import Answer, Unfound
from inglenook.answering.checks.evidence import Evidence
from inglenook.answering.checks.figures import Form
from inglenook.answering.checks.sentences import sentences_of
from inglenook.common.dates import dates_in
from inglenook.common.languages import plain
from inglenook.tools.calculator.miscopied_dates import miscopied_date
from inglenook.tools.calculator.numerals import numerals_in, values_of

_USUAL = frozenset(map(Decimal, [*range(13), 24, 30, 52, 60, 100, 365, 1000, 3600, "0.5", "0.25"]))
_FACTORS = (1, 60, 100, 1000)  # between units, and of a percentage
_MOST_CHARACTERS, _FEW = 5000, 60
_PLAIN = re.compile(r"-?(\d{1,15}(?:\.\d{1,30})?)(?: [a-z]+)?")  # perhaps of days
_ROUNDED_FROM = 100  # below that, a whole number is more likely something else


def from_invented_numbers(answer: Answer, evidence: Evidence) -> Iterator[Unfound]:
    results = list(_spoilt(evidence)) if evidence.calculations and not evidence.has_more else []
    values = [value for result in results for value in _value_of(result)]
    rounded = {round(each) for each in values if each > _ROUNDED_FROM}
    days = [each.day for result in results for each in dates_in(plain(result))]
    for claim in answer.claims if results else ():
        dates = (each for each in claim.dates if any(map(each.day.meets, days)))
        figures = (f for f in claim.figures if any(map(f.rounds, values)) or f.values & rounded)
        for start, end in (
            *((d.start, d.end) for d in dates),
            *((f.start, f.end) for f in figures),
        ):
            yield Unfound(claim.start + start, claim.start + end)


def _spoilt(evidence: Evidence) -> Iterator[str]:
    operands = [list(map(_readings, numerals_in(each))) for each, _ in evidence.calculations]
    used = {value for numbers in operands for readings in numbers for value in readings}
    is_suspect = (evidence.sources and evidence.is_surely_about_sources) or not all(
        used & _forms(each) for each in _asked(evidence.question)
    )
    given, texts = _given(evidence), [evidence.question, *(s.text for s in evidence.sources)]
    for numbers, (expression, result) in zip(operands, evidence.calculations, strict=True):
        is_invented = is_suspect and not all(each & given for each in numbers)
        if is_invented or miscopied_date(expression, texts):
            yield result
        else:
            given |= _forms(
                each for value in _value_of(result) for each in (value, round(value, 2))
            )


def _value_of(result: str) -> list[Decimal]:
    return [Decimal(found[1])] if (found := _PLAIN.fullmatch(result)) else []


def _given(evidence: Evidence) -> set[Decimal]:
    """A model may add or multiply two of a few numbers in its head."""
    results = {result for _, result in evidence.calculations}
    others = (s for s in evidence.other_sentences if s.text.removeprefix("About ") not in results)
    sentences = [*others, *(each for source in evidence.sources for each in source.sentences)]
    values = {value for each in sentences for figure in each.all_figures for value in figure.values}
    pairs = combinations(values, 2) if len(values) <= _FEW else ()
    return _forms(values) | _USUAL | {each for a, b in pairs for each in (a + b, a * b)}


def _asked(question: str) -> Iterator[frozenset[Decimal]]:
    for sentence in sentences_of(question[:_MOST_CHARACTERS]):
        for figure in sentence.figures:
            if figure.form is Form.DIGITS and figure.value > 1:
                yield figure.values


def _readings(numeral: str) -> set[Decimal]:
    """In sum(1,200), the comma may part two numbers."""
    return {value for each in (numeral, *numeral.split(",")) for value in values_of(each).values()}


def _forms(values: Iterable[Decimal]) -> set[Decimal]:
    """As a sum may have them: 19% as 0.19, 1.19 or 0.81, and 90 minutes as 1.5."""
    forms = set[Decimal]()
    for value in values:
        forms |= {each for factor in _FACTORS for each in (value * factor, value / factor)}
        forms |= {1 + value / 100, 1 - value / 100, 100 - value, 100 + value}
    return forms

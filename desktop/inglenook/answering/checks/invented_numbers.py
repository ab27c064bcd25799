"""Doubting a result whose sum has a number from nowhere.

A sum may have constants. So it must also leave out a number of the question, or be about files.
"""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import combinations

from inglenook.answering.checks.check import Answer, Unfound
from inglenook.answering.checks.evidence import Evidence
from inglenook.answering.checks.figures import Form, figures_in
from inglenook.answering.checks.sentences import sentences_of
from inglenook.tools.calculator.numerals import numerals_in, values_of

_USUAL = frozenset(map(Decimal, [*range(13), 24, 30, 52, 60, 100, 365, 1000, 3600, "0.5", "0.25"]))
_FACTORS = (1, 60, 100, 1000)  # between units, and of a percentage
_MOST_CHARACTERS, _FEW = 5000, 60
_LONGEST = 20  # characters of a result
_ROUNDED_FROM = 100  # below that, a whole number is more likely something else


def from_invented_numbers(answer: Answer, evidence: Evidence) -> Iterator[Unfound]:
    calculations = [each for each in evidence.calculations if len(each[1]) <= _LONGEST]
    if evidence.has_more or not calculations:
        return
    operands = [[_readings(each) for each in numerals_in(sum_)] for sum_, _ in calculations]
    used = {value for numbers in operands for readings in numbers for value in readings}
    is_about_files = evidence.sources and evidence.is_surely_about_sources
    if not is_about_files and all(used & _forms(each) for each in _asked(evidence.question)):
        return
    given, spoilt = _given(evidence), set[Decimal]()
    for numbers, (_, result) in zip(operands, calculations, strict=True):
        if all(each & given for each in numbers):
            given |= _forms([Decimal(result), round(Decimal(result), 2)])
        else:
            spoilt.add(Decimal(result))
    for figure in figures_in(answer.prose[:_MOST_CHARACTERS]):
        rounded = {round(each) for each in spoilt if each > _ROUNDED_FROM}
        if any(map(figure.rounds, spoilt)) or figure.values & rounded:
            yield Unfound(figure.start, figure.end)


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

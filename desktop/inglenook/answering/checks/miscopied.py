"""Correcting a calculated number that a model has got slightly wrong in its answer."""

import re
from collections.abc import Iterator
from decimal import Decimal
from difflib import SequenceMatcher

from inglenook.answering.checks.check import Answer, Fix
from inglenook.answering.checks.evidence import Evidence
from inglenook.answering.checks.figures import PERCENT, Figure, Form, figures_in, written_like
from inglenook.common.phrases import Say
from inglenook.tools.calculator.locale_marks import Marks
from inglenook.tools.calculator.meaning import Reader, Sources
from inglenook.tools.calculator.numerals import (
    is_ambiguous,
    numerals_in,
    value_to,
    values_of,
    with_decimal_mark,
)

_FEWEST_DIGITS, _ALIKE = 4, 0.75
_MOST_CHARACTERS, _MOST_GIVEN = 5000, 20


def miscopied(answer: Answer, evidence: Evidence) -> Iterator[Fix]:
    """Only where the result itself is missing, even rounded, and something like it is there."""
    if not evidence.results:
        return
    figures = [f for f in figures_in(answer.prose[:_MOST_CHARACTERS]) if f.form is Form.DIGITS]
    written, question = [each.text for each in figures], evidence.question[:_MOST_CHARACTERS]
    given = (figure.text for sentence in evidence.sentences for figure in sentence.figures)
    known = [*evidence.results, *numerals_in(" ".join(evidence.sums)), *given]
    is_in_doubt = any(map(is_ambiguous, numerals_in(question)))
    unexplained = [
        each.text for each in figures[: _MOST_GIVEN * 3] if not _follows(each, figures, known)
    ]
    for result in evidence.results:
        wrong, right = _with_wrong_digits(result, written, unexplained, known), ""
        marks = Reader(" ".join(evidence.sums), Sources([question])).marks
        if wrong and is_ambiguous(wrong) and Decimal(result) < 1000:
            right = with_decimal_mark(result, marks)
        if is_in_doubt and not wrong:
            wrong = _with_wrong_size(result, [n for n in written if n not in known], marks)
            right = with_decimal_mark(result, marks)
        for each in (figure for figure in figures if figure.text == wrong and figure.scale == 1):
            exact = Decimal(result)
            shown = round(exact, max(-int(each.step.as_tuple().exponent), 2))
            words = right or written_like(
                each.text, exact if len(result) < 12 or exact == shown else shown
            )
            yield Fix(each.start, each.end, words, Say.RESULT_CORRECTED())


def _follows(figure: Figure, said: list[Figure], known: list[str]) -> bool:
    """The model went a step further, as from a balance to the interest in it."""
    given = {value for each in ("1", *known[:_MOST_GIVEN]) for value in values_of(each).values()}
    others = given.union(*(each.values for each in said[:_MOST_GIVEN] if each.text != figure.text))
    scale = 100 if figure.unit == PERCENT else 1
    pairs = ((a, b) for a in given for b in others if b != 1 or scale > 1)
    return any(figure.rounds(scale * each) for a, b in pairs for each in (a + b, abs(a - b)))


def _with_wrong_digits(
    result: str, written: list[str], unexplained: list[str], known: list[str]
) -> str | None:
    if len(_digits(result)) < _FEWEST_DIGITS or any(_is_it(each, result) for each in written):
        return None
    for number in unexplained:
        is_alike = SequenceMatcher(None, _digits(number), _digits(result)).ratio() >= _ALIKE
        if is_alike and not any(_is_it(number, other) for other in known):
            return number
    return None


def _with_wrong_size(result: str, written: list[str], marks: Marks) -> str | None:
    """To someone who writes 1.200 for 1200, both 14.4 and 14,400 are a thousand times too small."""
    exact, values = Decimal(result), {number: value_to(marks, number) for number in written}
    if exact in values.values():
        return None
    return next((n for n, value in values.items() if value in (exact / 1000, exact * 1000)), None)


def _digits(number: str) -> str:
    return re.sub(r"\D", "", number)


def _is_it(written: str, result: str) -> bool:
    """In any country's notation, and perhaps rounded or as a percentage."""
    mine, exact = (_digits(each).strip("0") for each in (written, result))
    if not mine or len(mine) > len(exact):
        return mine == exact
    start = int(exact[: len(mine)])
    return mine in (str(start).rstrip("0"), str(start + 1).rstrip("0")) and (
        mine == exact or len(mine) < len(exact)
    )

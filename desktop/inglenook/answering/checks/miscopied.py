"""Noticing that a model has got a calculated number slightly wrong in its answer."""

import re
from collections.abc import Iterator
from decimal import Decimal
from difflib import SequenceMatcher

from inglenook.answering.checks.check import Doubt
from inglenook.common.phrases import Say
from inglenook.store.parts import ToolUse
from inglenook.store.records import Message
from inglenook.tools.calculator.locale_marks import Marks
from inglenook.tools.calculator.meaning import Reader, Sources
from inglenook.tools.calculator.numerals import (
    is_ambiguous,
    numerals_in,
    value_to,
    with_decimal_mark,
)
from inglenook.tools.calculator.sources import results_in

_NUMBER = re.compile(r"\d+(?:[.,]\d+|[ '\xa0\u202f]\d{3}\b)*")
_FEWEST_DIGITS, _ALIKE = 4, 0.75
_MOST_CHARACTERS = 5000


def miscopied(answer: Message, asked: Message) -> Iterator[Doubt]:
    """Only where the result itself is missing, even rounded, and something like it is there."""
    if not (results := dict(results_in(answer))):
        return
    written = _NUMBER.findall(answer.content[:_MOST_CHARACTERS])
    given = f"{asked.content} {answer.context} {[use.arguments for use in answer.tool_uses]}"
    known = [*results, *_NUMBER.findall(given[: 4 * _MOST_CHARACTERS])]
    question = asked.content[:_MOST_CHARACTERS]
    is_in_doubt = any(map(is_ambiguous, numerals_in(question)))
    for result, part in results.items():
        reader = Reader(
            str(part.arguments) if isinstance(part, ToolUse) else "", Sources([question])
        )
        wrong = _with_wrong_digits(result, written, known)
        if is_in_doubt and not wrong:
            wrong = _with_wrong_size(result, [n for n in written if n not in known], reader.marks)
        if wrong:
            shown = with_decimal_mark(result, reader.marks) if "." in result else result
            yield Doubt(wrong, Say.MISCOPIED(written=wrong, result=shown))


def _with_wrong_digits(result: str, written: list[str], known: list[str]) -> str | None:
    if len(_digits(result)) < _FEWEST_DIGITS or any(_is_it(each, result) for each in written):
        return None
    for number in written:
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

"""Correcting a sum that an answer writes out, such as 17 × 23 = 381."""

import re
from collections.abc import Iterator
from decimal import Decimal, InvalidOperation
from itertools import product

from inglenook.answering.checks.check import Answer, Fix
from inglenook.answering.checks.evidence import Evidence
from inglenook.answering.checks.figures import NUMERAL, SIGNS, written_like
from inglenook.common.errors import InglenookError
from inglenook.common.phrases import Say
from inglenook.tools.calculator.locale_marks import COMMA, POINT, Marks
from inglenook.tools.calculator.numerals import values_of

_MONEY = rf"(?:\\?[{SIGNS}])"
_TERM = rf"\(*{_MONEY}?(?:{NUMERAL})(?: ?{_MONEY}|\\?%)?\)*"
_OPERATOR = r"(?: ?(?:[+×÷/−·]|\\?\*(?!\*)|\\times|\\cdot|\\div) ?| [-–x] )"
_SUM = re.compile(
    rf"(?P<sum>{_TERM}(?:{_OPERATOR}{_TERM}){{1,30}})\** ?= ?\**{_MONEY}?(?P<result>{NUMERAL})"
)
# Then it is only a part of a sum, or it is quoted.
_GOES_ON_BEFORE = re.compile(r"(?:[\w^_.,√!“\"'„}/−-]|(?:[\d+×÷/−·^–]|[\w)] [-*x]|\\[a-z]+) +)\Z")
_GOES_ON_AFTER = re.compile(rf"[\w^!:/(]|{_MONEY}?\**(?:{_OPERATOR}| ?-)[({SIGNS}\\]*\w| \d")
_A_WORD_AFTER = re.compile(r"\** ?[(\\]?(?:[^\W\d]|%)")
_AS_PYTHON = {"×": "*", "x": "*", "·": "*", "÷": "/", "−": "-", "–": "-", "%": "/100"}


def written_sums(answer: Answer, evidence: Evidence) -> Iterator[Fix]:
    text = answer.without_code
    for line in re.finditer(r"(?m)^.{0,500}=.*", text) if "=" in text else ():
        for found in _SUM.finditer(text, *line.span()):
            before = text[max(found.start() - 9, line.start()) : found.start()]
            if _GOES_ON_BEFORE.search(before) or _GOES_ON_AFTER.match(text, found.end()):
                continue
            has_unit = bool(_A_WORD_AFTER.match(text, found.end()))
            right = _right_result(found["sum"], found["result"], has_unit=has_unit)
            if right and not _was_given(found[0], evidence):
                yield Fix(*found.span("result"), right, Say.SUM_CORRECTED())


def _was_given(written: str, evidence: Evidence) -> bool:
    """Then the answer may be telling what is wrong with it."""
    digits = re.findall(r"\d+", written)
    pattern = re.compile(r"(?<!\d)" + r"\D{1,24}".join(digits) + r"(?!\d)")
    texts = (evidence.question, *evidence.told, *(source.text for source in evidence.sources))
    return any(map(pattern.search, texts))


def _right_result(expression: str, result: str, *, has_unit: bool) -> str:
    """Empty if it is right by any fair reading, or cannot be judged."""
    is_binary = not re.search("[2-9]", expression + result) and len(result) > 1
    is_mark_up = "%" in expression and re.search(r"[-+−–]", expression)  # 80 + 15%
    exact = [
        each for each in (_value(expression, marks) for marks in (POINT, COMMA)) if each is not None
    ]
    if is_binary or is_mark_up or not (exact and (stated := set(values_of(result).values()))):
        return ""
    has_division = re.search(r"[/÷]|\\div", expression)
    powers = [Decimal(10) ** n for n in range(-9, 10)] if has_unit else [Decimal(1)]
    for value, right, power in product(stated, exact, powers):
        step = Decimal(1).scaleb(int(value.as_tuple().exponent))
        if abs(right * power - value) < step:
            return ""
    right, value = min(product(exact, stated), key=lambda pair: abs(pair[0] - pair[1]))
    # Before a word, it may be in other units: 30 + 45 = 1 hour and 15 minutes.
    if right < 0 or (has_unit and not right / 2 < value < right * 2):
        return ""
    if has_division and right != round(right, 4):
        right = round(right, max(-int(value.as_tuple().exponent), 2))
    return written_like(result, right)


def _value(expression: str, marks: Marks) -> Decimal | None:
    from inglenook.tools.calculator.evaluation import calculate

    plainly = re.sub(r"\\times|\\cdot", "*", expression.replace("\\div", "/"))
    plainly = re.sub(rf"[\\{SIGNS}]", "", plainly).translate(str.maketrans(_AS_PYTHON))
    try:
        plainly = re.sub(NUMERAL, lambda found: f"{values_of(found[0])[marks]:f}", plainly)
        plainly = plainly.removeprefix("(" * (plainly.count("(") - plainly.count(")")))
        return Decimal(calculate(plainly).text)
    except (KeyError, InglenookError, InvalidOperation):
        return None

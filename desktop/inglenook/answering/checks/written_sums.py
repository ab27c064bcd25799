"""Correcting a sum that an answer writes out, such as 17 × 23 = 381.

A wrong correction is worse than none. What is only the end of a sum, or is right by some fair
reading, is left. What may be wrong on purpose, as in a quiz, is doubted.
"""

import re
from collections.abc import Iterator
from decimal import Decimal, InvalidOperation

from inglenook.answering.checks.check import Answer, Fix
from inglenook.answering.checks.evidence import Evidence
from inglenook.answering.checks.figures import SIGNS, figures_in, spelt_in, written_like
from inglenook.answering.checks.slips import adds_up_as_times, is_a_slip
from inglenook.common.errors import InglenookError
from inglenook.common.numbers import CJK
from inglenook.common.phrases import Say
from inglenook.tools.calculator.locale_marks import COMMA, POINT, Marks
from inglenook.tools.calculator.numerals import NUMERAL, values_of

_MONEY = rf"(?:\\?[{SIGNS}])"
_TERM = rf"\(*{_MONEY}?(?:{NUMERAL})(?: ?{_MONEY}|\\?%)?\)*"
_TIMES = r"(?: ?(?:[×·]|\\?\*(?!\*)|\\times|\\cdot) ?| x )"
_OPERATOR = rf"(?:{_TIMES}| ?(?:[+＋÷/−]|\\div) ?| [-–] )"
_ONLY_TIMES = rf"{_TERM}(?:{_TIMES}{_TERM})+"
_UNIT = r"(?: (?!x )[^\W\d]{2,12})"
_SUM = re.compile(
    rf"(?P<sum>{_TERM}(?:{_OPERATOR}{_TERM}){{1,30}}|(?P<of_units>{_TERM}{_UNIT}?{_TIMES}{_TERM}{_UNIT}?))"
    rf"\** ?[=＝] ?\**{_MONEY}?(?P<result>{NUMERAL})"
)
_LETTER = rf"[^\W{CJK}]"
# Then it is only a part of a sum, or it is quoted.
_GOES_ON_BEFORE = re.compile(
    rf"(?:{_LETTER}|[\^.,√!“\"'„}}/−–-]"
    r"|(?:[\d+×÷/−·^–]|[\w)] [-*x]|\d (?:[:%]|\*\*)|\\[a-z]+) +)\Z"
)
_GOES_ON_AFTER = re.compile(
    rf"{_LETTER}|[\^!:/({{…]|\\[,;! ]\d|\\frac"
    rf"|{_MONEY}?\**(?:{_OPERATOR}| ?-)[({SIGNS}\\]*\w| [\d¼-¾]"
)
_A_WORD_AFTER = re.compile(r"\** ?[(\\]?(?:[^\W\d]|%)")
_LABEL = re.compile(r"[\W_]*(?:(?:[^\W\d]+ ?)?\d{1,2}\**[.):：]\**(?!\d))?")  # “2.”, “Step 2:”
_CLAUSE_END = re.compile(r"[,;:.!?] |[，；：。=]")
_AS_PYTHON = {"×": "*", "x": "*", "·": "*", "÷": "/", "−": "-", "–": "-", "＋": "+", "%": "/100"}
_MOST_DECIMALS = 10
_UP_TO_TEN = frozenset(map(str, range(11)))


def written_sums(answer: Answer, evidence: Evidence) -> Iterator[Fix]:
    text = answer.without_code
    for line in re.finditer(r"(?m)^.{0,500}[=＝].*", text) if re.search("[=＝]", text) else ():
        start = line.start() + (label.end() if (label := _LABEL.match(line[0])) else 0)
        for found in _SUM.finditer(text, *line.span()):
            before = text[max(found.start() - 9, line.start()) : found.start()]
            if _GOES_ON_BEFORE.search(before):
                continue
            lead = text[max(start, found.start() - 200) : found.start()]
            if _GOES_ON_AFTER.match(text, found.end()) or _has_figure(lead):
                continue
            if (right := _right_result(found)) and not _was_given(found[0], evidence):
                is_sure = _is_surely_unmeant(found, right, lead)
                yield Fix(*found.span("result"), right, Say.SUM_CORRECTED(), is_sure)


def _has_figure(lead: str) -> bool:
    """As in “2 tickets at $15 + $5”, where the sum begins earlier."""
    text = _CLAUSE_END.split(_SUM.sub("=", lead))[-1]
    return bool(re.search(r"\d", text)) or any(each.value > 1 for each, _ in spelt_in(text))


def _is_surely_unmeant(found: re.Match[str], right: str, lead: str) -> bool:
    text, operands = found.string, re.findall(NUMERAL, found["sum"])
    is_trivial = all(each in _UP_TO_TEN for each in (*operands, found["result"])) and not re.search(
        _TIMES, found["sum"]
    )
    is_set_right = any(each.text == right for each in figures_in(text) if right not in operands)
    is_asked = not lead.strip() and re.search(r"[?？]\W*\n", text[: found.start()])
    others = set(
        re.findall(r"\b\d\d?\b(?![.,]\d)", _SUM.sub("", re.split(r"[.!?] ", lead)[-1]))
    )  # “In base 8,”
    is_round = (
        re.search(r"[1-9][.,]?00[.,0]*\Z", found["result"])
        and is_a_slip(found["result"], right)
        and not right.endswith("0")
    )
    if is_trivial or is_round or is_set_right or is_asked or others.difference(operands):
        return False
    # After a word, it may be the half, the root or the mean of what is written.
    follows_a_word = re.search(r"[^\W\d] ?\Z", lead) and not re.fullmatch(_ONLY_TIMES, found["sum"])
    return not follows_a_word or is_a_slip(found["result"], right)


def _was_given(written: str, evidence: Evidence) -> bool:
    """Then the answer may be telling what is wrong with it."""
    digits = re.findall(r"\d+", written)
    pattern = re.compile(r"(?<!\d)" + r"\D{1,24}".join(digits) + r"(?!\d)")
    texts = (evidence.question, *evidence.told, *(source.text for source in evidence.sources))
    return any(map(pattern.search, texts))


def _right_result(found: re.Match[str]) -> str:
    """Empty if it is right by any fair reading, or cannot be judged."""
    expression, result = re.sub(_UNIT, "", found["sum"]), found["result"]
    has_unit = bool(_A_WORD_AFTER.match(found.string, found.end()) or found["of_units"])
    exact = {m: value for m in (POINT, COMMA) if (value := _value(expression, m)) is not None}
    stated = values_of(result)
    if not exact.keys() & stated.keys() or _cannot_be_judged(found):
        return ""
    for marks, right in exact.items():
        leeway = abs(right) * _rounding_of(expression, marks)
        for value in stated.values():
            step = Decimal(1).scaleb(int(value.as_tuple().exponent))
            powers = (Decimal(10) ** n for n in (range(-9, 10) if has_unit else [0]))
            if any(abs(right * power - value) < step + leeway * power for power in powers):
                return ""
    # 1,540 is seldom a decimal.
    value, right = max((stated[marks], exact[marks]) for marks in exact.keys() & stated.keys())
    if re.search(r"[/÷]|\\div", expression) and right != round(right, 4):
        right = round(right, max(-int(value.as_tuple().exponent), 2))
    words = written_like(result, right)
    # It may be in other units, as in 30 + 45 = 1 hour, or no sum at all, as in 24/7 or 18 - 24.
    may_be_else = has_unit or re.fullmatch(r"[\d.,]+(?:/| [-–] )[\d.,]+", expression)
    return "" if right < 0 or (may_be_else and not is_a_slip(result, words)) else words


def _cannot_be_judged(found: re.Match[str]) -> bool:
    expression, result = found["sum"], found["result"]
    is_binary = not re.search("[2-9]", expression + result) and len(result) > 1
    is_mark_up = "%" in expression and re.search(r"[-+−–]", expression)  # 80 + 15%
    has_fractions = re.search(r"÷|\\div", expression) and "/" in expression
    is_exchanged = len(set(found[0]).intersection(SIGNS)) > 1
    is_a_float = re.search(rf"[.,]\d{{{_MOST_DECIMALS}}}", result)
    terms = re.findall(r"(?:[-−–] )?[\d.,]+", expression)
    is_time = not re.search(rf"{_TIMES}|[/÷{SIGNS}]", expression) and adds_up_as_times(
        terms, result
    )
    return any([is_binary, is_mark_up, has_fractions, is_exchanged, is_a_float, is_time])


def _rounding_of(expression: str, marks: Marks) -> Decimal:
    """The share by which a product may be off, since 3.14 or 16.67 was rounded for show."""
    values = (values_of(each)[marks] for each in re.findall(NUMERAL, expression))
    rounded = (
        Decimal("0.5").scaleb(int(exponent)) / each
        for each in values
        if int(exponent := each.as_tuple().exponent) < -1 and each.as_tuple().digits[-1]
    )
    return sum(rounded, Decimal(0)) if re.search(rf"{_TIMES}|[/÷]", expression) else Decimal(0)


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

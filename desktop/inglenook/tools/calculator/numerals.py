"""Numbers in running text, where a point or a comma may mark either decimals or thousands."""

import re
from collections.abc import Collection, Iterator
from decimal import Decimal

from inglenook.tools.calculator.locale_marks import COMMA, POINT, Marks

GAP = r"[ '’\u00a0\u202f\u2009]"  # between thousands
NUMERAL = rf"(?<![\d.,])\d{{1,3}}(?:{GAP}\d{{3}})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,]\d+)*"
_NUMERAL = re.compile(NUMERAL)
_READABLE = {
    marks: re.compile(
        rf"(\d+|[1-9]\d{{0,2}}([{marks.thousands}]|{GAP})(\d\d\2)*\d{{3}}(\2\d{{3}})*)"
        rf"([{marks.decimal}]\d+)?"
    )
    for marks in (POINT, COMMA)
}
_TIME_OR_DATE = re.compile(r"([0-2]?\d|3[01])\.([0-5]\d|\d(?=\.))")
_MONEY_SIGNS = frozenset("$€£¥₹")
_LONGEST = 100


def numerals_in(text: str) -> list[str]:
    return [each for each in _NUMERAL.findall(text) if len(each) <= _LONGEST]


def values_of(numeral: str) -> dict[Marks, Decimal]:
    """By each pair of marks that it can be read with."""
    return {
        marks: Decimal(re.sub(rf"[^\d{marks.decimal}]", "", numeral).replace(",", "."))
        for marks, pattern in _READABLE.items()
        if pattern.fullmatch(numeral)
    }


def is_ambiguous(numeral: str) -> bool:
    return len(set(values_of(numeral).values())) > 1


def value_to(marks: Marks, numeral: str) -> Decimal | None:
    """To someone who writes numbers with these marks."""
    if not (values := values_of(numeral).values()):
        return None
    # Where its mark has no use at all, as a point has in France, only thousands end in 0.
    has_thousands = marks.decimal not in numeral and (
        marks.thousands in numeral or numeral.endswith("0")
    )
    return max(values) if has_thousands else min(values)


def marks_shown_by(text: str, used: Collection[Decimal] = ()) -> Marks | None:
    """If its numbers agree on them. `used` are those known to be amounts."""
    shown = set(_each_shown(text, used))
    return shown.pop() if len(shown) == 1 else None


def _each_shown(text: str, used: Collection[Decimal]) -> Iterator[Marks]:
    for found in _NUMERAL.finditer(text):
        if len(values := values_of(found[0])) != 1:
            continue
        ((marks, value),) = values.items()
        start, end = found.span()
        before, after = text[max(start - 2, 0) : start], text[end : end + 2]
        if "," in found[0] and before[-1:] + after[:1] in ("()", "[]"):  # the pair (3,4)
            continue
        clock = _TIME_OR_DATE.match(text, start)
        is_in_doubt = before[-1:].isalpha() or (clock and clock.end() == end)  # v2.5, 9.30, 24.12.
        if not is_in_doubt or value in used or _MONEY_SIGNS.intersection(before + after):
            yield marks


def plain(value: Decimal) -> str:
    """As Python reads it, with no zeros to spare."""
    digits = format(value, "f")
    return digits.rstrip("0").rstrip(".") if "." in digits else digits


def with_decimal_mark(text: str, marks: Marks) -> str:
    """`text` has plain numbers, and commas only between the items of a list."""
    if marks.decimal != ",":
        return text
    changed = re.sub(r"(?<![\d.])(\d*)\.(\d+)(?!\.?\d)", lambda m: f"{m[1] or 0},{m[2]}", text)
    return text if changed == text else changed.replace(", ", "; ")

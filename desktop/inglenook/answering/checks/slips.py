"""Telling a slip from a figure that was meant in another way."""

import re
from collections.abc import Sequence
from decimal import Decimal

from inglenook.tools.calculator.numerals import values_of

_NEAR = Decimal("0.15")
_TIME = re.compile(r"([-−–] ?)?(\d\d?)[.,]([0-5]\d)")


def is_a_slip(wrong: str, right: str) -> bool:
    """It is near the right one, or has its digits in another order."""
    stated, exact = (max(values_of(each).values(), default=Decimal(0)) for each in (wrong, right))
    return abs(stated - exact) <= _NEAR * exact or sorted(wrong) == sorted(right)


def adds_up_as_times(terms: Sequence[str], result: str) -> bool:
    """As 9.45 and 0.30 make 10.15."""
    times = [_TIME.fullmatch(each) for each in (*terms, result)]
    minutes = [(60 * int(t[2]) + int(t[3])) * (-1 if t[1] else 1) for t in times if t]
    return all(times) and sum(minutes[:-1]) == minutes[-1]

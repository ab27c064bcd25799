"""The calculator's functions. A number is a Fraction while it is exact, and then a float."""

import math
import statistics
from collections.abc import Callable
from datetime import date, datetime, timedelta
from fractions import Fraction
from functools import partial
from typing import Any

from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr
from inglenook.tools.calculator.dates import UNITS, Span, combined, span_of, weekday

MAX_DIGITS = 1000
_MOST_BITS = 40_000  # of a fraction's two parts. Thirty years of monthly interest need 9,000
_MOST_FACTORIAL = 449
Number = Fraction | float


class Percent(Fraction):
    """So that 80 + 15% is 92."""

    __slots__ = ()


def too_large() -> InglenookError:
    return InglenookError(tr("That makes a number of over {most:,} digits.", most=MAX_DIGITS))


def bounded(value: Any) -> Any:
    if isinstance(value, Span):
        return Span(bounded(value.amount), value.unit)
    if isinstance(value, complex):
        raise ValueError("it has no real result")
    if isinstance(value, int) and not isinstance(value, bool):
        value = Fraction(value)
    if isinstance(value, Fraction | float) and not abs(value) < 10**MAX_DIGITS:
        raise too_large()
    return (
        _approximate(value) if isinstance(value, Fraction) and _bits(value) > _MOST_BITS else value
    )


def power(base: Number, exponent: Number) -> Number:
    if isinstance(base, Fraction) and isinstance(exponent, Fraction):
        if exponent.denominator == 1 and _bits(base) * abs(exponent) <= _MOST_BITS:
            return base**exponent.numerator
        if 1 < exponent.denominator <= 12 and (root := _root(base, exponent.denominator)):
            return power(root, Fraction(exponent.numerator))
    if (result := math.pow(base, exponent)) == 0 != base:
        raise InglenookError(tr("That makes a number too close to zero to show."))
    return result


def _approximate(value: Fraction) -> float:
    if not float(value):
        raise InglenookError(tr("That makes a number too close to zero to show."))
    return float(value)


def _bits(value: Fraction) -> int:
    return value.numerator.bit_length() + value.denominator.bit_length()


def _root(value: Fraction, degree: int) -> Fraction | None:
    """If there is an exact one."""
    above, below = (round(abs(part) ** (1 / degree)) for part in value.as_integer_ratio())
    root = Fraction(above if value > 0 else -above, below)
    return root if root**degree == value else None


def _whole(value: Number, most: int = 10**MAX_DIGITS) -> int:
    if value != int(value):
        raise ValueError("a whole number is needed")
    if not -most <= value <= most:
        raise too_large()
    return int(value)


def _rounded(value: Number, digits: Number = Fraction()) -> Fraction:
    """Halves go away from zero, as on a receipt."""
    step = Fraction(10) ** -_whole(digits, MAX_DIGITS)
    size = math.floor(abs(Fraction(str(value))) / step + Fraction(1, 2)) * step
    return size if value >= 0 else -size


def _of_several(function: Callable[[Any], Any]) -> Callable[..., Any]:
    return lambda *values: function(values[0] if type(values[0]) is list else values)


def _of_wholes(function: Callable[..., Any], most: int = 10**MAX_DIGITS) -> Callable[..., Any]:
    return lambda *values: function(*(_whole(value, most) for value in values))


def _date(kind: type[date], *parts: Any) -> date:
    return parts[0] if isinstance(parts[0], date) else kind(*map(_whole, parts))


def _span(unit: str, amount: Any) -> Span:
    return Span(Fraction(amount), unit)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{
        name: getattr(math, name)
        for name in (
            *("sin", "cos", "tan", "asin", "acos", "atan", "radians", "degrees"),
            *("exp", "log", "log2", "log10", "floor", "ceil"),
        )
    },
    "ln": math.log,
    "abs": abs,
    "int": math.trunc,
    "round": _rounded,
    "pow": power,
    "sqrt": lambda value: power(value, Fraction(1, 2)),
    "cbrt": lambda value: power(value, Fraction(1, 3)),
    "percent": lambda value: Percent(value / 100),
    "factorial": _of_wholes(math.factorial, _MOST_FACTORIAL),
    "comb": _of_wholes(math.comb, 10_000),
    "perm": _of_wholes(math.perm, 10_000),
    "gcd": _of_wholes(math.gcd),
    "lcm": _of_wholes(math.lcm),
    "min": _of_several(min),
    "max": _of_several(max),
    "sum": _of_several(sum),
    "median": _of_several(statistics.median),
    **dict.fromkeys(("mean", "average", "avg"), _of_several(statistics.mean)),
    **dict.fromkeys(("print", "float", "decimal"), lambda value: value),
    "date": partial(_date, date),
    "datetime": partial(_date, datetime),
    **dict.fromkeys(("today", "current_date"), date.today),
    "now": lambda: datetime.now().replace(microsecond=0),
    "tomorrow": lambda: date.today() + timedelta(1),
    "yesterday": lambda: date.today() - timedelta(1),
    **dict.fromkeys(("weekday", "day_of_week", "dayofweek"), weekday),
    "days_between": lambda first, last: combined(last, "-", first),
    **{unit: partial(_span, unit) for unit in UNITS},
    "timedelta": lambda days=Fraction(), **rest: span_of(days=days, **rest),
    "relativedelta": span_of,
    "pi": lambda: math.pi,
    "e": lambda: math.e,
}

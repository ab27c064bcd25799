"""Dates and lengths of time, for the calculator."""

from calendar import monthrange
from datetime import date, datetime, time, timedelta
from fractions import Fraction
from typing import Any, NamedTuple

from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr
from inglenook.documents.sheets.date_formats import DAYS, MONTHS

_IN_MINUTES = {"minutes": 1, "hours": 60, "days": 1440, "weeks": 10_080}
_IN_MONTHS = {"months": 1, "years": 12}
UNITS = (*_IN_MINUTES, *_IN_MONTHS)


class Days(Fraction):
    """Between two dates. Whatever is worked out from it is a plain number."""

    __slots__ = ()


class Span(NamedTuple):
    amount: Fraction
    unit: str

    def counted_in(self, unit: str) -> Fraction:
        for sizes in (_IN_MINUTES, _IN_MONTHS):
            if self.unit in sizes and unit in sizes:
                return Fraction(self.amount * sizes[self.unit] / sizes[unit])
        raise InglenookError(tr("Months and years differ in length. Subtract two dates instead."))


def span_of(**amounts: Fraction) -> Span:
    unit = min(amounts, key=UNITS.index)
    return Span(sum((Span(n, u).counted_in(unit) for u, n in amounts.items()), Fraction()), unit)


def weekday(day: date) -> str:
    return DAYS[day.weekday()]


def in_words(day: date) -> str:
    clock = f", {day:%H:%M}" if isinstance(day, datetime) else ""
    return f"{weekday(day)}, {day.day} {MONTHS[day.month - 1]} {day.year}{clock}"


def combined(left: Any, sign: str, right: Any) -> Any:
    """Where at least one side is a date or a span."""
    match left, sign, right:
        case date(), "-", date():
            seconds = (_moment(left) - _moment(right)) // timedelta(seconds=1)
            return Days(seconds, 86_400) if seconds % 86_400 == 0 else _hours(seconds)
        case date(), "+" | "-", Span() | Fraction():
            amount, unit = _span(right)
            return _moved(left, Span(-amount if sign == "-" else amount, unit))
        case (Span() | Fraction(), "+", date()) | (Fraction(), "*", Span()):
            return combined(right, sign, left)
        case Span(), "*" | "/", Fraction():
            return Span(left.amount * (right if sign == "*" else 1 / right), left.unit)
        case Span() | Days(), "/", Span():
            return _span(left).counted_in(right.unit) / right.amount
        case Span() | Days(), "+" | "-", Span() | Days():
            unit = min(_span(left).unit, _span(right).unit, key=UNITS.index)
            first, second = (_span(each).counted_in(unit) for each in (left, right))
            return Span(first + second if sign == "+" else first - second, unit)
    raise InglenookError(tr("Subtract two dates, or add days, weeks, months or years to one."))


def _hours(seconds: int) -> Span:
    return Span(Fraction(seconds, 3600), "hours")


def _span(value: Span | Fraction) -> Span:
    return value if isinstance(value, Span) else Span(value, "days")


def _moment(day: date) -> datetime:
    return day if isinstance(day, datetime) else datetime.combine(day, time())


def _moved(day: date, span: Span) -> date:
    if span.unit in _IN_MINUTES:
        days = span.counted_in("days")
        start = day if days.denominator == 1 else _moment(day)
        return start + timedelta(seconds=round(days * 86_400))
    if (months := span.counted_in("months")).denominator != 1:
        raise InglenookError(tr("Only whole months can be added to a date."))
    year, month = divmod(day.year * 12 + day.month - 1 + int(months), 12)
    return day.replace(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))

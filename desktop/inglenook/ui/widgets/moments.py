"""The dates that show at every launch. Qt has them at hand, and Babel would add 7 MB and 40 ms."""

from datetime import date
from functools import cache

from PySide6.QtCore import QDate, QDateTime, QLocale

from inglenook.common.catalogues import current
from inglenook.common.translation import tr


def recent_moment(seconds: float) -> str:
    """Today's is only its time."""
    moment, short = QDateTime.fromSecsSinceEpoch(int(seconds)), QLocale.FormatType.ShortFormat
    if moment.date() == QDate.currentDate():
        return _locale().toString(moment.time(), short)
    return _locale().toString(moment, short)


def month_of(day: date, *, with_year: bool) -> str:
    month = _locale().standaloneMonthName(day.month)
    return tr("{month} {year}", month=month, year=day.year) if with_year else month


@cache
def _locale() -> QLocale:
    return QLocale(current().locale)

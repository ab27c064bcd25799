"""A small model that is given “3. März” may calculate with 30 March, or with 3 May."""

import re
from collections.abc import Sequence

from inglenook.common.dates import Written, dates_in
from inglenook.common.languages import plain
from inglenook.common.translation import tr
from inglenook.tools.calculator.meaning import NumberInDoubtError, Sources
from inglenook.tools.calculator.notation import as_python

_DATE = re.compile(r"date(?:time)?\([\w.]+, ?(\d+), ?(\d+)")
_MOST_CHARACTERS = 5000  # of each source


def require_given_dates(expression: str, sources: Sources) -> None:
    """It refuses once, since the model may have had a reason."""
    texts = (*sources.questions, *sources.documents)
    if not sources.was_refused and (date := miscopied_date(expression, texts)):
        raise NumberInDoubtError(
            tr("The question has the date {date}. Calculate again with that.", date=date)
        )


def miscopied_date(expression: str, texts: Sequence[str]) -> str:
    """One of the first text's that the sum lacks, if it has another that no text has."""
    used = {(int(month), int(day)) for month, day in _DATE.findall(as_python(expression))}
    given = list(map(_dates, texts)) if used else []
    known = {day for dates in given for readings in dates.values() for day in readings}
    missing = (date for dates in given[:1] for date in dates if not dates[date] & used)
    return next(missing, "") if used - known else ""


def _dates(text: str) -> dict[str, set[tuple[int, int]]]:
    """Each as the model is to be told it, with the months and days that it may mean."""
    text = plain(text[:_MOST_CHARACTERS])
    return {
        _in_iso(each) or text[each.start : each.end]: {
            (day.month, day.day) for day in (each.day, each.or_else) if day
        }
        for each in dates_in(text)
    }


def _in_iso(found: Written) -> str:
    """Nothing if it has no year, or two meanings."""
    is_sure = found.day.year and found.or_else in (None, found.day)
    return "-".join(f"{part:02}" for part in found.day) if is_sure else ""

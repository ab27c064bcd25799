"""A small model that is given “3. März” may calculate with 30 March, or with 3 May."""

import re

from inglenook.common.dates import Written, dates_in
from inglenook.common.languages import plain
from inglenook.common.translation import tr
from inglenook.tools.calculator.meaning import NumberInDoubtError, Sources

_DATE = re.compile(r"date(?:time)?\([\w.]+, ?(\d+), ?(\d+)")
_MOST_CHARACTERS = 5000  # of each source


def require_given_dates(in_python: str, sources: Sources) -> None:
    """It refuses once, where a date of the question is missing and another is from nowhere."""
    used = {(int(month), int(day)) for month, day in _DATE.findall(in_python)}
    if not used or sources.was_refused:
        return
    given = [_dates(text) for text in (*sources.questions, *sources.documents)]
    known = {day for dates in given for readings in dates.values() for day in readings}
    missing = [written for dates in given[:1] for written in dates if not dates[written] & used]
    if missing and used - known:
        raise NumberInDoubtError(
            tr("The question has the date {date}. Calculate again with that.", date=missing[0])
        )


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

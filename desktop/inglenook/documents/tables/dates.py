"""Dates as people write them, judged by their shape."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from inglenook.documents.sheets.date_formats import DAYS, MONTHS
from inglenook.documents.sheets.number_formats import NUMBER_MARK

LIKELY_DAYS = range(10_000, 73_051)  # as a spreadsheet counts them: from 1927 to 2099
_RECENT_DAYS = range(40_179, 49_310)  # from 2010 to 2034
_MONTH = "|".join(f"{name}|{name[:3]}" for name in MONTHS)
_WRITTEN = re.compile(
    rf"(?P<weekday>(?:{'|'.join(f'{name}|{name[:3]}' for name in DAYS)}),? )?"
    r"(?:9999(?P<iso>[-/.])99?(?P=iso)99?"
    r"|99?(?P<either>[-/.])99?(?P=either)(?P<year>9999|99)"
    rf"|99?(?P<gap>\.? |-|/)(?P<month>{_MONTH})(?P<then>,? |-|/)(?P<its_year>9999|99)"
    rf"|(?P<first>{_MONTH}) 99?(?P<comma>,?) 9999)"
    r"(?:(?P<at>T|,? )99?:99(?P<seconds>:99(?P<fraction>\.9{1,6})?)?"
    r"(?P<half> ?[AP]M)?(?P<utc>Z)?)?",
    re.IGNORECASE,
)
_SERIAL = re.compile(rf"{NUMBER_MARK}?9{{5}}([.,]9+)?")
_OF_DATES = re.compile(
    r"(^|_)(date[ns]?|dat[ao]|fecha|tarih|ngày|tanggal|дата|ημερομηνία|תאריך|تاريخ|dob|born|when"
    r"|deadline|timestamp|\w*(d[aá]tum|päivä|päivämäärä)|\w+ed_(on|at))(_|$)|日付|日期|年月日|날짜|일자|日$"
    r"|^(day|tag|jour|d[ií]a|dag|month|week|period|start|end|\w{3,}date)_?$"
)
_OF_FIGURES = re.compile(
    r"(^|_)(to_date|per|id|no|nr|number|code|zip|post\w*|km|miles|amount|total|sum|count)(_|$)"
)


def is_serial(shape: str) -> bool:
    return bool(_SERIAL.fullmatch(shape))


def heads_dates(name: str) -> bool:
    return bool(_OF_DATES.search(name)) and not _OF_FIGURES.search(name)


def run_like_days(name: str, days: Sequence[float]) -> bool:
    """Recent, in order and close together, yet not counted off one by one like invoices."""
    steps = {abs(b - a) for a, b in pairwise(days)}
    is_sorted = list(days) in (sorted(days), sorted(days, reverse=True))
    is_recent = all(int(day) in _RECENT_DAYS for day in days)
    is_round = all(day % 10 == 0 for day in days)
    fits = len(days) > 2 and is_sorted and is_recent and not is_round and 2 < max(steps) < 93
    return fits and not _OF_FIGURES.search(name)


def serial(cell: str) -> str:
    """SQL for its count of days, if it is one."""
    digits = rf"regexp_extract({cell}, '^{NUMBER_MARK}?(\d{{5}}([.,]\d+)?)$', 1)"
    return f"try_cast(replace({digits}, ',', '.') AS DOUBLE)"


def from_serial(cell: str) -> str:
    return f"TIMESTAMP '1899-12-30' + to_seconds(round({serial(cell)} * 86400))"


def is_date(shape: str) -> bool:
    return format_of(shape, day_first=True) is not None


@lru_cache(maxsize=4096)
def format_of(shape: str, *, day_first: bool) -> str | None:
    """For strptime. It holds nothing of the cell but the punctuation that is matched above."""
    if not (found := _WRITTEN.fullmatch(shape)):
        return None
    year = "%y" if "99" in (found["year"], found["its_year"]) else "%Y"
    month = "%b" if len(found["month"] or found["first"] or "") == 3 else "%B"
    if found["iso"]:
        day = found["iso"].join(["%Y", "%m", "%d"])
    elif found["either"]:
        day = found["either"].join(["%d", "%m", year] if day_first else ["%m", "%d", year])
    elif found["month"]:
        day = f"%d{found['gap']}{month}{found['then']}{year}"
    else:
        day = f"{month} %d{found['comma']} %Y"
    if weekday := found["weekday"]:
        day = re.sub(r"\w+", lambda name: "%a" if len(name[0]) == 3 else "%A", weekday) + day
    if not found["at"]:
        return day
    clock = f"{'%I' if found['half'] else '%H'}:%M"
    seconds = ":%S" * bool(found["seconds"]) + ".%f" * bool(found["fraction"])
    half = f"{found['half'][:-2]}%p" if found["half"] else ""
    return f"{day}{found['at']}{clock}{seconds}{half}{found['utc'] or ''}"

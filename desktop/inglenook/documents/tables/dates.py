"""Dates as people write them, judged by their shape."""

import re
from functools import lru_cache

from inglenook.documents.sheets.date_formats import DAYS, MONTHS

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

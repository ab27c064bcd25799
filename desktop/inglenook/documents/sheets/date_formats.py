"""A count of days as Excel shows it in a format such as d mmm yyyy or h:mm."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import lru_cache

_FIELD = re.compile(r"y+|m+|d+|h+|s+|\[(h+|m+|s+)\]")
MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_LAST_DAY = 2_957_000  # in the year 9999


def is_date(tokens: list[str]) -> bool:
    return any(_FIELD.fullmatch(token.lower()) for token in tokens)


def as_date(
    tokens: list[str], from_1904: bool, literal: Callable[[str], str]
) -> Callable[[float], str]:
    fields = [(n, t.lower()) for n, t in enumerate(tokens) if _FIELD.fullmatch(t.lower())]
    letters = "".join(field.strip("[")[0] for _, field in fields)
    # After hours or before seconds, m is minutes.
    minutes = {
        n
        for at, (n, _) in enumerate(fields)
        if re.search("hm|ms", letters[max(at - 1, 0) : at + 2])
    }
    has_am = any(token.lower() in ("am/pm", "a/p") for token in tokens)

    @lru_cache(maxsize=4096)
    def show(days: float) -> str:
        if not days < _LAST_DAY:
            return f"{days:.15g}"
        # Excel counts a 29 February 1900, which never was.
        first = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30 + (days < 60))
        seconds = round(days * 86_400, 3 if "0" in tokens else 0)
        moment, decimals = first + timedelta(seconds=seconds), iter(f"{seconds:.3f}"[-3:])
        written = []
        for place, token in enumerate(tokens):
            if (field := token.lower()) == "0":
                written.append(next(decimals, "0"))
            elif field in ("am/pm", "a/p"):
                written.append("AM" if moment.hour < 12 else "PM")
            elif not _FIELD.fullmatch(field):
                written.append(literal(token))
            elif field.startswith("["):
                written.append(str(int(seconds // {"h": 3600, "m": 60, "s": 1}[field[1]])))
            else:
                written.append(_field(field, moment, place in minutes, has_am))
        return "".join(written)

    return show


def _field(field: str, moment: datetime, is_minutes: bool, has_am: bool) -> str:
    letter, width = field[0], len(field)
    if letter == "y":
        return str(moment.year)[0 if width > 2 else 2 :]
    if letter in "md" and width > 2:
        name = MONTHS[moment.month - 1] if letter == "m" else DAYS[moment.weekday()]
        return name if width == 4 else name[:3]
    number = {
        "m": moment.minute if is_minutes else moment.month,
        "d": moment.day,
        "h": (moment.hour - 1) % 12 + 1 if has_am else moment.hour,
        "s": moment.second,
    }[letter]
    return str(number).zfill(min(width, 2))

"""Dates as people write them, and the days that words such as “yesterday” mean."""

import re
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple

from inglenook.common.languages import by_language, likeliest_languages, plain
from inglenook.common.numbers import CJK, HANGUL, numbers_in

_LETTER = rf"[^\W\d_{CJK}{HANGUL}]"
_DAY = rf"(?<![\d:])(?P<day>[0-3]?\d)(?![\d:])(?:\.|°|-?{_LETTER}{{1,3}}\b)?"
_YEAR = r"(?:\.?,?[ -](?:del? )?(?P<year>[12]\d{3})(?!\d))?"
_MOST_DAYS_AGO = 10_000


class Day(NamedTuple):
    year: int  # 0 if it is not said
    month: int
    day: int  # 0 for all of the month

    def meets(self, other: "Day") -> bool:
        return all(a == b or not (a and b) for a, b in zip(self, other, strict=True))


class Written(NamedTuple):
    day: Day
    start: int  # in the plain text
    end: int
    or_else: Day | None = None  # 3/4/2030 with its month first
    is_month_first: bool | None = None  # known of 30/4 and 4/30


def dates_in(text: str) -> list[Written]:
    """Those that have a day and a month, in their order. `text` is plain."""
    found: list[Written] = []
    for match in (match for form in _forms() for match in form.finditer(text)):
        start, end = match.span()
        if not any(start < each.end and each.start < end for each in found):
            readings = _readings(match)
            real = [day for day in readings if 0 < day.month <= 12 and 0 < day.day <= 31]
            if len(real) > 1:
                found.append(Written(real[0], start, end, real[1]))
            elif real:
                order = real[0] != readings[0] if len(readings) > 1 else None
                found.append(Written(real[0], start, end, is_month_first=order))
    return sorted(found, key=lambda each: each.start)


def days_meant(question: str, today: date, *, month_first: bool = False) -> list[Day]:
    """A weekday means the latest one. A week begins on Monday."""
    text = _with_digits(plain(question).replace("’", "'"))
    if written := dates_in(text):
        return [each.or_else if month_first and each.or_else else each.day for each in written]
    if (ago := _days_ago().search(text)) and (
        count := int(ago[ago.lastindex or 0])
    ) < _MOST_DAYS_AGO:
        return _days([today - timedelta(count)])
    if steps := _said("days", text):
        return _days(today + timedelta(step) for step in steps)
    monday, weekdays = today - timedelta(today.weekday()), _said("weekdays", text)
    if steps := _said("weeks", text):
        return _days(monday + timedelta(7 * s + d) for s in steps for d in weekdays or range(7))
    if weekdays:
        return _days(today - timedelta((today.weekday() - day - 1) % 7 + 1) for day in weekdays)
    if steps := _said("relative_months", text):
        months = (divmod(today.year * 12 + today.month - 1 + step, 12) for step in steps)
        return [Day(year, month + 1, 0) for year, month in months]
    return list(_whole_months(question, text))


def month_named(word: str) -> int:
    """From 1, or 0 if that plain word names none."""
    return _names("months")[1].get(word, -1) + 1


def ways_to_write(days: Iterable[Day]) -> Iterator[str]:
    """Words that an entry for one of them may begin with."""
    for day in days:
        yield from (form for number in day if number for form in {f"{number}", f"{number:02}"})
        yield from (name for name, month in _names("months")[1].items() if month + 1 == day.month)


def _days(dates: Iterable[date]) -> list[Day]:
    return [Day(each.year, each.month, each.day) for each in dates]


def _with_digits(text: str) -> str:
    """“The third of May” becomes “the 3 of May”."""
    for number in reversed([each for each in numbers_in(text) if each.languages]):
        written = text[number.start : number.end]
        is_in_a_name = any(
            found.start() <= number.start < found.end()
            for key in ("weekdays", "days")
            for found in _names(key)[0].finditer(text)
        )
        if not (is_in_a_name or written in _names("short_months")[1]):
            text = f"{text[: number.start]}{number.value}{text[number.end :]}"
    return text


def _whole_months(question: str, text: str) -> Iterator[Day]:
    year = int(found[0]) if (found := re.search(r"(?<!\d)[12]\d{3}(?!\d)", text)) else 0
    for month in re.findall(r"(?<!\d)(1[0-2]|[1-9]) ?[月월]", text):
        yield Day(year, int(month), 0)
    for month in _said("months", text):
        # English has other uses for some, such as “may”, and tells them apart by a capital.
        english = by_language("dates")["en"]["months"].split()[month]
        is_verb = len(english) <= len("March") and re.search(rf"\b{english.lower()}\b", text)
        if not is_verb or re.search(rf"\w {english}\b", question):
            yield Day(year, month + 1, 0)


def _said(key: str, text: str) -> list[int]:
    pattern, values = _names(key)
    shared = {
        word: language
        for language, table in by_language("dates").items()
        for word in table.get("shared", "").split()
    }
    found = pattern.findall(text)
    meant = (w for w in found if w not in shared or shared[w] in likeliest_languages(text))
    return list(dict.fromkeys(values[word] for word in meant))


@cache
def _names(key: str) -> tuple[re.Pattern[str], dict[str, int]]:
    values: dict[str, int] = {}
    for table in by_language("dates").values():
        entries = table.get(key, {})
        for value, forms in (
            enumerate(entries.split()) if isinstance(entries, str) else entries.items()
        ):
            for form in plain(forms).replace("’", "'").split("/"):
                values.setdefault(form, int(value))
    names = "|".join(map(re.escape, sorted(values, key=len, reverse=True)))
    return re.compile(rf"(?<!{_LETTER})(?:{names})(?!{_LETTER})"), values


@cache
def _months() -> dict[str, int]:
    return _names("short_months")[1] | _names("months")[1]


@cache
def _days_ago() -> re.Pattern[str]:
    tables = by_language("dates").values()
    forms = (form for table in tables for form in plain(table["days_ago"]).split("/"))
    return re.compile(
        "|".join(form.replace(" ", " ?").replace("{0}", r"(\d{1,9})") for form in forms)
    )


@cache
def _forms() -> list[re.Pattern[str]]:
    month = rf"(?<!{_LETTER})(?P<month>{'|'.join(_months())})(?!{_LETTER})"
    english = by_language("dates")["en"]
    in_english = re.sub("[ /]", "|", plain(f"{english['months']} {english['short_months']}"))
    forms = (
        r"(?<!\d)(?P<year>[12]\d{3})([-/._]|\. )(?P<month>\d\d?)\2(?P<day>\d\d?)(?!\d)",
        r"(?<!\d)(?P<year>(?:19|20)\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)(?!\d)",
        r"(?:(?P<year>\d{4}) ?[年년] ?)?(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?) ?[日일号]",
        r"(?<![\d.])(?P<day>\d\d?)(?P<either>[-/.])(?P<month>\d\d?)\2(?P<year>\d{4}|\d\d)(?!\d)",
        r"(?<![\d./])(?P<day>\d\d?)(?:(?P<either>/)|\.(?=\d\d?\.))(?P<month>\d\d?)(?![\d/]|\.\d)",
        rf"{_DAY}[ -]?(?:of |de )?{month}{_YEAR}",
        rf"\b(?P<month>{in_english})\.? (?:the )?{_DAY}{_YEAR}",
    )
    return [re.compile(form) for form in forms]


def _readings(match: re.Match[str]) -> list[Day]:
    parts = match.groupdict()
    year, day, name = int(parts.get("year") or 0), int(parts["day"]), parts["month"]
    year += 2000 if 0 < year < 70 else 1900 if 0 < year < 100 else 0
    month = int(name) if name.isdecimal() else _months()[name] + 1
    is_either = parts.get("either") in ("/", "-")
    return [Day(year, month, day), *[Day(year, day, month)] * is_either]

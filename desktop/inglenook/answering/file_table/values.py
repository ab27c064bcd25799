"""The dates and amounts in a text, as cells."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from decimal import Decimal
from functools import cache, lru_cache

from inglenook.common.dates import Day, dates_in
from inglenook.common.languages import by_language, plain
from inglenook.common.numbers import CJK, HANGUL
from inglenook.store.file_rows import Cell, Holds
from inglenook.tools.calculator.locale_marks import POINT, Marks
from inglenook.tools.calculator.numerals import GAP, marks_shown_by, value_to

_NUMERAL = re.compile(
    rf"(?<![\d.,])(?:\d{{1,3}}(?:{GAP}\d{{3}})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,]\d+)*)"
)
_LETTER = rf"[^\W\d_{CJK}{HANGUL}]"
_RUN_TOGETHER = re.compile(r"(?<![\w-])([0-3]\d)([01]\d)(20[0-4]\d)(?![\w-])")  # 25032030
_MINUS = re.compile(r"(?<![\w-])[-−]\Z")
_MOST_DIGITS = 15  # that a spreadsheet keeps
_NEARBY = 12  # characters


def in_place(text: str) -> str:
    """Without case or accents, and with each character where it was."""
    return text.lower() if text.isascii() else "".join(map(_plain_character, text))


def dates_of(text: str) -> list[Cell]:
    """Those with a year. One that shows its order tells that of the others."""
    found = [each for each in dates_in(in_place(text)) if each.day.year]
    orders = {each.is_month_first for each in found} - {None}
    cells = [
        _date(text, each.start, each.end, day)._replace(is_either=is_either and len(orders) != 1)
        for each in found
        for is_either in [each.or_else not in (None, each.day)]
        for day in [each.or_else if each.or_else and orders == {True} else each.day]
    ]
    for each in _RUN_TOGETHER.finditer(text):
        if not any(cell.start == each.start() for cell in cells):
            cells.append(_date(text, *each.span(), Day(*map(int, each.groups()[::-1]))))
    return sorted((cell for cell in cells if cell.value), key=lambda cell: cell.start)


@lru_cache(maxsize=8192)
def in_order(written: str, *, month_first: bool) -> str:
    """The value of a date that can be read either way."""
    found = dates_in(in_place(written))[0]
    return _date("", 0, 0, found.or_else if month_first and found.or_else else found.day).value


@lru_cache(maxsize=8192)
def order_shown_by(written: str) -> bool | None:
    """Whether its month is first, if it can be read only one way."""
    return next((each.is_month_first for each in dates_in(in_place(written))), None)


def numbers_of(text: str, marks: Marks = POINT) -> Iterator[Cell]:
    """Each with the currency beside it. `marks` hold where the text shows none."""
    marks, (before, after) = marks_shown_by(text) or marks, _currency_patterns()
    for found in _NUMERAL.finditer(text):
        (start, end), sign = found.span(), ""
        value = value_to(marks, found[0]) if len(found[0]) < 2 * _MOST_DIGITS else None
        if value is None or len(value.as_tuple().digits) > _MOST_DIGITS:
            continue
        if beside := before.search(text, max(start - _NEARBY, 0), start):
            sign, start = beside[1], beside.start()
        elif beside := after.match(text, end):
            sign, end = beside[1], beside.end()
        if minus := _MINUS.search(text, max(start - 1, 0), start):
            start = minus.start()
        value *= -1 if re.search("[-−]", text[start : found.start()]) else 1
        has_pence = value.as_tuple().exponent == -2 and "%" not in text[end : end + 2]
        holds = Holds.MONEY if sign or has_pence else Holds.NUMBER
        yield Cell(text[start:end], holds, format(value, "f"), _currency(sign), start, end)


def currency_of(text: str) -> str:
    """The one that stands beside its amounts or heads them, if it has no other."""
    signs = {_currency(each) for each in _any_sign().findall(text)}
    signs |= {each.currency for each in numbers_of(text) if each.currency}
    return signs.pop() if len(signs) == 1 else ""


def as_cell(written: str, marks: Marks = POINT) -> Cell:
    """A date or a number if that is all that it is."""
    written = " ".join(written.split())
    cells = [*dates_of(written), *numbers_of(written, marks)] if len(written) < 60 else []
    whole = next((each for each in cells if each.written == written), None)
    is_code = re.fullmatch(r"0\d[\d ]*", written) and whole and whole.holds is not Holds.DATE
    return whole._replace(end=0) if whole and not is_code else Cell(written)


def amount_of(cell: Cell) -> Decimal:
    return Decimal(cell.value)


def _date(text: str, start: int, end: int, day: Day) -> Cell:
    with suppress(ValueError):
        return Cell(text[start:end], Holds.DATE, date(*day).isoformat(), "", start, end)
    return Cell()


@cache
def _plain_character(character: str) -> str:
    return simple if len(simple := plain(character)) == 1 else character


def _currency(written: str) -> str:
    return _currencies("signs").get(written) or _currencies("words").get(written.casefold(), "")


@cache
def _currencies(key: str) -> dict[str, str]:
    known = by_language("currencies").items()
    return {form: shown for shown, forms in known for form in forms.get(key, "").split()}


def _either(key: str) -> str:
    return "|".join(map(re.escape, sorted(_currencies(key), key=len, reverse=True)))


@cache
def _any_sign() -> re.Pattern[str]:
    return re.compile(rf"(?<!{_LETTER})({_either('signs')})(?!{_LETTER})")


@cache
def _currency_patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    signs, words = _either("signs"), _either("words")
    return (
        re.compile(rf"(?<!{_LETTER})({signs})[ \xa0]{{0,2}}[-−]?\Z"),
        re.compile(rf"[ \xa0]?({signs}|(?i:{words}))(?!{_LETTER}|[ \xa0]?\d)"),
    )

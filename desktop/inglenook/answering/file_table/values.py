"""The dates and amounts in a text, as cells."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from decimal import Decimal
from functools import cache, lru_cache

from inglenook.answering.checks.figures import scales
from inglenook.common.dates import Day, dates_in
from inglenook.common.languages import by_language, plain
from inglenook.common.numbers import CJK, HANGUL
from inglenook.common.phrases import Say
from inglenook.store.file_rows import Cell, Holds
from inglenook.tools.calculator.locale_marks import POINT, Marks
from inglenook.tools.calculator.numerals import GAP, marks_shown_by, value_to, values_of

_NUMERAL = re.compile(
    rf"(?<![\d.,])(?:\d{{1,3}}(?:{GAP}\d{{3}})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,]\d+)*)"
)
_LETTER = rf"[^\W\d_{CJK}{HANGUL}]"
_RUN_TOGETHER = re.compile(r"(?<![\w-])([0-3]\d)([01]\d)(20[0-4]\d)(?![\w-])")  # 25032030
_YEAR_FIRST = re.compile(r"([0-4]\d)[-/.](\d\d?)[-/.](\d\d?)")  # in East Asia
_MINUS_BEFORE = re.compile(r"(?:(?<![0-9A-Za-z-])[-−–]|[▲△] ?)\Z")
_MINUS_AFTER = re.compile(r"[-−](?![\w-])| ?CR\b")
_NO_PENCE = re.compile(r"[.,][-–]{1,2}")  # as in 20,- €
_WIDE = {code: code - 0xFEE0 for code in map(ord, "０１２３４５６７８９，．－％（）")}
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
    if re.search(f"[{CJK}{HANGUL}]", text):
        cells = list(map(_with_year_first, cells))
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


def numbers_of(text: str, marks: Marks = POINT, *, are_money: bool = False) -> Iterator[Cell]:
    """With their currency and sign, and no percentages. `marks` hold where the text shows none."""
    narrow = text.translate(_WIDE)
    shown = marks_shown_by(narrow)
    for found in _NUMERAL.finditer(narrow):
        readings = values_of(found[0]).values() if len(found[0]) < 2 * _MOST_DIGITS else ()
        if not readings or "%" in narrow[found.end() : found.end() + 2]:
            continue
        start, end, currency, factor, doubt = _around(narrow, *found.span())
        value = value_to(shown or marks, found[0]) or Decimal(0)
        if not shown and (currency or are_money) and abs(factor) == 1:
            value = max(readings)  # no price has three decimals
        if len(value.as_tuple().digits) <= _MOST_DIGITS:
            value = value * factor if abs(factor) == 1 else (value * factor).normalize()
            holds = Holds.MONEY if currency else Holds.NUMBER
            yield Cell(text[start:end], holds, format(value, "f"), currency, start, end, doubt)


def _around(text: str, start: int, end: int) -> tuple[int, int, str, int, str]:
    """A numeral's whole span, its currency, what to multiply it by, and any doubt."""
    (before, scale, after), sign, factor, digits = _patterns(), "", 1, start
    if beside := before.search(text, max(start - _NEARBY, 0), start):
        sign, start = beside[1], beside.start()
    if dash := _NO_PENCE.match(text, end):
        end = dash.end()
    elif (word := scale.match(text, end)) and (sign or len(word[1].encode()) > 1):
        factor, end = scales()[plain(word[1])], word.end()
    end = minus.end() if (minus := _MINUS_AFTER.match(text, end)) else end
    if (beside := after.match(text, end)) and (not sign or beside[1].isupper()):
        sign, end = beside[1], beside.end()
        if not minus and (minus := _MINUS_AFTER.match(text, end)):
            end = minus.end()
    if leading := _MINUS_BEFORE.search(text, max(start - 2, 0), start):
        start = leading.start()
    is_bracketed = text[start - 1 : start] + text[end : end + 1] == "()" and bool(
        sign or re.search(r"[.,]\d\d$", text[start:end])
    )
    is_negative = minus or is_bracketed or re.search("[-−–▲△]", text[start:digits])
    is_unsure = is_bracketed or (sign and text[max(start - 2, 0) : start] in ("- ", "– "))
    start, end = (start - 1, end + 1) if is_bracketed else (start, end)
    doubt = Say.MAY_BE_NEGATIVE() if is_unsure else ""
    return start, end, _currency(sign), -factor if is_negative else factor, doubt


def looks_like_money(cell: Cell) -> bool:
    return bool(cell.currency) or len(cell.value.partition(".")[2]) == 2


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
    is_code = (
        re.fullmatch(r"0\d[\d ]*|\d{3}( \d{3}){2,}", written)
        and whole
        and whole.holds is not Holds.DATE
    )
    return whole._replace(end=0) if whole and not is_code else Cell(written)


def amount_of(cell: Cell) -> Decimal:
    return Decimal(cell.value)


def _with_year_first(cell: Cell) -> Cell:
    if not (found := _YEAR_FIRST.fullmatch(cell.written)):
        return cell
    year, month, day = map(int, found.groups())
    return cell._replace(value=_date("", 0, 0, Day(2000 + year, month, day)).value, is_either=False)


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
def _patterns() -> tuple[re.Pattern[str], ...]:
    """A currency before a numeral, a word such as “million” after it, and a currency after."""
    signs, words = _either("signs"), _either("words")
    return (
        re.compile(rf"(?<!{_LETTER})({signs})[ \xa0]{{0,2}}[-−]?\Z"),
        re.compile(rf"(?i) ?({'|'.join(sorted(scales(), key=len, reverse=True))})(?!{_LETTER})"),
        re.compile(rf"[ \xa0]?({signs}|(?i:{words}))(?!{_LETTER}|[ \xa0]?\d)"),
    )

"""Numbers, amounts, sizes and dates, as a language writes them.

Babel is loaded only where it would make a difference.
"""

import re
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from inglenook.common.catalogues import ENGLISH, UNTRANSLATED, Language, current

if TYPE_CHECKING:
    from babel import Locale

_UNITS = ((1e9, "gigabyte", "GB", 1), (1e6, "megabyte", "MB", 0), (1e3, "kilobyte", "kB", 0))
_PLAIN = re.compile(r"-?\d{1,20}(?:\.(\d{1,8}))?")


@cache
def locale_of(language: Language) -> "Locale":
    from babel import Locale, UnknownLocaleError

    for each in (language.locale, language.locale.partition("_")[0]):
        with suppress(ValueError, UnknownLocaleError):
            return Locale.parse(each)
    return Locale.parse(UNTRANSLATED.locale)


def number(value: float | Decimal, language: Language, decimals: int = 0) -> str:
    if language.name == ENGLISH or (-1000 < value < 1000 and not decimals):
        return f"{value:,.{decimals}f}"
    from babel.numbers import format_decimal

    return format_decimal(value, f"#,##0.{'0' * decimals}".rstrip("."), locale_of(language))


def size(count: float, language: Language) -> str:
    scale, unit, sign, decimals = next((each for each in _UNITS if count >= each[0]), _UNITS[-1])
    value = max(count / scale, 1 if count else 0)
    if language.name == ENGLISH:
        return f"{value:.{decimals}f} {sign}"
    from babel.units import format_unit

    pattern = "0.0" if decimals else "0"
    return format_unit(value, f"digital-{unit}", "short", pattern, locale_of(language))


def with_own_mark(plain: str, language: Language | None = None) -> str:
    """A plain 1.250 would be a thousand and more to half the world."""
    language = language or current()
    if language.name == ENGLISH or not re.fullmatch(r"-?\d+\.\d+", plain):
        return plain
    from babel.numbers import get_decimal_symbol

    return plain.replace(".", get_decimal_symbol(locale_of(language)))


@lru_cache(maxsize=8192)
def amount(plain: str, language: Language) -> str:
    """Such as “€ 1248.00”. It keeps its decimals, and its currency is as the file had it."""
    currency, _, value = plain.rpartition(" ")
    if language.name == ENGLISH or not (found := _PLAIN.fullmatch(value)):
        return plain
    digits = number(Decimal(value), language, len(found[1] or ""))
    leads = locale_of(language).currency_formats["standard"].pattern.startswith("¤")
    return "\xa0".join(filter(None, (currency, digits) if leads else (digits, currency)))


def long_day(iso: str, language: Language) -> str:
    """With its time of day, if it has one."""
    from babel.dates import format_date

    pattern = "EEEE, d MMMM y" if language.name == ENGLISH else "full"
    day, _, clock = iso.partition("T")
    words = format_date(date.fromisoformat(day), pattern, locale_of(language))
    return f"{words}, {clock[:5]}" if clock else words


@lru_cache(maxsize=8192)
def short_day(iso: str, language: Language) -> str:
    """English keeps the year first, since its speakers differ on 3/4. So does a month alone."""
    if language.name == ENGLISH or not re.fullmatch(r"\d{4}-\d\d-\d\d", iso):
        return iso
    from babel.dates import format_date

    with suppress(ValueError):  # such as a part's number
        return format_date(date.fromisoformat(iso), "medium", locale_of(language))
    return iso


def moment_in_words(seconds: float, skeleton: str) -> str:
    """`skeleton` names the fields as Unicode does, such as yMMMd. Hm is the time of day."""
    from babel.dates import format_skeleton, format_time

    moment, locale = datetime.fromtimestamp(seconds), locale_of(current())
    if skeleton == "Hm":
        return format_time(moment, "short", locale=locale)
    return format_skeleton(skeleton, moment, locale=locale)


def number_in_words(value: float) -> str:
    """With all the decimals that it has."""
    if current().name == ENGLISH:
        return f"{value:,.12g}"
    from babel.numbers import format_decimal

    return format_decimal(float(f"{value:.12g}"), "#,##0.############", locale_of(current()))

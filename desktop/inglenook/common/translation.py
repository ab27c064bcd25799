"""Words for people. They remember their English and their figures, for programs and for storing.

A message is a whole sentence or label. `{name}` stands for a figure, and after a colon comes one
of `FORMS`. See docs/translating.md.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import date, datetime
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from inglenook.common.catalogues import ENGLISH, UNTRANSLATED, Language, current

if TYPE_CHECKING:
    from babel import Locale

PLACEHOLDER = re.compile(r"\{(\w+)(?::([^{}]+))?\}")
_MOST_IN_A_LINE = 280  # characters
_MOST_NAMED = 12
_UNITS = ((1e9, "gigabyte", "GB", 1), (1e6, "megabyte", "MB", 0), (1e3, "kilobyte", "kB", 0))


class Message(NamedTuple):
    text: str
    plural: str = ""  # for any count but one
    context: str = ""  # tells apart what English writes alike
    counter: str = "count"  # the figure that chooses the plural

    def worded(self, figures: Mapping[str, Any], language: Language) -> str:
        def fill(template: str) -> str:
            return PLACEHOLDER.sub(lambda at: _shown(figures[at[1]], at[2], language), template)

        count = figures[self.counter] if self.plural else 1
        with suppress(KeyError, TypeError, ValueError, AttributeError):  # a translator's slip
            if self.plural:
                return fill(language.catalogue.ngettext(self.text, self.plural, count))
            if self.context:
                return fill(language.catalogue.pgettext(self.context, self.text))
            return fill(self.text and language.catalogue.gettext(self.text))
        return fill(self.text if count == 1 else self.plural)


class Words(str):
    """In the user's language."""

    message: Message
    figures: Mapping[str, Any]

    def __new__(cls, message: Message, figures: Mapping[str, Any]) -> Self:
        words = super().__new__(cls, message.worded(figures, current()))
        words.message, words.figures = message, figures
        return words

    def __reduce__(self) -> tuple[Any, ...]:
        return Words, (self.message, self.figures)

    @classmethod
    def __get_pydantic_core_schema__(cls, _: object, handler: Callable[[type], Any]) -> Any:
        return handler(str)


def tr(text: str, /, **figures: object) -> str:
    return _words(Message(text), figures)


def tr_n(text: str, plural: str, count: int, /, **figures: object) -> str:
    return _words(Message(text, plural), figures | {"count": count})


def tr_as(context: str, text: str, /) -> str:
    return Words(Message(text, "", context), {})


def joined_sentences(*sentences: object) -> str:
    """Each is whole by itself. Empty ones are left out."""
    return Words(Message("{texts:after}"), {"texts": _storable([*filter(None, sentences)])})


def joined_words(template: str, /, **figures: object) -> str:
    """The template has no words of its own, so there is nothing to translate."""
    return _words(Message(template), figures)


def capitalised(words: str) -> str:
    """Unlike str.capitalize, it leaves the other letters as they are."""
    return words[:1].upper() + words[1:]


def in_quotes(text: str) -> str:
    return tr("“{text}”", text=text)


def english(text: object) -> str:
    """For a model, a log or a program."""
    return _shown(text if isinstance(text, str) else str(text), "", UNTRANSLATED)


def moment_in_words(seconds: float, skeleton: str) -> str:
    """`skeleton` names the fields as Unicode does, such as yMMMd. Hm is the time of day."""
    from babel.dates import format_skeleton, format_time

    moment, locale = datetime.fromtimestamp(seconds), _locale(current().locale)
    if skeleton == "Hm":
        return format_time(moment, "short", locale=locale)
    if skeleton == "LLLL":
        return str(locale.months["stand-alone"]["wide"][moment.month])
    return format_skeleton(skeleton, moment, locale=locale)


def language_name(language: str) -> str:
    return str(_locale(current().locale).languages.get(language, language))


def own_name(language: str) -> str:
    """As its speakers write it, such as Deutsch."""
    from babel import Locale, UnknownLocaleError

    with suppress(ValueError, UnknownLocaleError):
        return capitalised(Locale.parse(language).language_name or language)
    return language


def date_and_time(seconds: float) -> str:
    day, time = (moment_in_words(seconds, each) for each in ("yMMMd", "Hm"))
    return tr("{day}, {time}", day=day, time=time)


def recent_moment(seconds: float) -> str:
    """Today's is only its time."""
    is_today = datetime.fromtimestamp(seconds).date() == datetime.now().date()
    return moment_in_words(seconds, "Hm") if is_today else date_and_time(seconds)


def with_own_mark(number: str) -> str:
    """A plain 1.250 would be a thousand and more to half the world."""
    if current().name == ENGLISH or not re.fullmatch(r"-?\d+\.\d+", number):
        return number
    from babel.numbers import get_decimal_symbol

    return number.replace(".", get_decimal_symbol(_locale(current().locale)))


def number_in_words(value: float) -> str:
    """With all the decimals that it has."""
    if current().name == ENGLISH:
        return f"{value:,.12g}"
    from babel.numbers import format_decimal

    return format_decimal(float(f"{value:.12g}"), "#,##0.############", _locale(current().locale))


def _words(message: Message, figures: Mapping[str, object]) -> Words:
    return Words(message, {name: _storable(each) for name, each in figures.items()})


def _storable(figure: object) -> object:
    if isinstance(figure, str | int | float):
        return figure
    return list(map(_storable, figure)) if isinstance(figure, list | tuple) else str(figure)


def _shown(figure: Any, form: str | None, language: Language) -> str:
    if form:
        return FORMS[form](figure, language)
    if isinstance(figure, Words) and language is not current():
        return figure.message.worded(figure.figures, language)
    return f"{figure}"


@cache
def _locale(name: str) -> "Locale":
    from babel import Locale, UnknownLocaleError

    for each in (name, name.partition("_")[0]):
        with suppress(ValueError, UnknownLocaleError):
            return Locale.parse(each)
    return Locale.parse(UNTRANSLATED.locale)


def _number(value: float, language: Language, decimals: int = 0) -> str:
    """Babel is loaded only where it would make a difference."""
    if language.name == ENGLISH or (abs(value) < 1000 and not decimals):
        return f"{value:,.{decimals}f}"
    from babel.numbers import format_decimal

    return format_decimal(value, f"#,##0.{'0' * decimals}".rstrip("."), _locale(language.locale))


def _size(size: float, language: Language) -> str:
    scale, unit, sign, decimals = next((each for each in _UNITS if size >= each[0]), _UNITS[-1])
    value = max(size / scale, 1 if size else 0)
    if language.name == ENGLISH:
        return f"{value:.{decimals}f} {sign}"
    from babel.units import format_unit

    pattern = "0.0" if decimals else "0"
    return format_unit(value, f"digital-{unit}", "short", pattern, _locale(language.locale))


def _day(day: str, language: Language) -> str:
    from babel.dates import format_date

    pattern = "EEEE, d MMMM y" if language.name == ENGLISH else "full"
    return format_date(date.fromisoformat(day), pattern, _locale(language.locale))


def _time(seconds: float, language: Language) -> str:
    minutes = round(seconds / 60)
    if seconds < 60:
        words = tr("{seconds} s", seconds=max(round(seconds), 1))
    elif minutes >= 600:
        words = tr("{hours:,} h", hours=round(minutes / 60))
    elif minutes < 60:
        words = tr("{minutes} min", minutes=minutes)
    else:
        words = tr("{hours} h {minutes} min", hours=minutes // 60, minutes=minutes % 60)
    return _shown(words, "", language)


def _each(items: Iterable[Any], language: Language) -> list[str]:
    return [_shown(each, "", language) for each in items]


def _list(items: Iterable[Any], language: Language) -> str:
    comma = _shown(tr_as("between the things in a list", ", "), "", language)
    return comma.join(_each(items, language))


def _all_of(items: Iterable[Any], language: Language) -> str:
    if language.name == ENGLISH:
        return " and ".join(_each(items, language))
    from babel.lists import format_list

    return format_list(_each(items, language), locale=_locale(language.locale))


def _in_brackets(text: str, language: Language) -> str:
    return _shown(tr(" ({remark})", remark=text), "", language) if text else ""


def _remarks(items: Iterable[Any], language: Language) -> str:
    semicolon = _shown(tr_as("between remarks", "; "), "", language)
    return _in_brackets(semicolon.join(_each(items, language)), language)


def _one_after_another(items: Iterable[Any], language: Language) -> str:
    return re.sub("(?<=[。！？]) ", "", " ".join(_each(items, language)))


FORMS: dict[str, Callable[[Any, Language], str]] = {
    ",": _number,
    ".1f": lambda value, language: _number(value, language, 1),
    ".0%": lambda share, language: _shown(
        tr("{percent}%", percent=round(share * 100)), "", language
    ),
    "size": _size,
    "day": _day,
    "time": _time,
    "list": _list,
    "some": lambda items, language: _list(
        [*items[:_MOST_NAMED], *"…" * (len(items) > _MOST_NAMED)], language
    ),
    "and": _all_of,
    "aside": lambda items, language: _in_brackets(_list(items, language), language),
    "remarks": _remarks,
    "after": _one_after_another,
    "sentences": lambda items, language: _one_after_another(items, language)[:_MOST_IN_A_LINE],
    "lines": lambda items, language: "\n".join(_each(items, language)),
    "paragraphs": lambda items, language: "\n\n".join(_each(items, language)),
    "line": lambda text, language: " ".join(_shown(text, "", language).split())[:_MOST_IN_A_LINE],
}

"""Words for people. They remember their English and their figures, for programs and for storing.

A message is a whole sentence or label. `{name}` stands for a figure, and after a colon comes one
of `FORMS`. See docs/translating.md.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, Self

from inglenook.common import local_forms
from inglenook.common.catalogues import ENGLISH, UNTRANSLATED, Language, current
from inglenook.common.local_forms import locale_of, moment_in_words

PLACEHOLDER = re.compile(r"\{(\w+)(?::([^{}]+))?\}")
_MOST_IN_A_LINE = 280  # characters
_MOST_NAMED = 12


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


def language_name(language: str) -> str:
    return str(locale_of(current()).languages.get(language, language))


def own_name(language: str) -> str:
    """As its speakers write it, such as Deutsch."""
    from babel import Locale, UnknownLocaleError

    with suppress(ValueError, UnknownLocaleError):
        return capitalised(Locale.parse(language).language_name or language)
    return language


def date_and_time(seconds: float) -> str:
    day, time = (moment_in_words(seconds, each) for each in ("yMMMd", "Hm"))
    return tr("{day}, {time}", day=day, time=time)


def local_number(plain: str) -> str:
    """For a program or a model it stays as it is, and so do the next two."""
    return joined_words("{number:decimal}", number=plain)


def local_amount(plain: str) -> str:
    return joined_words("{amount:amount}", amount=plain)


def local_date(iso: str) -> str:
    return joined_words("{date:date}", date=iso)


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

    return format_list(_each(items, language), locale=locale_of(language))


def _in_brackets(text: str, language: Language) -> str:
    return _shown(tr(" ({remark})", remark=text), "", language) if text else ""


def _remarks(items: Iterable[Any], language: Language) -> str:
    semicolon = _shown(tr_as("between remarks", "; "), "", language)
    return _in_brackets(semicolon.join(_each(items, language)), language)


def _one_after_another(items: Iterable[Any], language: Language) -> str:
    return re.sub("(?<=[。！？]) ", "", " ".join(_each(items, language)))


FORMS: dict[str, Callable[[Any, Language], str]] = {
    ",": local_forms.number,
    ".1f": lambda value, language: local_forms.number(value, language, 1),
    ".0%": lambda share, language: _shown(
        tr("{percent}%", percent=round(share * 100)), "", language
    ),
    "decimal": local_forms.with_own_mark,
    "amount": local_forms.amount,
    "size": local_forms.size,
    "day": local_forms.long_day,
    "weekday": lambda number, language: locale_of(language).days["format"]["wide"][number],
    "date": local_forms.short_day,
    "time": _time,
    "list": _list,
    "apart": lambda items, language: " · ".join(_each(items, language)),  # numbers have commas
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

"""What in a sentence may be a name, by its form."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from inglenook.common.languages import by_language, likeliest_languages, plain
from inglenook.common.numbers import CJK, HANGUL
from inglenook.intents.examples import examples
from inglenook.search.words import small_words, words

_WORD = re.compile(
    rf"(?<![\d@/_])(?<![^\W{CJK}])[^\W\d_{CJK}{HANGUL}]+(?:[-‐][^\W\d_{CJK}]+)*(?![\d@_])"
)
_STARTS_AFRESH = re.compile(r"(?:^|[:|(“\"„«—–]|\s-)[\W_]*\Z")
_TITLE = re.compile(r"\b[A-Z][a-z]{0,3}\. \Z")  # Dr. Hale
_ADJECTIVE = re.compile(r"[a-zäöüß]+(?:e|e[nmrs])|\d+\.?")


class Name(NamedTuple):
    start: int
    end: int
    text: str
    is_first: bool = False  # so any word would have a capital there
    may_be_a_noun: bool = False  # in German


def has_capital_nouns(text: str) -> bool:
    return likeliest_languages(text[:2000]) == {"de"}


@cache
def common_words() -> frozenset[str]:
    """Those that people type in lower case, or often. German nouns count by being often."""
    seen, lower = dict[str, int](), set[str]()
    for word in re.findall(r"[^\W\d_]+", " ".join(each.text for each in examples())):
        seen[word] = seen.get(word, 0) + 1
        lower.add(word if word.islower() or word.isupper() else "")
    often = (word for word, count in seen.items() if count > 2)
    return frozenset(plain(" ".join([*lower, *often])).split()) | small_words()


@cache
def courtesies() -> frozenset[str]:
    """They have a capital in a letter, and name no one."""
    tables = by_language("names").values()
    return frozenset(plain(" ".join(table.get("courtesies", "") for table in tables)).split())


def names_in(text: str, *, is_german: bool) -> Iterator[Name]:
    run: list[re.Match[str]] = []
    for word in (*(each for each in _WORD.finditer(text) if each[0][0].isupper()), None):
        if run and not (word and text[run[-1].end() : word.start()] == " "):
            yield from _name_of(run, is_german=is_german)
            run = []
        run += [word] if word else []
    for found in _chinese().finditer(text) if not text.isascii() else ():
        yield Name(*found.span(), found[0])


def _name_of(run: list[re.Match[str]], *, is_german: bool) -> Iterator[Name]:
    text = run[0].string
    before = text[: run[0].start()]
    is_first = bool(_STARTS_AFRESH.search(before[-40:])) and not _TITLE.search(before[-8:])
    while run and plain(run[0][0]) in small_words() | _german("articles"):
        run, is_first = run[1:], False
    if is_german and is_first and len(run) == 2 and _is_a_noun_with_its_adjective(run):
        run, is_first = run[1:], False
    if run:
        start, end = run[0].start(), run[-1].end()
        is_noun = is_german and len(run) == 1 and _seems_a_noun(run[0][0], text[:start])
        yield Name(start, end, text[start:end], is_first, is_noun)


def _is_a_noun_with_its_adjective(run: list[re.Match[str]]) -> bool:
    """Große Kaution, but not Anne Weber."""
    return bool(_ADJECTIVE.fullmatch(run[0][0].lower())) and _seems_a_noun(run[1][0], "")


def _seems_a_noun(word: str, before: str) -> bool:
    if plain(word).endswith(tuple(_german("endings"))):
        return True
    last = before.split()[-1:]
    return bool(last) and (
        not _german("articles").isdisjoint(words(last[0]))
        or bool(_ADJECTIVE.fullmatch(last[0]) and plain(last[0]) not in small_words())
    )


@cache
def _german(key: str) -> frozenset[str]:
    return frozenset(plain(by_language("names")["de"][key]).split())


@cache
def _chinese() -> re.Pattern[str]:
    table = by_language("names")["zh"]
    sound, han = f"[{''.join(table['sounds'].split())}]", "[\u4e00-\u9fff]"
    return re.compile(
        rf"{sound}{{2,}}(?:[·•]{han}|{sound})+|{sound}{{2}}(?=[·•])"
        rf"|[{table['surnames']}](?!{'|'.join(table['courtesies'].split())}){han}{{2}}"
    )

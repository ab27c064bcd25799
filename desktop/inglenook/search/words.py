"""The words of a text that say what it is about."""

import re
from functools import cache, lru_cache

from inglenook.common.languages import by_language, plain
from inglenook.search.stems import are_forms, stem

SPACELESS = "\u0e00-\u0eff\u2e80-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_WORD = re.compile(rf"[{SPACELESS}]+|[^\W_{SPACELESS}]+")
_IS_SPACELESS = re.compile(f"[{SPACELESS}]").match
_OTHER_FORM, ONLY_ALIKE = 0.9, 0.4


def terms(text: str) -> list[str]:
    """The stems of all but its small words. Chinese and Japanese go by pairs of characters."""
    return [term for word in words(text) for term in terms_of(word)]


def words(text: str) -> list[str]:
    return _WORD.findall(plain(text))


def unstemmed(text: str) -> set[str]:
    """Its terms as they are written, for where “wife” must not pass for “wifi”."""
    each = ((word, terms_of(word)) for word in words(text))
    return {one for word, its in each for one in (its if len(its) != 1 else [word])}


def terms_of(word: str) -> tuple[str, ...]:
    if word[0] > "\u0dff" and _IS_SPACELESS(word):
        return tuple(word[i : i + 2] for i in range(max(len(word) - 1, 1)))
    return _stemmed(word)


def likeness(word: str, term: str, text: str) -> float:
    """How surely a plain text that has a word's term has that word. “Good” is not “goodbye”."""
    if word in text:
        return 1
    begun = re.findall(rf"{re.escape(term[:2])}(?<![^\W_]..)[^\W_]*", text, re.DOTALL)
    others = [each for each in begun if terms_of(each) == (term,)]
    if not others:  # it is in the file's name
        return 1
    return _OTHER_FORM if any(are_forms(word, each) for each in others) else ONLY_ALIKE


@lru_cache(maxsize=30_000)
def _stemmed(word: str) -> tuple[str, ...]:
    return () if word in small_words() else (stem(word),)


@cache
def small_words() -> frozenset[str]:
    return frozenset(words(" ".join(by_language("small_words").values())))

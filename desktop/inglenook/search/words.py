"""The words of a text that say what it is about."""

import re
from functools import cache, lru_cache

from inglenook.common.languages import by_language, plain
from inglenook.search.stems import stem

SPACELESS = "\u0e00-\u0eff\u2e80-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_WORD = re.compile(rf"[{SPACELESS}]+|[^\W_{SPACELESS}]+")
_IS_SPACELESS = re.compile(f"[{SPACELESS}]").match


def terms(text: str) -> list[str]:
    """The stems of all but its small words. Chinese and Japanese go by pairs of characters."""
    return [term for word in words(text) for term in terms_of(word)]


def words(text: str) -> list[str]:
    return _WORD.findall(plain(text))


def terms_of(word: str) -> tuple[str, ...]:
    if word[0] > "\u0dff" and _IS_SPACELESS(word):
        return tuple(word[i : i + 2] for i in range(max(len(word) - 1, 1)))
    return _stemmed(word)


@lru_cache(maxsize=30_000)
def _stemmed(word: str) -> tuple[str, ...]:
    return () if word in _small_words() else (stem(word),)


@cache
def _small_words() -> frozenset[str]:
    return frozenset(words(" ".join(by_language("small_words").values())))

"""One stem for all the forms of a word, whichever language it is in.

A question is too short to tell its language by. So each language's Snowball stemmer has its turn,
and the stem depends on the word alone. That joins a few words that are only alike.
"""

from collections.abc import Callable
from functools import cache, lru_cache

_LATIN = ("german", "french", "spanish", "italian", "portuguese", "dutch_porter", "polish")
_SHORTEST, _SURE, _LONGEST = 3, 5, 40  # letters


def stem(word: str) -> str:
    """`word` is in lower case and has no accents."""
    if not (_SHORTEST < len(word) <= _LONGEST and word.isalpha()):
        return word
    if not word.isascii():
        return _russian(word) if "а" <= word[0] <= "я" else word
    if len(english := _stemmer("english")(word)) >= _SHORTEST:
        word = english
    while True:
        cut = {_stemmer(language)(word) for language in _LATIN}
        if not (shorter := [each for each in cut if _is_stem_of(word, each)]):
            return word
        word = min(shorter, key=lambda each: (len(each), each))


@lru_cache(maxsize=2000)
def are_forms(word: str, other: str) -> bool:
    """Stricter than having one `stem`: a single language must find them to be one word."""
    # Some endings, such as those of coração and corações, are known only by their accents.
    same = max(len(word), len(other)) - _SHORTEST
    if same >= _SURE and word[:same] == other[:same] and stem(word) == stem(other):
        return True
    return word == other or any(a == b for a, b in zip(stems(word), stems(other), strict=False))


def stems(word: str) -> list[str]:
    """In each language that it could be in."""
    if not word.isascii():
        return [stem(word)]
    return [_stemmer(language)(word) for language in ("english", *_LATIN)]


def _is_stem_of(word: str, cut: str) -> bool:
    """Three letters begin too many words, unless little was cut: Tage and Tagen, but not salad."""
    if len(cut) == _SHORTEST:
        return word[:-1] == cut or word == f"{cut}en"
    return _SHORTEST < len(cut) < len(word)


def _russian(word: str) -> str:
    # Taking accents off made и of й, which the endings need.
    if word[-1] == "и" and word[-2] in "аеиоуыя":
        word = f"{word[:-1]}й"
    while _SHORTEST <= len(cut := _stemmer("russian")(word)) < len(word):
        word = cut
    return word.replace("й", "и")


@cache
def _stemmer(language: str) -> Callable[[str], str]:
    from Stemmer import Stemmer  # not needed at launch

    # Without its cache, it holds nothing between words, and threads can share it.
    stem_word: Callable[[str], str] = Stemmer(language, 0).stemWord
    return stem_word

"""One stem for all the forms of a word, whichever language it is in.

A question is too short to tell its language by. So each language's Snowball stemmer has its turn,
and the stem depends on the word alone. That joins a few words that are only alike.
"""

from collections.abc import Callable
from functools import cache

_LATIN = ("german", "french", "spanish", "italian", "portuguese", "dutch_porter", "polish")
_SHORTEST, _LONGEST = 3, 40  # letters


def stem(word: str) -> str:
    """`word` is in lower case and has no accents."""
    if not (_SHORTEST < len(word) <= _LONGEST and word.isalpha()):
        return word
    if not word.isascii():
        return _russian(word) if "а" <= word[0] <= "я" else word
    if len(english := _stemmer("english")(word)) >= _SHORTEST:
        word = english
    while True:
        stems = {_stemmer(language)(word) for language in _LATIN}
        if not (shorter := [each for each in stems if _is_stem_of(word, each)]):
            return word
        word = min(shorter, key=lambda each: (len(each), each))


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

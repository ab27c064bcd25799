"""The words of an index that will do for one that was typed: its other forms, or what was meant."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from os.path import commonprefix

from inglenook.search.stems import are_forms, stems

Vocabulary = Callable[[str], str]  # the first word at or after a spelling, or an empty one

_SHORTEST, _LONGEST, _SHORTEST_ROOT = 4, 30, 3  # letters
_MOST_LOOKED_AT, _MOST_OTHERS, _MOST_LETTERS = 300, 24, 64
_LAST = "\U0010ffff"


def other_forms(vocabulary: Vocabulary, phrases: Sequence[str]) -> dict[str, list[str]]:
    """Without those that begin with what was typed, which are found anyway."""
    words, found = [each for each in phrases if _is_a_word(each)], {}
    for word in words:
        # The y of “city” is an i in its stem.
        roots = (commonprefix([word, each]).removesuffix("i") for each in stems(word))  # noqa: RUF071
        root = min((each for each in roots if len(each) >= _SHORTEST_ROOT), key=len, default=word)
        near = islice(_beginning(vocabulary, root, word), _MOST_LOOKED_AT // len(words))
        if forms := [each for each in near if are_forms(each, word)]:
            found[word] = forms[:_MOST_OTHERS]
    return found


def without_a_slip(vocabulary: Vocabulary, phrases: Sequence[str]) -> dict[str, list[str]]:
    """For the one word that is nowhere: a letter wrong, missing or extra, or two swapped."""
    unknown = [each for each in filter(_is_a_word, phrases) if not _begins(vocabulary, each)]
    if len(unknown) != 1:
        return {}
    (word,) = unknown
    begun = {
        each: found
        for each in dict.fromkeys(_one_slip_from(vocabulary, word))
        if (found := vocabulary(each)).startswith(each)
    }
    meant = [each for each, found in begun.items() if each == found]
    if not meant and len(word) > _SHORTEST:  # it may not be typed to its end yet
        meant = [w for each in begun for w in islice(_beginning(vocabulary, each), _MOST_OTHERS)]
    return {word: list(dict.fromkeys(meant))[:_MOST_OTHERS]} if meant else {}


def _is_a_word(phrase: str) -> bool:
    return _SHORTEST <= len(phrase) <= _LONGEST and phrase.isalpha()


def _begins(vocabulary: Vocabulary, start: str) -> bool:
    return vocabulary(start).startswith(start)


def _beginning(vocabulary: Vocabulary, start: str, but_not: str = _LAST) -> Iterator[str]:
    word = vocabulary(start)
    while word.startswith(start):
        if is_skipped := word.startswith(but_not):
            word = but_not
        else:
            yield word
        word = vocabulary(word + (_LAST if is_skipped else " "))


def _one_slip_from(vocabulary: Vocabulary, word: str) -> Iterator[str]:
    for at in range(len(word)):
        before, rest = word[:at], word[at:]
        if not _begins(vocabulary, before):
            return
        yield before + rest[1:]
        yield before + rest[1:2] + rest[0] + rest[2:]
        for letter in islice(_letters_after(vocabulary, before, rest[0]), _MOST_LETTERS):
            yield before + letter + rest
            yield before + letter + rest[1:]


def _letters_after(vocabulary: Vocabulary, start: str, like: str) -> Iterator[str]:
    """That some word has there, in the same alphabet."""
    block = ord(like) & ~0x7F
    word = vocabulary(start + chr(max(block, ord("a"))))
    while word.startswith(start) and word and ord(word[len(start)]) & ~0x7F == block:
        yield word[len(start)]
        word = vocabulary(word[: len(start) + 1] + _LAST)

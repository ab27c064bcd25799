"""Whole numbers as people write them: 3, three, 3rd, dritte, 第三. In words, they go up to 100."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import Any, NamedTuple

from inglenook.common.languages import by_language, plain

CJK = "\u3040-\u30ff\u3400-\u9fff"
HANGUL = "\uac00-\ud7a3"
_DIGITS = {
    **{character: value for value, character in enumerate("零一二三四五六七八九")},
    **{character: value for value, character in enumerate("영일이삼사오육칠팔구")},
    **{"〇": 0, "两": 2, "兩": 2},
}
_POWERS = {"十": 10, "百": 100, "千": 1000, "십": 10}
_HAN = "[零〇一二两兩三四五六七八九十百千]{1,9}"
_TOKEN = re.compile(
    rf"(?:(?P<nth>第|(?<!\w)제) ?)?(?P<digits>(?<!\d)\d{{1,18}}(?!\d)|{_HAN})"
    r"|(?<!\w)제 ?(?P<korean>[일이삼사오육칠팔구십]{1,3})"
    rf"|[^\W\d_{CJK}]+"
)
_MARK = re.compile(rf"(?P<sure>\.?[°ºª]|\.(?= [^\W\d])|[番回つ]目の?)|-?[^\W\d_{CJK}]{{1,3}}\b")
_MOST_WORDS = 4  # quatre-vingt-dix-sept
_ROMAN = re.compile("C{0,3}(XC|XL|L?X{0,3})(IX|IV|V?I{0,3})")
_ROMAN_DIGITS = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100}


class Number(NamedTuple):
    value: int
    start: int
    end: int
    is_ordinal: bool = False
    languages: frozenset[str] = frozenset()  # in which those words are a number. None for digits


def numbers_in(text: str) -> Iterator[Number]:
    """Each run of digits is one. “Once” is too, in Spanish: the caller weighs the language."""
    tokens, end = list(_TOKEN.finditer(text)), 0
    for index, token in enumerate(tokens):
        if token.start() < end:
            continue
        if token["digits"] or token["korean"]:
            number: Number | None = _in_digits(token)
        else:
            number = _in_words(tokens[index : index + _MOST_WORDS])
        if number:
            yield number
            end = number.end


def roman(word: str) -> int | None:
    if not (word and _ROMAN.fullmatch(word)):
        return None
    values = [_ROMAN_DIGITS[letter] for letter in word]
    return sum(-v if v < after else v for v, after in zip(values, [*values[1:], 0], strict=True))


def _in_digits(token: re.Match[str]) -> Number:
    digits, end = token["digits"] or token["korean"], token.end()
    is_ordinal = bool(token["nth"] or token["korean"])
    if (mark := _MARK.match(token.string, end)) and (
        mark["sure"] or plain(mark[0]).lstrip("-") in _marks()
    ):
        is_ordinal, end = True, mark.end()
    if digits.isdecimal():
        return Number(int(digits), token.start(), end, is_ordinal)
    total = pending = 0
    for character in digits:
        if character in _POWERS:
            total, pending = total + (pending or 1) * _POWERS[character], 0
        else:
            pending = pending * 10 + _DIGITS[character]
    languages = frozenset(["ko"] if token["korean"] else ["zh", "ja"])
    return Number(total + pending, token.start(), end, is_ordinal, languages)


def _in_words(tokens: list[re.Match[str]]) -> Number | None:
    """The longest that begins with the first of them."""
    found, spelt, start, end = None, "", tokens[0].start(), tokens[0].start()
    for token in tokens:
        if token.string[end : token.start()] not in ("", " ", "-"):
            break
        spelt, end = spelt + plain(token[0]), token.end()
        if known := _spellings().get(spelt):
            found = known._replace(start=start, end=end)
    return found


@cache
def _marks() -> frozenset[str]:
    tables = by_language("numbers").values()
    return frozenset(plain(" ".join(each.get("marks", "") for each in tables)).split())


@cache
def _spellings() -> dict[str, Number]:
    known: dict[str, Number] = {}
    for language, table in by_language("numbers").items():
        for words, value, is_ordinal in _spelt_by(table):
            spelt = plain(words).replace("-", "")
            number = known.setdefault(spelt, Number(value, 0, 0, is_ordinal))
            if number.value == value:
                known[spelt] = number._replace(languages=number.languages | {language})
    return known


def _spelt_by(table: dict[str, Any]) -> Iterator[tuple[str, int, bool]]:
    def forms(key: str, first: int, step: int = 1) -> list[tuple[str, int]]:
        entries = enumerate(table[key].split())
        return [(form, first + n * step) for n, entry in entries for form in entry.split("/")]

    cardinals, tens = forms("cardinals", 0), forms("tens", 20, 10)
    ordinals = [(s + ending, n) for s, n in forms("ordinals", 1) for ending in table["endings"]]
    for words, value in (*cardinals, *tens, *table.get("others", {}).items()):
        yield words, value, False
    for words, value in ordinals:
        yield words, value, True
    for units, is_ordinal in ((cardinals, False), (ordinals, True)):
        for (ten, many), (unit, few), pattern in product(tens, units, table["compounds"]):
            if 0 < few < 10 and many < 100 and (not is_ordinal or pattern == "{ten}{unit}"):
                yield pattern.format(ten=ten, unit=unit), many + few, is_ordinal

"""A numbered part, as a question, a heading or a file's name has it: “chapter three”, 第3章."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from inglenook.common.languages import by_language, plain
from inglenook.common.numbers import CJK, HANGUL, Number, numbers_in, roman
from inglenook.search.stems import are_forms
from inglenook.search.words import terms_of

PAGE, SLIDE, CHAPTER, SECTION = "page", "slide", "chapter", "section"
KINDS = (PAGE, SLIDE, CHAPTER, SECTION, "part", "lecture")
_LETTER = rf"[^\W\d_{CJK}{HANGUL}]"
_BEFORE = re.compile(rf"({_LETTER}+|[{CJK}{HANGUL}]{{1,6}})\.?[ _/#-]{{0,3}}\Z")
_AFTER = re.compile(rf"[ _-]?({_LETTER}+|[{CJK}{HANGUL}]{{1,6}})")
_IS_EASTERN = re.compile(f"[{CJK}{HANGUL}]").match
_ROMAN = re.compile(r"\b(?:[IVXLC]{2,}\b|[ivx]{2,}\b|[VX]\b|I\b(?! ?['’a-z]))")
_DOTTED = re.compile(r"(?:\.\d{1,3})+(?!\d)")
_MOST_IN_A_RUN, _LONGEST_WORD = 500, 40


class Reference(NamedTuple):
    noun: str  # one of the kinds above, or else the stem of the word that was used
    numbers: tuple[str, ...]  # such as "3" or "3.2". From the end, "-1"
    start: int
    end: int


def references_in(text: str) -> list[Reference]:
    """Any word beside a number is one. Only those that a document has too mean anything."""
    found, numbers = list[Reference](), _numbers(text)
    for index, number in enumerate(numbers):
        named, end = _run(text, numbers[index:])
        if before := _word_before(text, number.start):
            # “The chapter first” and “the page last week” name none. “Rozdział trzeci” does.
            is_named = not number.is_ordinal or number.languages - {"en"} or text[end - 1] == "."
            if is_named and (noun := _noun(before[1], number, is_before=True)):
                found.append(Reference(noun, named, before.start(), end))
        if after := _AFTER.match(text, end):
            # “Three chapters” names none. 3章 does.
            is_counted = number.is_ordinal or (_IS_EASTERN(after[1]) and not number.languages)
            if is_counted and (noun := _noun(after[1], number, is_before=False)):
                found.append(Reference(noun, named, number.start, after.end()))
    return found


def _numbers(text: str) -> list[Number]:
    pattern, meanings = _ends()
    ends = [
        Number(value, *found.span(), True)
        for found in pattern.finditer(_aligned(text))
        if (value := meanings[found[0].replace(" ", "-")])
    ]
    romans = [Number(n, *f.span()) for f in _ROMAN.finditer(text) if (n := roman(f[0].upper()))]
    others = (n for n in numbers_in(text) if not any(e.start <= n.start < e.end for e in ends))
    return sorted([*ends, *romans, *others], key=lambda number: number.start)


def _aligned(text: str) -> str:
    """Plain, with each character in its place."""
    return text.lower() if text.isascii() else "".join(plain(each)[:1] or each for each in text)


def _run(text: str, numbers: list[Number]) -> tuple[tuple[str, ...], int]:
    """The first of them, and any that go with it, as in “3 to 5”. Then where they end."""
    first = last = numbers[0]
    if dotted := _DOTTED.match(text, first.end):
        return (f"{first.value}{dotted[0]}",), dotted.end()
    values = [first.value]
    for number in numbers[1:]:
        between = plain(text[last.end : number.start]).strip()
        if _IS_EASTERN(between):  # 第3章から第5章
            between = next(
                (w for w in (*_words("through"), *_words("and")) if between.endswith(w)), "?"
            )
        if not between and first.is_ordinal and abs(first.value) == 1 and not number.is_ordinal:
            count = min(number.value, _MOST_IN_A_RUN)  # “the last two”
            return tuple(str(first.value * n) for n in range(1, count + 1)), number.end
        if between in ("-", "–", "~", "〜", *_words("through")) and 0 < last.value < number.value:
            values += range(last.value + 1, number.value + 1)[:_MOST_IN_A_RUN]
        elif between in (",", "、", "&", *_words("and")):
            values.append(number.value)
        else:
            break
        last = number
    return tuple(map(str, values)), last.end


def _word_before(text: str, at: int) -> re.Match[str] | None:
    found = _BEFORE.search(text, max(at - _LONGEST_WORD, 0), at)
    if found and plain(found[1]) in _words("between"):
        return _BEFORE.search(text, max(at - _LONGEST_WORD, 0), found.start())
    return found


def _noun(word: str, number: Number, *, is_before: bool) -> str:
    word = plain(word)
    if _IS_EASTERN(word):
        is_beside = word.endswith if is_before else word.startswith
        known = [each for each in _nouns() if is_beside(each)]
        if is_before and number.is_ordinal:
            return ""
        return _nouns()[max(known, key=len)][0] if known else word[-2:] if is_before else word[0]
    if word not in _nouns() and not terms_of(word):
        return ""
    forms = [word] if word in _nouns() else [n for n in _nouns() if n[:4] == word[:4]]
    if not (known := [each for each in forms if are_forms(each, word)]):
        return terms_of(word)[0]
    # In “read the chapter once”, there is no Spanish eleven.
    languages = {language for each in known for language in _nouns()[each][1]}
    return _nouns()[known[0]][0] if not number.languages or languages & number.languages else ""


@cache
def _nouns() -> dict[str, tuple[str, set[str]]]:
    """Each one's kind, and the languages that have it."""
    nouns: dict[str, tuple[str, set[str]]] = {}
    for language, table in by_language("places").items():
        for kind in KINDS:
            for word in plain(table[kind]).split():
                nouns.setdefault(word, (kind, set()))[1].add(language)
    return nouns


@cache
def _words(key: str) -> tuple[str, ...]:
    return tuple(plain(" ".join(t.get(key, "") for t in by_language("places").values())).split())


@cache
def _ends() -> tuple[re.Pattern[str], dict[str, int]]:
    def entries() -> Iterator[tuple[str, int]]:
        yield from ((word, 1) for word in _words("first"))
        for table in by_language("places").values():
            for back, forms in enumerate(table["last"], start=1):
                yield from ((form, -back) for form in plain(forms).split("/"))

    meanings = dict(entries())
    words = "|".join(sorted(meanings, key=len, reverse=True)).replace("-", "[ -]")
    return re.compile(rf"(?<!{_LETTER})(?:{words})(?!{_LETTER}| ?번째)"), meanings

"""Finding typed words in a text, whatever their case, accents or script."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate

from inglenook.search.words import SPACELESS

Range = tuple[int, int]

_MAX_PHRASES = 12
_MAX_QUERY = 200
_SNIPPET, _LEAD_IN = 140, 30
# Accents, and the optional vowel marks of Hebrew and Arabic.
_MARKS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u064b-\u0655\u0670]")
_UNDECOMPOSED = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'", "“": '"', "”": '"'}
)
# Where a script has no spaces, each character is a word, and a search is a run of them.
_SINGLE = rf"(?=\w)[{SPACELESS}]"
_TOKEN = re.compile(rf"{_SINGLE}|(?:[^\W_{SPACELESS}]|[\u0900-\u0963\u0966-\u0dff])+")
_ASCII_TOKEN = re.compile("[a-z0-9]+")
_NOT_SHOWN = re.compile(r"[*`]+|~~|(?<=\])\([^()\s]*\)|^#+ ", re.MULTILINE)


@cache
def _normalised_character(character: str) -> str:
    decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    return _MARKS.sub("", decomposed).translate(_UNDECOMPOSED)


def normalised(text: str) -> str:
    return text.lower() if text.isascii() else "".join(map(_normalised_character, text))


def indexed(text: str) -> str:
    """Its words, normalised, with one space between them."""
    text = normalised(text)
    return " ".join((_ASCII_TOKEN if text.isascii() else _TOKEN).findall(text))


def phrases_of(query: str) -> list[str]:
    """Each must be in a text for it to match. No character is an operator."""
    return [*dict.fromkeys(filter(None, map(indexed, query[:_MAX_QUERY].split())))][:_MAX_PHRASES]


def as_shown(markdown: str) -> str:
    """Near enough for counting and quoting, and far quicker than parsing."""
    return _NOT_SHOWN.sub("", markdown)


def occurrences(text: str, query: str) -> list[Range]:
    """Of the query as one run of characters."""
    wanted = normalised(query)
    return list(_ranges(text, re.compile(re.escape(wanted)))) if wanted.strip() else []


def snippet(text: str, phrases: Sequence[str]) -> tuple[str, tuple[Range, ...]]:
    """A line of the text around its first match, and where in that line the matches are."""
    apart = r"[\W_]*"
    spelled = "|".join(apart.join(map(re.escape, phrase.split())) for phrase in phrases)
    pattern = re.compile(rf"(?:(?<![^\W_{SPACELESS}])|(?={_SINGLE}))(?:{spelled})")
    first = next(_ranges(text, pattern), (0, 0))[0]
    start = max(first - _LEAD_IN, 0)
    start = start and (text.find(" ", start, first) + 1 or start)
    line = "…" * bool(start) + " ".join(text[start : start + _SNIPPET].split())
    return line, tuple(_ranges(line, pattern))


def _ranges(text: str, pattern: re.Pattern[str]) -> Iterator[Range]:
    """Matches in the normalised text, as places in the text itself."""
    if text.isascii():
        yield from (match.span() for match in pattern.finditer(text.lower()))
        return
    pieces = list(map(_normalised_character, text))
    ends = list(accumulate(map(len, pieces)))
    for match in pattern.finditer("".join(pieces)):
        start, last = bisect_right(ends, match.start()), bisect_right(ends, match.end() - 1)
        yield start, max(bisect_right(ends, match.end()), last + 1)

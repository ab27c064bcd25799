"""Facts about languages, from the files in resources/languages."""

import re
import tomllib
import unicodedata
from functools import cache
from typing import Any

from inglenook.common.paths import RESOURCES

_ACCENT = re.compile("[\u0300-\u036f]")
_SCRIPTS = (
    ("[\u3040-\u30ff]", ("ja",)),
    ("[\uac00-\ud7af]", ("ko",)),
    ("[\u4e00-\u9fff]", ("zh", "ja")),
    ("[\u0400-\u04ff]", ("ru", "uk", "bg", "sr")),
    ("[\u0600-\u06ff]", ("ar", "fa", "ur")),
    ("[\u0900-\u097f]", ("hi", "mr", "ne")),
    ("[\u0370-\u03ff]", ("el",)),
    ("[\u0590-\u05ff]", ("he",)),
    ("[\u0e00-\u0e7f]", ("th",)),
)
_ENOUGH = 2000  # characters
_UNDECOMPOSED = (("ł", "l"), ("ø", "o"), ("œ", "oe"), ("æ", "ae"))


@cache
def by_language(name: str) -> dict[str, Any]:
    return tomllib.loads((RESOURCES / "languages" / f"{name}.toml").read_text(encoding="utf-8"))


def plain(text: str) -> str:
    """Without case or accents."""
    if text.isascii():
        return text.lower()
    text = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    text = text.casefold()
    for letter, simpler in _UNDECOMPOSED:
        text = text.replace(letter, simpler)
    return text


def likeliest_languages(text: str) -> set[str]:
    """Those that it has the most small words of. With none of any, all of them."""
    said = set(re.findall(r"\w+", plain(text)))
    counts = {
        language: len(said.intersection(plain(small).split()))
        for language, small in by_language("small_words").items()
    }
    return {language for language, count in counts.items() if count == max(counts.values())}


def language_of(text: str, or_else: str = "") -> str:
    """By its script, or else by its small words. Where they leave doubt, it is `or_else`."""
    text = text[:_ENOUGH]
    letters = sum(map(str.isalpha, text))
    for script, languages in _SCRIPTS:
        # A few kana make it Japanese, and one Chinese character is as much as a short word.
        if len(re.findall(script, text)) * (20 if languages == ("ja",) else 4) > letters:
            return or_else if or_else in languages else languages[0]
    fitting = likeliest_languages(text)
    return fitting.pop() if len(fitting) == 1 else or_else


def english_name(language: str) -> str:
    from babel import Locale

    return str(Locale("en").languages.get(language, ""))

"""Facts about languages, from the files in resources/languages."""

import re
import tomllib
import unicodedata
from functools import cache
from typing import Any

from inglenook.common.paths import RESOURCES

_ACCENT = re.compile("[\u0300-\u036f]")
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

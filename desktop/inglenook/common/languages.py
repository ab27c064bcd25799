"""Facts about languages, from the files in resources/languages."""

import re
import tomllib
import unicodedata
from functools import cache
from typing import Any

from inglenook.common.paths import RESOURCES

_ACCENT = re.compile("[\u0300-\u036f]")
_KANA = re.compile("[\u3040-\u30ff]")
_ENOUGH = 2000  # characters
_DOUBT = 0.0001  # the identifier's odds are too bold, so this is about 3 in 1,000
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


def odds_of_languages(text: str) -> dict[str, float]:
    """The first call blocks, to load the identifier."""
    words = re.sub(r"\d[\d.,]*", "", text[:_ENOUGH])
    odds: dict[str, float] = dict(_identifier().rank(words.encode(errors="replace")))
    if not _KANA.search(words):  # it takes a few Chinese characters for Japanese
        odds["zh"], odds["ja"] = odds["zh"] + odds["ja"], 0
    return odds


def language_of(text: str, or_else: str = "") -> str:
    """Where the text leaves doubt it is `or_else`, unless it cannot be that."""
    odds = odds_of_languages(text)
    likeliest = max(odds, key=odds.__getitem__)
    is_ruled_out = or_else and odds.get(or_else, 0) < _DOUBT
    return likeliest if is_ruled_out or odds[likeliest] > 1 - _DOUBT else or_else


def names_another(text: str, language: str) -> bool:
    """Whether it has the name of any other language, in its own or in English."""
    return bool(_other_names(language).search(plain(text)))


def english_name(language: str) -> str:
    from babel import Locale

    return str(Locale("en").languages.get(language, ""))


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_pickled_model(MODEL_FILE, norm_probs=True)


@cache
def _other_names(language: str) -> re.Pattern[str]:
    from babel import Locale, localedata

    def pattern(name: str) -> str:
        if name.endswith("语"):  # 英语 is 英文 too
            return f"{re.escape(name[:-1])}[语語文]"
        stem = re.escape(name[:-2] if len(name) > 6 else name)  # it may be declined
        return rf"(?<![a-z]){stem}" + r"(?![a-z])" * (len(name) < 5)

    known = (Locale(each).languages for each in {"en", language} if localedata.exists(each))
    others = set(_identifier().nb_classes) - {language}
    names = {plain(own[each]) for own in known for each in others if each in own}
    return re.compile("|".join(map(pattern, sorted(names))))

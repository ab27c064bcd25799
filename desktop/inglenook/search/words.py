"""The words of a text that say what it is about."""

import re
import unicodedata

_STOP_TEXT = """
    a about after again all also am an and any are as at be because been before being but by can
    could d did do does doing don for from get give had has have he hello her here hi him his how
    i if in into is it its just know let like ll m me might mine more most much must my no not now
    of off ok on one only or other our out please re remind s say says shall she should so some t
    tell than thank thanks that the their them then there these they this those to too up us ve
    very was we were what when where which while who whom whose why will with would yes you your
    al con das de del der des die du el en es est et ich il ist je la las le les los mein meine mi
    mon que qui se um un una und une was wie wo
"""
_STOP = frozenset(_STOP_TEXT.split())
SPACELESS = "\u0e00-\u0eff\u2e80-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_WORD = re.compile(rf"(?P<spaceless>[{SPACELESS}]+)|[^\W_{SPACELESS}]+")
_ACCENT = re.compile("[\u0300-\u036f]")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ing|ed|(?<!s)s)$")


def terms(text: str) -> list[str]:
    """Without case, accents, common words or English endings. Chinese and Japanese go by pairs."""
    plain = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    found: list[str] = []
    for match in _WORD.finditer(plain.casefold()):
        word = match[0]
        if match["spaceless"]:
            found += [word[i : i + 2] for i in range(max(len(word) - 1, 1))]
        elif word not in _STOP:
            stem = _ENDING.sub("", word)
            found.append(stem[:-1] if len(stem) > 3 and stem[-1] == "e" else stem)
    return found

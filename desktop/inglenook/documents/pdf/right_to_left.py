"""From the order in which Arabic and Hebrew stand on the page to that in which they are read."""

import re
import unicodedata

_LETTERS = "\u0590-\u065f\u066d-\u06ef\u06fa-\u08ff\ufb1d-\ufdcf\ufe70-\ufefc"
LETTER = re.compile(f"[{_LETTERS}]")
_OTHER_LETTER = f"[^\\W\\d_{_LETTERS}]"
_NUMBER = r"[$€£₪]?\d+(?:[.,:/٫٬-]\d+)*%?"
_RUNS_RIGHTWARDS = re.compile(rf"\d*{_OTHER_LETTER}(?:[^{_LETTERS}]*[^\W_{_LETTERS}])?|{_NUMBER}")
_RUNS_LEFTWARDS = re.compile(f"[{_LETTERS}](?:(?:(?!{_OTHER_LETTER}).)*[{_LETTERS}])?")
_MIRRORED = str.maketrans("()[]{}", ")(][}{")


def runs_leftwards(text: str) -> bool:
    return not text.isascii() and len(LETTER.findall(text)) > len(re.findall(_OTHER_LETTER, text))


def ligature(letters: str) -> str:
    """The letters of one glyph, the last first."""
    if len(letters) == 1:
        return unicodedata.normalize("NFKC", letters)[::-1] if LETTER.match(letters) else letters
    # PDFium reverses some of them and not others. Lam always comes before alef.
    return letters[::-1] if re.fullmatch("ل[اأإآ]|الله", letters) else letters


def as_read(line: str) -> str:
    if line.isascii() or not LETTER.search(line):
        return line
    if runs_leftwards(line):
        return _turned(line)
    return _RUNS_LEFTWARDS.sub(lambda found: _turned(found[0]), line)


def _turned(text: str) -> str:
    def turn(found: re.Match[str]) -> str:
        """In Arabic, unlike Hebrew, the numbers on either side of a hyphen run leftwards."""
        is_range = not re.search(_OTHER_LETTER, found[0]) and re.search("[\u0621-\u064a]", text)
        return "-".join(part[::-1] for part in found[0].split("-")) if is_range else found[0][::-1]

    text = _RUNS_RIGHTWARDS.sub(turn, text)[::-1]
    # A bracket may be stored as it looks, or as it is meant.
    brackets = re.sub(r"[^()]", "", text)
    return text.translate(_MIRRORED) if brackets[:1] + brackets[-1:] == ")(" else text

"""The words on a page, each with its place. Across is x, and up is y, as the text runs."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from ctypes import addressof, c_double
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from pypdfium2 import raw

from inglenook.documents.pdf import right_to_left
from inglenook.documents.pdf.objects import Box

HYPHEN = "\ufffe"  # at a line's end
GAP = "\uffff"  # where words were left out. As one sign, it leaves a line's direction alone
_WORD = re.compile(f"[^\\s{HYPHEN}]+{HYPHEN}?|{HYPHEN}")
# Those in which a letter may be raised or lowered, such as H2O, or that run the other way.
_NEEDS_A_CLOSE_LOOK = re.compile(
    rf"[^\W\d]\d|\d[^\W\d]|[×=^()][\d-]|{right_to_left.LETTER.pattern}"
)
_LIGATURE = re.compile("[\ufb00-\ufdcf\ufe70-\ufefc]")
# As no language spells; or an Indian script, whose words PDFium spaces wrongly.
_GARBLED = re.compile(f"[À-ɏ]{right_to_left.LETTER.pattern}|[\u0900-\u0dff]")
_LINE_TO_SIZE = 1.15  # a font's usual height, in ems
_SAMPLE = 6  # one word in so many is checked for being readable


@dataclass(slots=True)
class Word:
    text: str  # from left to right, also in Arabic and Hebrew
    left: float
    right: float
    base: float
    size: float
    is_struck: bool = False
    is_joined: bool = False  # to the word before, with no space


class Rule(NamedTuple):
    """A straight line, along one axis."""

    start: float
    end: float
    at: float  # on the other


class Turn(NamedTuple):
    """The quarter turns by which a page's text is rotated."""

    quarters: int

    def upright(self, x: float, y: float) -> tuple[float, float]:
        return ((x, y), (y, -x), (-x, -y), (-y, x))[self.quarters]

    def back(self, x: float, y: float) -> tuple[float, float]:
        return Turn(-self.quarters % 4).upright(x, y)


class PageText:
    def __init__(self, layer: Any) -> None:
        self.layer, self._raw = layer, layer.raw
        count = layer.count_chars()
        self._text: str = layer.get_text_range() if count else ""
        if len(self._text) != count:  # it has left some out, so the places would not match
            codes = (raw.FPDFText_GetUnicode(self._raw, index) for index in range(count))
            self._text = "".join(HYPHEN if c == 2 else chr(min(c, 0x10FFFF)) for c in codes)
        self._x, self._y, self._box = c_double(), c_double(), raw.FS_RECTF()
        self._spans = [match.span() for match in _WORD.finditer(self._text)]
        some = self._spans[:: len(self._spans) // 15 + 1]
        angles = Counter(round(self._quarters(start)) % 4 for start, _ in some)
        self.turn = Turn(angles.most_common(1)[0][0] if angles else 0)
        self.aslant: list[str] = []  # words that run another way, such as a watermark's
        self._left_out = False
        self._gaps: dict[int, Word] = {}  # by the index of the first letter that each replaces
        checked = self._spans[::_SAMPLE]
        self.unreadable_share = sum(map(self._is_unreadable, checked)) / max(len(checked), 1)

    @property
    def is_garbled(self) -> bool:
        return not self._text.isascii() and bool(_GARBLED.search(self._text))

    def letters(self) -> list[int]:
        return [index for start, end in self._spans for index in range(start, end)]

    def letters_by_object(self) -> dict[int, list[int]]:
        """By the address of the text that paints them."""
        found = defaultdict(list)
        for index in self.letters():
            if text := raw.FPDFText_GetTextObject(self._raw, index):
                found[addressof(text.contents)].append(index)
        return dict(found)

    def letter(self, index: int) -> Word:
        (left, base), (right, size) = self._origin(index), self._extent(index)
        return Word(self._text[index], left, right, base, size)

    def boxes(self, letters: Iterable[int]) -> list[Box]:
        """Of their ink, on the unturned page."""
        return [self.layer.get_charbox(index) for index in letters]

    def whole_words(self, letters: Set[int]) -> set[int]:
        """With the rest of each word that they are at least half of."""
        words = (range(start, end) for start, end in self._spans)
        mostly = (word for word in words if 2 * sum(n in letters for n in word) >= len(word))
        return {*letters}.union(*mostly)

    def within(self, box: Box) -> str:
        """The words in a box on the unturned page."""
        if not self._left_out:
            return " ".join(self.layer.get_text_bounded(*box).split())
        left, bottom, right, top = box
        ink = zip(letters := self.letters(), self.boxes(letters), strict=True)
        inside = {
            index
            for index, (x0, y0, x1, y1) in ink
            if left < (x0 + x1) / 2 < right and bottom < (y0 + y1) / 2 < top
        }
        return " ".join(
            "".join(c if n in inside else " " for n, c in enumerate(self._text)).split()
        )

    def leave_out(self, letters: Set[int], *, with_gaps: bool = False) -> bool:
        """A gap stands for each stretch of them on a line. Returns whether there were any."""
        stretches: list[tuple[Word, list[int]]] = []
        for index in sorted(letters):
            letter = self.letter(index)
            if stretches and self._goes_on(*stretches[-1], letter, index):
                stretch, indexes = stretches[-1]
                stretch.text += letter.text
                stretch.left = min(stretch.left, letter.left)
                stretch.right = max(stretch.right, letter.right)
                indexes.append(index)
            else:
                stretches.append((letter, [index]))
        # Signs alone stay, since a mere rule can hide a dash.
        stretches = [each for each in stretches if any(map(str.isalnum, each[0].text))]
        if gone := {index for _, indexes in stretches for index in indexes}:
            self._left_out = True
            self._text = "".join(" " if n in gone else c for n, c in enumerate(self._text))
            self._spans = [match.span() for match in _WORD.finditer(self._text)]
        if with_gaps:
            self._gaps |= {indexes[0]: replace(each, text=GAP) for each, indexes in stretches}
        return bool(gone)

    def _goes_on(self, stretch: Word, indexes: Sequence[int], letter: Word, index: int) -> bool:
        gap = max(letter.left - stretch.right, stretch.left - letter.right)
        return (
            not self._text[indexes[-1] + 1 : index].strip()
            and abs(letter.base - stretch.base) < stretch.size / 2
            and gap < stretch.size
        )

    def words(self, rules: Sequence[Rule] = ()) -> list[Word]:
        """`rules` may strike some out."""
        found: list[Word] = []
        crossing: dict[float, list[Rule]] = {}  # by the base of a line
        for start, end in sorted([*self._spans, *((gap, gap) for gap in self._gaps)]):
            if start in self._gaps:
                found.append(self._gaps[start])
                continue
            text = self._text[start:end]
            left, base = self._origin(start)
            right, size = self._extent(end - 1)
            is_level = end - start == 1 or abs(self._origin(end - 1)[1] - base) < 0.08 * size
            if (right < left or not is_level) and 0.15 < (
                self._quarters(start) - self.turn.quarters
            ) % 4 < 3.85:
                self.aslant.append(_spelt(text))
                continue
            if rules and base not in crossing:
                crossing[base] = [rule for rule in rules if 0.14 < (rule.at - base) / size < 0.5]
            struck = rules and [r for r in crossing[base] if r.start < right and left < r.end]
            is_even = 0 < right - left < 1.2 * size * len(text)
            first = len(found)
            if is_level and is_even and not struck and not _NEEDS_A_CLOSE_LOOK.search(text):
                found.append(
                    Word(text if text.isascii() else _spelt(text), left, right, base, size)
                )
            else:
                found += self._closely(start, end, struck or ())
            if start and (self._text[start - 1] != " " or not text.isascii()):
                # PDFium can put a break of its own between letters that touch.
                found[first].is_joined = raw.FPDFText_IsGenerated(self._raw, start - 1) == 1
        return found

    def _closely(self, start: int, end: int, strikes: Sequence[Rule]) -> Iterator[Word]:
        letters = []
        for index in range(start, end):
            letters.append(letter := self.letter(index))
            middle = (letter.left + letter.right) / 2
            letter.is_struck = any(rule.start < middle < rule.end for rule in strikes)
        if right_to_left.LETTER.search(self._text, start, end):
            letters = _from_the_left(letters)
        word = letters[0]
        for letter in letters[1:]:
            is_near = -word.size < letter.left - word.right < 0.5 * word.size
            is_level = abs(letter.base - word.base) < 0.08 * word.size
            if _is_mark(letter.text) or (
                is_near and is_level and letter.is_struck == word.is_struck
            ):
                word.text, word.right = word.text + letter.text, max(word.right, letter.right)
            else:
                yield _spelt_out(word)
                word, letter.is_joined = letter, is_near
        yield _spelt_out(word)

    def _origin(self, index: int) -> tuple[float, float]:
        raw.FPDFText_GetCharOrigin(self._raw, index, self._x, self._y)
        place = self._x.value, self._y.value
        return self.turn.upright(*place) if self.turn.quarters else place

    def _extent(self, index: int) -> tuple[float, float]:
        """A letter's right edge, and its size."""
        raw.FPDFText_GetLooseCharBox(self._raw, index, box := self._box)
        right, height = box.right, box.top - box.bottom
        if self.turn.quarters:
            (x, y), (other_x, other_y) = map(
                self.turn.upright, (box.left, right), (box.bottom, box.top)
            )
            right, height = max(x, other_x), abs(y - other_y)
        return right, height / _LINE_TO_SIZE if height > 0.5 else 1

    def _quarters(self, index: int) -> float:
        raw.FPDFText_GetMatrix(self._raw, index, matrix := raw.FS_MATRIX())
        return math.atan2(matrix.b, matrix.a) / (math.pi / 2)

    def _is_unreadable(self, span: tuple[int, int]) -> bool:
        letter = self._text[span[0]]
        if span[1] - span[0] == 1:  # a bullet, as likely as not
            return False
        is_unmapped = raw.FPDFText_HasUnicodeMapError(self._raw, span[0]) == 1
        return is_unmapped or letter == "\ufffd" or unicodedata.category(letter) in ("Cc", "Co")


def _is_mark(text: str) -> bool:
    return unicodedata.category(text[0]) == "Mn"


def _from_the_left(letters: list[Word]) -> list[Word]:
    """So that reversing gives the spelling: marks come before their letter, ligatures backwards."""
    glyphs: list[Word] = []
    for letter in (each for each in letters if not _is_mark(each.text)):
        if glyphs and (glyphs[-1].left, glyphs[-1].right) == (letter.left, letter.right):
            glyphs[-1].text += letter.text
        else:
            glyphs.append(letter)
    for glyph in glyphs:
        glyph.text = right_to_left.ligature(glyph.text)
    for mark in (each for each in letters if _is_mark(each.text) and glyphs):
        middle = (mark.left + mark.right) / 2
        under = min(glyphs, key=lambda each: abs((each.left + each.right) / 2 - middle))
        under.text = mark.text + under.text
    return sorted(glyphs, key=lambda each: each.left) or letters


def _spelt(text: str) -> str:
    text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return (
        text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "\ufffd")
    )


def _spelt_out(word: Word) -> Word:
    word.text = _spelt(word.text)
    return word

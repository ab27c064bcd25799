"""The words on a page, each with its place. Across is x, and up is y, as the text runs."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from ctypes import addressof, c_double, create_string_buffer
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median_low
from typing import Any, NamedTuple

from pypdfium2 import raw

from inglenook.documents.office import symbols
from inglenook.documents.pdf import right_to_left
from inglenook.documents.pdf.objects import Box

HYPHEN = "\ufffe"  # at a line's end
GAP = "\uffff"  # where words were left out. As one sign, it leaves a line's direction alone
_WORD = re.compile(f"[^\\s{HYPHEN}]+{HYPHEN}?|{HYPHEN}")
_UNUSUAL = re.compile(
    r"[^\W\d]\d|\d[^\W\d]|[×=^()][\d-]"  # a letter may be raised or lowered, as in H2O
    r"|\.\d\d[\d,-]{1,15}\.\d|,\d\d[\d.-]{1,15},\d\d\b"  # two amounts that touch
    r"|[a-zß-ÿа-я]{2}[A-ZÀ-ÞА-Я]"  # or two words
    f"|{right_to_left.LETTER.pattern}"
)
_DRAWN_TWICE = re.compile(r"(.{1,30})\1$|(.)\2(.)\3")
_BEFORE_SIGNS = re.compile(r".+\w(?=[,.;:)/]\D{0,12}$)")  # up to the 3 of 10³, or of 10³/ml
_SYMBOL_FONT = re.compile(rb"Symbol|Wingdings(?![ -]?\d)")
_LIGATURE = re.compile("[\ufb00-\ufdcf\ufe70-\ufefc]")
# As no language spells; or an Indian script, whose words PDFium spaces wrongly.
_GARBLED = re.compile(f"[À-ɏ]{right_to_left.LETTER.pattern}|[\u0900-\u0dff]")
_BULLETS = frozenset("•·●○◦▪■□‣⁃∙")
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
    starts_cell: bool = False  # however near the word before is
    font: bytes = b""


@dataclass(slots=True)
class Aslant:
    """A word that runs another way than the page's text."""

    text: str
    start: tuple[float, float]
    angle: float  # in radians
    length: float
    size: float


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
        self.turn = self._turn()
        self.aslant: list[Aslant] = []
        self._name = create_string_buffer(128)
        self._sizes: dict[tuple[bytes, float], float] = {}  # by a font, and its letters' height
        self._left_out = False
        self._gaps: dict[int, Word] = {}  # by the index of the first letter that each replaces
        checked = self._spans[::_SAMPLE]
        self.unreadable_share = sum(map(self._is_unreadable, checked)) / max(len(checked), 1)

    def _turn(self) -> Turn:
        """That of most words, unless those are the headings of a table of level figures."""
        some = self._spans[:: len(self._spans) // 15 + 1]
        turns = [(round(self._quarters(start)) % 4, self._text[start]) for start, _ in some]
        figures = [quarters for quarters, letter in turns if letter.isdigit()]
        if 4 * figures.count(0) >= len(turns) and 2 * figures.count(0) >= len(figures):
            return Turn(0)
        return Turn(Counter(quarters for quarters, _ in turns).most_common(1)[0][0])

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

    def words(self, rules: Sequence[Rule] = (), uprights: Sequence[Rule] = ()) -> list[Word]:
        """`rules` may strike some out, and `uprights` may part those that touch."""
        found: list[Word] = []
        crossing: dict[tuple[float, float], tuple[list[Rule], list[float]]] = {}  # by line
        spans = sorted([*self._spans, *((gap, gap) for gap in self._gaps)], reverse=True)
        while spans:
            start, end = spans.pop()
            if start in self._gaps:
                found.append(self._gaps[start])
                continue
            text, font = self._text[start:end], self._font(start)
            left, base = self._origin(start)
            right, size = self._extent(end - 1)
            is_level = end - start == 1 or abs(self._origin(end - 1)[1] - base) < 0.08 * size
            may_be_turned = right < left or not is_level or end - start == 1
            if not is_level and (bend := self._bend(start, end)):
                spans += [(bend, end), (start, bend)]
                continue
            if may_be_turned and 0.15 < (self._quarters(start) - self.turn.quarters) % 4 < 3.85:
                self.aslant.append(self._aslant(start, end))
                continue
            if is_level and not text.isalnum() and (stem := _BEFORE_SIGNS.match(text)):
                is_level = abs(self._origin(start + stem.end() - 1)[1] - base) < 0.08 * size
            size = self._sizes.get((font, size)) or self._true_size(end - 1, font, size)
            if (base, size) not in crossing:
                crossing[base, size] = (
                    [rule for rule in rules if 0.14 < (rule.at - base) / size < 0.5],
                    [rule.at for rule in uprights if rule.start < base < rule.end],
                )
            strikes, walls = crossing[base, size]
            struck = strikes and [r for r in strikes if r.start < right and left < r.end]
            is_walled = walls and any(left + 1 < wall < right - 1 for wall in walls)
            is_plain = is_level and 0 < right - left < 1.2 * size * len(text)
            first = len(found)
            if is_plain and not (struck or is_walled or _needs_a_close_look(text)):
                text = text if text.isascii() else _spelt(text, font)
                found.append(Word(text, left, right, base, size, font=font))
            else:
                found += self._closely(start, end, struck or (), font)
            if start and (self._text[start - 1] != " " or not text.isascii()):
                # PDFium can put a break of its own between letters that touch.
                found[first].is_joined = raw.FPDFText_IsGenerated(self._raw, start - 1) == 1
        for word, after in pairwise(found):
            if word.is_struck and word.text in _BULLETS:  # they can be of any size
                word.is_struck = after.is_struck
        return _each_once(found)

    def _closely(
        self, start: int, end: int, strikes: Sequence[Rule], font: bytes
    ) -> Iterator[Word]:
        letters: list[Word] = []
        for index in range(start, end):
            letter = self.letter(index)
            letter.font, letter.size = font, self._true_size(index, font, letter.size)
            middle = (letter.left + letter.right) / 2
            letter.is_struck = any(
                rule.start < middle < rule.end and rule.at - letter.base < 0.5 * letter.size
                for rule in strikes
            )
            # The letters of a ligature share one place too, but are painted together.
            is_copy = letters and _is_copy(letter, letters[-1])
            if not is_copy or self._painter(index) == self._painter(index - 1):
                letters.append(letter)
        is_leftwards = right_to_left.LETTER.search(self._text, start, end)
        if is_leftwards:
            letters = _from_the_left(letters)
        word = letters[0]
        spacing = median_low([b.left - a.right for a, b in pairwise(letters)] or [0])
        widest = max(spacing / word.size, 0) + 0.06
        for letter in letters[1:]:
            gap = (letter.left - word.right) / word.size
            is_near = -1 < gap < 0.5
            is_level = abs(letter.base - word.base) < word.size * (
                0.08 if 0.8 < letter.size / word.size < 1.25 else 0.02
            )
            goes_on = (
                is_near
                if is_leftwards
                else -1 < gap < min(widest, 0.5) and not _is_copy(letter, word)
            )
            if _is_mark(letter.text) or (
                goes_on and is_level and letter.is_struck == word.is_struck
            ):
                word.text, word.right = word.text + letter.text, max(word.right, letter.right)
            else:
                yield _spelt_out(word)
                word, letter.is_joined = letter, is_near
        yield _spelt_out(word)

    def _bend(self, start: int, end: int) -> int | None:
        """Where letters turn another way, since PDFium may put no space there."""
        first = self._quarters(start)
        return next((n for n in range(start, end) if abs(self._quarters(n) - first) > 0.15), None)

    def _aslant(self, start: int, end: int) -> Aslant:
        first, size = self._origin(start), self._em(start)
        angle = (self._quarters(start) - self.turn.quarters) * math.pi / 2
        length = math.dist(first, self._origin(end - 1)) + 0.55 * size
        return Aslant(_spelt(self._text[start:end]), first, angle, length, size)

    def _painter(self, index: int) -> int:
        text = raw.FPDFText_GetTextObject(self._raw, index)
        return addressof(text.contents) if text else 0

    def _font(self, index: int) -> bytes:
        self._name[0] = b"\0"
        raw.FPDFText_GetFontInfo(self._raw, index, self._name, len(self._name), None)
        return self._name.value

    def _em(self, index: int) -> float:
        raw.FPDFText_GetMatrix(self._raw, index, matrix := raw.FS_MATRIX())
        size: float = raw.FPDFText_GetFontSize(self._raw, index)
        return abs(size) * math.hypot(matrix.c, matrix.d) or 1

    def _true_size(self, index: int, font: bytes, size: float) -> float:
        """A font can be far taller than its letters. But a Type 3 font's em can be anything."""
        if (key := (font, size)) not in self._sizes:
            em = self._em(index)
            self._sizes[key] = em if 0.6 * em < size < 5 * em else size
        return self._sizes[key]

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


def _needs_a_close_look(text: str) -> bool:
    is_ordinary = text.isascii() and text.isalpha() and text.islower()
    return bool(_DRAWN_TWICE.match(text) or (not is_ordinary and _UNUSUAL.search(text)))


def _is_copy(one: Word, other: Word) -> bool:
    """As outlines, shadows and home-made bold are drawn."""
    return (
        abs(one.left - other.left) < min(0.25 * one.size, 0.6 * (one.right - one.left))
        and abs(one.base - other.base) < 0.25 * one.size
        and one.text == other.text
    )


def _each_once(words: list[Word]) -> list[Word]:
    if all(
        b.left >= a.right if b.base == a.base else a.base - b.base > a.size
        for a, b in pairwise(words)
    ):  # they only ever move on
        return words
    kept: list[Word] = []
    seen: dict[tuple[str, float], list[Word]] = {}  # by their text, and a strip of the page
    for word in words:
        low, high = (word.base - word.size / 4) // 8, (word.base + word.size / 4) // 8
        near = seen.setdefault((word.text, low), [])
        others = near if low == high else near + seen.get((word.text, high), [])
        if not (others and any(_is_copy(word, each) for each in others)):
            kept.append(word)
            near.append(word)
            if high != low:
                seen.setdefault((word.text, high), []).append(word)
    return kept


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


def _spelt(text: str, font: bytes = b"") -> str:
    if len(text) == 1 and "\uf000" <= text <= "\uf0ff" and (name := _SYMBOL_FONT.search(font)):
        return symbols.letter(name[0].decode(), ord(text)).replace("\ufffd", text)
    text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return (
        text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "\ufffd")
    )


def _spelt_out(word: Word) -> Word:
    word.text = _spelt(word.text, word.font)
    return word

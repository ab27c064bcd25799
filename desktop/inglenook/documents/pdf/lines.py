"""From words to phrases, which have no wide gap in them, and from those to lines."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from inglenook.documents import notation
from inglenook.documents.pdf import right_to_left
from inglenook.documents.pdf.words import HYPHEN, Rule, Word

WIDE_GAP = 0.8  # ems
_FIGURES = re.compile(r"\W{0,3}\d[\d\W]*|[A-Z]{3} ?-?\d[\d\W]*|\W?\d[\d\W]*[.,]\d\d ?\w{1,3}")
CURRENCIES = frozenset("$€£¥₹")
_YEAR = re.compile(r"(19|20)\d\d([-–/]\d{2,4})?\W?")
_BROKEN_WORD = re.compile(rf"(?<!\S)([^\s{HYPHEN}]+){HYPHEN}\n([^\s{HYPHEN}]+)")
_TAKE_A_HYPHEN = (
    "self",
    "well",
    "non",
    "half",
    "twenty",
    "thirty",
    "forty",
    "fifty",
    "sixty",
    "seventy",
    "eighty",
    "ninety",
)


@dataclass(slots=True)
class Phrase:
    words: list[Word]
    left: float
    right: float
    base: float
    size: float
    order: int = 0  # in which the file has them
    table: str = ""  # if it stands for a whole one

    @property
    def length(self) -> int:
        return sum(len(word.text) for word in self.words)

    @property
    def font(self) -> bytes:
        return max(self.words, key=lambda word: len(word.text)).font if self.words else b""

    @property
    def text(self) -> str:
        words = sorted(self.words, key=lambda word: word.left)
        is_turned = any(not w.text.isascii() and right_to_left.LETTER.search(w.text) for w in words)
        written, last, was_shifted = [], None, False
        for word in words:
            text, shift = word.text, (word.base - self.base) / self.size
            low = -0.05 if word.size < 0.75 * self.size else -0.1
            is_shifted = not is_turned and word.size < 0.95 * self.size and not low < shift < 0.18
            if is_shifted:
                text = (notation.RAISED if shift > 0 else notation.LOWERED).format(text)
            if last:
                may_touch = is_shifted or was_shifted or is_turned or word.is_joined
                may_touch &= not last.text.endswith("__")  # a form's value is typed over those
                written.append(
                    "" if may_touch and word.left - last.right < 0.12 * self.size else " "
                )
            struck = notation.STRUCK[::-1].replace("}{", "{}") if is_turned else notation.STRUCK
            written.append(struck.format(text) if word.is_struck else text)
            last, was_shifted = word, is_shifted
        return right_to_left.as_read("".join(written))

    def take(self, other: "Phrase") -> None:
        if _outweighs(other, self):
            self.base, self.size = other.base, other.size
        self.words = self.words + other.words
        self.left, self.right = min(self.left, other.left), max(self.right, other.right)


Line = list[Phrase]


def is_figure(text: str) -> bool:
    """Such as 12%, (1,200), 3.50 CR or 2024-06-03."""
    return bool(_FIGURES.fullmatch(text))


def is_value(text: str) -> bool:
    """A figure that would not head a column."""
    return is_figure(text) and not _YEAR.fullmatch(text)


def _outweighs(one: Phrase, other: Phrase) -> bool:
    """Whether it, rather than the other, sets their line's base."""
    ratio = one.size / other.size
    return ratio > 1.1 if not 0.9 <= ratio <= 1.1 else one.length > other.length


def _are_level(one: Phrase | Word, other: Phrase | Word) -> bool:
    small, large = (one.size, other.size) if one.size < other.size else (other.size, one.size)
    return abs(one.base - other.base) < min(0.55 * large, 0.9 * small)


def phrases_of(words: Iterable[Word]) -> list[Phrase]:
    phrases: list[Phrase] = []
    last = None
    for word in words:
        if last and (word.base == last.base or _are_level(word, last)):
            gap = max(word.left - last.right, last.left - word.right)
            if gap < WIDE_GAP * last.size and not word.starts_cell:
                if word.size > 1.1 * last.size:
                    last.base, last.size = word.base, word.size
                last.words.append(word)
                if word.left < last.left:
                    last.left = word.left
                if word.right > last.right:
                    last.right = word.right
                continue
        phrases.append(
            last := Phrase([word], word.left, word.right, word.base, word.size, len(phrases))
        )
    return phrases


def lines_of(phrases: Iterable[Phrase]) -> list[Line]:
    """From the top, each from the left."""
    levels: list[tuple[Phrase, Line]] = []
    for phrase in sorted(phrases, key=lambda each: -each.base):
        main, line = levels[-1] if levels else (None, [])
        if main and _are_level(main, phrase) and not (main.table or phrase.table):
            line.append(phrase)
            levels[-1] = (phrase if _outweighs(phrase, main) else main, line)
        else:
            levels.append((phrase, [phrase]))
    return [_touching_joined(line) for _, line in levels]


def _touching_joined(line: Line) -> Line:
    if len(line) == 1:
        return line
    joined: Line = []
    for phrase in sorted(line, key=lambda each: each.left):
        if (
            joined
            and phrase.left - joined[-1].right < WIDE_GAP * min(phrase.size, joined[-1].size)
            and not any(word.starts_cell for word in phrase.words[:1])
        ):
            joined[-1].take(phrase)
        else:
            joined.append(replace(phrase))
    return joined


def line_text(line: Line) -> str:
    texts = [phrase.table or phrase.text for phrase in line]
    return " ".join(reversed(texts) if right_to_left.runs_leftwards("".join(texts)) else texts)


def cell_text(lines: Iterable[Line]) -> str:
    return without_line_hyphens("\n".join(map(line_text, lines))).replace("\n", " ")


def without_line_hyphens(text: str) -> str:
    """Only between the halves of a plain word. In a name, a code or an address it belongs there."""

    def joined(found: re.Match[str]) -> str:
        before, after = found[1].lstrip("(“\"'"), found[2].rstrip(".,;:!?)”\"'")
        is_plain = (before + after).isalpha() and (before[1:] + after).islower()
        is_own = before.lower() in _TAKE_A_HYPHEN or f"{before}-{after}" in text
        return found[1] + "-" * (is_own or not is_plain) + found[2]

    return _BROKEN_WORD.sub(joined, text).replace(HYPHEN, "-") if HYPHEN in text else text


def with_fractions(
    words: list[Word], rules: Sequence[Rule], uprights: Sequence[Rule]
) -> list[Word]:
    """A short line with words above it, words under it, and the sentence going on beside it."""
    for rule in [each for each in rules if each.end - each.start < 200][:200]:
        near = [word for word in words if abs(word.base - rule.at) < 1.4 * word.size]
        inside = [word for word in near if rule.start - 1 < word.left and word.right < rule.end + 1]
        above = [word for word in inside if 0 < word.base - rule.at < word.size]
        under = [word for word in inside if rule.at - word.base > 0.5 * word.size]
        beside = [
            word
            for word in near
            if 0.1 < (rule.at - word.base) / word.size < 0.55
            and 0 < max(rule.start - word.right, word.left - rule.end) + 1 < 1.5 * word.size
        ]
        if above and under and beside and _is_fraction(rule, above, under, uprights):
            parts = [
                " ".join(map(line_text, lines_of(phrases_of(each)))) for each in (above, under)
            ]
            text = "/".join(part if part.isalnum() else f"({part})" for part in parts)
            place, taken = words.index(above[0]), set(map(id, above + under))
            words[place] = Word(text, rule.start, rule.end, beside[0].base, beside[0].size)
            words = [word for word in words if id(word) not in taken]
    return words


def _is_fraction(bar: Rule, above: list[Word], under: list[Word], uprights: Sequence[Rule]) -> bool:
    """Rather than a line of a table, or an underline: both parts are centred, and one fills it."""
    size = above[0].size
    margins = [
        (min(w.left for w in each) - bar.start, bar.end - max(w.right for w in each))
        for each in (above, under)
    ]
    is_in_a_grid = any(
        bar.start - 2 < r.at < bar.end + 2 and r.start - 2 < bar.at < r.end + 2 for r in uprights
    )
    is_one_phrase = all(len(lines_of(phrases_of(each))[0]) == 1 for each in (above, under))
    is_centred = all(abs(left - right) < 0.35 * size for left, right in margins)
    return is_centred and is_one_phrase and min(map(sum, margins)) < size and not is_in_a_grid

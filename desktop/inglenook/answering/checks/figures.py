"""The figures in a text, by their values: 1.540,00 €, €1,540 and “three” alike."""

import re
from collections.abc import Iterator
from decimal import Decimal
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from inglenook.common.languages import by_language, plain
from inglenook.common.numbers import CJK, HANGUL, numbers_in
from inglenook.tools.calculator.numerals import NUMERAL, values_of

MONEY, PERCENT = "¤", "%"
SIGNS = "$€£¥₹₩₽"
_CODES = "USD|EUR|GBP|CHF|RM"
_FIGURE = re.compile(
    r"(?P<clock>(?<![\d:])\d\d?:[0-5]\d(?::[0-5]\d)?(?![\d:]))"
    rf"|(?P<code>(?<![A-Za-z])(?![A-Z]{{2,3}}\d+[.,]\d\d|(?:{_CODES})\d+\b)[A-Za-z]+-?\d[A-Za-z\d-]*(?<!-))|{NUMERAL}"
)
_WORD_AFTER = re.compile(rf"[ \xa0*_-]{{0,3}}([{SIGNS}%％]|[{CJK}{HANGUL}]|[^\W\d_{CJK}]+)")
_MONEY_BEFORE = re.compile(rf"(?:[{SIGNS}]|\b(?:{_CODES}))[ \xa0]?\Z")
_MONEY_WORDS = frozenset(["euro", "poun", "doll", "eur", "usd", "gbp", "chf", "元", "円", *SIGNS])
_LONGEST = 40  # characters


class Form(Enum):
    DIGITS = auto()
    WORDS = auto()
    CLOCK = auto()
    CODE = auto()  # such as INV-204


class Figure(NamedTuple):
    start: int
    end: int
    text: str
    form: Form
    values: frozenset[Decimal]  # that it may mean
    unit: str = ""  # MONEY, PERCENT, or the start of the next word
    step: Decimal = Decimal(1)  # of its last digit
    scale: int = 1  # that a word such as “million” gives it

    @property
    def value(self) -> Decimal:
        """The likeliest: 1,540 is seldom a decimal."""
        return max(self.values, default=Decimal(0))

    @property
    def is_year(self) -> bool:
        is_bare = len(self.text) == 4 and self.text.isdecimal() and self.unit != MONEY
        return is_bare and 1000 <= self.value <= 2100

    def rounds(self, exact: Decimal) -> bool:
        """Whether it is that, to as many places as it shows."""
        if exact in self.values:
            return True
        return (self.step < 1 or self.scale > 1) and 2 * abs(self.value - exact) <= self.step


def figures_in(text: str) -> Iterator[Figure]:
    """Those that have digits."""
    for found in _FIGURE.finditer(text):
        (start, end), written = found.span(), found[0]
        if len(written) > _LONGEST:
            continue
        if found["code"]:
            yield Figure(start, end, written, Form.CODE, frozenset())
        elif found["clock"]:
            hours, minutes = map(int, written.split(":")[:2])
            values = frozenset([Decimal(hours % 12) + Decimal(minutes) / 100])
            yield Figure(start, end, written, Form.CLOCK, values)
        elif values := frozenset(values_of(written).values()):
            step = Decimal(1).scaleb(int(max(values).as_tuple().exponent))
            yield _with_unit(Figure(start, end, written, Form.DIGITS, values, "", step), text)
        else:  # such as 4.2.1
            yield Figure(start, end, written, Form.CODE, frozenset())


def spelt_in(text: str) -> Iterator[tuple[Figure, frozenset[str]]]:
    """Each with the languages in which it is a number."""
    for value, start, end, _, languages in numbers_in(text):
        if languages and not text[max(start - 1, 0) : start].isdecimal():
            figure = Figure(start, end, text[start:end], Form.WORDS, frozenset([Decimal(value)]))
            yield _with_unit(figure, text), languages


def written_like(model: str, value: Decimal) -> str:
    """With the marks of the numeral `model`, and at least its decimals."""
    readings = values_of(model)
    marks = max(readings, key=readings.__getitem__)
    shown = -min(
        int(readings[marks].as_tuple().exponent), int(value.normalize().as_tuple().exponent), 0
    )
    between = re.search(r"\D", model.partition(marks.decimal)[0])
    plainly = f"{value:{',' if between else ''}.{shown}f}"
    return plainly.translate({44: between[0] if between else "", 46: marks.decimal})


def _with_unit(figure: Figure, text: str) -> Figure:
    after = _WORD_AFTER.match(text, figure.end)
    word = plain(after[1]) if after else ""
    if after and text[after.start(1) : after.end(1) + 1] in scales() and not word.isascii():
        word = text[after.start(1) : after.end(1) + 1]  # such as 百万
    is_money = _MONEY_BEFORE.search(text, max(figure.start - 4, 0), figure.start)
    # By itself, m is more likely metres.
    if after and (scale := scales().get(word)) and (word != "m" or is_money):
        end = after.start(1) + (len(after[1]) if word.isascii() else len(word))
        values = frozenset(each * scale for each in figure.values)
        figure = figure._replace(end=end, values=values, step=figure.step * scale, scale=scale)
        figure = figure._replace(text=text[figure.start : end])
        word = plain(after[1]) if (after := _WORD_AFTER.match(text, end)) else ""
    if is_money or word[:4] in _MONEY_WORDS:
        return figure._replace(unit=MONEY)
    return figure._replace(unit=PERCENT if word in _percent() else word[:4])


@cache
def scales() -> dict[str, int]:
    tables = by_language("figures").values()
    powers = ((int(power), words) for table in tables for power, words in table["scales"].items())
    return {word: 10**power for power, words in powers for word in plain(words).split()}


@cache
def _percent() -> frozenset[str]:
    words = " ".join(table.get("percent", "") for table in by_language("figures").values())
    return frozenset([PERCENT, *plain(words).split()])

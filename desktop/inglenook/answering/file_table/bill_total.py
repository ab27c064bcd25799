"""Which of a bill's amounts is its total, judged by arithmetic and by the words before each."""

import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from itertools import accumulate
from typing import NamedTuple

from inglenook.answering.file_table.values import amount_of
from inglenook.intents.classifier import by_letters
from inglenook.intents.labels import Label
from inglenook.store.file_rows import Cell

_PAID, _SUM, _NAMED, _LAST_NAMED, _LARGEST, _MOST_REPEATS = 4, 2, 3, 1, 2, 2  # points
_CLEAR_LEAD = 3
_ROUNDING = Decimal("0.05")
_MOST_LINES = 300


class Likeliest(NamedTuple):
    amount: Decimal
    is_confirmed: bool


def total_among(text: str, amounts: Sequence[Cell]) -> Likeliest | None:
    """Of each line, the last amount counts. It blocks."""
    last = {text.rfind("\n", 0, each.start) + 1: each for each in amounts}
    lines = [(start, cell) for start, cell in last.items() if amount_of(cell)][-_MOST_LINES:]
    if not lines:
        return None
    column = [amount_of(cell) for _, cell in lines]
    labels = [re.findall(r"[^\W\d]+", text[start : cell.start]) for start, cell in lines]
    scores = by_letters([" ".join(words[-4:]) or "-" for words in labels])
    named = [value for value, each in zip(column, scores, strict=True) if each.has(Label.TOTAL)]
    paid_for, tendered = _payments([amount_of(cell) for cell in last.values()][-_MOST_LINES:])
    sums = _sums(column) - tendered
    points = Counter({value: min(n, _MOST_REPEATS) for value, n in Counter(column).items()})
    for some, worth in (
        (paid_for, _PAID),
        (sums, _SUM),
        (named, _NAMED),
        (named[-1:], _LAST_NAMED),
        (sorted(points.keys() - tendered, key=abs)[-1:], _LARGEST),
    ):
        points.update(dict.fromkeys(filter(None, some), worth))
    best = max(points, key=lambda value: (points[value], abs(value)))
    alike = [each for each in column[column.index(best) :][:4] if abs(each - best) <= _ROUNDING]
    rival = max((n for value, n in points.items() if value not in alike), default=0)
    has_ground = best in {*paid_for, *sums, *named} and points[best] - rival >= _CLEAR_LEAD
    return Likeliest(alike[-1], has_ground or not rival)  # cash is rounded after the sum


def _payments(column: Sequence[Decimal]) -> tuple[set[Decimal], set[Decimal]]:
    """An amount is followed by the cash that was handed over, and by the change."""
    found = [
        (due, cash)
        for at, due in enumerate(column)
        for then, cash in enumerate(column[at + 1 : at + 4], start=at + 1)
        if cash - due in column[then + 1 : then + 3] and cash % 1 == 0
    ]
    return {due for due, _ in found}, {cash for due, cash in found if cash != due}


def _sums(column: Sequence[Decimal]) -> set[Decimal]:
    """Those that two or more just before them add up to."""
    running = list(accumulate(column, initial=Decimal(0)))
    first = {total: at for at, total in reversed(list(enumerate(running)))}
    return {value for at, value in enumerate(column) if first.get(running[at] - value, at) < at - 1}

"""Which of a bill's amounts is its total, judged by arithmetic alone."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from itertools import accumulate

from inglenook.answering.file_table.values import amount_of
from inglenook.store.file_rows import Cell

CONFIRMED = 4  # points, which being the largest or being repeated cannot give alone
_PAID, _SUM, _LARGEST, _MOST_REPEATS = 4, 2, 2, 3
_ROUNDING = Decimal("0.05")


def ranked(text: str, amounts: Sequence[Cell]) -> list[tuple[Decimal, int]]:
    """The last amount of each line, with its points, the likeliest first."""
    column = list({text.rfind("\n", 0, each.start): amount_of(each) for each in amounts}.values())
    points = Counter({value: min(n, _MOST_REPEATS) for value, n in Counter(column).items()})
    paid_for, tendered = _payments(column)
    points.update(dict.fromkeys(paid_for, _PAID))
    points.update(dict.fromkeys(_sums(column) - tendered, _SUM))
    points.update(dict.fromkeys(sorted(points.keys() - tendered, key=abs)[-1:], _LARGEST))
    best = sorted(
        ((value, n) for value, n in points.items() if value), key=lambda p: (-p[1], -p[0])
    )
    if best:  # cash is rounded after the sum
        at = column.index(best[0][0])
        rounded = [each for each in column[at:][:4] if abs(each - column[at]) <= _ROUNDING][-1]
        best.insert(0, (rounded, best[0][1]))
    return best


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
    figures = [each for each in column if each]
    running = list(accumulate(figures, initial=Decimal(0)))
    first = {total: at for at, total in reversed(list(enumerate(running)))}
    return {
        value for at, value in enumerate(figures) if first.get(running[at] - value, at) < at - 1
    }

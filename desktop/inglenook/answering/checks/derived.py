"""Whether a figure follows from others, by a sum, a difference, a product or a percentage.

Among many figures, almost any follows from some two by chance. So those of a source must be of
the same kind as it, and the rounder it is, the more of them the answer must name.
"""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import accumulate, permutations, product

from inglenook.answering.checks.figures import MONEY, PERCENT, Figure

_MOST = 24  # figures of each sort
IN_A_YEAR = (Decimal(12), Decimal(52))


def follows(figure: Figure, said: Sequence[Figure], near: Sequence[Figure]) -> bool:
    """`said` are in the answer or its question, and `near` in the sources that go with it."""
    said = [each for each in said if each.value][-_MOST:]
    near = [each for each in near if each.value]
    return any(map(figure.rounds, _exact(figure, said, near))) or any(
        figure.rounds(each) or round(each) == figure.value for each in _shares(figure, said, near)
    )


def _exact(figure: Figure, said: Sequence[Figure], near: Sequence[Figure]) -> Iterator[Decimal]:
    for one, other in permutations(said, 2):
        yield from (one.value + other.value, one.value - other.value)
        if not (one.is_year or other.is_year or figure.is_year):
            yield from (one.value * other.value, one.value / other.value)
    if figure.is_year:
        return
    own, theirs = (_values(each, figure.unit) for each in (said, near))
    yield from _runs(own)
    is_exact = len(figure.value.normalize().as_tuple().digits) > 1
    for a, b in product(own + theirs * is_exact, theirs):
        yield from (a + b, abs(a - b)) if a is not b else ()
    years = [[each.value for each in some if each.is_year][:_MOST] for some in (said, near)]
    yield from (abs(a - b) for a, b in product(*years) if figure.unit not in (MONEY, PERCENT))
    if not is_exact and figure.value < 100:
        return
    yield from _runs(theirs)
    rates = [each / 100 for each in _values([*said, *near], PERCENT)]
    counts = [each.value for each in said if not (each.is_year or each.unit == figure.unit)]
    if figure.unit == MONEY:
        counts += [*IN_A_YEAR, *(e.value for e in near if e.value <= 12 and e.unit != MONEY)]
    for amount in own + theirs:
        yield from (amount * count for count in counts)
        yield from (amount / count for count in counts if figure.unit == MONEY)
        yield from (amount * share for rate in rates for share in (rate, 1 + rate, 1 - rate))


def _shares(figure: Figure, said: Sequence[Figure], near: Sequence[Figure]) -> Iterator[Decimal]:
    """Those that may be rounded to a whole number."""
    if figure.unit != PERCENT:
        return
    yield from (100 - each for each in _values([*said, *near], PERCENT))
    amounts = [each for each in said if not (each.is_year or each.unit == PERCENT)]
    others = [each for each in near if each.unit != PERCENT and not each.is_year][:_MOST]
    if len([each for each in others if each.unit == MONEY]) <= 4 or figure.step < 1:
        amounts += [each for each in others if each.unit == MONEY]
    for one, other in product(amounts, [*amounts, *others]):
        if one.value != other.value and (one.unit == other.unit or other in said):
            for a, b in ((one.value, other.value), (other.value, one.value)):
                yield from (100 * a / b, abs(100 * (a - b) / b))


def _values(figures: Iterable[Figure], unit: str) -> list[Decimal]:
    """An amount in a table has cents in place of a sign."""
    cent = Decimal("0.01")
    return [
        each.value
        for each in figures
        if not each.is_year
        and ((unit and each.unit == unit) or (unit in ("", MONEY) and each.step == cent))
    ][:_MOST]


def _runs(values: list[Decimal]) -> Iterator[Decimal]:
    for start in range(len(values)):
        yield from accumulate(values[start:])

"""Whether the totals that a file states are the sums of its rows."""

from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from inglenook.documents.sheets.sheet import FOLDED_MARK
from inglenook.documents.tables.entries import Entry, agree, running_sums

_NEAR = 30


class Difference(NamedTuple):
    column: int
    stated: float
    ours: float


class Check(NamedTuple):
    rows: int  # how many it is the sum of, in any column
    differences: list[Difference]
    is_above: bool = False
    is_of_view: bool = False


class Sums:
    """Of the entries that are not `totals`."""

    def __init__(
        self, entries: Sequence[Entry], totals: Collection[Entry], summed: Sequence[int]
    ) -> None:
        self._summed, self._items = summed, list[Entry]()
        self._bounds, self._bound_of = [0], dict[Entry, int]()  # counted in items
        self._totals, self._turn_of = list[Entry](), dict[Entry, int]()
        for entry in entries:
            if entry not in totals and entry.has_values:
                self._items.append(entry)
                continue
            if self._bounds[-1] != len(self._items):
                self._bounds.append(len(self._items))
            if entry in totals:
                self._bound_of[entry], self._turn_of[entry] = (
                    len(self._bounds) - 1,
                    len(self._totals),
                )
                self._totals.append(entry)
        self._bounds.append(len(self._items))
        self._sums = running_sums(self._items, max(summed) + 1)
        self._rows = [0, *accumulate(item.rows for item in self._items)]
        self._parts = {n: self._parts_of(n) for n in summed}

    def whole(self, column: int) -> float:
        return self._sums[column][-1]

    def check(self, total: Entry) -> Check:
        stated = {n: value for n in self._summed if (value := total.values[n]) is not None}
        at, best, matched = self._bounds[self._bound_of[total]], (0, 0), list[int]()
        for start, end in self._spans(total):
            own = [
                n for n, v in stated.items() if agree(v, self._sums[n][end] - self._sums[n][start])
            ]
            if len(own) > len(matched) and any(stated[n] for n in own):
                best, matched = (start, end), own
                if len(own) == len(stated):
                    break
        rows, others = self._rows[best[1]] - self._rows[best[0]], stated.keys() - set(matched)
        of_view = {n for n in others if agree(stated[n], self._parts[n][0])}
        others -= {n for n in others if any(agree(stated[n], p) for p in self._parts[n])}
        if is_difference(
            total, self._totals[: self._turn_of[total]][-3:] if others else [], self._summed
        ):
            others = set()
        if not matched and len(others) < len(stated):
            rows = self._rows[-1] * any(stated.values())
        span = best if matched else self._nearest(total, stated)
        found = (
            self._difference(n, stated[n], span, len(others) < len(stated)) for n in sorted(others)
        )
        is_above = (best if matched else span)[0] >= at
        return Check(rows, [*filter(None, found)], is_above, bool(of_view))

    def _parts_of(self, column: int) -> list[float]:
        """What else a total may be: of the rows in view, of one side, or with its sign turned."""
        values = [item.values[column] or 0 for item in self._items]
        folded = sum(v for v, i in zip(values, self._items, strict=True) if FOLDED_MARK in i.marks)
        whole, plus = self.whole(column), sum(value for value in values if value > 0)
        sides = [plus, whole - plus, plus - whole, -whole] if 0 < plus != whole else []
        return [whole - folded if folded else float("nan"), *sides]

    def _spans(self, total: Entry, *, loosely: bool = True) -> Iterator[tuple[int, int]]:
        bound, count = self._bound_of[total], len(self._items)
        at = self._bounds[bound]
        yield from ((start, at) for start in self._bounds[max(bound - 1, 0) : bound])
        yield from ((at, end) for end in self._bounds[bound + 1 : bound + 2])
        yield from ((0, at), (0, count), (at, count))
        if not loosely:
            return
        yield from ((start, at) for start in reversed(self._bounds[max(bound - _NEAR, 0) : bound]))
        yield from ((at, end) for end in self._bounds[bound + 1 : bound + _NEAR])
        # A group need not begin at a heading. But a table's only total must leave nothing out.
        if len(self._totals) > 1 or 0 < at < count:
            if at < count or total is not self._totals[-1]:
                yield from ((start, at) for start in range(at - 2, max(at - _NEAR, 0), -1))
            yield from ((at, end) for end in range(at + 2, min(at + _NEAR, count)))

    def _nearest(self, total: Entry, stated: dict[int, float]) -> tuple[int, int]:
        def distance(span: tuple[int, int]) -> float:
            sums = self._sums
            return sum(abs(v - sums[n][span[1]] + sums[n][span[0]]) for n, v in stated.items())

        spans = (span for span in self._spans(total, loosely=False) if span[0] < span[1])
        return min(spans, key=distance, default=(0, 0))

    def _difference(
        self, column: int, stated: float, span: tuple[int, int], others_agree: bool
    ) -> Difference | None:
        """A row of totals may hold an average, a count or a rate in some columns."""
        items, ours = (
            self._items[span[0] : span[1]],
            self._sums[column][span[1]] - self._sums[column][span[0]],
        )
        values = [v / item.rows for item in items if (v := item.values[column]) is not None]
        if not values or agree(stated, ours) or stated == sum(item.rows for item in items):
            return None
        is_typical = min(values) <= stated <= max(values) and abs(stated) < 0.75 * abs(ours)
        if (is_typical and others_agree) or agree(stated, sum(values) / len(values)):
            return None
        return Difference(column, stated, ours)


def is_difference(entry: Entry, totals: Sequence[Entry], summed: Sequence[int]) -> bool:
    """Of the last of these totals and one before it, as a profit is."""
    stated = {n: value for n in summed if (value := entry.values[n])}
    return bool(stated) and any(
        all(agree(v, (a.values[n] or 0) - (totals[-1].values[n] or 0)) for n, v in stated.items())
        for a in totals[:-1]
    )

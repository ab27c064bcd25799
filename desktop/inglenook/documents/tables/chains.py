"""Totals that only their figures give away.

A row may equal a sum by chance. So each match is weighed, roughly in bits of surprise, and the
table is cut into the groups that explain most of it. Each row that is left over counts against.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from inglenook.documents.tables.entries import Entry, are_equal, running_sums

_CERTAIN, _POSSIBLE, _LEAST_FOR_EACH = 7.0, 3.25, 3.5
_LEFT_OVER = 2.0
_MOST_KEYS, _MOST_COLUMNS, _NEAR = 4, 12, 40
_STEPS = (1000, 500, 250, 100, 50, 25, 10, 5, 1, 0.5, 0.1, 0.05)


class Chain(NamedTuple):
    totals: list[Entry]
    weight: float = 0.0
    is_above: bool = False

    @property
    def is_certain(self) -> bool:
        return self.weight >= max(_CERTAIN, _LEAST_FOR_EACH * len(self.totals))

    @property
    def is_beyond_doubt(self) -> bool:
        """Even where the file's own total has counted them in."""
        return self.is_certain and len(self.totals) > 1 and self.weight >= 2 * _CERTAIN

    @property
    def is_possible(self) -> bool:
        return self.weight >= _POSSIBLE * len(self.totals) > 0


class _Group(NamedTuple):
    start: int
    total: int
    weight: float


def best_chain(entries: Sequence[Entry], summed: Sequence[int]) -> Chain:
    """`summed` are the columns that a total would add up."""
    entries = [entry for entry in entries if any(entry.values[n] for n in summed)]
    if len(entries) < 3:
        return Chain([])
    under, over = (
        _Search(each, summed[:_MOST_COLUMNS]).chain() for each in (entries, entries[::-1])
    )
    over = Chain(over.totals[::-1], over.weight - 1.5, is_above=True)  # which is rarer
    return max((under, over), key=lambda chain: (bool(chain.totals), chain.weight))


def possible_totals(values: Sequence[int], longest: int) -> list[int] | None:
    """A quick pass over one long column, with totals after their rows. None if it loses track.

    `longest` is how many rows may go by without one.
    """
    found, starts, before, last = list[int](), {0}, 0, -1
    for at, value in enumerate(values):
        if value and before - value in starts:
            last = at
        before += value
        # Higher totals may follow a total, and are no smaller than it.
        if at == last or (at <= last + 3 and (last < 0 or abs(value) >= abs(values[last]))):
            found.append(at)
            starts.add(before)
        elif at > last + longest:
            return None
    return found


class _Search:
    """For totals that come after their rows."""

    def __init__(self, entries: Sequence[Entry], summed: Sequence[int]) -> None:
        self._entries, self._summed = entries, summed
        self._sums = running_sums(entries, max(summed) + 1)
        self._sizes = {
            n: [0.0, *accumulate(abs(e.values[n] or 0) for e in entries)] for n in summed
        }
        self._rows = [0, *accumulate(entry.rows for entry in entries)]
        sample = [entry for entry in entries[:500] if not entry.is_run]
        self._steps = {n: _step([entry.values[n] or 0 for entry in sample]) for n in summed}
        self._often_blank = sum(
            1 << n for n in range(30) if 2 * sum(e.blanks >> n & 1 for e in sample) >= len(sample)
        )
        self._has_labels = 2 * sum(bool(entry.label) for entry in sample) > len(sample)

    def chain(self) -> Chain:
        groups = self._groups()
        if all(
            group.total - group.start == 1 and not self._entries[group.start].is_run
            for group in groups
        ):
            return Chain([])
        groups = sorted([*groups, *self._broken(groups)])
        higher = self._higher(groups)
        places = sorted([*(group.total for group in groups), *higher])
        left_over = len(self._entries) - sum(g.total - g.start + 1 for g in groups) - len(higher)
        weight = sum(group.weight for group in groups) + sum(higher.values())
        weight += self._for_likeness({group.total for group in groups}) - _LEFT_OVER * left_over
        if left_over and len(places) == 1:
            weight -= _LEFT_OVER
        # Dated rows that close every group may be totals, or else payments of what was owed.
        is_dated = all(self._entries[n].is_dated for n in places)
        if is_dated and not left_over and sum(g.total - g.start > 1 for g in groups) > 1:
            weight = max(weight, _POSSIBLE * len(places))
        return Chain([self._entries[n] for n in places], weight)

    def _groups(self) -> list[_Group]:
        """The weightiest that do not overlap."""
        best, last = [0.0], list[_Group | None]()
        starts = {n: dict[int, int]() for n in self._summed[:_MOST_KEYS]}  # by the sum before them
        for at, entry in enumerate(self._entries):
            weight, group, tried = best[at] - _LEFT_OVER, None, set[int]()
            for n, known in starts.items():
                before, value = self._sums[n][at], entry.values[n]
                start = known.get(round((before - value) * 1000)) if value else None
                if start is not None and start not in tried and not entry.is_run:
                    tried.add(start)
                    if (own := self._weight(start, at)) > -2 and best[start] + own > weight:
                        weight, group = best[start] + own, _Group(start, at, own)
                if (key := round(before * 1000)) not in known or best[at] >= best[known[key]]:
                    known[key] = at
            best.append(weight)
            last.append(group)
        groups, at = [], len(last) - 1
        while at >= 0:
            if group := last[at]:
                groups.append(group)
            at = (group.start if group else at) - 1
        return groups[::-1]

    def _weight(self, start: int, at: int) -> float:
        entry, rows = self._entries[at], self._rows[at] - self._rows[start]
        weight, matched = 0.0, set[float]()
        for n in self._summed:
            value, total = entry.values[n], self._sums[n][at] - self._sums[n][start]
            if not value:
                weight -= 3 * (value is not None and not are_equal(total, 0))
            elif not are_equal(value, total):
                weight -= 2 if self._may_be_average(value, n, start, at) else 12
            elif value not in matched:
                matched.add(value)
                near = self._entries[max(start, at - 6) : at + 1]
                weight += _bits(value, _step([e.values[n] or 0 for e in near]))
                if self._sizes[n][at] - self._sizes[n][start] > 2 * abs(value):
                    weight -= 7.5 + math.log2(rows)  # amounts that cancel out meet any figure
        looks = self._for_looks(entry)
        if rows == 1:  # equal neighbours are common
            return min(weight - 1, min(looks, 3) - 1)
        # Two groups with equal totals are not one group.
        n = self._summed[0]
        is_double = start and self._entries[start - 1].values[n] == self._entries[at - 1].values[n]
        is_double = is_double and entry.values[n] == 2 * (self._entries[at - 1].values[n] or 0)
        is_lone_pair = rows == 2 and len(self._entries) == 3
        return weight + looks + 1 + 1.5 * min(rows - 2, 3) - 6 * bool(is_double) - is_lone_pair

    def _may_be_average(self, value: float, column: int, start: int, end: int) -> bool:
        near = self._entries[max(start, end - _NEAR) : end]
        values = [v / entry.rows for entry in near if (v := entry.values[column]) is not None]
        return not values or min(values) <= value <= max(values)

    def _for_looks(self, entry: Entry) -> float:
        """A total lacks what each record has, such as a date or a name."""
        if entry.is_dated:
            return -5 if self._has_labels and not entry.label else -10
        if entry.blanks & ~self._often_blank:
            if not (entry.blanks & 1 or entry.texts[0]):  # it has its number
                return 0
            return 7 if self._has_labels and not entry.label else 4
        return -3 * (len(entry.words) > 1)

    def _for_likeness(self, totals: set[int]) -> float:
        """Totals share a word that other rows lack, whatever the language."""
        if len(totals) < 2:
            return 0
        own = Counter(word for n in totals for word in _words(self._entries[n]))
        others = (e for n, e in enumerate(self._entries[:500]) if n not in totals)
        elsewhere = Counter(word for entry in others for word in _words(entry))
        shared = max((count for word, count in own.items() if elsewhere[word] < 2), default=0)
        return 2.0 * shared * (shared > 1)

    def _broken(self, groups: list[_Group]) -> Iterator[_Group]:
        """Those whose total is named like the others, yet does not add up."""
        entries, n = self._entries, self._summed[0]
        members = {w for g in groups[:100] for e in entries[g.start : g.total] for w in _words(e)}
        named = (
            set.intersection(*(_words(entries[group.total]) for group in groups[:100])) - members
        )
        starts = [0, *(group.total + 1 for group in groups)]
        for start, end in zip(starts, [*(g.start for g in groups), len(entries)], strict=True):
            for at in range(start + 1, end) if named else ():
                if at > start and named & _words(entries[at]):
                    value = abs(entries[at].values[n] or 0)
                    rows = entries[max(start, at - _NEAR) : at]
                    if all(abs(e.values[n] or 0) < value * e.rows for e in rows):
                        yield _Group(start, at, 0)
                        start = at + 1

    def _higher(self, groups: list[_Group]) -> dict[int, float]:
        """Totals of totals, with their weights. One may also stand at the far end."""
        ends = {group.total for group in groups}
        members = {n for group in groups for n in range(group.start, group.total)}
        taken = ends | members
        found, sums = dict[int, float](), [0.0] * len(self._summed)
        bounds = [sums]
        for at, entry in enumerate(self._entries):
            is_next = at - 1 in ends or at - 1 in found or at == len(self._entries) - 1
            starts = [bounds[0], *bounds[-_NEAR:-2]] if is_next and at not in taken else []
            if weight := max((self._spans(entry, each, sums) for each in starts), default=0):
                found[at] = weight
            elif at not in members:
                sums = [a + (entry.values[n] or 0) for a, n in zip(sums, self._summed, strict=True)]
                bounds.append(sums)
        own = [self._entries[0].values[n] or 0 for n in self._summed]
        if 0 not in taken and (weight := self._spans(self._entries[0], own, sums)):
            found[0] = weight
        return found

    def _spans(self, entry: Entry, before: list[float], after: list[float]) -> float:
        pairs = [
            (n, entry.values[n], b - a) for n, a, b in zip(self._summed, before, after, strict=True)
        ]
        bits = [_bits(v, self._steps[n]) + 2 for n, v, total in pairs if v and are_equal(v, total)]
        is_most = 2 * len(bits) >= sum(bool(value) for _, value, _ in pairs)
        return sum(bits) if is_most and not entry.is_run else 0


def _bits(value: float, step: float) -> float:
    return min(math.log2(max(abs(value) / step, 1)), 12)


def _step(values: list[float]) -> float:
    """Round figures meet more often."""
    fits = (s for s in _STEPS if all(are_equal(v, round(v / s) * s) for v in values))
    return next(fits, 0.01)


def _words(entry: Entry) -> set[str]:
    return set(re.findall(r"[\u3400-\u9fff]|[^\W\d\u3400-\u9fff]{2,}", entry.label.casefold()))

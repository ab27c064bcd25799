"""A column that moves by the amounts beside it, and the rows that only open or close an account."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations, product
from typing import NamedTuple

from inglenook.common.phrases import Say
from inglenook.documents.tables import sides
from inglenook.documents.tables.columns import TEXT, Column
from inglenook.documents.tables.entries import Entry, agree, are_equal
from inglenook.documents.tables.numbers import written

_SAMPLE, _REACH, _MOST_COLUMNS, _MOST_KINDS, _MISSES = 300, 4, 24, 12, 3
_BALANCE = re.compile(
    r"(?i)^\W*(?:(?:opening|closing|starting|beginning|ending|previous|new|final) balance"
    r"|(?:balance )?(?:brought|carried) (?:forward|down)|[bc]/[fd]|übertrag"
    r"|balance(?: [bc]/?[fd]| forward| at .*| on .*)?|(?:alter|neuer) (?:saldo|kontostand)"
    r"|(?:anfangs|end|schluss|eröffnungs|begin|eind)(?:saldo|bestand)|(?:ancien|nouveau) solde"
    r"|saldo (?:inicial|final|anterior|iniziale|finale)|solde (?:initial|final|au .*)"
    r"|.{0,2}繰越.{0,2}|期[初末]余额)[\W\d]*$"
)


class Balance(NamedTuple):
    column: int  # these count among the columns of numbers
    signs: dict[int, int]  # of the amounts that move it
    is_backward: bool = False  # the newest row is first
    lacks_signs: bool = False

    def movement(self, entry: Entry) -> float:
        return sum(sign * (entry.values[n] or 0) for n, sign in self.signs.items())

    def is_moved_by(self, entry: Entry) -> bool:
        return any(entry.values[n] for n in self.signs)


@dataclass(slots=True)
class Account:
    rows: list[Entry] = field(default_factory=list)  # those that give only a balance
    notes: list[str] = field(default_factory=list)
    unsure: set[int] = field(default_factory=set)


def balances_in(entries: Sequence[Entry], figures: list[Column]) -> list[Balance]:
    sample, found = entries[:_SAMPLE], list[Balance]()
    for column in range(max(len(figures) - _MOST_COLUMNS, 0), len(figures))[::-1]:
        taken = {n for each in found for n in each.signs}
        if column in taken or len({entry.values[column] for entry in sample} - {None}) < 3:
            continue
        near = sorted(range(len(figures)), key=lambda n: abs(n - column + 0.1))[1:]
        near = [n for n in near if not any(n == each.column for each in found)][:_REACH]
        scored = ((_fit(each, sample), each) for each in _possible(column, near))
        fit, best = max(scored, key=lambda pair: pair[0], default=(0, None))
        if fit and best:
            found.append(best)
    return found


def find_signs(balance: Balance, entries: Sequence[Entry], columns: list[Column]) -> bool:
    """From a column whose words go with the way that the balance moves."""
    amounts = [c for c in columns if c.holds_numbers][next(iter(balance.signs))]
    steps = [(e, step > 0) for e, step, moved in _steps(balance, entries) if moved and step]
    moving = [entry for entry in entries if balance.is_moved_by(entry) and not _is_named(entry)]
    fitting = []
    for at, marks in enumerate(columns):
        seen = {(sides.word_of(entry.texts[at] or ""), rises) for entry, rises in steps}
        words = {word for word, _ in seen}
        is_whole = {sides.word_of(entry.texts[at] or "") for entry in moving} <= words
        debits = [word for word, rises in seen if not rises]
        if marks.kind == TEXT and is_whole and debits and len(words) == len(seen) <= _MOST_KINDS:
            fitting.append((len(words), at, debits))
    if fitting:
        _, at, debits = min(fitting)
        sides.sign(amounts, columns[at], debits)
    return bool(fitting)


def account_of(entries: Sequence[Entry], figures: list[Column], found: list[Balance]) -> Account:
    entries = [entry for entry in entries if entry.has_values]
    account = Account()
    if len(entries) < 3:
        return account
    if found:
        _with_balance(account, entries, figures, found)
    else:
        _without_balance(account, entries, figures)
    if account.rows:
        last = (next(v for v in reversed(row.values) if v is not None) for row in account.rows)
        named = [row.with_value(v) for row, v in zip(account.rows, last, strict=True)]
        shown = named if len(named) < 3 else [named[0], named[-1]]
        account.notes.append(Say.BALANCES_LEFT_OUT(count=len(named), rows=shown))
    return account


def _possible(column: int, near: list[int]) -> Iterator[Balance]:
    """The simplest first."""
    for count in (1, 2, 3):
        for amounts, signs, is_backward in product(
            combinations(near, count), product((1, -1), repeat=count), (False, True)
        ):
            yield Balance(column, dict(zip(amounts, signs, strict=True)), is_backward)
    for n, is_backward in product(near, (False, True)):
        yield Balance(column, {n: 1}, is_backward, lacks_signs=True)


def _steps(balance: Balance, entries: Sequence[Entry]) -> Iterator[tuple[Entry, float, float]]:
    """How far it goes, and how far the amounts would take it. Some banks give it once a day."""
    before, moved = None, 0.0
    for entry in reversed(entries) if balance.is_backward else entries:
        moved += balance.movement(entry)
        if (now := entry.values[balance.column]) is not None:
            if before is not None:
                yield entry, now - before, moved
            before, moved = now, 0.0


def _fit(balance: Balance, entries: Sequence[Entry]) -> int:
    """How many of its steps are right, or 0 if that could be chance."""
    hits, misses = list[float](), 0
    for _, step, moved in _steps(balance, entries):
        if not agree(abs(step) if balance.lacks_signs else step, moved):
            misses += bool(step)
            if misses > _MISSES + len(hits) // 2:
                return 0
        elif step:
            hits.append(abs(step))
    is_small = max(hits, default=0) < 10 and all(hit % 1 == 0 for hit in hits)
    least = 5 if is_small else 2 if entries[-1].is_dated and not misses else 3
    is_enough = len(hits) >= max(least, 2 * misses)
    varies = len(set(hits)) > 1 or (len(hits) > 2 and not is_small)
    return len(hits) * (is_enough and varies)


def _with_balance(
    account: Account, entries: list[Entry], figures: list[Column], found: list[Balance]
) -> None:
    balance = min(found, key=lambda each: each.is_backward)
    entries = entries[::-1] if balance.is_backward else entries
    column, first, last = balance.column, entries[0], entries[-1]
    name = figures[column].name
    # A statement that closes with a row for its balance opens with one too.
    is_closed = last.values[column] is not None and all(
        last.values[n] is None for n in balance.signs
    )
    is_pair = _are_a_pair(entries) or (is_closed and len(balance.signs) > 1)
    for entry in (e for e in entries if not e.is_run):
        own = entry.values[column]
        is_copy = own is None or are_equal(abs(own), abs(balance.movement(entry)))
        has_only_balance = own is not None and not any(
            v for n, v in enumerate(entry.values) if n != column
        )
        is_end = entry in (first, last) and (is_pair or name in entry.label.lower())
        is_blank = all(entry.values[n] is None for n in balance.signs)
        if (has_only_balance and (is_blank or is_end or _is_named(entry))) or (
            is_copy and (is_end or _is_named(entry))
        ):
            account.rows.append(entry)
    dropped = set(account.rows)
    moves = [0.0 if entry in dropped else balance.movement(entry) for entry in entries]
    known = [n for n, e in enumerate(entries) if e.values[column] is not None and not e.is_run]
    if not known:
        return
    start, end = (entries[n].values[column] or 0 for n in (known[0], known[-1]))
    ours = start + sum(moves[known[0] + 1 : known[-1] + 1])
    if balance.lacks_signs:
        account.unsure.update(balance.signs)
        account.notes += [Say.UNSIGNED(column=figures[n].name) for n in balance.signs]
    elif not agree(ours, end):
        account.unsure.update(balance.signs)
        account.notes.append(Say.BALANCE_DIFFERS(stated=written(end), ours=written(ours)))
    if not balance.lacks_signs:
        start -= sum(moves[: known[0] + 1])
    account.notes.append(Say.BALANCE(column=name, first=written(start), last=written(end)))
    others = (figures[each.column].name for each in found if each is not balance)
    account.notes += [Say.ALSO_A_BALANCE(column=other) for other in others]
    goes_both_ways = min(moves) < 0 < max(moves)
    if goes_both_ways and first not in dropped and are_equal(start, 0):
        account.notes.append(Say.MAY_BE_BALANCE(row=first.name))


def _without_balance(account: Account, entries: list[Entry], figures: list[Column]) -> None:
    """The first row and the last may give the balances, in the column of the amounts."""
    first, *middle, last = entries
    is_pair = first.is_dated and last.is_dated and _are_a_pair(entries)
    named = [entry for entry in entries if _is_named(entry)]
    if not (is_pair or named):
        return
    middle = [entry for entry in middle if not _is_named(entry)]
    columns = [n for n in range(len(figures)) if first.values[n] or last.values[n]]
    n = columns[-1] if columns else 0
    start, end = first.values[n] or 0, last.values[n] or 0
    moved = sum(entry.values[n] or 0 for entry in middle)
    adds_up = any(agree(end, start + sign * moved) for sign in (1, -1))
    if adds_up and (is_pair or (first in named and last.is_dated)):
        named = [*dict.fromkeys([first, *named, last])]
    elif first in named and last in named and len(figures) == 1 and not adds_up:
        account.unsure.add(n)
        account.notes.append(Say.BALANCE_DIFFERS(stated=written(end), ours=written(start + moved)))
    # In a list of what is owed, "Balance" may be an item, and so may a sum brought forward.
    if len(named) < len(entries) / 2 + 1 and (len(named) > 1 or any(e.is_dated for e in middle)):
        account.rows += [e for e in named if e in (first, last) or len(e.label.split()) > 1]


def _is_named(entry: Entry) -> bool:
    return any(len(words) < 50 and _BALANCE.match(words) for words in entry.words)


def _are_a_pair(entries: Sequence[Entry]) -> bool:
    """The first row and the last differ in their words, yet share some that no other row has."""
    first, last = (_pieces(entry) for entry in (entries[0], entries[-1]))
    others = {piece for entry in entries[1:-1][:_SAMPLE] for piece in _pieces(entry)}
    return first != last and bool((first & last) - others)


def _pieces(entry: Entry) -> set[str]:
    found = re.findall(
        r"(?=([^\W\d]{5}|[\u3400-\u9fff\uac00-\ud7af]{2}))", " ".join(entry.words).lower()
    )
    return set(found)

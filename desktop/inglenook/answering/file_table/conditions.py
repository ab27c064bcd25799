"""The names, dates and amounts in a question, by which a table's totals are split.

“Only”, “except” and “over” are not read. Both sides get a total, so the one meant is there.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal

from inglenook.answering.checks.names import common_words, has_capital_nouns, names_in
from inglenook.answering.file_table import values
from inglenook.common.dates import Day, dates_in, days_meant
from inglenook.common.languages import plain
from inglenook.common.numbers import CJK, HANGUL
from inglenook.common.phrases import Say
from inglenook.common.translation import local_date, local_number
from inglenook.store.file_rows import Cell, Conditions, Holds, Row

_LETTER = rf"[^\W_{CJK}{HANGUL}]"
_YEAR = re.compile(r"(?<![\d.,])20\d\d(?![\d]|[.,]\d)")
_MOST_NAMES = 6


def names_asked(question: str, columns: Sequence[str]) -> list[str]:
    """Words that may pick out some of the files."""
    found = names_in(question, is_german=has_capital_nouns(question))
    names = [each.text for each in found if not (each.is_first or each.may_be_a_noun)]
    rare = (w for w in re.findall(rf"{_LETTER}{{4,}}", question) if plain(w) not in common_words())
    names += [word for word in rare if word.isalpha() and word not in " ".join(names)]
    own = plain(" ".join(columns))
    return [n for n in names if plain(n) not in own and not days_meant(f"in {n}", date.max)]


def mentioned(names: Sequence[str], text: str) -> tuple[str, ...]:
    simple = plain(text) if names else ""
    return tuple(name for name in names if _has(simple, plain(name)))


def conditions_in(question: str, rows: Sequence[Row], today: date) -> Conditions:
    texts = {c.written for row in rows for c in row.cells if c.holds is Holds.TEXT and c.written}
    # A name of one or two letters, such as A, must be written alike.
    whole = [t for t in sorted(texts) if _has(question, t) or _is_named(question, t)]
    parts = (name for row in rows for name in row.mentions)
    names = [*whole, *(n for n in parts if not any(plain(n) in plain(t) for t in whole))]
    rest = values.in_place(question)
    for each in dates_in(rest):
        rest = rest[: each.start] + " " * (each.end - each.start) + rest[each.end :]
    numbers = list(values.numbers_of(rest))
    years = [n for n in numbers if not n.currency and _YEAR.fullmatch(n.written)]
    days = days_meant(question, today) or [Day(int(each.value), 0, 0) for each in years]
    count = str(len({row.name for row in rows}))
    amounts = [n for n in numbers if n.currency or (n not in years and n.value != count)]
    return Conditions(
        tuple(list(dict.fromkeys(names))[:_MOST_NAMES]),
        (tuple(min(days)), tuple(max(days))) if days else (),
        tuple(n.value for n in amounts if not any(n.written in name for name in names))[:2],
    )


def groups_of(rows: Sequence[Row], place: int, asked: Conditions) -> dict[str, list[Row]]:
    """By what their rows have in common. Empty if nothing that was asked sets them apart."""
    sides = [list(_sides(row, row.cells[place], asked)) for row in rows]
    telling = [n for n, each in enumerate(zip(*sides, strict=True)) if len(set(each)) > 1]
    groups = dict[str, list[Row]]()
    for row, own in sorted(zip(rows, sides, strict=True), key=lambda pair: pair[1]):
        groups.setdefault(Say.LIST(texts=[own[n][1] for n in telling]), []).append(row)
    return groups if telling else {}


def _sides(row: Row, amount: Cell, asked: Conditions) -> Iterator[tuple[int, str]]:
    """For each condition, its words, after a number that puts them in order."""
    if asked.names:
        own = " | ".join([row.name, *row.mentions, *(cell.written for cell in row.cells)])
        found = [name for name in asked.names if _has(own, name) or _is_named(own, name)]
        yield (0, Say.LIST(texts=found)) if found else (1, Say.OTHER_ROWS())
    if asked.period:
        dates = (c.value for c in row.cells if c.holds is Holds.DATE and c.value)
        yield _when(next(dates, ""), Day(*asked.period[0]), Day(*asked.period[1]))
    for limit in asked.amounts:
        is_over = bool(amount.value) and amount.holds is not Holds.DATE
        order = values.amount_of(amount).compare(Decimal(limit)) if is_over else Decimal(-1)
        yield (
            -int(order),
            (Say.EXACTLY, Say.OVER, Say.UNDER)[int(order)](amount=local_number(limit)),
        )


def _when(value: str, first: Day, last: Day) -> tuple[int, str]:
    if not value:
        return 3, Say.UNDATED()
    own = Day(*map(int, value.split("-")))
    first, last = (each._replace(year=each.year or own.year) for each in (first, last))
    start, end = (local_date("-".join(f"{n:02}" for n in day if n)) for day in (first, last))
    if own < first:
        return 1, Say.BEFORE(date=start)
    if own > Day(last.year, last.month or 12, last.day or 31):
        return 2, Say.AFTER(date=end)
    return 0, start if start == end else Say.BETWEEN(first=start, last=end)


def _is_named(text: str, name: str) -> bool:
    return len(name) > 2 and _has(plain(text), plain(name))


def _has(text: str, name: str) -> bool:
    return name in text and bool(re.search(rf"(?<!{_LETTER}){re.escape(name)}(?!{_LETTER})", text))

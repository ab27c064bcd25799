"""What is known only from all the rows: each column's kind, the order of dates, and the totals."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from inglenook.answering.file_table import values
from inglenook.answering.file_table.conditions import groups_of
from inglenook.common.phrases import Phrase, Say
from inglenook.common.translation import local_amount
from inglenook.store.file_rows import Cell, Column, Conditions, Holds, Row
from inglenook.store.parts import FileTable

_MONTH_FIRST_CURRENCIES = ("$", "USD")
_MISFITS = {Holds.DATE: Say.NOT_A_DATE(), Holds.MONEY: Say.NOT_AN_AMOUNT()}


def settled(table: FileTable) -> FileTable:
    """Totals are given only once it is whole. It blocks."""
    currencies = [next((c.currency for c in row.cells if c.currency), "") for row in table.rows]
    columns, by_column, notes = list[Column](), list[list[Cell]](), [Say.EACH_ON_ITS_OWN()]
    for place, (name, _) in enumerate(table.columns):
        holds = kind_of(cells := [row.cells[place] for row in table.rows])
        cells, guessed = with_dates_in_order(cells, currencies)
        for cell in guessed[:1]:
            is_day_first = cell.value == values.in_order(cell.written, month_first=False)
            say = Say.GUESSED_DAY_FIRST if is_day_first else Say.GUESSED_MONTH_FIRST
            notes.append(say(column=name, cell=cell.written))
        columns.append(Column(name, holds))
        by_column.append([_doubted_unless(holds, cell) for cell in cells])
    pairs = zip(table.rows, zip(*by_column, strict=True), strict=True)
    rows = tuple(row._replace(cells=cells) for row, cells in pairs)
    wanted = enumerate(columns if table.is_whole else ())
    totals = [line for n, each in wanted for line in _totals(rows, n, each, table.conditions)]
    return replace(
        table,
        columns=tuple(columns),
        rows=rows,
        detail=Say.LINES(texts=notes),
        totals=(*totals, *_gaps(rows), *notes[1:]) if table.is_whole else (),
    )


def kind_of(cells: Sequence[Cell]) -> Holds:
    kinds = Counter(cell.holds for cell in cells if cell.written)
    money, numbers, total = kinds[Holds.MONEY], kinds[Holds.NUMBER], max(kinds.total(), 1)
    if 2 * kinds[Holds.DATE] >= total:
        return Holds.DATE
    if 2 * (money + numbers) >= total and money >= max(numbers, 1):
        return Holds.MONEY
    return Holds.NUMBER if money + numbers == total else Holds.TEXT


def with_dates_in_order(
    cells: Sequence[Cell], currencies: Sequence[str]
) -> tuple[list[Cell], list[Cell]]:
    """3/4 is read as the other dates with its row's currency are. Also gives the guesses."""
    shown = defaultdict[str, set[bool | None]](set)
    for cell, currency in zip(cells, currencies, strict=True):
        if cell.holds is Holds.DATE and not cell.is_either:
            for group in {currency, ""}:
                shown[group] |= {values.order_shown_by(cell.written)} - {None}
    ordered, guessed = list(cells), list[Cell]()
    for place, (cell, currency) in enumerate(zip(cells, currencies, strict=True)):
        if cell.is_either:
            is_known = len(orders := shown[currency]) == 1
            is_first = True in orders if is_known else currency in _MONTH_FIRST_CURRENCIES
            value = values.in_order(cell.written, month_first=is_first)
            ordered[place] = cell._replace(value=value)
            guessed += [ordered[place]] * (not is_known)
    return ordered, guessed


def fits(cell: Cell, holds: Holds) -> bool:
    """Whether it has a value of its column's kind. One that its file lacks does not count."""
    is_of_kind = (cell.holds is Holds.DATE) == (holds is Holds.DATE)
    return bool(cell.value) and is_of_kind and not is_made_up(cell)


def is_made_up(cell: Cell) -> bool:
    return cell.doubt == Say.NOT_IN_THIS_FILE()


def _doubted_unless(holds: Holds, cell: Cell) -> Cell:
    doubt = "" if cell.doubt in _MISFITS.values() else cell.doubt
    if cell.written and not (doubt or fits(cell, holds)):
        doubt = _MISFITS.get(holds, "")
    return cell if doubt == cell.doubt else cell._replace(doubt=doubt)


def _gaps(rows: Sequence[Row]) -> Iterator[Phrase]:
    """So that no one has to scroll to learn of them."""
    left_out = [row for row in rows if not row.is_counted]
    if names := [row.name for row in left_out if row.is_unread]:
        yield Say.FILES_NOT_READ(names=names)
    if names := list(dict.fromkeys(row.name for row in left_out if not row.is_unread)):
        yield Say.COPIES(names=names)
    if count := sum(bool(cell.doubt) for row in rows for cell in row.cells):
        yield Say.TO_CHECK(count=count)


def _totals(rows: Sequence[Row], place: int, column: Column, asked: Conditions) -> Iterator[Phrase]:
    if column.holds is not Holds.MONEY:
        return
    counted = [row for row in rows if row.is_counted]
    added = [row for row in counted if fits(row.cells[place], Holds.MONEY)]
    groups = groups_of(added, place, asked)
    for group, own in (*groups.items(), (Say.ALL_ROWS() if groups else "", added)):
        yield from _sums([row.cells[place] for row in own], column.name, group)
    if missing := len(counted) - len(added):
        yield Say.ROWS_WITHOUT(count=missing, column=column.name)


def _sums(cells: Sequence[Cell], column: str, group: str) -> Iterator[Phrase]:
    by_currency = defaultdict[str, list[Cell]](list)
    for cell in cells:
        by_currency[cell.currency].append(cell)
    for currency, added in sorted(by_currency.items(), key=lambda pair: -len(pair[1])):
        remarks = [Say.NO_CURRENCY()] * (not currency and len(by_currency) > 1)
        if doubted := sum(bool(cell.doubt) for cell in added):
            remarks.append(Say.OF_THEM_DOUBTED(count=doubted))
        amount = local_amount(f"{currency} {sum(map(values.amount_of, added)):f}".strip())
        say = Say.GROUP_TOTAL if group else Say.COLUMN_TOTAL
        yield say(column=column, group=group, amount=amount, count=len(added), remarks=remarks)

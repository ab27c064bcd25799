"""A table from many files, laid out for a spreadsheet or for queries."""

from inglenook.answering.file_table.settling import fits, is_made_up
from inglenook.common.phrases import Say
from inglenook.common.translation import english, joined_sentences
from inglenook.store.file_rows import Holds, Row
from inglenook.store.parts import FileTable, ResultTable


def for_a_spreadsheet(table: FileTable) -> ResultTable:
    """Every row. Currencies and doubts follow the columns that were asked for."""
    columns, rows = table.columns, table.rows
    priced = [n for n in range(len(columns)) if any(row.cells[n].currency for row in rows)]
    notes = [_note_on(table, row) for row in rows]
    header = [Say.FILE(), *(each.name for each in columns)]
    header += [Say.CURRENCY_OF(column=columns[n].name) for n in priced]
    cells = (
        (
            row.name,
            *(c.written if k.holds is Holds.TEXT else c.value or c.written for c, k in own),
            *(row.cells[n].currency for n in priced),
            *[note] * any(notes),
        )
        for row, note in zip(rows, notes, strict=True)
        for own in [zip(row.cells, columns, strict=True)]
    )
    return ResultTable((*header, *[Say.NOTE()] * any(notes)), tuple(cells), table.numeric)


def for_queries(table: FileTable) -> ResultTable:
    """The rows that count. Each currency has a column of its own, so no sum can mix two."""
    rows = [row for row in table.rows if row.is_counted]
    columns, numeric = {english(Say.FILE()): [row.name for row in rows]}, list[int]()
    for place, (name, holds) in enumerate(table.columns):
        cells = [row.cells[place] for row in rows]
        name += "_" * (name in columns)
        if holds is Holds.TEXT:
            columns[name] = ["" if is_made_up(cell) else cell.written for cell in cells]
            continue
        currencies = list(dict.fromkeys(cell.currency for cell in cells if fits(cell, holds)))
        for currency in currencies or [""]:
            numeric += [len(columns)] * (holds is not Holds.DATE)
            own = f"{name} in {currency}" if currency and len(currencies) > 1 else name
            columns[own] = [c.value * (fits(c, holds) and c.currency == currency) for c in cells]
    # A row with only a name would be taken for the heading of those under it.
    if any(bare := [not any(cells[1:]) for cells in zip(*columns.values(), strict=True)]):
        columns.setdefault(english(Say.NOTE()), [english(Say.NO_VALUES()) * each for each in bare])
    return ResultTable(tuple(columns), tuple(zip(*columns.values(), strict=True)), tuple(numeric))


def for_a_chart(table: FileTable) -> ResultTable:
    """Its numbers, by date if every row has one, or else by file."""
    queried = for_queries(table)
    dated = (each.name for each in table.columns if each.holds is Holds.DATE)
    places = (queried.columns.index(name) for name in dated if name in queried.columns)
    label = next((n for n in places if all(row[n] for row in queried.rows)), 0)
    header, *rows = (
        tuple(row[n] for n in (label, *queried.numeric)) for row in (queried.columns, *queried.rows)
    )
    return ResultTable(header, tuple(sorted(rows) if label else rows), (*range(1, len(header)),))


def _note_on(table: FileTable, row: Row) -> str:
    pairs = zip(table.columns, row.cells, strict=True)
    doubts = (
        Say.DOUBT_IN(column=column.name, why=cell.doubt) for column, cell in pairs if cell.doubt
    )
    return joined_sentences(row.note, *doubts)

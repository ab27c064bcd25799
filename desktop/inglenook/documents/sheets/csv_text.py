"""A table as text for a spreadsheet."""

import csv
import io
import re

from inglenook.store.parts import ResultTable

# Where decimals have a comma, Excel begins a new cell at a semicolon.
_FORMULA = re.compile(r"^(?=\s*[-=+@＝＋－＠]|[\t\r])|(?<=[;\t\r\n])(?=[\s\"]*[=@]|[-+])")
_PLAIN = re.compile(r"-?\d+\.\d+")
_NUMBER = re.compile(r"-+|[-+]?[$€£]?\d[\d.,]*(e[-+]\d+)? ?[%€]?")


def as_cell(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe first."""
    return text if _NUMBER.fullmatch(text) else _FORMULA.sub("'", text)


def as_csv(table: ResultTable, delimiter: str = ",", decimal: str = ".") -> str:
    """Where decimals have a comma, a spreadsheet takes 7.80 for a date, or for text."""
    writer = csv.writer(text := io.StringIO(), delimiter=delimiter)
    for row in (table.columns, *table.rows):
        cells = (
            cell.replace(".", decimal) if n in table.numeric and _PLAIN.fullmatch(cell) else cell
            for n, cell in enumerate(row)
        )
        writer.writerow(map(as_cell, cells))
    return text.getvalue()


def without_formulas(text: str) -> str:
    """Of a table that is text already, with whichever delimiter its first line has most of."""
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    rows = list(csv.reader(io.StringIO(text), delimiter=delimiter))
    if all(as_cell(cell) == cell for row in rows for cell in row):
        return text
    writer = csv.writer(safe := io.StringIO(), delimiter=delimiter, lineterminator="\n")
    writer.writerows(map(as_cell, row) for row in rows)
    return safe.getvalue().removesuffix("\n")

"""A line of cells, and what it looks like."""

import re
from functools import lru_cache

from inglenook.common.translation import in_quotes
from inglenook.documents.sheets.formulas import DERIVED_MARK, SUM_MARK
from inglenook.documents.sheets.number_formats import NUMBER_MARK
from inglenook.documents.sheets.sheet import FOLDED_MARK, HIDDEN_MARK
from inglenook.documents.tables.cells import LINE_BREAK
from inglenook.documents.tables.dates import is_date
from inglenook.documents.tables.numbers import is_number, shape_of

MARKS = SUM_MARK + DERIVED_MARK + FOLDED_MARK + HIDDEN_MARK
_MARK = re.compile(f"[{MARKS}]")
_YEAR = re.compile(rf"{NUMBER_MARK}?(19|20)\d\d")
Row = list[str]


def row_of(line: str, apart: str) -> Row:
    return [cell.strip() for cell in _MARK.sub("", line).split(apart)]


def filled(row: Row) -> int:
    return sum(map(bool, row))


def quoted(text: str, limit: int = 60) -> str:
    words = " ".join(text[: limit * 4].replace(NUMBER_MARK, "").replace(LINE_BREAK, " ").split())
    return in_quotes(words[:limit] + "…" * (len(words) > limit))


def is_value(cell: str) -> bool:
    return 0 < len(cell) < 50 and _is_value(shape_of(cell))


def is_figure(cell: str) -> bool:
    return 0 < len(cell) < 50 and is_number(shape_of(cell))


def is_period(cell: str) -> bool:
    return bool(_YEAR.fullmatch(cell)) or is_date(shape_of(cell))


def is_word(cell: str) -> bool:
    return len(cell) > 1 and bool(re.search(r"[^\W\d]", cell)) and not is_value(cell)


def are_years_in_turn(cells: list[str]) -> bool:
    years = [int(cell[-4:]) for cell in cells if _YEAR.fullmatch(cell)]
    runs = (range(year, year + step * len(cells), step) for year in years[:1] for step in (1, -1))
    return len(cells) > 1 and any(years == list(run) for run in runs)


@lru_cache(maxsize=4096)
def _is_value(shape: str) -> bool:
    return is_number(shape) or is_date(shape)

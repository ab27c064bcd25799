"""Tables that stand side by side."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from inglenook.documents.tables.cells import Cells
from inglenook.documents.tables.rows import Row, filled, is_figure, row_of

_TOP_LINES = 120


def parted(cells: Cells) -> tuple[Cells, Cells] | None:
    """The leftmost table, and the rest."""
    top = [row_of(line, cells.apart) for line in cells.lines.split("\n", _TOP_LINES)[:_TOP_LINES]]
    top = [row for row in top if any(row)]
    for cut, is_gap in _cuts([list(column) for column in zip_longest(*top, fillvalue="")]):
        rows = [line.split(cells.apart) for line in cells.lines.split("\n")]
        if is_gap and any(row[cut - 1].strip() for row in rows if len(row) >= cut):
            return None
        left = "\n".join(cells.apart.join(row[: cut - is_gap]) for row in rows)
        right = "\n".join(cells.apart.join(row[cut:]) for row in rows)
        return cells._replace(lines=left), cells._replace(lines=right)
    return None


def _cuts(columns: list[Row]) -> Iterator[tuple[int, bool]]:
    """A table has its own labels, and then figures. An empty column alone may be for looks."""
    figures = [_holds_figures(column) for column in columns]
    for cut in range(2, len(columns) - 1):
        if not (any(columns[cut]) and any(figures[:cut]) and any(figures[cut + 1 :])):
            continue
        if not any(columns[cut - 1]):
            if _has_own_header(columns, cut) or not figures[cut]:
                yield cut, True
        elif (figures[cut - 1] and not figures[cut]) and (
            _has_own_header(columns, cut) or _ends_apart(columns, cut)
        ):
            yield cut, False


def _holds_figures(column: Row) -> bool:
    """Under its heading."""
    cells = [*filter(None, column)]
    cells = cells[-1:] if len(cells) < 3 else cells[1:]
    return 2 * sum(map(is_figure, cells)) >= len(cells) > 0


def _has_own_header(columns: list[Row], cut: int) -> bool:
    """The left one's, over again."""
    for row in list(zip(*columns, strict=True))[:5]:
        left = [*filter(None, row[:cut])]
        is_again = list(row[cut : cut + len(left)]) == left and bool(row[0])
        if len(set(left)) > 1 and is_again and not is_figure(left[0]):
            return True
    return False


def _ends_apart(columns: list[Row], cut: int) -> bool:
    """One has ended in its total, while the other goes on."""
    left, right = (
        max(n for n, row in enumerate(zip(*side, strict=True)) if filled(list(row)))
        for side in (columns[:cut], columns[cut:])
    )
    last, shorter = min(left, right), columns[:cut] if left < right else columns[cut:]
    is_named = columns[0][last] and columns[cut][last]
    return left != right and bool(is_named) and any(_ends_in_sum(c[: last + 1]) for c in shorter)


def _ends_in_sum(column: Row) -> bool:
    digits = [int(re.sub(r"\D", "", cell)) for cell in column if is_figure(cell)]
    return len(digits) > 2 and is_figure(column[-1]) and 0 < digits[-1] == sum(digits[:-1])

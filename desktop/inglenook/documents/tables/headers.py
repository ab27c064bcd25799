"""Which of a table's first lines head its columns, and what stands above them."""

from collections import Counter
from itertools import zip_longest
from typing import NamedTuple

from inglenook.documents.sheets.number_formats import NUMBER_MARK
from inglenook.documents.tables.numbers import is_number
from inglenook.documents.tables.rows import (
    Row,
    are_years_in_turn,
    filled,
    is_figure,
    is_period,
    is_value,
    is_word,
)

_MOST_TIERS = 3
Rows = dict[int, Row]  # those with something in them, by their line


class Head(NamedTuple):
    above: list[Row]
    tiers: list[Row]  # the header's rows, if it has any
    units: Row
    lines: int  # before the first row of data

    @property
    def names(self) -> Row:
        """A heading that spans columns is put before each of theirs."""
        tiers = [list(tier) for tier in zip(*zip_longest(*self.tiers, fillvalue=""), strict=True)]
        for level, tier in enumerate(tiers[:-1]):
            for n in range(1, len(tier)):
                is_within = all(upper[n] == upper[n - 1] for upper in tiers[:level])
                has_parts = all(any(lower[m] for lower in tiers[level + 1 :]) for m in (n - 1, n))
                if not tier[n] and is_within and has_parts:
                    tier[n] = tier[n - 1]
        return [" ".join(dict.fromkeys(filter(None, each))) for each in zip(*tiers, strict=True)]


def head_of(rows: Rows) -> Head:
    top = bottom = _header_among(rows)
    if top is None or bottom is None:
        first = _first_wide(rows)
        return Head([row for n, row in rows.items() if n < first], [], [], first)
    while bottom - top + 1 < _MOST_TIERS and _is_lower_tier(bottom + 1, rows):
        bottom += 1
    while bottom - top + 1 < _MOST_TIERS and _is_upper_tier(rows.get(top - 1, []), rows[top]):
        top -= 1
    units = rows[bottom + 1] if _holds_units(rows.get(bottom + 1, [])) else []
    above = [row for n, row in rows.items() if n < top]
    return Head(above, [rows[n] for n in range(top, bottom + 1)], units, bottom + 1 + bool(units))


def is_heading(row: Row, below: Row) -> bool:
    """Years, dates and 1, 2, 3 head a column too, where something else is under them."""
    values = [pair for pair in zip_longest(row, below, fillvalue="") if is_value(pair[0])]
    counts = [cell.lstrip(NUMBER_MARK) for cell, _ in values]
    if filled(row) > len(counts) > 3 and counts == [str(n + 1) for n in range(len(counts))]:
        return True
    if len(values) == 1 and row[0] == values[0][0]:  # a year that begins a row of data
        return False
    unders = [under for _, under in values]
    if len(counts) > 2 and are_years_in_turn(counts) and not are_years_in_turn(unders):
        return True
    heads_figures = any(is_value(under) and not is_period(under) for under in unders)
    return not values or (heads_figures and all(is_period(cell) for cell, _ in values))


def _data_under(number: int, rows: Rows) -> Row:
    """The name of a section, or more of the header, may come first."""
    under = (rows[n] for n in range(number + 1, number + 7) if n in rows)
    return next((row for row in under if any(is_value(c) and not is_period(c) for c in row)), [])


def _spans(row: Row, lower: Row) -> bool:
    pairs = zip_longest(row[1:], row, lower[1:], fillvalue="")
    return any(before and under and cell in ("", before) for cell, before, under in pairs)


def _repeats(row: Row) -> bool:
    return _names(row) < filled(row)


def _is_lower_tier(number: int, rows: Rows) -> bool:
    row, upper, data = rows.get(number, []), rows[number - 1], _data_under(number, rows)
    if not data or not any(row[1:]) or _holds_units(row) or not is_heading(row, data):
        return False
    over = [cell for cell, under in zip(row, data, strict=False) if cell and is_value(under)]
    if not over or not all(cell.isalpha() or is_word(cell) or is_period(cell) for cell in over):
        return False
    has_no_name = row[0] in ("", upper[0])
    if _spans(upper, row):
        return has_no_name or (_repeats(row) and len(set(over)) > 1)
    return has_no_name and bool(data[0]) and not any(map(is_value, row)) and len(set(over)) > 1


def _is_upper_tier(row: Row, lower: Row) -> bool:
    """It is wanted where the lower row alone would not tell the columns apart."""
    if not any(row[1:]) or not all(is_period(cell) for cell in row if is_value(cell)):
        return False
    if _names(row) == 1 and row[0]:  # a merged title
        return False
    has_groups = _names(row[1:]) > 1 and row[0] in ("", lower[0])
    names_more = any(a and not b for a, b in zip_longest(row, lower, fillvalue=""))
    return _spans(row, lower) and (_repeats(lower) or has_groups or names_more)


def _holds_units(row: Row) -> bool:
    units = [cell for cell in row if cell not in ("", "-")]
    return bool(units) and all(
        not is_value(cell) and (cell[0] + cell[-1] in ("()", "[]") or is_number(f"9 {cell}"))
        for cell in units
    )


def _names(row: Row) -> int:
    """A heading that spans several columns counts once."""
    return len(set(row) - {""})


def _usual_width(rows: Rows) -> int:
    counts = Counter(map(filled, rows.values()))
    with_values = Counter(filled(row) for row in rows.values() if any(map(is_value, row)))
    counts = Counter({width: n for width, n in with_values.items() if width > 1}) or counts
    return max(counts, key=lambda width: (counts[width] * width, width))


def _first_wide(rows: Rows) -> int:
    usual = _usual_width(rows)
    return next(n for n, row in rows.items() if 2 * filled(row) > usual)


def _header_among(rows: Rows) -> int | None:
    """The widest row of words before the first whole row of data."""
    usual, best = _usual_width(rows), None
    if not any(is_value(cell) for row in rows.values() for cell in row):
        return _first_wide(rows)
    for number, row in rows.items():
        if is_heading(row, _data_under(number, rows)):
            if best is None and _heads_a_narrow_table(number, rows):
                return number
            is_wide = 2 * filled(row) > usual or (usual == 2 and row[1:2] and row[1] and not row[0])
            is_data = best is not None and _is_like_data(row, rows[best])
            if is_wide and not is_data and (best is None or _names(row) > _names(rows[best])):
                best = number
            elif usual == 1 and best is not None and number - 1 not in rows:
                best = number  # the other was a title
        elif filled(row) >= usual and (best is not None or not _is_preamble(number, rows)):
            break
    return best


def _is_like_data(row: Row, header: Row) -> bool:
    """Amounts such as 2000 and 1950 look like years."""
    values = list(filter(is_value, row))
    is_whole = filled(header[1:]) >= filled(row[1:]) and not _repeats(header)
    return bool(values) and is_whole and not are_years_in_turn(values)


def _heads_a_narrow_table(number: int, rows: Rows) -> bool:
    """With a wider one under it. Lines such as "Account:, 12345" are no table."""
    header, own = rows[number], list[Row]()
    while (row := rows.get(number + len(own) + 1)) and any(map(is_value, row)):
        own.append(row)
    fit = all(filled(row) <= filled(header) and any(map(is_figure, row[1:])) for row in own)
    is_narrow = 1 < filled(header) <= _usual_width(rows) / 2
    return len(own) > 1 and fit and is_narrow and not header[0].endswith(":")


def _is_preamble(number: int, rows: Rows) -> bool:
    """Such as "Account, 12345", with a gap and a header soon after it."""
    later = (n for n in rows if number < n <= number + 10 and n - 1 not in rows)
    return filled(rows[number]) == 2 and any(
        filled(rows[n]) > 1 and is_heading(rows[n], rows.get(n + 1, [])) for n in later
    )

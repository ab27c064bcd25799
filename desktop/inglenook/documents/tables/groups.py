"""A group's name that is written once: beside its first row, or in a row of its own."""

from collections.abc import Sequence
from itertools import pairwise

from duckdb import DuckDBPyConnection

from inglenook.common.phrases import Say
from inglenook.documents.tables.columns import TEXT, Column, one
from inglenook.documents.tables.entries import Entry
from inglenook.documents.tables.totals import Totals

_ABOVE = "last_value({} IGNORE NULLS) OVER (ORDER BY place)"


def headings_among(entries: Sequence[Entry], totals: Totals) -> list[Entry]:
    """Rows with only a name. Unlike rows whose figures are missing, they begin at the top."""
    found = [e for e in entries if len(e.words) == 1 and not e.has_values and not e.is_dated]
    found = [entry for entry in found if entry.blanks.bit_count() >= min(len(entry.texts), 30) - 1]
    if not found or found[0] is not entries[0] or found[-1] is entries[-1]:
        return []
    own = set(found)
    is_each_used = not any(a in own and b in own for a, b in pairwise(entries))
    is_clear = len(found) > 1 or bool(totals.checks)
    return found if is_each_used and is_clear else []


def name_sections(
    db: DuckDBPyConnection, columns: list[Column], headings: list[Entry], totals: Totals, name: str
) -> Column | None:
    """Their rows have left `cells`. Gives the column that now holds their names, if it is new."""
    sizes = {entry: check.rows for entry, check in totals.checks.items() if entry.label}
    (count,) = one(db, "SELECT count(*) FROM cells")
    parts = [entry for entry, rows in sizes.items() if 0 < rows < count]
    is_above = bool(headings) or all(totals.checks[entry].is_above for entry in parts)
    named = headings or _lowest(parts, totals, is_above)
    if len({entry.label for entry in named}) < (1 if headings else 2):
        return None
    own = columns[next(n for n, text in enumerate(named[0].texts) if text)]
    is_free = own.kind == TEXT and not one(db, f"SELECT count({own.cell}) FROM cells")[0]
    if not (headings or is_free or is_above) and sum(c.kind == TEXT for c in columns) > 1:
        return None  # another column names them
    spans = [
        (e.place, 2**62 if headings else sizes[e], e.label.replace("\x1f", " ")) for e in named
    ]
    nearest = f"cells.place {'>' if is_above else '<'} named.at_place"
    rank = (
        f"row_number() OVER (PARTITION BY at_place ORDER BY place {'ASC' if is_above else 'DESC'})"
    )
    sql = f"""
        CREATE OR REPLACE TEMP TABLE cells AS
        SELECT cells.*, if({rank} <= size, label, NULL) AS section FROM cells ASOF LEFT JOIN (
            SELECT unnest(string_split($1, chr(31)))::BIGINT AS at_place,
                unnest(string_split($2, chr(31)))::BIGINT AS size,
                unnest(string_split($3, chr(31))) AS label
        ) AS named ON {nearest} ORDER BY place
    """
    db.execute(sql, ["\x1f".join(map(str, each)) for each in zip(*spans, strict=True)])
    column = own if is_free else Column("section", name)
    column.value, column.names_groups = "section", True
    column.notes.append(Say.SECTIONS(column=column.name))
    return None if is_free else column


def _lowest(parts: list[Entry], totals: Totals, is_above: bool) -> list[Entry]:
    """Not the totals of totals, which have another total next to them."""
    places = {entry.place for entry in totals.rows}
    return [e for e in parts if e.place + (1 if is_above else -1) not in places]


def fill_down(columns: list[Column], entries: Sequence[Entry]) -> None:
    """In the first columns, where a label is never written twice running."""
    rows = [entry for entry in entries if not entry.is_run]
    for at, column in enumerate(columns[:-1][:4]):
        blank = [bool(entry.blanks >> at & 1) for entry in rows]
        if not rows or blank[0] or 4 * sum(blank) < len(blank) or column.names_groups:
            return
        later = [n for n, c in enumerate(columns[:30]) if n > at and not c.holds_numbers]
        has_items = any(not any(entry.blanks >> n & 1 for entry in rows) for n in later)
        labels = [e.texts[at] or e.values[:1] for e, b in zip(rows, blank, strict=True) if not b]
        is_year = (
            at == 0
            and column.holds_numbers
            and all(1900 <= (entry.values[0] or 1900) <= 2100 for entry in rows)
        )
        is_once = column.kind != TEXT or all(a != b for a, b in pairwise(labels))
        if not (has_items and is_once and (is_year or not column.holds_numbers)):
            return
        if len(labels) < 2 and at == 0 and len(rows) > 10:
            return
        outer = [each.cell for each in columns[:at]]
        # A new outer group does not inherit the last one's inner label.
        begins = " OR ".join(f"{cell} NOT NULL" for cell in [*outer, column.cell])
        column.value = f"({_ABOVE.format(f'if({begins}, [{column.value}], NULL)')})[1]"
        column.names_groups = True
        column.notes.append(Say.FILLED_DOWN(column=column.name))

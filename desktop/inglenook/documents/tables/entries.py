"""The rows of the table `cells` as words and figures, in which to look for totals and balances."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from duckdb import DuckDBPyConnection

from inglenook.common.phrases import Say
from inglenook.common.translation import joined_words
from inglenook.documents.sheets.formulas import DERIVED_MARK, SUM_MARK
from inglenook.documents.tables.columns import TEXT, Column, one
from inglenook.documents.tables.numbers import written
from inglenook.documents.tables.rows import quoted

_EDGE, _MOST_OUTLIERS, _FEW_GAPS = 5, 2000, 20
_LISTED = "SELECT unnest(string_split(?, ','))::BIGINT"


@dataclass(slots=True, eq=False)
class Entry:
    """A row, or in a long table a run of ordinary rows, added up."""

    place: int
    texts: Sequence[str | None]  # for each column, what it holds if that is no number or date
    values: Sequence[float | None]  # for each column of numbers
    blanks: int = 0  # a bit for each column that is empty
    is_dated: bool = False
    marks: str = ""
    rows: int = 1
    is_run: bool = False

    @property
    def words(self) -> list[str]:
        return [*filter(None, self.texts)]

    @property
    def label(self) -> str:
        return next(filter(None, self.texts), "")

    @property
    def name(self) -> str:
        return quoted(self.label, 30) if self.label else Say.NO_NAME()

    def with_value(self, value: float) -> str:
        return joined_words("{name}{value:aside}", name=self.name, value=[written(value)])

    @property
    def has_values(self) -> bool:
        return self.values.count(None) < len(self.values)


def running_sums(entries: Sequence[Entry], figures: int) -> list[list[float]]:
    """For each column, the sum before each entry, and then of all."""
    return [[0.0, *accumulate(e.values[n] or 0.0 for e in entries)] for n in range(figures)]


def are_equal(a: float, b: float) -> bool:
    return abs(a - b) <= 1e-6 + abs(a) * 1e-12


def agree(stated: float, ours: float) -> bool:
    """But for rounding to the cent."""
    return are_equal(stated, ours) or abs(stated - ours) <= min(0.00501, abs(stated) / 1000)


def first(db: DuckDBPyConnection, columns: list[Column], count: int) -> list[Entry]:
    return _fetched(db, columns, f"ORDER BY place LIMIT {count}")


def picked(
    db: DuckDBPyConnection, columns: list[Column], pattern: str, tests: list[str], places: list[int]
) -> list[Entry]:
    """Of a long table, the rows that stand out, and the runs between them.

    Those at `places` stand out too, as do those that pass one of the `tests`, which are SQL.
    """
    figures = [f"({column.value})::DOUBLE" for column in columns if column.holds_numbers]
    means = ", ".join(f"coalesce(avg(abs({value})), 0)" for value in figures)
    low, high, *usual = one(db, f"SELECT min(place), max(place), {means} FROM cells")
    large = " OR ".join(f"abs({v}) > {30 * mean}" for v, mean in zip(figures, usual, strict=True))
    tests = [*tests, f"regexp_matches(marks, '[{SUM_MARK}{DERIVED_MARK}]')"]
    tests += [f"regexp_matches({c.cell}, '{pattern}')" for c in columns if _may_label(c)]
    sql = f"""
        SELECT place FROM cells WHERE place < {low + _EDGE} OR place > {high - _EDGE}
        UNION (SELECT place FROM cells WHERE {large} ORDER BY place LIMIT {_MOST_OUTLIERS})
        UNION (SELECT place FROM cells WHERE {" OR ".join(tests)}) UNION ({_LISTED})
    """
    db.execute(f"CREATE OR REPLACE TEMP TABLE picked AS {sql}", [_packed([low, *places])])
    found = _fetched(db, columns, "WHERE place IN (FROM picked)")
    sums = ", ".join(["min(cells.place)", "count(*)", *(f"sum({value})" for value in figures)])
    gaps = [(a.place, b.place) for a, b in pairwise(found) if b.place > a.place + 1]
    if len(gaps) <= _FEW_GAPS:  # which is several times as quick as the join
        each = (f"SELECT {sums} FROM cells WHERE place > {a} AND place < {b}" for a, b in gaps)
        sql = " UNION ALL ".join(each) or "FROM picked LIMIT 0"
    else:
        sql = f"""
            SELECT {sums} FROM cells ASOF JOIN picked ON cells.place >= picked.place
            WHERE cells.place > picked.place GROUP BY picked.place
        """
    runs = db.execute(sql).fetchall()
    db.execute("DROP TABLE picked")
    found += [Entry(place, (), sums, rows=rows, is_run=True) for place, rows, *sums in runs if rows]
    return sorted(found, key=lambda entry: entry.place)


def drop(db: DuckDBPyConnection, entries: Iterable[Entry]) -> None:
    if places := _packed(entry.place for entry in entries):
        db.execute(f"DELETE FROM cells WHERE place IN ({_LISTED})", [places])


def _packed(places: Iterable[int]) -> str:
    """For `_LISTED`, since a list is slow to pass."""
    return ",".join(map(str, places))


def _may_label(column: Column) -> bool:
    return column.kind == TEXT or column.is_in_doubt


def _fetched(db: DuckDBPyConnection, columns: list[Column], which: str) -> list[Entry]:
    texts = [
        c.text if c.kind == TEXT else f"if(({c.value}) IS NULL, {c.text}, NULL)" for c in columns
    ]
    values = [f"({c.value})::DOUBLE" for c in columns if c.holds_numbers]
    blanks = " + ".join(f"if({c.cell} IS NULL, {1 << n}, 0)" for n, c in enumerate(columns[:30]))
    days = [f"({c.value}) NOT NULL" for c in columns if c.kind in ("DATE", "TIMESTAMP")]
    listed = ", ".join([blanks, " OR ".join(days) or "false", "marks", *texts, *values])
    rows = db.execute(f"SELECT place, {listed} FROM (FROM cells {which}) ORDER BY place").fetchall()
    end = 4 + len(texts)
    return [Entry(row[0], row[4:end], row[end:], *row[1:4]) for row in rows]

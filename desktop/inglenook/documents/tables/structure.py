"""What the rows of the table `cells` are to each other. Those that are no items leave it."""

from dataclasses import dataclass, field

from duckdb import DuckDBPyConnection

from inglenook.documents.tables import balances, entries, groups, sides, totals
from inglenook.documents.tables.chains import best_chain, possible_totals
from inglenook.documents.tables.columns import Column, one
from inglenook.documents.tables.entries import Entry

_FEW_ROWS, _FEW_CELLS, _LEAST_ROWS = 3000, 60_000, 300


@dataclass(slots=True)
class Structure:
    totals: totals.Totals
    account: balances.Account
    headings: list[Entry] = field(default_factory=list)
    items: list[Entry] = field(default_factory=list)  # the first of them

    @property
    def left_out(self) -> list[Entry]:
        return [*self.totals.rows, *self.account.rows, *self.headings]


def structure_of(db: DuckDBPyConnection, columns: list[Column]) -> Structure:
    """It gives amounts their signs, and marks the columns that are balances or in question."""
    if not (figures := [column for column in columns if column.holds_numbers]):
        return Structure(totals.Totals(), balances.Account())
    sides.sign_by_words(db, columns)
    few = max(min(_FEW_ROWS, _FEW_CELLS // len(columns)), _LEAST_ROWS)
    start = entries.first(db, columns, few)
    found = balances.balances_in(_unmarked(start), figures)
    if any(b.lacks_signs and balances.find_signs(b, _unmarked(start), columns) for b in found):
        start = entries.first(db, columns, few)
        found = balances.balances_in(_unmarked(start), figures)
    for balance in found:
        figures[balance.column].is_balance = True
    rows = start if len(start) < few else _of_long_table(db, columns, start)
    account = balances.account_of(_unmarked(rows), figures, found)
    gone = set(account.rows)
    sums = totals.totals_among([entry for entry in rows if entry not in gone], columns)
    if found and not all(map(totals.is_marked, sums.rows)):  # which were taken for amounts
        gone = set(sums.rows)
        account = balances.account_of([e for e in _unmarked(rows) if e not in gone], figures, found)
    for n in sums.unsure | account.unsure:
        figures[n].is_exact = False
    gone = {*account.rows, *sums.rows}
    kept = [entry for entry in rows if entry not in gone]
    structure = Structure(sums, account, groups.headings_among(kept, sums))
    places = {entry.place for entry in structure.left_out}
    structure.items = [entry for entry in start if entry.place not in places]
    entries.drop(db, structure.left_out)
    return structure


def _unmarked(rows: list[Entry]) -> list[Entry]:
    return [entry for entry in rows if entry.is_dated or not totals.is_marked(entry)]


def _of_long_table(
    db: DuckDBPyConnection, columns: list[Column], start: list[Entry]
) -> list[Entry]:
    """Its first rows show what to look for. Only at need is each row looked at."""
    figures, summed = [c for c in columns if c.holds_numbers], totals.summed_among(columns)
    tests, places = list[str](), list[int]()
    # They may end at a heading.
    if any(groups.headings_among(each, totals.Totals()) for each in (start, start[:-1])):
        tests.append(" AND ".join(f"{column.cell} IS NULL" for column in figures))
    if (chain := best_chain(_unmarked(start), summed)).is_certain:
        key = figures[max(summed, key=lambda n: sum(bool(e.values[n]) for e in chain.totals))].value
        sql = f"""
            SELECT place, round({key} * 1000)::HUGEINT FROM cells WHERE {key} != 0
            ORDER BY place {"DESC" * chain.is_above}
        """
        rows = db.execute(sql).fetchall()
        found = possible_totals([value for _, value in rows], 3 * len(start) // len(chain.totals))
        if found is None:
            return entries.first(db, columns, *one(db, "SELECT count(*) FROM cells"))
        places = [rows[at][0] for at in found]
    return entries.picked(db, columns, totals.WITH_A_LABEL, tests, places)

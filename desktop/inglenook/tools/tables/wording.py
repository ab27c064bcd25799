"""Tables in words, for a model. These calls block."""

from collections.abc import Sequence

from inglenook.common.phrases import Say
from inglenook.common.translation import english
from inglenook.documents.tables.columns import IN_TIME, TEXT, one
from inglenook.documents.tables.loading import Field, Table
from inglenook.search.words import terms
from inglenook.tools.tables.database import Database
from inglenook.tools.tables.queries import as_text
from inglenook.tools.tables.results import csv_line

_SAMPLE_ROWS, _SAMPLE_CHARACTERS, _FEW_VALUES = 3, 40, 12
_MOST_OF_A_DOCUMENT = 3
_BOTH = "If you give such a sum, give both figures, and call neither exact."


def columns_of(table: Table) -> str:
    return ", ".join(f"{field.name} {field.kind.partition('(')[0]}" for field in table.fields)


def most_wanted(database: Database, tables: list[Table], question: str) -> list[Table]:
    """A report has many: those with most of the question's words, and then the longest."""
    asked = set(terms(question))

    def rank(table: Table) -> tuple[int, int]:
        rows = database.db.execute(f'FROM "{table.name}" LIMIT 50').fetchall()
        cells = (cell for row in rows for cell in row if isinstance(cell, str))
        words = " ".join([table.title, *(f.name.replace("_", " ") for f in table.fields), *cells])
        return len(asked.intersection(terms(words))), table.rows

    best = sorted(tables, key=rank, reverse=True)[:_MOST_OF_A_DOCUMENT]
    return [table for table in tables if table in best]


def outline(database: Database, table: Table) -> str:
    """For a model that can query it."""
    lines = [f"Table {table.name} ({english(Say.ROWS(count=table.rows))}): {columns_of(table)}"]
    lines += [f"It is from {table.source}."] * ("," in table.source)
    lines += _sample(database, table)
    for field in table.fields:
        if field.sides and not field.is_balance:
            lines.append(f"The sum of {field.name} is the net. Its {field.sides[1]} are below 0.")
        if field.unit:
            lines.append(f"{field.name} is {_unit(field)}.")
        elif field.kind in ("TIME", "INTERVAL"):  # which DuckDB cannot add up
            lines.append(f"To calculate with {field.name}, use epoch({field.name}), its seconds.")
        elif field.kind == TEXT and table.rows > _SAMPLE_ROWS:
            sql = f'SELECT DISTINCT "{field.name}" FROM "{table.name}" LIMIT {_FEW_VALUES + 1}'
            values = [value for (value,) in database.db.execute(sql).fetchall() if value]
            if 0 < len(values) < min(_FEW_VALUES, table.rows):
                lines.append(f"{field.name} is one of: {', '.join(map(_short, sorted(values)))}")
    is_exact = all(field.is_exact for field in table.fields)
    return "\n".join([*lines, *map(english, table.notes), *[_BOTH] * (not is_exact)])


def figures(database: Database, table: Table) -> str:
    """For a model that cannot. Doubts come first, since the end may be cut off."""
    rows = f"all {english(Say.ROWS(count=table.rows))} of {table.source}"
    is_exact = all(field.is_exact for field in table.fields)
    lines = (
        [f"Exact figures for {rows}:"]
        if is_exact
        else [*map(english, table.notes), _BOTH, f"Figures for {rows}:"]
    )
    for field in table.fields:
        wanted = {"count": "count({0})"} | _wanted(field)
        listed = ", ".join(each.format(f'"{field.name}"') for each in wanted.values())
        values = one(database.db, f'SELECT {listed} FROM "{table.name}"')
        told = (f"{name} {as_text(value)}" for name, value in zip(wanted, values, strict=True))
        lines.append(f"- {field.name}{f' ({_unit(field)})' * bool(field.unit)}: {', '.join(told)}")
    lines += [*map(english, table.notes)] * is_exact
    for field in (each for each in table.fields if each.names_groups):
        lines += _by_group(database, table, field)
    return "\n".join(lines)


def _wanted(field: Field) -> dict[str, str]:
    if field.kind == TEXT:
        return {"different": "count(DISTINCT {0})"}
    if field.kind == "INTERVAL":
        return {"sum": "to_seconds(sum(epoch({0})))", "shortest": "min({0})", "longest": "max({0})"}
    if field.kind in IN_TIME:
        return {"earliest": "min({0})", "latest": "max({0})"}
    extremes = {"lowest": "min({0})", "highest": "max({0})"}
    if field.is_balance or field.names_groups:
        return extremes
    if field.sides:
        plus, minus = field.sides
        sides = {plus: "sum(greatest({0}, 0))", minus: "-sum(least({0}, 0))"}
        return sides | {"net": "sum({0})"} | extremes
    return {"sum": "sum({0})", "average": "avg({0})"} | extremes


def _by_group(database: Database, table: Table, group: Field) -> list[str]:
    kinds = (TEXT, *IN_TIME)
    summed = [f for f in table.fields if not (f.kind in kinds or f.is_balance or f.names_groups)]
    if not (summed := [field for field in summed if field.unit != "%"][:_FEW_VALUES]):
        return []
    sql = f"""
        SELECT "{group.name}", {", ".join(f'sum("{field.name}")' for field in summed)}
        FROM "{table.name}" WHERE "{group.name}" NOT NULL GROUP BY 1 ORDER BY 1
        LIMIT {_FEW_VALUES + 1}
    """
    rows = database.db.execute(sql).fetchall()
    return [
        f"Sum of {field.name} by {group.name}: "
        + ", ".join(f"{_short(as_text(row[0]))} {as_text(row[n]) or 0}" for row in rows)
        for n, field in enumerate(summed, start=1)
        if len(rows) <= _FEW_VALUES
    ]


def _sample(database: Database, table: Table) -> list[str]:
    rows = database.db.execute(f'FROM "{table.name}" LIMIT {_SAMPLE_ROWS}').fetchall()
    return ["First rows:", *(csv_line([_short(as_text(cell)) for cell in row]) for row in rows)]


def _unit(field: Field) -> str:
    return "a fraction: 0.15 is 15%" if field.unit == "%" else f"in {field.unit}"


def _short(text: str) -> str:
    words = " ".join(text[: _SAMPLE_CHARACTERS * 4].split())
    return words if len(words) <= _SAMPLE_CHARACTERS else f"{words[:_SAMPLE_CHARACTERS]}…"


def names_of(tables: Sequence[Table]) -> str:
    return "\n".join(f"Table {table.name}: {columns_of(table)}" for table in tables)

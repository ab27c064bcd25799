"""Tables in words, for a model. These calls block."""

from collections.abc import Sequence

from inglenook.common.progress import counted
from inglenook.documents.tables.columns import IN_TIME, TEXT, one
from inglenook.documents.tables.loading import Field, Table
from inglenook.tools.tables.database import Database
from inglenook.tools.tables.queries import as_text
from inglenook.tools.tables.results import csv_line

_SAMPLE_ROWS, _SAMPLE_CHARACTERS, _FEW_VALUES = 3, 40, 12


def columns_of(table: Table) -> str:
    return ", ".join(f"{field.name} {field.kind.partition('(')[0]}" for field in table.fields)


def outline(database: Database, table: Table) -> str:
    """For a model that can query it."""
    lines = [f"Table {table.name} ({counted(table.rows, 'row')}): {columns_of(table)}"]
    lines += _sample(database, table)
    for field in table.fields:
        if field.unit:
            lines.append(f"{field.name} is {_unit(field)}.")
        elif field.kind in ("TIME", "INTERVAL"):  # which DuckDB cannot add up
            lines.append(f"To calculate with {field.name}, use epoch({field.name}), its seconds.")
        elif field.kind == TEXT and table.rows > _SAMPLE_ROWS:
            sql = f'SELECT DISTINCT "{field.name}" FROM "{table.name}" LIMIT {_FEW_VALUES + 1}'
            values = [value for (value,) in database.db.execute(sql).fetchall() if value]
            if 0 < len(values) < min(_FEW_VALUES, table.rows):
                lines.append(f"{field.name} is one of: {', '.join(map(_short, sorted(values)))}")
    return "\n".join([*lines, *table.notes])


def figures(database: Database, table: Table) -> str:
    """For a model that cannot."""
    lines = [f"Exact figures for all {counted(table.rows, 'row')} of {table.source}:"]
    for field in table.fields:
        if field.kind == TEXT:
            wanted = {"different": "count(DISTINCT {})"}
        elif field.kind == "INTERVAL":
            wanted = {
                "sum": "to_seconds(sum(epoch({})))",
                "shortest": "min({})",
                "longest": "max({})",
            }
        elif field.kind in IN_TIME:
            wanted = {"earliest": "min({})", "latest": "max({})"}
        else:
            wanted = {"sum": "sum({})", "average": "avg({})"}
            wanted |= {"lowest": "min({})", "highest": "max({})"}
        wanted = {"count": "count({})"} | wanted
        listed = ", ".join(each.format(f'"{field.name}"') for each in wanted.values())
        values = one(database.db, f'SELECT {listed} FROM "{table.name}"')
        told = (f"{name} {as_text(value)}" for name, value in zip(wanted, values, strict=True))
        lines.append(f"- {field.name}{f' ({_unit(field)})' * bool(field.unit)}: {', '.join(told)}")
    return "\n".join([*lines, *table.notes])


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

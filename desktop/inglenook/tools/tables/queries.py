"""Running a model's SQL: one SELECT, on the chat's tables and nothing else. These calls block."""

import math
import re
from datetime import datetime, timedelta
from decimal import Decimal

import duckdb

from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr
from inglenook.documents.tables.loading import Table
from inglenook.store.parts import ResultTable
from inglenook.tools.tables.database import Database
from inglenook.tools.tables.quantiles import with_room_for_digits
from inglenook.tools.tables.syntax import (
    Node,
    is_built_in,
    names_given_in,
    names_read_by,
    nodes_in,
    parsed,
    select_in,
)

MAX_ROWS, MAX_CHARACTERS, MAX_CELL_CHARACTERS = 1000, 200_000, 2000  # of a result
_TABLE_FUNCTIONS = ("range", "generate_series", "unnest")
_ABOUT_THE_COMPUTER = re.compile(r"current_setting|getenv|getvariable|write_log|json_serialize_\w+")
_NUMERIC = re.compile(r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|DECIMAL\(.*\)|DOUBLE|FLOAT")
_NO_TABLE = "That query reads nothing from a table, so it finds nothing out."
_BY_ZERO = (
    "That divides by zero. To leave the result empty where the divisor is 0, "
    "divide by nullif(divisor, 0)."
)


def checked(database: Database, sql: str) -> Node:
    """It raises unless the SQL is only a question."""
    nodes = list(nodes_in(tree := parsed(database.db, sql)))
    _require_harmless(nodes)
    if any(node.get("show_type") == "SUMMARY" for node in nodes):
        raise InglenookError(tr("SUMMARIZE only estimates. Use count, min, max, avg and median."))
    return tree


def tables_read_by(database: Database, sql: str) -> list[Table]:
    """Loads them. It raises unless the SQL is a question about them."""
    nodes = list(nodes_in(tree := checked(database, sql)))
    own, tables = names_given_in(tree), {}
    for node in (each for each in nodes if each.get("type") == "BASE_TABLE"):
        name = node["table_name"].lower()
        if table := node["schema_name"] in ("", "main") and database.table(name):
            tables[name] = table
        elif name not in own or node["schema_name"] or is_built_in(name):
            raise InglenookError(f"There is no table called {node['table_name']}.")
    read = [tables[name] for name in names_read_by(tree, {}) if name in tables]
    if not read or _gives_only_constants(select_in(tree)):
        raise InglenookError(_NO_TABLE)
    return read


def result_of(database: Database, sql: str) -> ResultTable:
    try:
        as_written = database.db.sql(sql)
        names, kinds = as_written.columns, list(map(str, as_written.types))
        relation = database.db.sql(with_room_for_digits(database.db, sql))
        cells = (f"{_cell(f'#{n}', kind)} AS c{n}" for n, kind in enumerate(kinds, start=1))
        found = relation.limit(MAX_ROWS + 1).project(", ".join(cells)).fetchall()
    except duckdb.OutOfMemoryException:
        raise
    except duckdb.Error as error:
        cause = " ".join(str(error).partition("\n\nLINE")[0].split())[:400]
        raise InglenookError(_BY_ZERO if "Division by zero" in cause else cause) from error
    if not all(math.isfinite(value) for row in found for value in row if isinstance(value, float)):
        raise InglenookError(tr("That gives a number that is undefined, or too large."))
    rows, room = [], MAX_CHARACTERS
    for row in found[:MAX_ROWS]:
        rows.append(tuple(map(as_text, row)))
        if (room := room - sum(map(len, rows[-1])) - len(row)) < 0:
            break
    numeric = tuple(n for n, kind in enumerate(kinds) if _NUMERIC.fullmatch(kind))
    headings = tuple(name.replace("count_star()", "count").replace('"', "") for name in names)
    return ResultTable(headings, tuple(rows), numeric, len(rows) < len(found))


def as_text(value: object) -> str:
    match value:
        case None:
            return ""
        case float():
            return f"{value:.15g}"
        case Decimal():
            whole, point, decimals = format(value, "f").partition(".")
            return whole + point + decimals[:2] + decimals[2:].rstrip("0")
        case datetime():
            return value.isoformat(" ")
        case timedelta():
            hours, rest = divmod(value, timedelta(hours=1))
            return f"{hours:02}{str(rest)[1:]}"
    text = str(value)
    return text if len(text) <= MAX_CELL_CHARACTERS else f"{text[:MAX_CELL_CHARACTERS]}…"


def _cell(column: str, kind: str) -> str:
    if kind == "DOUBLE":  # as the query had it, before any quantile was given more decimals
        return f"{column}::DOUBLE"
    # Cut inside DuckDB, so that a long text is never copied.
    cut = f"left({column}::VARCHAR, {MAX_CELL_CHARACTERS + 1})"
    return column if _NUMERIC.fullmatch(kind) else cut


def _gives_only_constants(select: Node) -> bool:
    """As SELECT 42 FROM sales does. With a condition, even that tells something."""
    if "select_list" not in select or any(map(select.get, ("where_clause", "having", "qualify"))):
        return False
    parts = (node for node in nodes_in(select["select_list"]) if "class" in node)
    return all(
        node["class"] in ("CONSTANT", "CAST", "TYPE") or node.get("is_operator") for node in parts
    )


def _require_harmless(nodes: list[Node]) -> None:
    sources = {id(n["function"]) for n in nodes if n.get("type") == "TABLE_FUNCTION"}
    for node in (each for each in nodes if "function_name" in each):
        name = node["function_name"].lower()
        is_source = id(node) in sources
        if name not in _TABLE_FUNCTIONS if is_source else _ABOUT_THE_COMPUTER.fullmatch(name):
            raise InglenookError(
                tr("{name} cannot be used here. Only the tables can be read.", name=name)
            )

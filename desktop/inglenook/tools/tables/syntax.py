"""A query as DuckDB's parser sees it. These calls block."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from duckdb import DuckDBPyConnection

from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr
from inglenook.documents.tables.columns import one

MAX_SQL_CHARACTERS = 10_000
Node = dict[str, Any]


def parsed(db: DuckDBPyConnection, sql: str) -> Node:
    """It raises unless the SQL is one SELECT."""
    if len(sql) > MAX_SQL_CHARACTERS:
        raise InglenookError(
            tr("A query can have up to {most:,} characters.", most=MAX_SQL_CHARACTERS)
        )
    tree: Node = json.loads(one(db, "SELECT json_serialize_sql(?)", sql)[0])
    if tree.get("error_type") == "parser":
        raise InglenookError(tree["error_message"])
    if tree["error"] or len(tree["statements"]) != 1:
        raise InglenookError("Only one SELECT can be run. The tables cannot be changed.")
    return tree


def as_sql(db: DuckDBPyConnection, tree: Node) -> str:
    return str(one(db, "SELECT json_deserialize_sql(?)", json.dumps(tree))[0])


def select_in(tree: Node) -> Node:
    node: Node = tree["statements"][0]["node"]
    return node


def nodes_in(value: object) -> Iterator[Node]:
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from nodes_in(inner)


def arguments_of(call: Node) -> list[Node]:
    """DuckDB 1 calls them children."""
    return call.get("children") or [each["expression"] for each in call.get("arguments", ())]


def names_given_in(tree: Node) -> set[str]:
    """By any WITH."""
    given = (node["cte_map"]["map"] for node in nodes_in(tree) if "cte_map" in node)
    return {each["key"].lower() for entries in given for each in entries}


def is_built_in(table_name: str) -> bool:
    return bool(re.match("duckdb_|pragma_|pg_|sqlite_", table_name))


def names_read_by(value: object, own: Mapping[str, list[str]]) -> list[str]:
    """Of the tables that its rows come from. `own` gives those of each WITH that is in force."""
    if isinstance(value, list):
        return list(dict.fromkeys(name for each in value for name in names_read_by(each, own)))
    if not isinstance(value, dict):
        return []
    if value.get("type") == "BASE_TABLE":
        name = value["table_name"].lower()
        return [name] if value["schema_name"] else own.get(name, [name])
    if value.get("type") == "RECURSIVE_CTE_NODE":
        own = {**own, value["cte_name"].lower(): []}
    for each in value.get("cte_map", {}).get("map", ()):
        own = {**own, each["key"].lower(): names_read_by(each["value"], own)}
    return names_read_by([inner for key, inner in value.items() if key != "cte_map"], own)

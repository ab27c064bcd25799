"""A small model often makes a table's name up. Where there is one table, it can mean no other."""

import re

from inglenook.tools.tables.database import Database
from inglenook.tools.tables.syntax import (
    Node,
    as_sql,
    is_built_in,
    names_given_in,
    nodes_in,
    parsed,
)


def with_its_name(database: Database, sql: str) -> str:
    """The same query, of the only table. It blocks."""
    tree = parsed(database.db, sql)
    own = names_given_in(tree)
    sources = [node for node in nodes_in(tree) if node.get("type") == "BASE_TABLE"]
    sources = [node for node in sources if _name_in(node) not in own]
    # With two names it has two tables in mind, and joining one to itself would mislead.
    if len(names := set(map(_name_in, sources))) != 1:
        return sql
    name, table = names.pop(), database.only_table()
    if table is None or table.name in (name, *own) or is_built_in(name):
        return sql
    # A path or a schema asks for something else, but the file's own name does not.
    if not re.fullmatch(r"[\w -]+", name) and name != table.source.lower():
        return sql
    for node in sources:
        node["alias"] = node["alias"] or node["table_name"]
        node["schema_name"], node["table_name"] = "", table.name
        node.pop("qualified_name", None)  # DuckDB 2 has the name there too
    return as_sql(database.db, tree)


def _name_in(source: Node) -> str:
    parts = (source["catalog_name"], source["schema_name"], source["table_name"])
    return ".".join(filter(None, parts)).lower()

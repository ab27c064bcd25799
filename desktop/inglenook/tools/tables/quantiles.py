"""DuckDB cuts a median to its column's decimals, so that of 2.67 and 2.68 would be 2.67."""

import json
import re

import duckdb

from inglenook.tools.tables.syntax import Node, arguments_of, as_sql, nodes_in, parsed, select_in

_BETWEEN_VALUES = "median|quantile_cont|mad"
_WIDER = "given * 1.00000000"
_EACH_WIDER = "list_transform(given, lambda item: item * 1.00000000)"


def with_room_for_digits(db: duckdb.DuckDBPyConnection, sql: str) -> str:
    """The same query, where each quantile is taken of numbers with more decimals. It blocks."""
    tree = parsed(db, sql)
    for call in [node for node in nodes_in(tree) if "function_name" in node][::-1]:
        if not (arguments_of(call) and (found := _values_in(call))):
            continue
        values, wider = found
        before = dict(values)
        _put(values, _around(db, before, wider))
        try:
            db.sql(widened := as_sql(db, tree))  # which runs nothing
            sql = widened
        except duckdb.BinderException:  # they are dates, or text
            _put(values, before)
    return sql


def _values_in(call: Node) -> tuple[Node, str] | None:
    """What it takes a quantile of, and the SQL that widens that."""
    name, arguments = call["function_name"].lower(), arguments_of(call)
    if re.fullmatch(_BETWEEN_VALUES, name):
        orders = call.get("order_bys", {}).get("orders")
        is_within_group = name == "quantile_cont" and len(arguments) == 1 and orders
        return (orders[0]["expression"] if is_within_group else arguments[0]), _WIDER
    names_one = re.search(f'(?i)"({_BETWEEN_VALUES})"', json.dumps(arguments[1:2]))
    if re.fullmatch(f"list_({_BETWEEN_VALUES})", name) or ("aggr" in name and names_one):
        return arguments[0], _EACH_WIDER
    return None


def _around(db: duckdb.DuckDBPyConnection, given: Node, expression: str) -> Node:
    outer: Node = select_in(parsed(db, f"SELECT {expression}"))["select_list"][0]
    _put(arguments_of(outer)[0], given)
    return outer


def _put(place: Node, node: Node) -> None:
    place.clear()
    place.update(node)

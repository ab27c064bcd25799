"""What the app asks of the tables' process. It imports this too, so DuckDB loads only in a job."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from inglenook.documents.tables import is_table
from inglenook.store.parts import ResultTable
from inglenook.store.records import Attachment

if TYPE_CHECKING:
    from inglenook.documents.tables.loading import Table
    from inglenook.tools.tables.database import Database


class Described(NamedTuple):
    source: str
    rows: int
    notes: tuple[str, ...]
    text: str = ""  # for a model


def describe(
    database: "Database",
    files: Sequence[Attachment],
    file: Attachment,
    can_query: bool,
    question: str,
) -> list[Described]:
    from inglenook.tools.tables import wording

    database.offer(files)
    text_of = wording.outline if can_query else wording.figures
    tables = database.tables_of(file)
    if not is_table(file.name):
        tables = wording.most_wanted(database, tables, question)
    return [_described(table, text_of(database, table)) for table in tables]


def check(database: "Database", sql: str) -> None:
    from inglenook.tools.tables import queries

    queries.checked(database, sql)


def load(
    database: "Database", files: Sequence[Attachment], sql: str
) -> tuple[str, list[Described]]:
    """The query as it is to be run, and the tables that it reads."""
    from inglenook.tools.tables import only_table, queries

    database.offer(files)
    sql = only_table.with_its_name(database, sql)
    return sql, list(map(_described, queries.tables_read_by(database, sql)))


def query(database: "Database", sql: str) -> ResultTable:
    from inglenook.tools.tables import queries

    return queries.result_of(database, sql)


def names(database: "Database") -> str:
    from inglenook.tools.tables import wording

    return wording.names_of(database.loaded)


def _described(table: "Table", text: str = "") -> Described:
    return Described(table.source, table.rows, table.notes, text)

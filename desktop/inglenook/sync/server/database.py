"""SQLite or PostgreSQL behind one small interface. Queries are written with `?`."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr

Run = Callable[..., list[Any]]  # a query and its parameters, giving rows

_TABLES = {
    "users": "name TEXT PRIMARY KEY, latest BIGINT NOT NULL, vault TEXT",
    "tokens": "hash TEXT PRIMARY KEY, owner TEXT NOT NULL",
    "snapshots": "owner TEXT, scope TEXT, value BIGINT NOT NULL, "
    "changed_at DOUBLE PRECISION NOT NULL, number BIGINT NOT NULL, PRIMARY KEY (owner, scope)",
    "records": "owner TEXT, key TEXT, bundle TEXT NOT NULL, body TEXT NOT NULL, "
    "number BIGINT NOT NULL, PRIMARY KEY (owner, key)",
    "chunks": "owner TEXT, bundle TEXT, key TEXT, body BYTEA NOT NULL, "
    "PRIMARY KEY (owner, bundle, key)",
    "closed": "owner TEXT, bundle TEXT, PRIMARY KEY (owner, bundle)",
}
_INDEXES = (("snapshots", "number"), ("records", "number"), ("records", "bundle"))


class DatabaseDownError(InglenookError):
    pass


class ServerDatabase:
    """One connection, used by one thread at a time, and opened again after a failure."""

    def __init__(self, place: str) -> None:
        self._place = place
        self._is_postgres = place.startswith(("postgres://", "postgresql://"))
        self._driver: Any = sqlite3
        if self._is_postgres:
            import psycopg

            self._driver = psycopg
        elif "://" in place:
            raise InglenookError(tr("The database must be a file, or a postgresql:// URL."))
        self._connection: Any = None
        self._lock = threading.Lock()
        with self.transaction() as run:
            for table, columns in _TABLES.items():
                run(f"CREATE TABLE IF NOT EXISTS inglenook_{table} ({columns})")
                if self._is_postgres:  # Supabase would otherwise offer the table to anyone
                    run(f"ALTER TABLE inglenook_{table} ENABLE ROW LEVEL SECURITY")
            for table, column in _INDEXES:
                name = f"inglenook_{table}"
                run(f"CREATE INDEX IF NOT EXISTS {name}_{column} ON {name} (owner, {column})")

    @contextmanager
    def transaction(self) -> Iterator[Run]:
        with self._lock:
            try:
                self._connection = self._connection or self._connect()
                self._run("BEGIN" if self._is_postgres else "BEGIN IMMEDIATE")
                yield self._run
                self._run("COMMIT")
            except BaseException as error:
                self.close()  # which rolls back
                if isinstance(error, self._driver.Error):
                    cause = str(error).strip().partition("\n")[0]
                    raise DatabaseDownError(
                        tr("The sync database failed: {cause}", cause=cause)
                    ) from error
                raise

    def erase_log(self) -> None:
        """In SQLite, deleted rows linger in the write-ahead log until it is emptied."""
        with self._lock, suppress(sqlite3.Error):
            if self._connection and not self._is_postgres:
                self._run("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            with suppress(self._driver.Error):
                connection.close()

    def _connect(self) -> Any:
        if self._is_postgres:
            # A pooler, such as Supabase's, cannot keep prepared statements.
            return self._driver.connect(
                self._place, autocommit=True, prepare_threshold=None, connect_timeout=10
            )
        connection = sqlite3.connect(self._place, 10, isolation_level=None, check_same_thread=False)
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA secure_delete = ON")
        return connection

    def _run(self, sql: str, *parameters: object) -> list[Any]:
        sql = sql.replace("?", "%s") if self._is_postgres else sql
        cursor = self._connection.execute(sql, parameters)
        return list(cursor.fetchall()) if cursor.description else []

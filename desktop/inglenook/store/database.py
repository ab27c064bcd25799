"""Opening the database safely, and the failures that come from outside the program."""

import asyncio
import json
import sqlite3
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from inglenook.common.errors import (
    DiskFullError,
    InglenookError,
    Remedy,
    UnwritableError,
    file_error,
)
from inglenook.common.translation import tr
from inglenook.store.migrations import STEPS, migrate

Row = dict[str, Any]
Parameters = Sequence[object] | Row

_PRAGMAS = (
    "foreign_keys = ON",
    "secure_delete = ON",
    "recursive_triggers = ON",
    "temp_store = MEMORY",
)
_MERGE_PAGES = 40  # in one step
_LOG_ATTEMPTS, _LOG_PAUSE_SECONDS = 50, 0.2


def scrub(text: str) -> str:
    """Replaces lone surrogates, which file names and arguments can hold but UTF-8 cannot."""
    return text.encode(errors="replace").decode()


class DamagedError(InglenookError):
    def __init__(self, name: object) -> None:
        super().__init__(
            tr("{name} is damaged. Nothing in it will be overwritten.", name=name), Remedy.RECOVER
        )


@contextmanager
def explained(name: object) -> Iterator[None]:
    """Turns the failures that come from outside the program into plain words."""
    try:
        yield
    except sqlite3.Error as error:
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_FULL:
                raise DiskFullError from error
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
                raise DamagedError(name) from error
            case sqlite3.SQLITE_BUSY:
                text = tr(
                    "{name} is held by another program. Close that program, then try again.",
                    name=name,
                )
                raise InglenookError(text, Remedy.RETRY) from error
            case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_IOERR:
                text = tr(
                    "{name} cannot be written. Check the disk's free space and permissions.",
                    name=name,
                )
                raise UnwritableError(text, Remedy.RETRY) from error
        raise


def read_only(path: Path) -> closing[sqlite3.Connection]:
    return closing(_reader(path))


def _reader(path: Path) -> sqlite3.Connection:
    """Also on a full or read-only disk, where SQLite cannot make the files that it shares."""
    uri, log = f"{path.absolute().as_uri()}?mode=ro", path.with_name(f"{path.name}-wal")
    connection = sqlite3.connect(uri, uri=True, timeout=10, isolation_level=None)
    try:
        connection.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        connection.close()
        if not isinstance(error, sqlite3.OperationalError) or "locked" in str(error):
            raise
        # Had another process been using it, those files would be there. So no lock is needed.
        unlocked = f"vfs={'win32' if sys.platform == 'win32' else 'unix'}-none"
        way = unlocked if log.exists() else "immutable=1"
        connection = sqlite3.connect(f"{uri}&{way}", uri=True, isolation_level=None)
        connection.execute("PRAGMA locking_mode = EXCLUSIVE")
    return connection


class Database:
    """One connection, used by one thread. Without a path it lives in memory."""

    def __init__(
        self, path: Path | None = None, backups: Path | None = None, name: str = ""
    ) -> None:
        self._path = path
        self._name = name or str(path or tr("The temporary database"))
        # SQLite takes an emptied file for a new one.
        if path and backups and path.exists() and not path.stat().st_size and backups.exists():
            raise DamagedError(path)
        self._backups = backups
        self._only_reads = False
        try:
            self._open()
        except UnwritableError:
            if not (path and path.exists()):
                raise
            self._open_to_read(path)

    def close(self) -> None:
        self._connection.close()

    def rows(self, sql: str, parameters: Parameters = ()) -> list[Row]:
        with explained(self._name):
            cursor = self._connection.execute(sql, parameters)
            names = [column[0] for column in cursor.description]
            return [dict(zip(names, row, strict=True)) for row in cursor]

    def values(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        """The first column of each row."""
        with explained(self._name):
            return [row[0] for row in self._connection.execute(sql, parameters)]

    def execute(self, sql: str, parameters: Parameters = ()) -> int:
        """Returns how many rows it changed."""
        self._ensure_writable()
        with explained(self._name):
            return self._connection.execute(sql, parameters).rowcount

    def insert(self, table: str, row: Mapping[str, object], *, replace: bool = False) -> None:
        verb = "REPLACE" if replace else "INSERT"
        marks = ", ".join("?" * len(row))
        self.execute(f"{verb} INTO {table} ({', '.join(row)}) VALUES ({marks})", [*row.values()])

    def update(self, table: str, row_id: str, changes: Mapping[str, object]) -> None:
        columns = ", ".join(f"{column} = ?" for column in changes)
        self.execute(f"UPDATE {table} SET {columns} WHERE id = ?", [*changes.values(), row_id])

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if self._connection.in_transaction:
            yield
            return
        self._ensure_writable()
        # IMMEDIATE waits for another process's write, where a plain BEGIN would fail later.
        with explained(self._name), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        """Inside a transaction: an error undoes only this much."""
        self.execute("SAVEPOINT part")
        try:
            yield
        except BaseException:
            if self._connection.in_transaction:
                self._connection.execute("ROLLBACK TO part")
            raise
        finally:
            if self._connection.in_transaction:
                self._connection.execute("RELEASE part")

    def get_state(self, key: str) -> Any:
        """A small piece of the app's own state, or None."""
        found = self.values("SELECT value FROM state WHERE key = ?", [key])
        return json.loads(found[0]) if found else None

    def set_state(self, key: str, value: object) -> None:
        self.insert("state", {"key": key, "value": json.dumps(value)}, replace=True)

    def delete_state(self, key: str) -> None:
        self.execute("DELETE FROM state WHERE key = ?", [key])

    def outside_version(self) -> int:
        """Changes whenever another process has written."""
        return int(self.values("PRAGMA data_version")[0])

    async def purge_index(self, table: str) -> None:
        """A full-text index keeps the words of deleted rows until it has been merged."""
        merge = f"INSERT INTO {table} ({table}, rank) VALUES ('merge', {-_MERGE_PAGES})"
        while True:
            (before,) = self.values("SELECT total_changes()")
            self.execute(merge)
            if self.values("SELECT total_changes()")[0] - before < 2:
                return
            await asyncio.sleep(0)

    async def erase_log(self) -> None:
        """Deleted rows linger in the write-ahead log until it is emptied."""

        def empty(path: Path) -> bool:
            # No timeout: while it waited for a reader, such as a backup, it would hold up writers.
            with explained(self._name), closing(sqlite3.connect(path, timeout=0)) as db:
                db.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
                return not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

        for _ in range(_LOG_ATTEMPTS):
            if self._path is None or self._only_reads or await asyncio.to_thread(empty, self._path):
                return
            await asyncio.sleep(_LOG_PAUSE_SECONDS)

    def _open(self) -> None:
        path = self._path
        if path and not path.exists():
            with suppress(OSError):  # SQLite says what is wrong
                path.touch(0o600)
        with explained(self._name):
            self._connection = sqlite3.connect(path or ":memory:", timeout=10, isolation_level=None)
        try:
            with explained(self._name):
                if path and self._backups:
                    self._upgrade(path, self._backups)
                else:
                    migrate(self._connection)
                for pragma in _PRAGMAS:
                    self._connection.execute(f"PRAGMA {pragma}")
        except BaseException as error:
            self.close()
            if isinstance(error, OSError):
                raise file_error(tr("Could not upgrade {name}", name=self._name), error) from error
            raise

    def _open_to_read(self, path: Path) -> None:
        with explained(self._name):
            self._connection = _reader(path)
            if self._known_steps() != set(STEPS):  # it is upgraded in memory
                with closing(self._connection) as stored:
                    self._connection = sqlite3.connect(":memory:", isolation_level=None)
                    stored.backup(self._connection)
                migrate(self._connection)
        self._only_reads = True

    def _ensure_writable(self) -> None:
        """The disk may have room again."""
        if self._only_reads:
            reader, self._only_reads = self._connection, False
            try:
                self._open()
            except BaseException:
                self._connection, self._only_reads = reader, True
                raise
            reader.close()

    def _known_steps(self) -> set[str]:
        if (applied := self._applied()) - set(STEPS):
            raise InglenookError(
                tr(
                    "{name} was saved by a newer version of Inglenook. Update Inglenook to open "
                    "it; the file has not been changed.",
                    name=self._name,
                )
            )
        return applied

    def _upgrade(self, path: Path, backups: Path) -> None:
        if self._applied() == set(STEPS) and self.values("PRAGMA journal_mode") == ["wal"]:
            return
        from filelock import FileLock

        from inglenook.store.files import replacing

        with FileLock(path.with_suffix(".lock")):  # two launches at once must not both migrate
            if (applied := self._known_steps()) and applied != set(STEPS):
                name = f"chats-{time.strftime('%Y%m%d-%H%M%S')}-after-{max(applied)}.db"
                with replacing(backups / name) as file, closing(sqlite3.connect(file)) as backup:
                    self._connection.backup(backup)
            migrate(self._connection)
            self.values("PRAGMA journal_mode = WAL")

    def _applied(self) -> set[str]:
        is_new = not self.values("SELECT 1 FROM sqlite_master WHERE name = '_sqlite_migrations'")
        return set() if is_new else set(self.values("SELECT name FROM _sqlite_migrations"))

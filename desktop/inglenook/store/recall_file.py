"""The recall index's own database. All of it can be made again, so it is never backed up."""

import asyncio
import sqlite3
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from inglenook.common.errors import InglenookError, UnwritableError
from inglenook.common.translation import tr
from inglenook.store.database import DamagedError, explained

P = ParamSpec("P")
T = TypeVar("T")

VERSION = 2  # raise it when passages are cut, or their words taken, in another way
# An entry's number is its source's, and then its position there in the low 32 bits.
POSITION_BITS = 32
_SCHEMA = f"""
    PRAGMA auto_vacuum = FULL;
    PRAGMA journal_mode = WAL;
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS sources (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        key TEXT NOT NULL UNIQUE,
        version TEXT NOT NULL,
        is_whole INTEGER NOT NULL DEFAULT 0,
        by_meaning INTEGER NOT NULL,
        entries INTEGER NOT NULL DEFAULT 0,
        embedded INTEGER NOT NULL DEFAULT 0,
        scans INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE IF NOT EXISTS entries (
        number INTEGER PRIMARY KEY,
        label TEXT NOT NULL,
        start INTEGER NOT NULL,
        stop INTEGER NOT NULL,
        text TEXT NOT NULL
    );
    CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (
        terms, tokenize = ascii, detail = none, columnsize = 0
    );
    CREATE TABLE IF NOT EXISTS vectors (entry INTEGER PRIMARY KEY, vector BLOB NOT NULL);
    CREATE TABLE IF NOT EXISTS signatures (
        made INTEGER PRIMARY KEY AUTOINCREMENT,
        entry INTEGER NOT NULL UNIQUE,
        signature BLOB NOT NULL
    );
    CREATE TABLE IF NOT EXISTS state (key TEXT PRIMARY KEY, value);
    CREATE TRIGGER IF NOT EXISTS entry_deleted AFTER DELETE ON entries BEGIN
        DELETE FROM words WHERE rowid = old.number;
        DELETE FROM vectors WHERE entry = old.number;
        DELETE FROM signatures WHERE entry = old.number;
        INSERT OR IGNORE INTO state VALUES ('erased', 1);
    END;
    PRAGMA user_version = {VERSION};
    COMMIT;
"""


class IndexLostError(InglenookError):
    def __init__(self) -> None:
        super().__init__(tr("The index of your documents had to be started again. Ask once more."))


def again_if_lost(work: Callable[P, Awaitable[T]]) -> Callable[P, Awaitable[T]]:
    async def twice(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return await work(*args, **kwargs)
        except IndexLostError:
            return await work(*args, **kwargs)

    return twice


class RecallFile:
    """Opened at its first use, and used on workers. Without a path it lives in memory."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._connection: sqlite3.Connection | None = None
        self._lock = threading.Lock()
        self._is_closed = False

    @property
    def exists(self) -> bool:
        return self._connection is not None or bool(self._path and self._path.exists())

    async def run(
        self,
        work: Callable[Concatenate[sqlite3.Connection, P], T],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        """What `work` writes is one transaction."""
        return await asyncio.to_thread(self._run, lambda db: work(db, *args, **kwargs))

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._disconnect()

    def _run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        with self._lock:
            if self._is_closed:
                raise IndexLostError
            try:
                with explained(self._path), self._connected() as db:
                    return work(db)
            except (DamagedError, UnwritableError) as error:
                self._disconnect()
                if not (self._delete() and isinstance(error, DamagedError)):
                    self._path = None  # memory serves until the next launch
                raise IndexLostError from error

    def _connected(self) -> sqlite3.Connection:
        if self._connection is None:
            if self._path and not self._path.exists():
                with suppress(OSError):  # SQLite says what is wrong
                    self._path.touch(0o600)
            db = self._connection = sqlite3.connect(
                self._path or ":memory:", 30, check_same_thread=False, isolation_level="IMMEDIATE"
            )
            for pragma in ("secure_delete = ON", "synchronous = NORMAL", "temp_store = MEMORY"):
                db.execute(f"PRAGMA {pragma}")
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version == 0:
                db.executescript(_SCHEMA)
            elif version != VERSION:
                raise DamagedError(self._path)
        return self._connection

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _delete(self) -> bool:
        try:
            for ending in ("", "-wal", "-shm") if self._path else ():
                Path(f"{self._path}{ending}").unlink(missing_ok=True)
        except OSError:
            return False
        return True

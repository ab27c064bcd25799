"""The snapshot cache's rows, and the changes that have yet to be synced."""

import time
from collections.abc import Iterable

from inglenook.store.database import Database


class SnapshotRows:
    def __init__(self, db: Database) -> None:
        self._db = db

    def load(self) -> list[tuple[int, int]]:
        """Least recently used first."""
        rows = self._db.rows("SELECT key, value FROM snapshots ORDER BY used")
        return [(row["key"], row["value"]) for row in rows]

    def put(self, key: int, value: int) -> None:
        self._db.execute("REPLACE INTO snapshots VALUES (?, ?, 0)", [key, value])

    def remove(self, key: int) -> None:
        self._db.execute("DELETE FROM snapshots WHERE key = ?", [key])

    def mark_used(self, keys: Iterable[int]) -> None:
        with self._db.transaction():
            latest = self._db.values("SELECT coalesce(max(used), 0) FROM snapshots")[0]
            for used, key in enumerate(keys, start=latest + 1):
                self._db.execute("UPDATE snapshots SET used = ? WHERE key = ?", [used, key])

    def add_pending(self, scope: str, value: int, limit: int) -> None:
        self._db.execute(
            "REPLACE INTO pending_snapshots VALUES (?, ?, ?)", [scope, value, time.time()]
        )
        # A server keeps no more than this either.
        self._db.execute(
            "DELETE FROM pending_snapshots WHERE rowid <= "
            "(SELECT rowid FROM pending_snapshots ORDER BY rowid DESC LIMIT 1 OFFSET ?)",
            [limit],
        )

"""The snapshot cache's rows, and the changes that have yet to be synced."""

import json
import time
from collections.abc import Collection, Iterable

from inglenook.store.database import Database

_SERVERS = "servers:"  # and a snapshot's key


class SnapshotRows:
    def __init__(self, db: Database) -> None:
        self._db = db

    def load(self) -> list[tuple[int, int]]:
        """Least recently used first."""
        rows = self._db.rows("SELECT key, value FROM snapshots ORDER BY used")
        return [(row["key"], row["value"]) for row in rows]

    def put(self, key: int, value: int) -> None:
        self._db.execute("REPLACE INTO snapshots VALUES (?, ?, 0)", [key, value])

    def load_servers(self) -> dict[int, frozenset[str]]:
        rows = self._db.rows("SELECT key, value FROM state WHERE key GLOB ?", [f"{_SERVERS}*"])
        return {
            int(row["key"].removeprefix(_SERVERS)): frozenset(json.loads(row["value"]))
            for row in rows
        }

    def put_servers(self, key: int, names: Collection[str]) -> None:
        if names:
            self._db.set_state(f"{_SERVERS}{key}", sorted(names))
        else:
            self._db.delete_state(f"{_SERVERS}{key}")

    def clear_bits(self, bits: int) -> None:
        for table in ("snapshots", "pending_snapshots"):
            self._db.execute(f"UPDATE {table} SET value = value & ~?", [bits])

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

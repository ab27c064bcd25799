"""Threads and the Spaces that hold them."""

import json
import time
from dataclasses import asdict, astuple

from inglenook.store.database import Database, Row
from inglenook.store.records import ChatOptions, Description, Origin, Space, Thread


def _thread(row: Row) -> Thread:
    del row["deleted_at"]
    for flag in ("titled", "pinned", "picture_aware", "archived"):
        row[flag] = bool(row[flag])
    row["options"] = ChatOptions(**json.loads(row["options"]))
    row["origin"] = Origin(row["origin"])
    return Thread(**row)


def _stored(fields: Row) -> Row:
    options = fields.get("options")
    return fields if options is None else fields | {"options": json.dumps(options.chosen)}


class ThreadRows:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, thread: Thread) -> None:
        self._db.insert("threads", _stored(asdict(thread)))

    def get(self, thread_id: str) -> Thread | None:
        rows = self._db.rows(
            "SELECT * FROM threads WHERE id = ? AND deleted_at IS NULL", [thread_id]
        )
        return _thread(rows[0]) if rows else None

    def update(self, thread_id: str, **changes: object) -> None:
        self._db.update("threads", thread_id, _stored(changes))

    def newest(self, space_id: str | None, limit: int) -> list[Thread]:
        """Pinned threads first, and no archived ones."""
        rows = self._db.rows(
            "SELECT * FROM threads WHERE space_id IS ? AND archived = 0 AND deleted_at IS NULL "
            "ORDER BY pinned DESC, updated_at DESC LIMIT ?",
            [space_id, limit],
        )
        return [_thread(row) for row in rows]

    def latest(self, limit: int) -> list[Thread]:
        """In any Space. A limit of -1 is none."""
        sql = "SELECT * FROM threads WHERE deleted_at IS NULL ORDER BY updated_at DESC LIMIT ?"
        return [_thread(row) for row in self._db.rows(sql, [limit])]

    def any(self) -> bool:
        return bool(self._db.values("SELECT 1 FROM threads WHERE deleted_at IS NULL LIMIT 1"))

    def archived(self, limit: int) -> list[Thread]:
        sql = "SELECT * FROM threads WHERE archived AND deleted_at IS NULL ORDER BY updated_at DESC"
        return [_thread(row) for row in self._db.rows(f"{sql} LIMIT ?", [limit])]

    def count_archived(self) -> int:
        sql = "SELECT count(*) FROM threads WHERE archived AND deleted_at IS NULL"
        return int(self._db.values(sql)[0])

    def ids_in(self, space_id: str) -> list[str]:
        sql = "SELECT id FROM threads WHERE space_id = ? AND deleted_at IS NULL"
        return self._db.values(sql, [space_id])

    def count(self, space_id: str) -> int:
        sql = "SELECT count(*) FROM threads WHERE space_id = ? AND archived = 0"
        sql += " AND deleted_at IS NULL"
        return int(self._db.values(sql, [space_id])[0])

    def trash(self, thread_id: str) -> None:
        self.update(thread_id, deleted_at=time.time())

    def restore(self, thread_id: str) -> None:
        self.update(thread_id, deleted_at=None)

    def trashed(self, before: float) -> list[str]:
        return self._db.values("SELECT id FROM threads WHERE deleted_at <= ?", [before])

    def erase(self, thread_id: str) -> None:
        self._db.execute("DELETE FROM threads WHERE id = ?", [thread_id])

    def descriptions(self, thread_id: str) -> tuple[Description, ...]:
        sql = "SELECT name, digest, description FROM descriptions WHERE thread_id = ?"
        sql += " AND description != '' ORDER BY name"  # an empty one was deleted with its picture
        return tuple(Description(*row.values()) for row in self._db.rows(sql, [thread_id]))

    def describe(self, thread_id: str, described: Description) -> None:
        self._db.execute(
            "REPLACE INTO descriptions VALUES (?, ?, ?, ?, ?)",
            [thread_id, described.id, *astuple(described)],
        )


class SpaceRows:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, space: Space) -> None:
        self._db.insert("spaces", asdict(space))

    def get(self, space_id: str | None) -> Space | None:
        rows = self._db.rows("SELECT * FROM spaces WHERE id = ?", [space_id])
        return Space(**rows[0]) if rows else None

    def all(self) -> list[Space]:
        return [Space(**row) for row in self._db.rows("SELECT * FROM spaces ORDER BY rowid")]

    def update(self, space_id: str, **changes: object) -> None:
        self._db.update("spaces", space_id, changes)

    def remove(self, space_id: str) -> None:
        self._db.execute("DELETE FROM spaces WHERE id = ?", [space_id])

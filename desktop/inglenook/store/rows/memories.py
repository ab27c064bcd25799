"""What is remembered across chats, and the text that the user has written about themselves."""

import json
import time
from collections.abc import Collection

from inglenook.store.database import Database
from inglenook.store.records import Memory, new_id

_SELECT = """
    SELECT number, memories.id, text, thread_id, coalesce(title, '') AS title, explicit,
        memories.created_at, message_id
    FROM memories LEFT JOIN threads ON threads.id = thread_id WHERE deleted_at IS NULL
"""


class Memories:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(
        self,
        text: str,
        thread_id: str | None,
        message_id: str | None = None,
        *,
        explicit: bool,
        created_at: float = 0,
    ) -> None:
        sql = "SELECT 1 FROM memories WHERE (thread_id, text, message_id) IS (?, ?, ?)"
        if not self._db.values(f"{sql} AND explicit >= ?", [thread_id, text, message_id, explicit]):
            row = {"id": new_id(), "thread_id": thread_id, "message_id": message_id, "text": text}
            made = {"explicit": explicit, "created_at": created_at or time.time()}
            self._db.insert("memories", row | made)

    def remove(self, ids: Collection[str]) -> None:
        sql = "DELETE FROM memories WHERE id IN (SELECT value FROM json_each(?))"
        self._db.execute(sql, [json.dumps(list(ids))])

    def count(self) -> int:
        """With those of chats in the trash, as in `ids` and `after`."""
        return int(self._db.values("SELECT count(*) FROM memories")[0])

    def ids(self) -> set[str]:
        return set(self._db.values("SELECT id FROM memories"))

    def number_of(self, memory_id: str) -> int | None:
        return next(
            iter(self._db.values("SELECT number FROM memories WHERE id = ?", [memory_id])), None
        )

    def after(self, number: int, limit: int) -> list[tuple[int, str, str]]:
        """The number, id and text of each."""
        sql = "SELECT number, id, text FROM memories WHERE number > ? ORDER BY number LIMIT ?"
        return [tuple(row.values()) for row in self._db.rows(sql, [number, limit])]

    def any_from(self, thread_id: str) -> bool:
        return bool(
            self._db.values("SELECT 1 FROM memories WHERE thread_id = ? LIMIT 1", [thread_id])
        )

    def newest(self, limit: int, containing: str = "") -> list[Memory]:
        where = "instr(lower(text), lower(?)) ORDER BY number DESC LIMIT ?"
        return self._where(where, containing, limit)

    def kept_by_old_rules(self, after: int, limit: int) -> list[Memory]:
        """Unasked, and before this database came to the version that has the classifier."""
        since = "SELECT strftime('%s', applied_at) FROM _sqlite_migrations WHERE name LIKE '015%'"
        is_old = f"NOT explicit AND memories.created_at < CAST(({since}) AS REAL)"
        return self._where(f"{is_old} AND number > ? ORDER BY number LIMIT ?", after, limit)

    def with_ids(self, ids: Collection[str]) -> list[Memory]:
        return self._where("memories.id IN (SELECT value FROM json_each(?))", json.dumps([*ids]))

    def from_message(self, message_id: str) -> list[Memory]:
        return self._where("message_id = ? ORDER BY number", message_id)

    def about_me(self) -> str:
        return "".join(self._db.values("SELECT text FROM about_me"))

    def set_about_me(self, text: str) -> None:
        self._db.insert("about_me", {"id": "me", "text": text}, replace=True)

    def _where(self, condition: str, *values: object) -> list[Memory]:
        return [Memory(**row) for row in self._db.rows(f"{_SELECT} AND {condition}", values)]

"""Rows as records that can travel, and back again.

Triggers note each change in `outbox`. A thread's title and its end are separate records, so that
a rename on one computer and a new answer on another both hold.
"""

from collections.abc import Callable
from pathlib import Path

from inglenook.store.database import Row
from inglenook.store.store import Store
from inglenook.sync.records import shapes
from inglenook.sync.records.personas import PersonaFiles
from inglenook.sync.records.shapes import OWNERS, Item

_TABLES = {
    "space": "spaces",
    "space_file": "space_files",
    "memory": "memories",
    "about_me": "about_me",
    "thread": "threads",
    "leaf": "threads",
    "message": "messages",
    "description": "descriptions",
    "text_version": "text_versions",
}
_DROPPED = "FROM space_files WHERE folder_id IS NULL AND digest != ''"
_EVERYTHING = (
    f"SELECT 'space_file', id, id {_DROPPED}",
    f"SELECT 'file', digest, id {_DROPPED}",
    "SELECT 'memory', id, coalesce(thread_id, '') FROM memories",
    "SELECT 'about_me', id, '' FROM about_me",
    "SELECT 'space', id, '' FROM spaces",
    "SELECT 'thread', id, id FROM threads",
    "SELECT 'leaf', id, id FROM threads",
    "SELECT 'message', id, thread_id FROM messages",
    "SELECT 'file', digest, thread_id FROM attachments JOIN messages ON id = message_id",
    "SELECT 'description', id, thread_id FROM descriptions",
    "SELECT 'text_version', id, thread_id FROM text_versions",
    "SELECT 'persona', each.key, '' FROM state, json_each(state.value) AS each "
    "WHERE state.key = 'synced personas'",
)
_OF_THREAD = """
    SELECT 'thread' AS kind, id FROM threads WHERE id = :id
    UNION ALL SELECT 'leaf', id FROM threads WHERE id = :id
    UNION ALL SELECT DISTINCT 'file', digest FROM attachments JOIN messages ON id = message_id
    WHERE thread_id = :id
    UNION ALL SELECT * FROM (
        SELECT 'message', id FROM messages WHERE thread_id = :id ORDER BY number
    )
    UNION ALL SELECT 'description', id FROM descriptions WHERE thread_id = :id
    UNION ALL SELECT 'memory', id FROM memories WHERE thread_id = :id
    UNION ALL SELECT 'text_version', id FROM text_versions WHERE thread_id = :id
"""
_OWNERS_OF_FILE = f"""
    SELECT thread_id FROM attachments JOIN messages ON id = message_id WHERE digest = :digest
    UNION SELECT id {_DROPPED} AND digest = :digest
"""
_KEY = "kind = ? AND id = ? AND thread_id = ?"


class Records:
    def __init__(self, store: Store, personas: Callable[[], Path]) -> None:
        self._store = store
        self._db = store.db
        self.personas = PersonaFiles(store.db, personas)
        self._detached: set[str] = set()

    def note(self, item: Item) -> None:
        self._db.execute("REPLACE INTO outbox (kind, id, thread_id) VALUES (?, ?, ?)", item)

    def note_what_the_server_lacks(self) -> None:
        """Once all that it has has been seen."""
        columns = "kind, id, thread_id"
        for query in _EVERYTHING:
            unchanged = f"{query} EXCEPT SELECT {columns} FROM outbox"
            self._db.execute(f"INSERT OR IGNORE INTO synced ({columns}) {unchanged}")
        self._db.execute(
            f"INSERT OR IGNORE INTO outbox ({columns}) "
            f"SELECT {columns} FROM synced WHERE NOT on_server AND kind != 'snapshot'"
        )

    def note_rewritten(self, digest: str) -> None:
        for owner in self._db.values(_OWNERS_OF_FILE, {"digest": digest}):
            self.note(Item("file", digest, owner))

    def is_in_use(self, file: Item) -> bool:
        return file.thread_id in self._db.values(_OWNERS_OF_FILE, {"digest": file.id})

    def take_detached(self) -> set[str]:
        """The digests of the files that messages have lost through `write`."""
        detached, self._detached = self._detached, set()
        return detached

    def items_of(self, thread_id: str) -> list[Item]:
        rows = self._db.rows(_OF_THREAD, {"id": thread_id})
        return [Item(row["kind"], row["id"], thread_id) for row in rows]

    def note_personas(self) -> None:
        with self._db.transaction():
            for name in self.personas.take_changed():
                self.note(Item("persona", name, ""))

    def is_waiting(self, item: Item) -> bool:
        return bool(self._db.values(f"SELECT 1 FROM outbox WHERE {_KEY}", item))

    def unnote(self, item: Item) -> None:
        self._db.execute(f"DELETE FROM outbox WHERE {_KEY}", item)

    def is_within_reach(self, item: Item) -> bool:
        """If not, its absence is no deletion."""
        return item.kind != "persona" or self.personas.folder().is_dir()

    def has_owner(self, owner_id: str) -> bool:
        sql = f"SELECT 1 FROM threads WHERE id = :id UNION ALL SELECT 1 {_DROPPED} AND id = :id"
        return bool(self._db.values(sql, {"id": owner_id}))

    def has_space_for(self, file: Row) -> bool:
        return self._store.spaces.get(file["space_id"]) is not None

    def read(self, item: Item) -> Row | None:
        """None for what no longer exists."""
        if item.kind == "persona":
            return self.personas.read(item.id)
        sql = f"SELECT * FROM {_TABLES[item.kind]} WHERE id = :id"
        sql += " AND thread_id = :thread_id" if item.kind == "description" else ""
        if not (rows := self._db.rows(sql, item._asdict())):
            return None
        record = shapes.record_from(item.kind, rows[0])
        if item.kind == "message":
            record["attachments"] = self._attachments_of(item)
        return record

    def write(self, item: Item, value: Row | None, *, exists: bool) -> None:
        """Raises an error of Python's own for a value that the app could not read back."""
        if item.kind == "persona":
            self.personas.write(item.id, value)
            return
        self._write_row(item, value, exists=exists)
        if item.kind == "message":
            self._store.messages.get(item.id)
        elif item.kind == "thread":
            self._store.threads.get(item.id)

    def _write_row(self, item: Item, value: Row | None, *, exists: bool) -> None:
        db, table = self._db, _TABLES[item.kind]
        if value is None:
            db.execute(f"DELETE FROM {table} WHERE id = ?", [item.id])
            return
        row = shapes.row_from(item.kind, value)
        if row.get("space_id") and self.read(Item("space", row["space_id"], "")) is None:
            row["space_id"] = None
        if exists and item.kind not in ("description", "about_me"):
            db.update(table, item.id, row)
            if item.kind == "message" and value["attachments"] != (
                had := self._attachments_of(item)
            ):
                db.execute("DELETE FROM attachments WHERE message_id = ?", [item.id])
                self._write_attachments(item, value)
                digests = [attachment["digest"] for attachment in had]
                self._detached |= self._store.forget_files(item.thread_id, digests)
            return
        if item.kind == "thread":
            row["updated_at"] = row["created_at"]
        elif item.thread_id and item.kind not in OWNERS:
            row["thread_id"] = item.thread_id
        db.insert(table, row | {"id": item.id}, replace=exists)
        if item.kind == "space_file":
            self._unnote_received(Item("file", row["digest"], item.id))
        self._write_attachments(item, value)

    def _attachments_of(self, message: Item) -> list[Row]:
        sql = "SELECT * FROM attachments WHERE message_id = ? ORDER BY position"
        return [shapes.record_from("attachment", row) for row in self._db.rows(sql, [message.id])]

    def _write_attachments(self, item: Item, value: Row) -> None:
        for position, attachment in enumerate(value.get("attachments", ())):
            place = {"message_id": item.id, "position": position}
            self._db.insert("attachments", shapes.row_from("attachment", attachment) | place)
            self._unnote_received(Item("file", attachment["digest"], item.thread_id))

    def _unnote_received(self, file: Item) -> None:
        if not self._db.values(f"SELECT 1 FROM synced WHERE {_KEY} AND NOT on_server", file):
            self.unnote(file)

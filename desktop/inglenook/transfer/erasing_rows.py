"""Erasing deleted things from a copy of the database, which keeps the schema that it has.

A copy from before an upgrade is the way back from it, so it is never migrated. These calls block.
"""

import json
import sqlite3
from collections.abc import Collection
from contextlib import closing
from pathlib import Path

from inglenook.chats import titles
from inglenook.common.stored_names import UNTITLED
from inglenook.store.records import Attachment, Draft, Kind
from inglenook.store.rows.erased import Erased

_TABLES = {
    "thread": "threads",
    "message": "messages",
    "memory": "memories",
    "space_file": "space_files",
    "text_version": "text_versions",
}
_LISTED = "IN (SELECT value FROM json_each(?))"
# Each column that holds a message's words, in any schema, and what it is when empty.
_EMPTY = {
    **dict.fromkeys(("content", "context", "summary", "thinking", "briefing"), ""),
    **dict.fromkeys(("parts", "blocks", "steps", "lookups"), "[]"),
    "problem": None,
}
_DROP_SUMMARIES = """
    WITH RECURSIVE onwards (id) AS (
        SELECT :id UNION
        SELECT m.id FROM onwards
        JOIN messages AS m ON (m.thread_id, m.parent_id) = (:chat, onwards.id)
    )
    UPDATE messages SET summary = '' WHERE summary != '' AND id IN onwards
"""
_IN_CHAT = "SELECT digest FROM attachments JOIN messages ON id = message_id WHERE thread_id = :chat"


def holds_any(db: sqlite3.Connection, erased: Collection[Erased]) -> bool:
    tables = _tables(db)
    searches = [(table, f"id {_LISTED}", [_ids(erased, kind)]) for kind, table in _TABLES.items()]
    searches += [("inbox", f"id {_LISTED} OR thread_id {_LISTED}", [_ids(erased)] * 2)]
    # It was made just after a deletion, while the index still had the words.
    searches += [("erased", "1", []), ("state", "key = 'erased'", [])]
    return any(
        db.execute(f"SELECT 1 FROM {table} WHERE {where}", parameters).fetchone()
        for table, where, parameters in searches
        if table in tables
    )


def erase_rows(path: Path, erased: Collection[Erased]) -> None:
    """Its triggers stay on, so that a restored copy tells sync of the deletions."""
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA foreign_keys = ON")
        with db:
            _Copy(db).erase(erased)
        db.execute("VACUUM")  # which leaves no byte of the old rows


class _Copy:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._tables = _tables(db)
        columns = _columns(db, "messages")
        # Format 1 could not read a message with the status "deleted".
        self._emptied = {name: _EMPTY[name] for name in columns & _EMPTY.keys()} | {
            "status": "deleted" if "parts" in columns else "done"
        }

    def erase(self, erased: Collection[Erased]) -> None:
        found = f"SELECT id, thread_id, content FROM messages WHERE id {_LISTED}"
        for message in self._db.execute(found, [_ids(erased, "message")]).fetchall():
            self._empty(*message)
        for kind, table in _TABLES.items():
            if kind != "message":
                self._delete(table, f"id {_LISTED}", [_ids(erased, kind)])
        self._delete(
            "drafts", f"substr(key, 1, instr(key || ':', ':') - 1) {_LISTED}", [_ids(erased)]
        )
        self._delete("inbox", f"id {_LISTED} OR thread_id {_LISTED}", [_ids(erased)] * 2)
        self._delete("erased", "1", [])
        self._delete("state", "key = 'erased'", [])
        for index in self._tables & {"findable_words", "memories_fts"}:
            # Until it is merged, a full-text index keeps the words of deleted rows.
            self._db.execute(f"INSERT INTO {index} ({index}) VALUES ('optimize')")

    def _empty(self, message_id: str, thread_id: str, content: str) -> None:
        """With all that deleting it takes from the chat itself."""
        db, place = self._db, {"id": message_id, "chat": thread_id}
        sql = "SELECT digest, name FROM attachments WHERE message_id = :id ORDER BY position"
        files = tuple(
            Attachment(digest, name, Kind.TEXT, 0) for digest, name in db.execute(sql, place)
        )
        columns = ", ".join(f"{name} = :{name}" for name in self._emptied)
        db.execute(f"UPDATE messages SET {columns} WHERE id = :id", self._emptied | place)
        db.execute(_DROP_SUMMARIES, place)
        self._delete("attachments", "message_id = :id", place)
        self._delete("drafts", "key = :chat || ':edit:' || :id", place)
        self._delete("findable", "(thread_id, kind, id) = (:chat, 'message', :id)", place)
        if "message_id" in _columns(db, "memories"):
            self._delete("memories", "message_id = :id", place)
        if files:
            self._forget_what_was_read(thread_id)
        if asked := Draft(content, files):
            sql = "UPDATE threads SET title = ?, titled = 0 WHERE id = ? AND title = ?"
            if db.execute(sql, [UNTITLED, thread_id, titles.first_words(asked)]).rowcount:
                self._delete("findable", "(thread_id, kind) = (:chat, 'title')", place)

    def _forget_what_was_read(self, thread_id: str) -> None:
        """From files that the chat no longer has."""
        place = {"chat": thread_id}
        gone = f"thread_id = :chat AND digest != '' AND digest NOT IN ({_IN_CHAT})"
        # Format 1 knew a description by its name alone.
        described = (
            f"SELECT name FROM descriptions WHERE {gone} "
            f"UNION SELECT digest || ':' || name FROM descriptions WHERE {gone}"
        )
        self._delete(
            "findable",
            f"thread_id = :chat AND (kind = 'description' AND id IN ({described}) "
            f"OR kind = 'transcript' AND id NOT IN ({_IN_CHAT}))",
            place,
        )
        self._delete("descriptions", gone, place)
        self._delete("notes", "thread_id = :chat", place)

    def _delete(self, table: str, where: str, parameters: list[str] | dict[str, str]) -> None:
        if table in self._tables:
            self._db.execute(f"DELETE FROM {table} WHERE {where}", parameters)


def _tables(db: sqlite3.Connection) -> set[str]:
    return {name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}


def _columns(db: sqlite3.Connection, table: str) -> set[str]:
    return {name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", [table])}


def _ids(erased: Collection[Erased], kind: str = "") -> str:
    return json.dumps([each.id for each in erased if each.id and kind in ("", each.kind)])

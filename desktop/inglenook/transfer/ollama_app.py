"""The Ollama app's database, read where it is and never written."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr
from inglenook.transfer.foreign import Chats, File, ForeignChat, Node, OnRead, moment, role_of, text

MAGIC = b"SQLite format 3\0"


def is_its_database(path: Path) -> bool:
    with _opened(path) as db:
        return {"chats", "messages"} <= _tables(db) and "chat_id" in _columns(db, "messages")


def read_chats(path: Path, on_read: OnRead) -> Chats:
    with _opened(path) as db:
        size, (count,) = path.stat().st_size, db.execute("SELECT count(*) FROM chats").fetchone()
        # One pass over each table, whichever indexes this version of the app has.
        members: dict[object, list[int]] = {}
        for message_id, chat_id in db.execute("SELECT rowid, chat_id FROM messages ORDER BY id"):
            members.setdefault(chat_id, []).append(message_id)
        files: dict[object, list[File]] = {}
        if "attachments" in _tables(db):
            for row in db.execute("SELECT rowid, message_id, filename FROM attachments"):
                name = text(row["filename"]).replace("\\", "/").rpartition("/")[2]
                file = File(name or "Attachment", partial(_read_file, db, row[0]))
                files.setdefault(row["message_id"], []).append(file)
        for number, chat in enumerate(map(dict, db.execute("SELECT * FROM chats"))):
            nodes: dict[str, Node] = {}
            skipped: list[str] = []
            for rowid in members.get(chat["id"], ()):
                row = dict(db.execute("SELECT * FROM messages WHERE rowid = ?", [rowid]).fetchone())
                nodes[str(row["id"])] = Node(
                    next(reversed(nodes), None),
                    role_of(row.get("role"), skipped),
                    text(row.get("content")),
                    text(row.get("thinking")),
                    text(row.get("model_name")),
                    moment(row.get("created_at")),
                    files.get(row["id"], []),
                )
            on_read(size * number // count, size)
            title, created_at = text(chat.get("title")), moment(chat.get("created_at"))
            yield ForeignChat(
                f"ollama {chat['id']}", title, nodes, created_at=created_at, skipped=skipped
            )


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    address = f"{path.absolute().as_uri()}?mode=ro"
    # Reading in WAL mode makes files beside it. With no log there, the file is all there is.
    address += "" if Path(f"{path}-wal").exists() else "&immutable=1"
    try:
        with closing(sqlite3.connect(address, uri=True, check_same_thread=False)) as db:
            db.row_factory = sqlite3.Row
            db.text_factory = partial(bytes.decode, errors="replace")
            yield db
    except (sqlite3.Error, KeyError, UnicodeDecodeError) as error:  # its message can be garbled
        raise InglenookError(
            tr("Could not read “{name}”: {error}.", name=path.name, error=error)
        ) from error


def _tables(db: sqlite3.Connection) -> set[str]:
    return {row[0] for row in db.execute("SELECT name FROM sqlite_master")}


def _columns(db: sqlite3.Connection, table: str) -> set[str]:
    return {row[0] for row in db.execute("SELECT name FROM pragma_table_info(?)", [table])}


def _read_file(db: sqlite3.Connection, rowid: int, limit: int) -> bytes:
    try:
        with db.blobopen("attachments", "data", rowid, readonly=True) as blob:
            return blob.read(limit)
    except sqlite3.Error:  # a NULL, which is reported as an empty file
        return b""

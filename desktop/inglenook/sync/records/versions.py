"""Which version of each record this computer holds, so that an older one never replaces it.

A record is split into parts that change apart, such as a chat's title and its pin. Each part has
a stamp: its version, and a hash of its value. A part whose hash differs from its stamp has been
changed here, and gets a higher version than any that this computer has seen for it.
"""

import hashlib
import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from inglenook.store.database import Database, Row
from inglenook.sync.records.shapes import Item

# Real versions are at least the time in milliseconds. These stand for unknown ones.
FORMAT_1, UNDATED, LEAST_DATED = 1, 2, 10**9
_APART = {  # what a kind has besides these is one more part
    "thread": (
        "space_id",
        "persona",
        "pinned",
        "picture_aware",
        "options",
        "created_at",
        "archived",
        "origin",
    ),
    "space": ("persona", "instructions"),
    "message": ("summary",),
}
_KEY = "(thread_id, kind, id) = (:thread_id, :kind, :id)"
_HELD = """
    SELECT id, coalesce(json_extract(stamps, '$[0][0]'), 0) AS version FROM synced
    WHERE thread_id = :id AND kind IN ('message', 'memory', 'text_version', 'file')
    UNION SELECT id, 0 FROM outbox
    WHERE thread_id = :id AND kind IN ('message', 'memory', 'text_version')
    ORDER BY version
"""

Seen = dict[str, int]  # by its id, the version of each record that held a chat's words


class Stamp(NamedTuple):
    version: int
    hash: str  # breaks a tie in the same way everywhere


def parts_of(kind: str, value: Row | None) -> list[Row | None]:
    """The main part comes first. A record that was deleted has None for each."""
    apart = _APART.get(kind, ())
    if value is None:
        return [None] * (1 + len(apart))
    main = {name: each for name, each in value.items() if name not in apart}
    return [main, *({name: value[name]} for name in apart)]


def hashes_of(kind: str, value: Row | None) -> list[str]:
    texts = (json.dumps(part, sort_keys=True).encode() for part in parts_of(kind, value))
    return [hashlib.blake2b(text, digest_size=8).hexdigest() for text in texts]


def restamped(stamps: Sequence[Stamp] | None, hashes: Sequence[str], least: int) -> list[Stamp]:
    """Each part that has changed gets a version of at least `least`."""
    return [
        old if old.hash == new else Stamp(max(old.version + 1, least), new)
        for old, new in zip(stamps or [Stamp(0, "")] * len(hashes), hashes, strict=True)
    ]


class Known(NamedTuple):
    stamps: list[Stamp] | None  # None for what was here before versions were kept
    on_server: bool


class Versions:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, item: Item) -> Known | None:
        for row in self._db.rows(f"SELECT * FROM synced WHERE {_KEY}", item._asdict()):
            stamps = row["stamps"] and [Stamp(*each) for each in json.loads(row["stamps"])]
            return Known(stamps, bool(row["on_server"]))
        return None

    def put(self, item: Item, stamps: Sequence[Any], *, on_server: bool) -> None:
        row = item._asdict() | {"stamps": json.dumps(stamps), "on_server": on_server}
        self._db.insert("synced", row, replace=True)

    def mark_sent(self, item: Item) -> None:
        self._db.execute(f"UPDATE synced SET on_server = 1 WHERE {_KEY}", item._asdict())

    def mark_unsent(self, item: Item) -> None:
        self._db.execute(f"UPDATE synced SET on_server = 0 WHERE {_KEY}", item._asdict())

    def forget(self, item: Item) -> None:
        self._db.execute(f"DELETE FROM synced WHERE {_KEY}", item._asdict())

    def mark_deleted(self, thread_id: str, seen: Seen | None, *, on_server: bool) -> None:
        """This is kept for good, in case the server forgets."""
        row = Item("deletion", thread_id, thread_id)._asdict() | {"on_server": on_server}
        self._db.execute("DELETE FROM synced WHERE thread_id = ?", [thread_id])
        self._db.insert("synced", row | {"seen": json.dumps(seen)})

    def note_deleted_here(self, thread_id: str) -> Seen | None:
        """The chat's rows are gone, but their versions still say what this computer had."""
        with self._db.transaction():
            if not self.get(Item("deletion", thread_id, thread_id)):
                held = self._db.rows(_HELD, {"id": thread_id})
                seen = {row["id"]: row["version"] for row in held}
                self.mark_deleted(thread_id, seen, on_server=False)
        return self.seen_by_deletion(thread_id)

    def seen_by_deletion(self, thread_id: str) -> Seen | None:
        deletion = Item("deletion", thread_id, thread_id)._asdict()
        found = self._db.values(f"SELECT seen FROM synced WHERE {_KEY} AND seen NOT NULL", deletion)
        return json.loads(found[0]) if found else None

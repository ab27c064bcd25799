"""What each kind of record holds on the wire. To change any of it, raise FORMAT."""

import json
from typing import NamedTuple

from inglenook.store.database import Row

FORMAT = 3
# In the order in which they are sent: nothing comes before what it refers to.
KINDS = (
    *("deletion", "persona", "about_me", "space", "space_file", "thread"),
    *("file", "message", "description", "leaf", "memory", "text_version", "snapshot"),
)
# Each is a bundle of its own on the server, which its deletion erases.
OWNERS = ("thread", "space_file")
DELETED_ALONE = ("memory", "text_version")  # the others go only with their chat
FIELDS = {
    "space": ("name", "persona", "instructions"),
    "space_file": ("space_id", "name", "digest", "size"),
    "memory": ("text", "explicit", "created_at", "message_id"),
    "about_me": ("text",),
    "text_version": (
        *("source", "name", "made_by", "request", "follows", "undo_id"),
        *("revision", "created_at", "saved_at", "markdown"),
    ),
    "snapshot": ("changed_at", "value"),
    "deletion": ("seen",),
    "thread": (
        "title",
        "titled",
        "space_id",
        "persona",
        "pinned",
        "picture_aware",
        "created_at",
        "options",
        "archived",
        "origin",
    ),
    "leaf": ("leaf_id", "updated_at"),
    "description": ("name", "digest", "description"),
    "message": (
        "parent_id",
        "role",
        "content",
        "parts",
        "status",
        "problem",
        "model",
        "reason",
        "tokens_per_second",
        "summary",
        "created_at",
        "context",
        "documents_left_out",
        "is_transcript",
    ),
    "attachment": ("digest", "name", "kind", "size", "width", "height", "seconds"),
}
_NESTED = ("parts", "problem", "options", "follows")  # the database holds these as JSON text


class Item(NamedTuple):
    kind: str
    id: str
    thread_id: str  # or the id of another of the OWNERS. Empty for what belongs to none


def record_from(kind: str, row: Row) -> Row:
    record = {
        name: json.loads(row[name]) if name in _NESTED and row[name] else row[name]
        for name in FIELDS[kind]
    }
    # Only where it has some, so that a message of an earlier format keeps its hash.
    blocks = json.loads(row.get("blocks", "[]"))
    return record | {"blocks": blocks} if blocks else record


def row_from(kind: str, record: Row) -> Row:
    row = {name: record[name] for name in FIELDS[kind]}
    if kind == "message":
        row["blocks"] = json.dumps(record.get("blocks", []))
    return row | {name: json.dumps(row[name]) for name in _NESTED if row.get(name) is not None}

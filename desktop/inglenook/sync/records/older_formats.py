"""Rewrites the inbox's records of formats 1 and 2 in today's shape.

Format 1 kept an answer's context on its question, and a picture's description under its name.
In format 2, a chat had no origin.
"""

import asyncio
import json

from inglenook.store.database import Database, Row
from inglenook.store.format_1 import parts_of
from inglenook.sync.protocol import BATCH_ROWS
from inglenook.sync.records import shapes

_OLD = """
    SELECT rowid, * FROM inbox NOT INDEXED
    WHERE rowid > :last AND format = 1 AND kind = :kind AND json_extract(value, '$.role') IS :role
        AND :thread_id IN ('', thread_id)
    ORDER BY rowid LIMIT :limit
"""
_ADD_ORIGIN = """
    UPDATE inbox SET format = 3, value = json_set(value, '$.origin', ''),
        versions = json_insert(versions, '$[#]', 1)
    WHERE kind = 'thread' AND format = 2
"""
_QUESTION = """
    SELECT json_extract(value, '$.briefing') AS context,
        json_extract(value, '$.set_aside') AS documents_left_out
    FROM inbox
    WHERE (kind, id, thread_id, format) = ('message', :parent_id, :thread_id, 1)
        AND json_extract(value, '$.role') = 'user'
"""
# If the question has come earlier: the answer as it is stored, or else its newest sibling.
_STORED_ANSWER = """
    SELECT context, documents_left_out FROM messages
    WHERE (thread_id, parent_id) = (:thread_id, :parent_id) ORDER BY id = :id DESC, number DESC
"""
_MAY_YET_BE_ANSWERED = """
    SELECT 1 FROM threads WHERE id = :thread_id
    AND NOT EXISTS (SELECT 1 FROM messages WHERE (thread_id, parent_id) = (:thread_id, :id))
    AND NOT EXISTS (
        SELECT 1 FROM inbox INDEXED BY inbox_answers
        WHERE kind = 'message' AND json_extract(value, '$.parent_id') = :id
    )
"""


async def upgrade_inbox(db: Database, kind: str, thread_id: str = "") -> None:
    """Each kind just before it is applied. Answers come while their questions hold the context."""
    upgrades = {
        "space": _upgrade_space,
        "thread": _upgrade_thread,
        "message": _upgrade_message,
        "description": _upgrade_description,
    }
    for role in ("assistant", "user") if kind == "message" else (None,):
        wanted = {
            "kind": kind,
            "role": role,
            "thread_id": thread_id,
            "limit": BATCH_ROWS,
            "last": 0,
        }
        while kind in upgrades and (rows := db.rows(_OLD, wanted)):
            with db.transaction():
                for row in rows:
                    upgrades[kind](db, row)
            wanted["last"] = rows[-1]["rowid"]
            await asyncio.sleep(0)
    if kind == "thread":
        db.execute(_ADD_ORIGIN)


def _upgrade_message(db: Database, row: Row) -> None:
    old = json.loads(row["value"])
    is_answer = old["role"] == "assistant"
    sent = {"context": "", "documents_left_out": 0}
    if is_answer:
        sent = next(iter(db.rows(_QUESTION, old) or db.rows(_STORED_ANSWER, old)), sent)
    elif (old["briefing"] or old["set_aside"]) and db.values(_MAY_YET_BE_ANSWERED, old):
        return  # it waits for the answer that takes its context
    new = {"parts": json.dumps(parts_of(old)), "is_transcript": is_answer * old["set_aside"]}
    attachments = [shapes.record_from("attachment", each) for each in old["attachments"]]
    value = shapes.record_from("message", old | sent | new) | {"attachments": attachments}
    _replace(db, row, row["id"], value)


def _upgrade_description(db: Database, row: Row) -> None:
    value = json.loads(row["value"]) | {"name": row["id"]}
    _replace(db, row, f"{value['digest']}:{row['id']}", value)


def _upgrade_space(db: Database, row: Row) -> None:
    """That format had no instructions, so those that were written here stay."""
    (kept,) = db.values("SELECT instructions FROM spaces WHERE id = ?", [row["id"]]) or [""]
    value = json.loads(row["value"])
    _replace(db, row, row["id"], value and value | {"instructions": kept})


def _upgrade_thread(db: Database, row: Row) -> None:
    """That format had no options and no archive, so what was set here stays."""
    known = db.rows("SELECT options, archived FROM threads WHERE id = ?", [row["id"]])
    (own,) = known or [{"options": "{}", "archived": 0}]
    kept = own | {"options": json.loads(own["options"])}
    _replace(db, row, row["id"], json.loads(row["value"]) | kept)


def _replace(db: Database, row: Row, item_id: str, value: Row | None) -> None:
    # Ignored where a newer computer has sent the same description since.
    sql = "UPDATE OR IGNORE inbox SET id = ?, value = ?, format = 2 WHERE rowid = ?"
    if not db.execute(sql, [item_id, json.dumps(value), row["rowid"]]):
        db.execute("DELETE FROM inbox WHERE rowid = ?", [row["rowid"]])

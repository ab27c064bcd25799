"""Messages, which form a tree in each thread."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, fields
from functools import cached_property

from inglenook.common.errors import Problem, Remedy
from inglenook.common.phrases import Phrase, as_data, from_data
from inglenook.store import blocks, parts
from inglenook.store.database import Database, Row
from inglenook.store.records import Attachment, Kind, Message, Role, Status

# Walks up from a message, newest first, for as long as the condition holds.
_BRANCH = """
    WITH RECURSIVE branch AS (
        SELECT messages.*, 1 AS distance FROM messages WHERE id = :leaf
        UNION ALL
        SELECT messages.*, distance + 1 FROM messages JOIN branch ON messages.id = branch.parent_id
        WHERE {condition}
    )
    SELECT * FROM branch
"""

_ANCESTORS = """
    WITH RECURSIVE branch (id, distance) AS (
        SELECT ?, 0 UNION ALL SELECT parent_id, distance + 1 FROM messages JOIN branch USING (id)
    )
"""

# A message, and all that follow it on any branch.
_ONWARDS = """
    WITH RECURSIVE onwards (id, thread_id, status, summary) AS (
        SELECT id, thread_id, status, summary FROM messages WHERE id = ? UNION ALL
        SELECT m.id, m.thread_id, m.status, m.summary FROM onwards
        JOIN messages AS m ON (m.thread_id, m.parent_id) = (onwards.thread_id, onwards.id)
    )
    SELECT id FROM onwards
"""


def attachment_from(row: Row) -> Attachment:
    row["kind"] = Kind(row["kind"])
    return Attachment(**row)


def _row(message: Message) -> Row:
    row = {each.name: getattr(message, each.name) for each in fields(message)}
    row |= {"content": message.content, "context": message.context}
    row["blocks"] = json.dumps(blocks.as_json(message.blocks))
    row["reason"] = message.reason.kind if isinstance(message.reason, Phrase) else message.reason
    del row["attachments"]
    row["parts"] = json.dumps(parts.as_json(message.parts))
    if problem := message.problem:
        row["problem"] = json.dumps(asdict(problem) | {"text": as_data(problem.text)})
    return row


def _message(row: Row, attachments: list[Attachment]) -> Message:
    for bookkeeping in ("number", "writer", "distance"):
        del row[bookkeeping]
    if row["problem"]:
        problem = json.loads(row["problem"])
        row["problem"] = Problem(
            from_data(problem["text"]), Remedy(problem["remedy"]), problem["model"]
        )
    row["role"], row["status"] = Role(row["role"]), Status(row["status"])
    row["parts"] = parts.from_json(json.loads(row["parts"]), row.pop("content"))
    row["blocks"] = tuple(blocks.from_json(json.loads(row["blocks"]), row.pop("context")))
    if row["reason"].isidentifier():  # formats 1 and 2 stored several words
        row["reason"] = Phrase(row["reason"], {})
    for flag in ("documents_left_out", "is_transcript"):
        row[flag] = bool(row[flag])
    return Message(**row, attachments=tuple(attachments))


def _identity(pid: int | None = None) -> str:
    """Names a running process in a way that survives the reuse of its id."""
    import psutil

    try:
        process = psutil.Process(pid)
        if process.status() != psutil.STATUS_ZOMBIE:
            return f"{process.pid}:{process.create_time():.0f}"
    except psutil.Error:
        pass
    return ""


class Messages:
    def __init__(self, db: Database) -> None:
        self._db = db

    @cached_property
    def _writer(self) -> str:
        return _identity()

    def add(self, message: Message) -> None:
        with self._db.transaction():
            self._db.insert("messages", _row(message) | {"writer": self._writer})
            self._attach(message)

    def rewrite(self, message: Message) -> None:
        """Unlike `save`, it takes the message over from any other process, attachments and all."""
        with self._db.transaction():
            self._db.update("messages", message.id, _row(message) | {"writer": self._writer})
            self._db.execute("DELETE FROM attachments WHERE message_id = ?", [message.id])
            self._attach(message)

    def save(self, message: Message) -> None:
        self._db.update("messages", message.id, _row(message))

    def set_summary(self, message_id: str, summary: str) -> None:
        self._db.update("messages", message_id, {"summary": summary})

    def get(self, message_id: str) -> Message | None:
        return next(iter(self.branch(message_id, 1)), None)

    def branch(self, leaf_id: str | None, limit: int) -> list[Message]:
        """The last `limit` messages of the branch that ends at `leaf_id`, oldest first."""
        return self._walk("distance < :limit", {"leaf": leaf_id, "limit": limit})

    def last_asked(self, limit: int) -> list[str]:
        """The start of the latest questions that have words, in all chats."""
        sql = (
            "SELECT substr(content, 1, 300) FROM messages WHERE role = 'user' AND content != '' "
            "ORDER BY number DESC LIMIT ?"
        )
        return self._db.values(sql, [limit])

    def with_sources(self, thread_id: str) -> list[Message]:
        """The latest answers that have any, on all branches, oldest first."""
        sql = (
            "SELECT id FROM messages WHERE thread_id = ? AND instr(parts, '\"url\": ') "
            "ORDER BY created_at DESC LIMIT 100"
        )
        return list(filter(None, map(self.get, reversed(self._db.values(sql, [thread_id])))))

    def since_summary(self, leaf_id: str | None) -> list[Message]:
        """The branch from its latest summarised message on, or all of it if it has none."""
        return self._walk("branch.summary = ''", {"leaf": leaf_id})

    def texts(self, leaf_id: str | None) -> dict[str, str]:
        """The content of each message of a branch by its id, oldest first."""
        rows = self._db.rows(
            """
            WITH RECURSIVE branch (id, parent_id, content) AS (
                SELECT id, parent_id, content FROM messages WHERE id = ? UNION ALL
                SELECT m.id, m.parent_id, m.content
                FROM messages AS m JOIN branch ON m.id = branch.parent_id
            )
            SELECT id, content FROM branch
            """,
            [leaf_id],
        )
        return {row["id"]: row["content"] for row in reversed(rows)}

    def tree(self, thread_id: str) -> list[Message]:
        """Every message of every branch, in the order they were stored."""
        sql = "SELECT *, 0 AS distance FROM messages WHERE thread_id = ? ORDER BY number"
        return self._whole(self._db.rows(sql, [thread_id]))

    def ids(self, thread_id: str) -> set[str]:
        return set(self._db.values("SELECT id FROM messages WHERE thread_id = ?", [thread_id]))

    def children(self, thread_id: str, parent_id: str | None) -> list[str]:
        """A deleted one counts only if it leads to one that is not."""
        rows = self._db.rows(
            "SELECT id, status FROM messages WHERE thread_id = ? AND parent_id IS ? "
            "ORDER BY created_at, number",
            [thread_id, parent_id],
        )
        return [
            row["id"]
            for row in rows
            if row["status"] != Status.DELETED
            or self._db.values(f"{_ONWARDS} WHERE status != 'deleted' LIMIT 1", [row["id"]])
        ]

    def summarised_from(self, message_id: str) -> list[Message]:
        """The messages whose summary covers this one."""
        ids = self._db.values(f"{_ONWARDS} WHERE summary != ''", [message_id])
        return list(filter(None, map(self.get, ids)))

    def begun_with(self, message: Message) -> list[Message]:
        """Its versions that were begun at the same moment, itself among them."""
        sql = (
            "SELECT *, 0 AS distance FROM messages "
            "WHERE thread_id = ? AND parent_id IS ? AND created_at = ? AND status != 'deleted' "
            "ORDER BY number"
        )
        place = [message.thread_id, message.parent_id, message.created_at]
        return self._whole(self._db.rows(sql, place))

    def digests(self, thread_id: str) -> set[str]:
        sql = "SELECT digest FROM attachments JOIN messages ON id = message_id WHERE thread_id = ?"
        return set(self._db.values(sql, [thread_id]))

    def asked(self, thread_id: str) -> set[str]:
        """The ids of the user's own."""
        sql = "SELECT id FROM messages WHERE thread_id = ? AND role = 'user'"
        return set(self._db.values(sql, [thread_id]))

    def recordings(self, thread_id: str) -> dict[str, list[Attachment]]:
        """By the id of their message."""
        found = defaultdict(list)
        for row in self._db.rows(
            "SELECT message_id, digest, name, kind, size, width, height, seconds FROM attachments "
            "JOIN messages ON id = message_id WHERE thread_id = ? AND kind = 'recording' "
            "ORDER BY position",
            [thread_id],
        ):
            message_id = row.pop("message_id")
            found[message_id].append(attachment_from(row))
        return found

    def documents_and_pictures(self) -> list[Attachment]:
        """Of every chat, each once."""
        rows = self._db.rows(
            "SELECT digest, name, kind, size, width, height, seconds FROM attachments "
            "WHERE kind != 'recording' GROUP BY digest"
        )
        return list(map(attachment_from, rows))

    def holding(self, digest: str) -> list[tuple[Message, Attachment]]:
        """The latest few that have that file."""
        sql = (
            "SELECT id FROM attachments JOIN messages ON id = message_id WHERE digest = ? "
            "ORDER BY created_at DESC LIMIT 5"
        )
        messages = filter(None, map(self.get, self._db.values(sql, [digest])))
        return [(m, file) for m in messages for file in m.attachments if file.digest == digest]

    def transcripts_of(self, digest: str) -> list[str]:
        """The answers that are nothing but this recording's transcript."""
        return self._db.values(
            "SELECT answer.id FROM attachments "
            "JOIN messages AS question ON question.id = message_id "
            "JOIN messages AS answer "
            "ON (answer.thread_id, answer.parent_id) = (question.thread_id, question.id) "
            "WHERE digest = ? AND answer.is_transcript "
            "AND (SELECT count(*) FROM attachments WHERE message_id = question.id) = 1",
            [digest],
        )

    def newest_leaf(self, thread_id: str, message_id: str) -> str:
        while children := self.children(thread_id, message_id):
            message_id = children[-1]
        return message_id

    def attachments_up_to(
        self, message_id: str, kinds: Sequence[Kind], limit: int, *, role: Role | None = None
    ) -> list[Attachment]:
        """The last of those kinds on the branch that ends at `message_id`, oldest first."""
        rows = self._db.rows(
            f"""
            {_ANCESTORS} SELECT digest, name, kind, size, width, height, seconds
            FROM branch JOIN attachments ON message_id = branch.id JOIN messages USING (id)
            WHERE kind IN (SELECT value FROM json_each(?)) AND role = coalesce(?, role)
            ORDER BY distance, position DESC LIMIT ?
            """,
            [message_id, json.dumps(kinds), role, limit],
        )
        return [attachment_from(row) for row in reversed(rows)]

    def all_attached(self, message_id: str) -> list[Attachment]:
        """By the user, on the branch that ends at `message_id`, oldest first and each once."""
        files = self.attachments_up_to(message_id, list(Kind), -1, role=Role.USER)
        return list(dict.fromkeys(files))

    def last_file_table(self, message_id: str) -> parts.FileTable | None:
        """On the branch that ends at `message_id`."""
        found = self._db.values(
            f"""
            {_ANCESTORS} SELECT id FROM branch JOIN messages USING (id)
            WHERE instr(parts, '"type": "file_table"') ORDER BY distance LIMIT 1
            """,
            [message_id],
        )
        return next((each.file_table for each in map(self.get, found) if each), None)

    def mark_abandoned(self) -> None:
        """Marks as interrupted the answers whose process died while it wrote them."""
        for row in self._db.rows("SELECT id, writer FROM messages WHERE status = 'running'"):
            if _identity(int(row["writer"].partition(":")[0])) != row["writer"]:
                self._db.update("messages", row["id"], {"status": Status.INTERRUPTED})

    def _attach(self, message: Message) -> None:
        for position, attachment in enumerate(message.attachments):
            place = {"message_id": message.id, "position": position}
            self._db.insert("attachments", asdict(attachment) | place)

    def _walk(self, condition: str, parameters: Row) -> list[Message]:
        return self._whole(self._db.rows(_BRANCH.format(condition=condition), parameters)[::-1])

    def _whole(self, rows: list[Row]) -> list[Message]:
        attached = defaultdict(list)
        for row in self._db.rows(
            "SELECT message_id, digest, name, kind, size, width, height, seconds FROM attachments "
            "WHERE message_id IN (SELECT value FROM json_each(?)) ORDER BY position",
            [json.dumps([row["id"] for row in rows])],
        ):
            message_id = row.pop("message_id")
            attached[message_id].append(attachment_from(row))
        return [_message(row, attached[row["id"]]) for row in rows]

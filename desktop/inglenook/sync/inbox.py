"""The records that have come from the server, and wait to be applied."""

import json
from collections.abc import Iterator

from inglenook.store.database import Database, Row
from inglenook.sync.account import CURSOR
from inglenook.sync.cipher import Cipher
from inglenook.sync.protocol import BATCH_ROWS
from inglenook.sync.records.shapes import Item
from inglenook.sync.records.validation import MISSHAPEN
from inglenook.sync.remote import Remote
from inglenook.sync.rollback_check import RollbackCheck, WentBackError
from inglenook.sync.sealing import Record, bundle_of, unseal

_IS_UPGRADED = "NOT (kind = 'message' AND format = 1)"
_OF_KIND = f"""
    SELECT rowid, * FROM inbox NOT INDEXED
    WHERE rowid > ? AND kind = ? AND {_IS_UPGRADED} ORDER BY rowid LIMIT ?
"""
_ATTACHED = """
    SELECT DISTINCT json_extract(file.value, '$.digest') AS digest, thread_id
    FROM inbox, json_each(inbox.value, '$.attachments') AS file
    WHERE kind = 'message' AND file.type = 'object'
        AND NOT EXISTS (SELECT 1 FROM messages WHERE id = inbox.id AND status = 'deleted')
"""


class Inbox:
    def __init__(
        self, db: Database, remote: Remote, cipher: Cipher, rollback_check: RollbackCheck
    ) -> None:
        self._db = db
        self._remote = remote
        self._cipher = cipher
        self._rollback_check = rollback_check
        self.passed_over = False  # a record that could not be read

    @property
    def cursor(self) -> int:
        return int(self._db.get_state(CURSOR) or 0)

    async def pull(self) -> None:
        while True:
            self._rollback_check.saw(page := await self._remote.get("records", after=self.cursor))
            if page["latest"] < self.cursor:
                raise WentBackError
            await self._rollback_check.confirm(page["last"])
            if page["records"]:
                with self._db.transaction():
                    self._receive(page["records"])
                    self._db.set_state(CURSOR, page["last"])
            if not page["more"]:
                return

    async def pull_again(self, thread_id: str) -> None:
        """All that the server has of one chat."""
        records, _ = await self._remote.bundle(bundle_of(self._cipher, thread_id))
        with self._db.transaction():
            self._receive(records)

    def batches(self, kind: str) -> Iterator[list[Record]]:
        last = 0
        while rows := self._db.rows(_OF_KIND, [last, kind, BATCH_ROWS]):
            last = rows[-1]["rowid"]
            yield list(map(_record, rows))

    def get(self, item: Item) -> Record | None:
        rows = self._db.rows("SELECT * FROM inbox WHERE (kind, id, thread_id) = (?, ?, ?)", item)
        return next(map(_record, rows), None)

    def of_thread(self, thread_id: str) -> list[Record]:
        sql = f"SELECT * FROM inbox WHERE thread_id = ? AND {_IS_UPGRADED} ORDER BY rowid"
        return list(map(_record, self._db.rows(sql, [thread_id])))

    def attached_files(self) -> set[Item]:
        """To its messages, but not to those that have been deleted here."""
        return {Item("file", row["digest"], row["thread_id"]) for row in self._db.rows(_ATTACHED)}

    def remove(self, item: Item) -> None:
        self._db.execute("DELETE FROM inbox WHERE (kind, id, thread_id) = (?, ?, ?)", item)

    def _receive(self, records: list[tuple[str, str]]) -> None:
        for key, body in records:
            try:
                record = unseal(self._cipher, key, body)
                row = record.item._asdict() | {
                    "value": json.dumps(record.value, allow_nan=False),
                    "format": record.format,
                    "versions": json.dumps(record.versions),
                }
            except MISSHAPEN:
                self.passed_over = True
            else:
                self._db.insert("inbox", row, replace=True)


def _record(row: Row) -> Record:
    item = Item(row["kind"], row["id"], row["thread_id"])
    return Record(item, json.loads(row["value"]), json.loads(row["versions"] or "null"))

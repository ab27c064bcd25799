"""Sending what has changed here."""

import asyncio
import json
import time
from dataclasses import dataclass

from inglenook.store.database import Database, Row
from inglenook.sync.attachments import Files
from inglenook.sync.cipher import Cipher
from inglenook.sync.inbox import Inbox
from inglenook.sync.protocol import BATCH_BYTES, BATCH_ROWS
from inglenook.sync.records.rows import Records
from inglenook.sync.records.shapes import DELETED_ALONE, KINDS, Item
from inglenook.sync.records.versions import UNDATED, Versions, hashes_of, restamped
from inglenook.sync.remote import Remote
from inglenook.sync.rollback_check import RollbackCheck
from inglenook.sync.sealing import Record, seal

_BY_KIND = "CASE kind " + " ".join(f"WHEN '{k}' THEN {n}" for n, k in enumerate(KINDS)) + " END"
# A thread waits while an answer is being written in it. Its deletion waits until what others
# sent of it has been looked at.
_WAITING = f"""
    SELECT * FROM outbox
    WHERE thread_id NOT IN (SELECT thread_id FROM messages WHERE status = 'running')
        AND NOT (kind = 'deletion' AND thread_id IN (SELECT thread_id FROM inbox))
    ORDER BY {_BY_KIND}, number LIMIT ?
"""
_STILL_NOTED = "SELECT 1 FROM outbox WHERE number = ?"


@dataclass(eq=False)
class Sender:
    db: Database
    inbox: Inbox
    records: Records
    versions: Versions
    files: Files
    remote: Remote
    cipher: Cipher
    rollback_check: RollbackCheck

    async def push(self) -> None:
        while rows := self.db.rows(_WAITING, [BATCH_ROWS]):
            items = {row["number"]: Item(row["kind"], row["id"], row["thread_id"]) for row in rows}
            # Files first: each row's version is stored before it leaves, in one transaction.
            files = {
                item: await self.files.send(item)
                for item in items.values()
                if item.kind == "file" and self.records.is_in_use(item)
            }
            batch, taken, room = {}, [], BATCH_BYTES
            with self.db.transaction():
                for number, item in items.items():
                    # While a file was being sent, a row may have changed, and must wait its turn.
                    if room > 0 and self.db.values(_STILL_NOTED, [number]):
                        taken.append(number)
                        if record := self._record(item, files.get(item)):
                            batch[item] = seal(self.cipher, record)
                            room -= len(batch[item].body)
            if batch:
                await self.remote.post("records", [*batch.values()], after=self.inbox.cursor)
                await self.rollback_check.confirm(self.rollback_check.latest + len(batch))
            with self.db.transaction():
                for item in batch:
                    self.versions.mark_sent(item)
                # What has changed meanwhile has a new number, and so stays.
                done = "DELETE FROM outbox WHERE number IN (SELECT value FROM json_each(?))"
                self.db.execute(done, [json.dumps(taken)])
            await asyncio.sleep(0)

    def _record(self, item: Item, file: Row | None) -> Record | None:
        """None if there is nothing to send."""
        if item.kind == "deletion":
            seen = self.versions.note_deleted_here(item.id)
            return Record(item, None if seen is None else {"seen": seen}, [])
        value = file if item.kind == "file" else self.records.read(item)
        is_forgotten = item.kind in DELETED_ALONE and self.records.has_owner(item.thread_id)
        if item.thread_id and not (_is_ready(value) or is_forgotten):
            return None
        versions = self._new_versions(item, value)
        return Record(item, value, versions) if versions else None

    def _new_versions(self, item: Item, value: Row | None) -> list[int]:
        """None of them if the server has these."""
        if not self.records.is_within_reach(item):
            return []
        known = self.versions.get(item)
        least = UNDATED if known and known.stamps is None else round(time.time() * 1000)
        stamped = Files.changeable_in(value) if value and item.kind == "file" else value
        stamps = restamped(known and known.stamps, hashes_of(item.kind, stamped), least)
        # A file that is attached again may have left the other computers meanwhile.
        if known == (stamps, True) and item.kind != "file":
            return []
        self.versions.put(item, stamps, on_server=False)
        return [stamp.version for stamp in stamps]


def _is_ready(value: Row | None) -> bool:
    return bool(value and value.get("status") != "running" and value.get("leaf_id", True))

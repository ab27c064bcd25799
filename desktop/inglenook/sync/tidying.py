"""Taking off the server the files that a chat no longer has, and what was unlocked from them.

The server cannot tell which chunks are whose, so it is told which to keep. That is worked out
from its own records, and it refuses if they have changed meanwhile.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from inglenook.store.database import Row
from inglenook.store.store import Store
from inglenook.sync.attachments import Files, travelling
from inglenook.sync.cipher import Cipher
from inglenook.sync.records.rows import Records
from inglenook.sync.records.shapes import FORMAT
from inglenook.sync.records.validation import MISSHAPEN, check_value
from inglenook.sync.remote import Remote
from inglenook.sync.rollback_check import RollbackCheck
from inglenook.sync.sealing import Record, bundle_of, seal, unseal

_READY = "SELECT * FROM untidy WHERE thread_id NOT IN (SELECT thread_id FROM outbox)"
_NOTE_UNCLAIMED = """
    REPLACE INTO untidy (thread_id) SELECT DISTINCT thread_id FROM inbox WHERE kind = 'file'
    AND EXISTS (SELECT 1 FROM messages WHERE thread_id = inbox.thread_id AND status = 'deleted')
"""


@dataclass(eq=False)
class Tidier:
    store: Store
    records: Records
    files: Files
    remote: Remote
    cipher: Cipher
    rollback_check: RollbackCheck

    def note(self, owner_id: str) -> None:
        """A trigger does the same when a message loses a file."""
        self.store.db.execute("REPLACE INTO untidy (thread_id) VALUES (?)", [owner_id])

    def note_unclaimed_files(self) -> None:
        """Those that have come for no message, in a chat where one was deleted."""
        self.store.db.execute(_NOTE_UNCLAIMED)

    async def tidy(self) -> None:
        for row in self.store.db.rows(_READY):
            if self.records.has_owner(row["thread_id"]):
                await self._tidy(bundle_of(self.cipher, row["thread_id"]))
            self.store.db.execute("DELETE FROM untidy WHERE number = ?", [row["number"]])

    async def _tidy(self, bundle: str) -> None:
        sealed, last = await self.remote.bundle(bundle)
        try:
            records = [unseal(self.cipher, key, body) for key, body in sealed]
            wanted = self._wanted(records)
        except MISSHAPEN:  # what cannot be read may need any of the chunks
            return
        changed = [
            file._replace(value=listed, format=FORMAT)
            for file, listed in wanted
            if listed != file.value
        ]
        keep = [key for _, listed in wanted for key in self.files.keys_in(listed)]
        change = {"records": [seal(self.cipher, file) for file in changed], "keep": keep}
        await self.remote.post(f"bundles/{bundle}", change, after=last)
        await self.rollback_check.confirm(self.rollback_check.latest + len(changed))
        await self.store.remove_unused(file.item.id for file in changed)

    def _wanted(self, records: Sequence[Record]) -> list[tuple[Record, Row]]:
        """Each file's record, with what it should list."""
        messages = [record.value for record in records if record.item.kind == "message"]
        attached = {file["digest"] for message in messages for file in message["attachments"]}
        # In any other chat, a file that no message has was sent just ahead of its message.
        has_deleted = any(message["status"] == "deleted" for message in messages)
        wanted = []
        for file in (record for record in records if record.item.kind == "file"):
            check_value(file.item, file.value)
            is_used = file.item.id in attached or self.records.is_in_use(file.item)
            wanted.append((file, travelling(file.value) if is_used or not has_deleted else {}))
        return wanted

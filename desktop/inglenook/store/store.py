"""A database and its files. There are two: one on disk, one in memory for temporary chats."""

from collections.abc import Iterable

from inglenook.store.blobs import Blobs
from inglenook.store.database import Database
from inglenook.store.drafts import Drafts
from inglenook.store.index import Index
from inglenook.store.memories import Memories
from inglenook.store.messages import Messages
from inglenook.store.records import Draft
from inglenook.store.threads import Spaces, Threads


class Store:
    def __init__(self, db: Database, blobs: Blobs) -> None:
        self.db = db
        self.blobs = blobs
        self.threads = Threads(db)
        self.spaces = Spaces(db)
        self.messages = Messages(db)
        self.drafts = Drafts(db)
        self.memories = Memories(db)
        self.index = Index(db)

    def erase_thread(self, thread_id: str) -> None:
        """For good, with its memories, and the files that nothing else uses."""
        digests = self.db.values(
            "SELECT digest FROM attachments JOIN messages ON messages.id = message_id "
            "WHERE thread_id = ?",
            [thread_id],
        )
        digests += [item.digest for item in self.drafts.get(thread_id).attachments]
        with self.db.transaction():
            taught = self.memories.any_from(thread_id)
            self.threads.erase(thread_id)
            if taught:
                self.memories.purge_index()
            self.drafts.put(thread_id, Draft())
        self.remove_unused(digests)
        self.db.erase_log()

    def rename_persona(self, old: str, new: str) -> None:
        with self.db.transaction():
            for table in ("threads", "spaces"):
                self.db.execute(f"UPDATE {table} SET persona = ? WHERE persona = ?", [new, old])

    def remove_unused(self, digests: Iterable[str]) -> None:
        for digest in digests:
            if not self.db.values(
                "SELECT 1 FROM attachments WHERE digest = :digest UNION ALL "
                "SELECT 1 FROM drafts WHERE instr(attachments, :digest) LIMIT 1",
                {"digest": digest},
            ):
                self.blobs.remove(digest)

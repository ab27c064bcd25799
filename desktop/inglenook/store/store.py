"""A database and its files. There are two: one on disk, one in memory for temporary chats."""

import asyncio
import json
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from inglenook.store.blobs import Blobs
from inglenook.store.database import Database
from inglenook.store.recall_file import IndexLostError, RecallFile
from inglenook.store.records import Draft, FoundIn
from inglenook.store.rows import recall_entries
from inglenook.store.rows.drafts import DraftRows
from inglenook.store.rows.erased import ErasedRows
from inglenook.store.rows.memories import Memories
from inglenook.store.rows.messages import Messages
from inglenook.store.rows.notes import Notes
from inglenook.store.rows.space_files import SpaceFiles
from inglenook.store.rows.text_versions import TextVersions
from inglenook.store.rows.threads import SpaceRows, ThreadRows
from inglenook.store.rows.word_index import Findable, Index

_ROWS_IN_A_STEP = 25


class Store:
    def __init__(self, db: Database, blobs: Blobs, recall_index: Path | None = None) -> None:
        self.db = db
        self.blobs = blobs
        self.threads = ThreadRows(db)
        self.spaces = SpaceRows(db)
        self.space_files = SpaceFiles(db)
        self.messages = Messages(db)
        self.drafts = DraftRows(db)
        self.memories = Memories(db)
        self.notes = Notes(db)
        self.text_versions = TextVersions(db)
        self.index = Index(db)
        self.erased = ErasedRows(db)
        self.recall = RecallFile(recall_index)
        # For each deletion that can still be undone, the ids and digests that it would bring back.
        self.undoable: dict[object, set[str]] = {}

    def close(self) -> None:
        self.recall.close()
        self.db.close()

    async def erase_thread(self, thread_id: str) -> None:
        """For good, with its memories and the files that nothing else uses.

        In steps, so that answers go on meanwhile. A crash leaves the rest in the trash.
        """
        self.threads.trash(thread_id)
        digests = self.db.values(
            "SELECT digest FROM attachments JOIN messages ON messages.id = message_id "
            "WHERE thread_id = ?",
            [thread_id],
        )
        draft_keys = self.drafts.keys_of(thread_id)
        digests += [item.digest for key in draft_keys for item in self.drafts.get(key).attachments]
        taught = self.memories.any_from(thread_id)
        for table in ("findable", "memories", "text_versions", "messages"):
            some = f"SELECT rowid FROM {table} WHERE thread_id = ? LIMIT {_ROWS_IN_A_STEP}"
            erase = f"DELETE FROM {table} WHERE rowid IN ({some})"
            while self.db.execute(erase, [thread_id]):  # noqa: ASYNC110  (it works, not waits)
                await asyncio.sleep(0)
        with self.db.transaction():
            self.threads.erase(thread_id)
            for key in draft_keys:
                self.drafts.put(key, Draft())
        await self.remove_unused(digests)
        await self.erase_traces(of_memories=taught)

    async def erase_traces(self, *, of_memories: bool = False) -> None:
        """Of what has been deleted, in the recall index and in the logs."""
        if self.recall.exists:
            with suppress(IndexLostError):  # and they with it
                if of_memories:
                    await self.recall.run(recall_entries.keep_memories, self.memories.ids())
                await recall_entries.erase_traces(self.recall)
        await self.db.erase_log()

    def held_for_undo(self) -> set[str]:
        return set[str]().union(*self.undoable.values())

    def forget_files(self, thread_id: str, digests: Collection[str]) -> set[str]:
        """What was read from those of them that the chat no longer has, which it returns."""
        if gone := set(digests) - self.messages.digests(thread_id) if digests else set():
            self.notes.forget(thread_id)
        for digest in gone:
            self.index.remove(Findable(FoundIn.TRANSCRIPT, thread_id, digest))
        return gone

    def rename_persona(self, old: str, new: str) -> None:
        with self.db.transaction():
            for table in ("threads", "spaces"):
                self.db.execute(f"UPDATE {table} SET persona = ? WHERE persona = ?", [new, old])

    async def remove_unused(self, digests: Iterable[str]) -> None:
        unused = self.db.values(
            "SELECT DISTINCT value FROM json_each(?) "
            "WHERE NOT EXISTS (SELECT 1 FROM attachments WHERE digest = value) "
            "AND NOT EXISTS (SELECT 1 FROM space_files WHERE digest = value) "
            "AND NOT EXISTS (SELECT 1 FROM drafts WHERE instr(attachments, value))",
            [json.dumps([*set(digests) - self.held_for_undo()])],
        )
        if unused and self.recall.exists:
            with suppress(IndexLostError):
                indexed = await self.recall.run(recall_entries.sources, unused)
                await recall_entries.remove(self.recall, indexed.values())
        for digest in unused:
            await asyncio.to_thread(self.blobs.remove, digest)

"""Applying what has come from the server."""

import asyncio
import sqlite3
from dataclasses import dataclass, field

from inglenook.common.errors import InglenookError
from inglenook.store.store import Store
from inglenook.sync.account import COMPARING
from inglenook.sync.attachments import Files, MissingFileError, travelling
from inglenook.sync.deletions import Deletions
from inglenook.sync.inbox import Inbox
from inglenook.sync.records.merging import Merger
from inglenook.sync.records.older_formats import upgrade_inbox
from inglenook.sync.records.rows import Records
from inglenook.sync.records.shapes import OWNERS, Item
from inglenook.sync.records.validation import MISSHAPEN, check_value
from inglenook.sync.records.versions import Versions
from inglenook.sync.sealing import Record
from inglenook.sync.snapshots import Snapshots
from inglenook.sync.tidying import Tidier


@dataclass(eq=False)
class Receiver:
    store: Store
    inbox: Inbox
    records: Records
    versions: Versions
    merger: Merger
    files: Files
    snapshots: Snapshots
    deletions: Deletions
    tidier: Tidier
    has_changed: bool = False  # anything here but composer settings
    missing: InglenookError | None = None  # a file that is not on the server
    _withdrawn: set[str] = field(default_factory=set)  # files that were taken off the server

    async def apply(self) -> None:
        """What cannot be applied yet, such as a message whose chat has not come, stays."""
        db = self.store.db
        # Nothing comes before what it refers to.
        await self._take_rows("snapshot", "persona", "about_me", "space")
        await self.deletions.settle()
        await self._take_rows("space_file", "thread")
        await self._take_files(self.inbox.attached_files())
        await self._take_rows("message", "description", "leaf", "memory", "text_version")
        await self._take_files(set())  # of a message whose deletion has been undone
        self.tidier.note_unclaimed_files()
        if unused := self._withdrawn | self.records.take_detached():
            await self.store.remove_unused(unused)
        if db.get_state(COMPARING):
            with db.transaction():
                self.records.note_what_the_server_lacks()
                db.delete_state(COMPARING)

    async def _take_rows(self, *kinds: str) -> None:
        for kind in kinds:
            await upgrade_inbox(self.store.db, kind)
            for batch in self.inbox.batches(kind):
                with self.store.db.transaction():
                    for record in batch:
                        if self._has_place(record.item):
                            self._take_row(record)
                await asyncio.sleep(0)

    def _has_place(self, item: Item) -> bool:
        if not item.thread_id:
            return True
        if self.deletions.concern(item.thread_id):
            return False
        return item.kind in OWNERS or self.records.has_owner(item.thread_id)

    def _take_row(self, record: Record) -> None:
        item, value = record.item, record.value
        try:
            with self.store.db.savepoint():
                check_value(item, value)
                if item.kind == "snapshot":
                    self.snapshots.take(item.id, value)
                elif item.kind == "space_file" and not self.records.has_space_for(value):
                    self.records.note(Item("deletion", item.id, item.id))  # it goes with its Space
                else:
                    self.has_changed |= self.merger.apply(item, value, record.versions)
        except (*MISSHAPEN, sqlite3.IntegrityError):
            self.inbox.passed_over = True
        self.inbox.remove(item)

    async def _take_files(self, coming: set[Item]) -> None:
        """Only those that a message has, or is coming with."""
        for record in (record for batch in self.inbox.batches("file") for record in batch):
            if not self._has_place(item := record.item):
                continue
            try:
                check_value(item, record.value)
                if not record.value:
                    self._withdraw(item)
                elif item in coming or self.records.is_in_use(item):
                    await self._take_file(record)
                else:
                    continue
            except MissingFileError as error:  # whoever has it sends it again
                self.missing = error
                continue
            except MISSHAPEN:
                self.inbox.passed_over = True
            self.inbox.remove(item)

    async def _take_file(self, record: Record) -> None:
        item, listed = record.item, travelling(record.value)
        mine, theirs = await self.files.changeable(item), Files.changeable_in(listed)
        merged = self.merger.merge(item, mine, theirs, record.versions)
        await self.files.receive(item, listed, with_text=mine is None or merged.value == theirs)
        if not await self.files.is_on_server(item, listed):
            merged = merged._replace(server_is_behind=True)
        self.merger.settle(item, merged, await self.files.changeable(item))
        if listed != record.value:
            self.tidier.note(item.thread_id)
        self.has_changed = True

    def _withdraw(self, file: Item) -> None:
        with self.store.db.transaction():
            self.versions.forget(file)
            self.records.note(file)  # it is sent again if a message still has it by then
        self._withdrawn.add(file.id)

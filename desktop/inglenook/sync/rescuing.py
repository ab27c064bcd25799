"""Keeping a deleted chat as a new one.

The new ids follow from the old, and each record keeps its version. So however many computers do
this, and however late, their copies merge into one chat like any other records.
"""

import hashlib
import sqlite3
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from inglenook.store.database import Row
from inglenook.store.records import Origin, Thread
from inglenook.store.rows.text_versions import is_file
from inglenook.store.store import Store
from inglenook.sync.records.merging import Merger
from inglenook.sync.records.rows import Records
from inglenook.sync.records.shapes import KINDS, Item
from inglenook.sync.records.validation import MISSHAPEN
from inglenook.sync.records.versions import (
    LEAST_DATED,
    UNDATED,
    Stamp,
    Versions,
    hashes_of,
    restamped,
)
from inglenook.sync.snapshots import Snapshots

_HAVE_OWN_IDS = ("thread", "leaf", "message", "memory", "text_version")
_REFERENCES = ("parent_id", "leaf_id", "message_id", "undo_id")


class Piece(NamedTuple):
    """One record of a deleted chat. A file's value is empty, unless it has a transcript."""

    item: Item
    value: Row
    versions: list[int]
    is_changed: bool = False  # here, since it was last given a version
    is_unsent: bool = False

    @classmethod
    def arrived(cls, item: Item, value: Row, versions: list[int] | None) -> "Piece":
        return cls(item, value, versions or [UNDATED] * len(hashes_of(item.kind, None)))

    @property
    def is_words(self) -> bool:
        """As opposed to a title, a pin, or what the app made by itself."""
        match self.item.kind:
            case "message":
                return bool(self.value["status"] != "deleted")
            case "memory":
                return bool(self.value["explicit"])
            case "text_version":
                return True
        return self.item.kind == "file" and bool(self.value)


def successor_of(old_id: str) -> str:
    """Shaped like a random UUID, so that it is never taken for an imported chat's."""
    digits = hashlib.sha256(f"kept {old_id}".encode()).hexdigest()
    return f"{digits[:12]}4{digits[13:32]}"


@dataclass(eq=False)
class Rescuer:
    store: Store
    records: Records
    versions: Versions
    merger: Merger
    snapshots: Snapshots

    def pieces_of(self, thread_id: str, transcripts: Mapping[str, Row | None]) -> list[Piece]:
        """All that is here of a chat."""
        pieces = []
        for item in self.records.items_of(thread_id):
            value = transcripts.get(item.id) if item.kind == "file" else self.records.read(item)
            pieces.append(self._piece(item, value or {}))
        return pieces

    def rescue(self, thread_id: str, pieces: Sequence[Piece]) -> Thread | None:
        """In a transaction. None if the chat itself is not among them: another computer has it."""
        new_id, threads = successor_of(thread_id), self.store.threads
        for piece in sorted(pieces, key=lambda piece: KINDS.index(piece.item.kind)):
            if piece.item.kind == "thread" or self.records.has_owner(new_id):
                with suppress(*MISSHAPEN, sqlite3.IntegrityError), self.store.db.savepoint():
                    self._copy(piece, new_id)
        if (thread := threads.get(new_id)) is None:
            return None
        if thread.leaf_id is None and (messages := self.store.messages.tree(new_id)):
            threads.update(new_id, leaf_id=messages[-1].id)
        for digest in self.store.messages.digests(new_id):
            self.records.note(Item("file", digest, new_id))
        self._copy_drafts(thread_id, new_id)
        self.snapshots.hand_on(thread_id, thread)
        return threads.get(new_id)

    def _piece(self, item: Item, value: Row) -> Piece:
        known, hashes = self.versions.get(item), hashes_of(item.kind, value or None)
        is_waiting, now = self.records.is_waiting(item), round(time.time() * 1000)
        if not (known and known.stamps):
            is_changed = is_waiting and not known
            versions = [now if is_changed else UNDATED] * len(hashes)
            return Piece(item, value, versions, is_changed, is_unsent=is_changed)
        if item.kind == "file" and not (value and is_waiting):
            return Piece(item, value, [known.stamps[0].version])
        stamps = restamped(known.stamps, hashes, now)
        is_changed = stamps[0] != known.stamps[0]
        is_on_its_way = is_waiting and not known.on_server and stamps[0].version >= LEAST_DATED
        versions = [stamp.version for stamp in stamps]
        return Piece(item, value, versions, is_changed, is_changed or is_on_its_way)

    def _copy(self, piece: Piece, thread_id: str) -> None:
        kind, old_id, _ = piece.item
        item = Item(kind, successor_of(old_id) if kind in _HAVE_OWN_IDS else old_id, thread_id)
        value, versions = piece.value, piece.versions
        value = value | {name: successor_of(value[name]) for name in _REFERENCES if value.get(name)}
        if kind == "text_version":
            source, follows = value["source"], value["follows"].items()
            value["source"] = source if is_file(source) else successor_of(source)
            value["follows"] = {successor_of(key): revision for key, revision in follows}
        if kind == "thread":  # undated, so that it does not come back once it has been dismissed
            value, versions = value | {"origin": Origin.KEPT.value}, [*versions[:-1], UNDATED]
        if kind != "file":
            self.merger.apply(item, value, versions)
        elif value and not self.versions.get(item):
            self.versions.put(item, [Stamp(versions[0], *hashes_of(kind, value))], on_server=False)
        self.versions.mark_unsent(item)
        self.records.note(item)

    def _copy_drafts(self, old_id: str, new_id: str) -> None:
        drafts = self.store.drafts
        for key in drafts.keys_of(old_id):
            head, edit, message_id = key.replace(old_id, new_id).partition(":edit:")
            drafts.put(head + edit + (message_id and successor_of(message_id)), drafts.get(key))

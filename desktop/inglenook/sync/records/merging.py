"""Deciding, part by part, between what is here and what another computer sent."""

from collections.abc import Sequence
from typing import NamedTuple

from inglenook.store.database import Row
from inglenook.sync.records.rows import Records
from inglenook.sync.records.shapes import DELETED_ALONE, Item
from inglenook.sync.records.versions import (
    FORMAT_1,
    LEAST_DATED,
    UNDATED,
    Stamp,
    Versions,
    hashes_of,
    parts_of,
)


class Merged(NamedTuple):
    value: Row | None
    stamps: list[Stamp]
    server_is_behind: bool
    is_conflict: bool  # a part has changed both here and there


class Merger:
    def __init__(self, records: Records, versions: Versions, *, server_went_back: bool) -> None:
        self._records = records
        self._versions = versions
        self._server_went_back = server_went_back

    def apply(self, item: Item, theirs: Row | None, versions: Sequence[int] | None) -> bool:
        """Says whether anything has changed here."""
        mine = self._records.read(item)
        merged = self.merge(item, mine, theirs, versions)
        value = merged.value
        if item.kind == "persona" and merged.is_conflict and theirs:
            if mine:  # an edit is never lost
                self._records.personas.keep_beside(item.id, theirs)
            value = mine or theirs
        if value != mine:
            self._records.write(item, value, exists=mine is not None)
        self.settle(item, merged, self._records.read(item))
        return value != mine or merged.is_conflict

    def merge(
        self, item: Item, mine: Row | None, theirs: Row | None, versions: Sequence[int] | None
    ) -> Merged:
        """The higher version wins, but not over a change made here, which will be sent next."""
        my_hashes, their_hashes = hashes_of(item.kind, mine), hashes_of(item.kind, theirs)
        parts, their_parts = parts_of(item.kind, mine), parts_of(item.kind, theirs)
        stamps, is_behind, is_conflict = self._held(item, mine, theirs), False, False
        for number, held in enumerate(list(stamps)):
            version = versions[number] if versions else self._guess(held, their_hashes[number])
            sent = Stamp(version, their_hashes[number])
            is_behind |= sent < held
            if sent > held:
                stamps[number] = sent
                if my_hashes[number] == held.hash or _went_on(item, theirs, since=mine):
                    parts[number] = their_parts[number]
                else:
                    is_conflict |= sent.hash not in (held.hash, my_hashes[number])
        value = None
        if parts[0] is not None:  # a Space that was deleted and also renamed lives on
            old = parts_of(item.kind, mine or theirs)
            kept = (part or older or {} for part, older in zip(parts, old, strict=True))
            value = {name: each for part in kept for name, each in part.items()}
        return Merged(value, stamps, is_behind, is_conflict)

    def settle(self, item: Item, merged: Merged, now_here: Row | None) -> None:
        self._versions.put(item, merged.stamps, on_server=not merged.server_is_behind)
        differs = hashes_of(item.kind, now_here) != [stamp.hash for stamp in merged.stamps]
        (self._records.note if differs or merged.server_is_behind else self._records.unnote)(item)

    def _held(self, item: Item, mine: Row | None, theirs: Row | None) -> list[Stamp]:
        known, hashes = self._versions.get(item), hashes_of(item.kind, mine)
        if known and known.stamps and self._records.is_within_reach(item):
            return known.stamps
        went_on = _went_on(item, mine, since=theirs)
        is_there = mine is not None and mine.get("leaf_id", "") is not None
        is_changed = self._records.is_waiting(item) and known is None
        if (went_on and is_there) or (
            is_changed and (is_there or not item.thread_id or item.kind in DELETED_ALONE)
        ):
            return [Stamp(0, "")] * len(hashes)
        return [Stamp(UNDATED * (is_there and self._server_went_back), each) for each in hashes]

    def _guess(self, held: Stamp, their_hash: str) -> int:
        """Format 1 has no versions. Among its records, the one that came last is the newest."""
        if held.hash == their_hash:
            return held.version
        if self._server_went_back or held.version >= LEAST_DATED:
            return FORMAT_1
        return held.version + 1


def _went_on(item: Item, one: Row | None, *, since: Row | None) -> bool:
    """A chat has new messages there, which count for more than a look at another version."""
    return bool(item.kind == "leaf" and one and since and one["updated_at"] > since["updated_at"])

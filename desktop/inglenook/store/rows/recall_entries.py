"""Putting passages and memories into the recall index, and taking them out. These calls block."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from sqlite3 import Connection
from typing import Any, NamedTuple

from inglenook.store.recall_file import POSITION_BITS, RecallFile

MEMORIES = "memories"  # the key of their source. A document's is its digest
AMONG = "IN (SELECT value FROM json_each(?))"
_ERASED_IN_A_STEP = 1000


class Source(NamedTuple):
    number: int
    key: str
    version: str  # of the text that its entries were made from
    is_whole: bool
    by_meaning: bool
    entries: int
    embedded: int  # vectors are made in order
    scans: int  # pages that no model has read

    def entry(self, position: int) -> int:
        return self.number << POSITION_BITS | position

    @property
    def span(self) -> tuple[int, int]:
        return self.entry(0), self.entry(2**POSITION_BITS - 1)

    @property
    def unembedded(self) -> int:
        return self.entries - self.embedded if self.by_meaning else 0


class Entry(NamedTuple):
    label: str  # a passage's place, or a memory's id
    start: int
    stop: int
    text: str
    terms: str


def sources(db: Connection, keys: Collection[str] | None = None) -> dict[str, Source]:
    """The newest first. With no keys, all of them."""
    where, values = ("", []) if keys is None else (f"WHERE key {AMONG}", [json.dumps(list(keys))])
    rows = db.execute(f"SELECT * FROM sources {where} ORDER BY number DESC", values).fetchall()
    return {source.key: source for source in map(Source._make, rows)}


def begin(db: Connection, key: str, version: str, by_meaning: bool) -> Source:
    sql = "INSERT OR IGNORE INTO sources (key, version, by_meaning) VALUES (?, ?, ?)"
    db.execute(sql, [key, version, by_meaning])
    return sources(db, [key])[key]


def set_versions(db: Connection, versions: Mapping[Source, str]) -> None:
    """Unless another process has begun to remove one."""
    sql = "UPDATE sources SET version = ? WHERE number = ? AND version = ?"
    db.executemany(sql, [(new, each.number, each.version) for each, new in versions.items()])


def append(
    db: Connection, /, source: Source, entries: Sequence[Entry], **changes: object
) -> Source:
    """Nothing is added if another process has got there first."""
    columns = "".join(f", {name} = ?" for name in changes)
    if db.execute(
        f"UPDATE sources SET entries = entries + ?{columns} WHERE number = ? AND entries = ?",
        [len(entries), *changes.values(), source.number, source.entries],
    ).rowcount:
        numbered = list(enumerate(entries, source.entry(source.entries)))
        rows = [(number, *entry[:-1]) for number, entry in numbered]
        db.executemany("INSERT INTO entries VALUES (?, ?, ?, ?, ?)", rows)
        words = [(number, entry.terms) for number, entry in numbered]
        db.executemany("INSERT INTO words (rowid, terms) VALUES (?, ?)", words)
    return sources(db, [source.key]).get(source.key, source._replace(is_whole=True))


def labels(db: Connection, source: Source) -> dict[str, int]:
    return dict(
        db.execute("SELECT label, number FROM entries WHERE number BETWEEN ? AND ?", source.span)
    )


def get_state(db: Connection, key: str) -> Any:
    return next(db.execute("SELECT value FROM state WHERE key = ?", [key]), [None])[0]


def set_state(db: Connection, key: str, value: str | bytes) -> None:
    db.execute("REPLACE INTO state VALUES (?, ?)", [key, value])


async def remove(file: RecallFile, unwanted: Iterable[Source]) -> None:
    def some(db: Connection, source: Source) -> bool:
        # If this is cut off, what is left must not pass for the whole.
        db.execute("UPDATE sources SET version = '' WHERE number = ?", [source.number])
        first = "SELECT number FROM entries WHERE number BETWEEN ? AND ? LIMIT ?"
        erase = f"DELETE FROM entries WHERE number IN ({first})"
        if db.execute(erase, [*source.span, _ERASED_IN_A_STEP]).rowcount == _ERASED_IN_A_STEP:
            return True
        db.execute("DELETE FROM sources WHERE number = ?", [source.number])
        return False

    for source in unwanted:
        while await file.run(some, source):
            pass


def keep_memories(db: Connection, ids: Collection[str]) -> set[str]:
    """Removes the others. Returns the ids that the index has."""
    if not (source := sources(db, [MEMORIES]).get(MEMORIES)):
        return set()
    held = labels(db, source)
    gone = [(held.pop(each),) for each in held.keys() - ids]
    if gone:
        db.executemany("DELETE FROM entries WHERE number = ?", gone)
    return set(held)


async def erase_traces(file: RecallFile) -> None:
    """Removed words linger in the full-text index until it is merged, and in the log."""

    def merge(db: Connection) -> bool:
        before = db.total_changes
        db.execute("INSERT INTO words (words, rank) VALUES ('merge', -200)")
        if not (goes_on := db.total_changes - before >= 2):
            db.execute("DELETE FROM state WHERE key = 'erased'")
        return goes_on

    if await file.run(get_state, "erased"):
        while await file.run(merge):
            pass
        await file.run(lambda db: db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall())

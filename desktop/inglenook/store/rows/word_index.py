"""The full-text index of the chats. Triggers note in `unindexed` what it has yet to take in."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from inglenook.store.database import Database
from inglenook.store.records import FoundIn

# An entry's number starts with its hour, so that the index yields the newest first without
# sorting, and titles lie above all the rest.
_PER_HOUR = 2**24
_TITLES = 2**56
_KINDS = {kind.value: kind for kind in FoundIn}

Others = Mapping[str, Sequence[str]]  # whole words that will do in place of a phrase


class Findable(NamedTuple):
    kind: FoundIn
    thread_id: str
    id: str


class Index:
    def __init__(self, db: Database) -> None:
        self._db = db

    def is_behind(self) -> bool:
        return bool(self._db.values("SELECT 1 FROM unindexed LIMIT 1"))

    def take_unindexed(self, limit: int) -> set[Findable]:
        """The latest first. Call it in the transaction that indexes them."""
        rows = self._db.rows("SELECT rowid, * FROM unindexed ORDER BY rowid DESC LIMIT ?", [limit])
        if rows:
            self._db.execute("DELETE FROM unindexed WHERE rowid >= ?", [rows[-1]["rowid"]])
        return {Findable(FoundIn(row["kind"]), row["thread_id"], row["id"]) for row in rows}

    def unindexed(self, limit: int) -> list[Findable]:
        sql = "SELECT * FROM unindexed ORDER BY rowid DESC LIMIT ?"
        rows = self._db.rows(sql, [limit])
        return [*dict.fromkeys(Findable(FoundIn(r["kind"]), r["thread_id"], r["id"]) for r in rows)]

    def recordings(self) -> dict[Findable, int]:
        """With the version of each one's transcript that is in the index."""
        rows = self._db.rows(
            """
            SELECT messages.thread_id, digest, coalesce(version, 0) AS version
            FROM attachments JOIN messages ON messages.id = message_id
            LEFT JOIN findable ON (findable.thread_id, findable.kind, findable.id)
                = (messages.thread_id, 'transcript', digest)
            WHERE attachments.kind = 'recording'
            """
        )
        return {
            Findable(FoundIn.TRANSCRIPT, r["thread_id"], r["digest"]): r["version"] for r in rows
        }

    def put(self, item: Findable, words: str, moment: float, version: int = 0) -> None:
        db, key = self._db, [item.kind, item.thread_id, item.id]
        self.remove(item)
        first = int(moment // 3600) * _PER_HOUR + _TITLES * (item.kind is FoundIn.TITLE)
        sql = "SELECT coalesce(max(number) + 1, ?) FROM findable WHERE number BETWEEN ? AND ?"
        (number,) = db.values(sql, [first, first, first + _PER_HOUR - 1])
        db.execute("INSERT INTO findable VALUES (?, ?, ?, ?, ?)", [number, *key, version])
        db.execute("INSERT INTO findable_words (rowid, words) VALUES (?, ?)", [number, words])

    def matching(
        self, phrases: Sequence[str], limit: int, *, titles: bool, or_else: Others | None = None
    ) -> list[Findable]:
        """Newest first. Each phrase may end in the middle of a word."""
        # As one value, which is read several times quicker than as many rows.
        (found,) = self._db.values(
            f"""
            SELECT json_group_array(json_array(number, kind, thread_id, id))
            FROM findable WHERE number IN (
                SELECT rowid FROM findable_words
                WHERE findable_words MATCH ? AND rowid {">=" if titles else "<"} {_TITLES}
                ORDER BY rowid DESC LIMIT ?
            )
            """,
            [_query(phrases, or_else or {}), limit],
        )
        newest_first = sorted(json.loads(found), reverse=True)
        return [Findable(_KINDS[kind], chat, key) for _, kind, chat, key in newest_first]

    def vocabulary(self) -> Callable[[str], str]:
        """Gives the first word at or after a spelling in the alphabet, or else an empty one."""
        view = "temp.spellings USING fts5vocab(main, findable_words, instance)"
        self._db.values(f"CREATE VIRTUAL TABLE IF NOT EXISTS {view}")  # it stores nothing
        sql = "SELECT term FROM temp.spellings WHERE term >= ? LIMIT 1"
        return lambda spelling: "".join(self._db.values(sql, [spelling]))

    def chats_with(self, phrase: str, among: Collection[str]) -> set[str]:
        # With the plus, the index is asked once, and not for each of those chats' entries.
        sql = """
            SELECT DISTINCT thread_id FROM findable WHERE number IN (
                SELECT rowid FROM findable_words WHERE findable_words MATCH ? AND +rowid IN (
                    SELECT number FROM findable WHERE thread_id IN (SELECT value FROM json_each(?))
                )
            )
        """
        return set(self._db.values(sql, [_query([phrase], {}), json.dumps([*among])]))

    def remove(self, item: Findable) -> None:
        key = [item.kind, item.thread_id, item.id]
        self._db.execute("DELETE FROM findable WHERE (kind, thread_id, id) = (?, ?, ?)", key)

    def remove_messages(self, ids: Collection[str]) -> None:
        """Without waiting for the index to catch up."""
        self._db.execute(
            "DELETE FROM findable WHERE (thread_id, kind, id) IN (SELECT thread_id, 'message', id "
            "FROM messages WHERE status = 'deleted' AND id IN (SELECT value FROM json_each(?)))",
            [json.dumps([*ids])],
        )


def _query(phrases: Sequence[str], or_else: Others) -> str:
    def quoted(phrase: str) -> str:
        """So that no word is read as an operator."""
        return '"' + phrase.replace('"', '""') + '"'

    either = ([f"{quoted(each)}*", *map(quoted, or_else.get(each, ()))] for each in phrases)
    return " AND ".join(f"({' OR '.join(each)})" for each in either)

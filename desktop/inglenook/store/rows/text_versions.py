"""The versions of the texts that are edited beside a chat.

Only the computer that began a version ever changes it. So edits on two computers are two versions.
"""

import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import NamedTuple

from inglenook.store.database import Database, Row
from inglenook.store.records import new_id

_DIGEST_LENGTH = 64
_WITHOUT_WORDS = (
    "id, thread_id, source, name, made_by, request, follows, undo_id, revision, created_at, "
    "saved_at, '' AS markdown"
)


class MadeBy(StrEnum):
    """The values are stored."""

    COPYING = "copying"  # the answer or the file
    TYPING = "typing"
    MODEL = "model"
    RESTORING = "restoring"
    UNDO = "undo"


class ListedText(NamedTuple):
    source: str
    name: str


@dataclass(frozen=True, slots=True)
class TextVersion:
    thread_id: str
    source: str  # what the text is a copy of: an answer's id, or a file's digest
    name: str
    markdown: str
    made_by: MadeBy = MadeBy.COPYING
    request: str = ""  # that the model was given
    follows: Mapping[str, int] = field(default_factory=dict)  # each one's id, and its revision then
    undo_id: str | None = None  # the version that Undo goes back to
    revision: int = 0  # how often typing has been added to it
    id: str = field(default_factory=new_id)
    created_at: float = field(default_factory=time.time)
    saved_at: float = field(default_factory=time.time)


def is_file(source: str) -> bool:
    return len(source) == _DIGEST_LENGTH


def latest_of(versions: Sequence[TextVersion]) -> list[TextVersion]:
    """Those that no other follows, the text as it stands first. Two computers can make several."""
    followed = {pair for each in versions for pair in each.follows.items()}
    latest = [each for each in versions if (each.id, each.revision) not in followed]
    return sorted(latest or versions, key=lambda each: (each.saved_at, each.id), reverse=True)


def _version(row: Row) -> TextVersion:
    row |= {"made_by": MadeBy(row["made_by"]), "follows": json.loads(row["follows"])}
    return TextVersion(**row)


class TextVersions:
    def __init__(self, db: Database) -> None:
        self._db = db

    def put(self, version: TextVersion) -> None:
        row = asdict(version) | {"follows": json.dumps(version.follows)}
        if self._db.values("SELECT 1 FROM text_versions WHERE id = ?", [version.id]):
            self._db.update("text_versions", version.id, row)
        else:
            self._db.insert("text_versions", row)

    def get(self, version_id: str | None) -> TextVersion | None:
        rows = self._db.rows("SELECT * FROM text_versions WHERE id = ?", [version_id])
        return next(map(_version, rows), None)

    def of(self, thread_id: str, source: str) -> list[TextVersion]:
        """The newest first, without their Markdown."""
        where = "(thread_id, source) = (?, ?) ORDER BY saved_at DESC, id"
        sql = f"SELECT {_WITHOUT_WORDS} FROM text_versions WHERE {where}"
        return list(map(_version, self._db.rows(sql, [thread_id, source])))

    def current(self, thread_id: str, source: str) -> TextVersion | None:
        return next((self.get(each.id) for each in latest_of(self.of(thread_id, source))), None)

    def listed(self, thread_id: str) -> tuple[ListedText, ...]:
        """The one that was changed last comes first."""
        sql = (
            "SELECT source, name, max(saved_at) AS latest FROM text_versions WHERE thread_id = ? "
            "GROUP BY source ORDER BY latest DESC"
        )
        return tuple(ListedText(r["source"], r["name"]) for r in self._db.rows(sql, [thread_id]))

    def current_in(self, thread_id: str) -> list[TextVersion]:
        found = (self.current(thread_id, each.source) for each in self.listed(thread_id))
        return list(filter(None, found))

    def whole(self, thread_id: str, source: str | None = None) -> list[TextVersion]:
        sql = "SELECT * FROM text_versions WHERE thread_id = ? AND source = coalesce(?, source)"
        return list(map(_version, self._db.rows(sql, [thread_id, source])))

    def remove(self, thread_id: str, source: str) -> None:
        sql = "DELETE FROM text_versions WHERE (thread_id, source) = (?, ?)"
        self._db.execute(sql, [thread_id, source])

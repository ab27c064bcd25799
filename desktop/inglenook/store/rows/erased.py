"""What has been deleted for good, but may linger in the index and the backups. Triggers list it."""

import json
from collections.abc import Collection
from typing import NamedTuple

from inglenook.store.database import Database


class Erased(NamedTuple):
    number: int
    kind: str  # thread, message, memory, space_file or text_version. Others only ask for a look
    id: str


class ErasedRows:
    def __init__(self, db: Database) -> None:
        self._db = db

    def all(self) -> list[Erased]:
        return [Erased(**row) for row in self._db.rows("SELECT * FROM erased")]

    def latest(self) -> int:
        """It rises with each deletion."""
        return int(self._db.values("SELECT coalesce(max(number), 0) FROM erased")[0])

    def remove(self, done: Collection[Erased]) -> None:
        sql = "DELETE FROM erased WHERE number IN (SELECT value FROM json_each(?))"
        self._db.execute(sql, [json.dumps([each.number for each in done])])

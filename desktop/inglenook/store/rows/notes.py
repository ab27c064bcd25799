"""A model's notes on the parts of a long document, kept so that a stopped reading can go on."""

from contextlib import suppress
from typing import NamedTuple

from inglenook.common.errors import InglenookError
from inglenook.store.database import Database, scrub


class Note(NamedTuple):
    start: int  # how many of the document's passages came before those that it covers
    through: int  # and how many have been read, with those
    text: str


class Notes:
    """`reading` is a hash of the text, the model and its instruction."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def of(self, reading: str) -> list[Note]:
        """From the beginning, up to the first gap: a deleted chat takes its notes along."""
        sql = "SELECT start, through, text FROM notes WHERE reading = ?"
        by_start = {row["start"]: Note(**row) for row in self._db.rows(sql, [reading])}
        notes: list[Note] = []
        while note := by_start.get(notes[-1].through if notes else 0):
            notes.append(note)
        return notes

    def forget(self, thread_id: str) -> None:
        self._db.execute("DELETE FROM notes WHERE thread_id = ?", [thread_id])

    def add(self, thread_id: str, reading: str, note: Note) -> None:
        """It is deleted with the thread."""
        row = {"thread_id": thread_id, "reading": reading, **note._asdict()}
        with suppress(InglenookError):  # the reading goes on, on a full disk too
            self._db.insert("notes", row | {"text": scrub(note.text)}, replace=True)

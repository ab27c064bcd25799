"""The files of Spaces: those that were dropped there, and those in the folders that they follow."""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from inglenook.common.phrases import as_stored_text, from_stored_text
from inglenook.store.database import Database, Row
from inglenook.store.records import Attachment, FollowedFolder, Kind, SpaceFile, Thread

_READABLE = """
    SELECT digest, name, size FROM space_files
    LEFT JOIN followed_folders AS folder ON folder.id = folder_id
    WHERE space_files.space_id = ? AND digest != '' AND coalesce(folder.problem, '') = ''
"""


def _worded(row: Row) -> Row:
    return row | {"problem": from_stored_text(row["problem"])}


def _document(row: Row) -> Attachment:
    return Attachment(row["digest"], row["name"], Kind.TEXT, row["size"])


class SpaceFiles:
    def __init__(self, db: Database) -> None:
        self._db = db

    def documents(self, space_id: str | None, endings: Sequence[str] = ("",)) -> list[Attachment]:
        """Those that a chat there can draw on, and whose names end in one of those ways."""
        named = " OR ".join(["name LIKE '%' || ?"] * len(endings))
        sql = f"{_READABLE} AND ({named}) ORDER BY name"
        # As one value: a Space can have thousands, and this is asked at each question.
        packed = f"SELECT json_group_array(json_array(digest, name, size)) FROM ({sql})"
        rows = json.loads(self._db.values(packed, [space_id, *endings])[0])
        return [Attachment(digest, name, Kind.TEXT, size) for digest, name, size in rows]

    def used_by(self, thread: Thread, endings: Sequence[str] = ("",)) -> list[Attachment]:
        """Those of its Space that are ticked."""
        files = self.documents(thread.space_id, endings) if thread.space_id else []
        unticked = frozenset(thread.options.unticked or ())
        return [each for each in files if unticked.isdisjoint((each.name, each.digest))]

    def unread_for(self, thread: Thread) -> list[SpaceFile]:
        unread = self.unread(thread.space_id) if thread.space_id else []
        return [each for each in unread if each.name not in (thread.options.unticked or ())]

    def with_digest(self, digest: str) -> Attachment | None:
        rows = self._db.rows("SELECT * FROM space_files WHERE digest = ? LIMIT 1", [digest])
        return next(map(_document, rows), None)

    def holding(self, digest: str) -> list[SpaceFile]:
        return self._where("digest = ?", digest)

    def get(self, file_id: str) -> SpaceFile | None:
        return next(iter(self._where("id = ?", file_id)), None)

    def in_space(self, space_id: str) -> list[SpaceFile]:
        return self._where("space_id = ?", space_id)

    def in_folder(self, folder_id: str) -> list[SpaceFile]:
        return self._where("folder_id = ?", folder_id)

    def stamps_in(self, folder_id: str) -> dict[str, str]:
        sql = "SELECT json_group_object(name, stamp) FROM space_files WHERE folder_id = ?"
        return dict(json.loads(self._db.values(sql, [folder_id])[0]))

    def doubt_copies(self, digest: str) -> None:
        """The link to the original may have led to a copy that is now gone."""
        sql = "UPDATE space_files SET stamp = '' WHERE digest = ? AND folder_id IS NOT NULL"
        if digest:
            self._db.execute(sql, [digest])

    def unread(self, space_id: str) -> list[SpaceFile]:
        return self._where("space_id = ? AND digest = ''", space_id)

    def dropped_as(self, space_id: str, name: str) -> list[SpaceFile]:
        return self._where("space_id = ? AND name = ? AND folder_id IS NULL", space_id, name)

    def count_dropped(self, space_id: str) -> int:
        sql = "SELECT count(*) FROM space_files WHERE space_id = ? AND folder_id IS NULL"
        return int(self._db.values(sql, [space_id])[0])

    def add(self, file: SpaceFile) -> None:
        self._db.insert("space_files", asdict(file) | {"problem": as_stored_text(file.problem)})

    def remove(self, file_id: str) -> None:
        self._db.execute("DELETE FROM space_files WHERE id = ?", [file_id])

    def folders(self, space_id: str | None = None) -> list[FollowedFolder]:
        """With no Space, those of all."""
        sql = "SELECT * FROM followed_folders WHERE space_id = coalesce(?, space_id) ORDER BY rowid"
        return [
            FollowedFolder(path=Path(os.fsdecode(row.pop("path"))), **_worded(row))
            for row in self._db.rows(sql, [space_id])
        ]

    def follow(self, folder: FollowedFolder) -> None:
        self._db.insert("followed_folders", asdict(folder) | {"path": os.fsencode(folder.path)})

    def is_followed(self, folder_id: str) -> bool:
        return bool(self._db.values("SELECT 1 FROM followed_folders WHERE id = ?", [folder_id]))

    def set_folder_problem(self, folder_id: str, problem: str) -> None:
        self._db.update("followed_folders", folder_id, {"problem": as_stored_text(problem)})

    def unfollow(self, folder_id: str) -> None:
        self._db.execute("DELETE FROM followed_folders WHERE id = ?", [folder_id])

    def _where(self, condition: str, *values: str) -> list[SpaceFile]:
        sql = f"SELECT * FROM space_files WHERE {condition} ORDER BY name"
        return [SpaceFile(**_worded(row)) for row in self._db.rows(sql, values)]

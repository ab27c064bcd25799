"""Keeping a Space's files in step with a folder that it follows. The folder is only ever read."""

import asyncio
import hashlib
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from inglenook.common.errors import DiskFullError, InglenookError
from inglenook.common.progress import Wait
from inglenook.common.translation import tr
from inglenook.documents.about import READERS_VERSION
from inglenook.documents.folders import is_hidden
from inglenook.documents.intake import add_to_space
from inglenook.store.blobs import stamp_of
from inglenook.store.database import scrub
from inglenook.store.records import FollowedFolder, SpaceFile
from inglenook.store.store import Store
from inglenook.system.win32 import long_path

MAX_FILES = 20_000  # in one followed folder, and dropped on one Space
_NOT_THE_USERS = ("node_modules", "__pycache__", "site-packages")
_GONE = tr("This folder cannot be opened. Put it back, or remove it here.")
_TOO_MANY = tr("This folder holds over {most:,} files. Add a smaller one instead.", most=MAX_FILES)


class _Seen(NamedTuple):
    path: str
    stamp: str


def listed(folder: Path, own: Path, suffix: str) -> dict[str, _Seen]:
    """By name, from the folder's own on. It blocks, and passes over Inglenook's `own` folder."""
    found: dict[str, _Seen] = {}
    folder, own = long_path(folder, always=True), long_path(own, always=True)
    places, skipped = [(str(folder), scrub(folder.name))], str(own)
    while places:
        place, name = places.pop()
        try:
            with os.scandir(place) as entries:
                for entry in entries:
                    if is_hidden(entry.name) or entry.name in _NOT_THE_USERS or entry.is_symlink():
                        continue
                    inner = f"{name}/{scrub(entry.name)}"
                    if not entry.is_dir():
                        found[inner] = _Seen(entry.path, stamp_of(entry.stat()) + suffix)
                    elif entry.path != skipped:
                        places.append((entry.path, inner))
                    if len(found) + len(places) > MAX_FILES:
                        raise InglenookError(_TOO_MANY)
        except OSError as error:
            if place == str(folder):
                raise InglenookError(_GONE) from error
            found[name] = _Seen(place, "")  # reading it says what is wrong
    return found


@dataclass(frozen=True, slots=True)
class Follower:
    store: Store
    folder: FollowedFolder
    own_folder: Path
    size_limit: int

    async def catch_up(self, wait: Wait) -> None:
        files, folder = self.store.space_files, self.folder
        # With these in a stamp, a higher limit or a better reader has the file read again.
        suffix = f":{self.size_limit}:{READERS_VERSION}"
        try:
            seen, problem = (
                await asyncio.to_thread(listed, folder.path, self.own_folder, suffix),
                "",
            )
        except InglenookError as error:
            seen, problem = {}, str(error)
        if problem != folder.problem:
            files.set_folder_problem(folder.id, problem)
        known = files.stamps_in(folder.id)
        if problem or known == {name: each.stamp for name, each in seen.items()}:
            return
        # At once: what a changed file used to say must not be cited while it waits its turn.
        old = [
            f
            for f in files.in_folder(folder.id)
            if f.name not in seen or f.stamp != seen[f.name].stamp
        ]
        with self.store.db.transaction():
            for file in old:
                files.remove(file.id)
                files.doubt_copies(file.digest)
        known = files.stamps_in(folder.id)
        new = sorted(name for name in seen if known.get(name) != seen[name].stamp)
        try:
            for done, name in enumerate(new):
                if not wait.goes_on(tr("Reading new files"), done, len(new)):
                    break
                file = await asyncio.to_thread(self._read, name, seen[name])
                if not files.is_followed(folder.id):
                    break
                with self.store.db.transaction():
                    files.remove(file.id)
                    files.add(file)
        finally:  # only now, so that a file that was moved is not read and indexed again
            await self.store.remove_unused(file.digest for file in old if file.digest)

    def _read(self, name: str, seen: _Seen) -> SpaceFile:
        folder = self.folder
        file_id = hashlib.sha256(f"{folder.id}/{name}".encode()).hexdigest()[:32]
        file = SpaceFile(file_id, folder.space_id, folder.id, name, stamp=seen.stamp)
        if not seen.stamp:
            return replace(file, problem=tr("This folder could not be opened."))
        try:
            read = add_to_space(self.store.blobs, Path(seen.path), self.size_limit, in_place=True)
        except DiskFullError:
            raise
        except InglenookError as error:
            # One that another program holds is tried again.
            is_held = isinstance(error.__cause__, PermissionError)
            return replace(file, problem=str(error), stamp="" if is_held else seen.stamp)
        return replace(file, digest=read.digest, size=read.size)

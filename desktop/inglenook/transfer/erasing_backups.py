"""Erasing deleted things from each automatic backup, and keeping the rest. These calls block.

A backup is written anew beside itself and then renamed, so a crash leaves the old or the new.
"""

import json
import os
import shutil
import zipfile
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from inglenook.common.errors import InglenookError
from inglenook.common.paths import Home
from inglenook.common.translation import tr
from inglenook.store import backups
from inglenook.store.database import DamagedError, explained, read_only
from inglenook.store.rows.erased import Erased
from inglenook.store.scratch import scratch_in
from inglenook.system.win32 import when_free
from inglenook.transfer.backup import MANIFEST, ZIP_FAULTS, files_to_keep
from inglenook.transfer.erasing_rows import erase_rows, holds_any


def erase_from_backups(home: Home, erased: Collection[Erased]) -> None:
    """One that cannot be written now stays whole, and is told of once the others are done."""
    if not home.backups.exists():
        return
    failure = None
    with backups.locked(home):
        for path in backups.automatic(home):
            try:
                # A damaged one cannot be mended, and may hold the only copy of something else.
                with suppress(DamagedError, *ZIP_FAULTS), scratch_in(home.backups) as scratch:
                    erase = _erase_from_zip if path.suffix == ".zip" else _erase_from_copy
                    with explained(path):
                        erase(path, Home(scratch), erased)
            except InglenookError as error:
                failure = error
    if failure:
        raise failure.with_cause(tr("Something that you deleted is still in an automatic backup."))


def _erase_from_copy(path: Path, scratch: Home, erased: Collection[Erased]) -> None:
    if _holds_any(path, erased):
        scratch.database.touch(0o600)
        backups.copy_database(path, scratch.database)
        erase_rows(scratch.database, erased)
        _replace(path, scratch.database)


def _erase_from_zip(path: Path, scratch: Home, erased: Collection[Erased]) -> None:
    database, rewritten = scratch.database, scratch.root / path.name
    with zipfile.ZipFile(path) as old:
        if not {MANIFEST, database.name} <= set(names := old.namelist()):
            raise DamagedError(path)
        old.extract(database.name, scratch.root)
        if is_changed := _holds_any(database, erased):
            erase_rows(database, erased)
        files = {name for name in names if name.startswith("attachments/")}
        kept = files_to_keep(database, (name.removeprefix("attachments/") for name in files))
        dropped = files - {f"attachments/{name}" for name in kept}
        if not (is_changed or dropped):
            return
        about = json.loads(old.read(MANIFEST)) | {"chats": backups.check(database)}
        rewritten.touch(0o600)
        with zipfile.ZipFile(rewritten, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new:
            new.writestr(MANIFEST, json.dumps(about))
            new.write(database, database.name)
            for name in sorted(set(names) - dropped - {MANIFEST, database.name}):
                entry = zipfile.ZipInfo(name) if name in files else name
                with old.open(name) as source, new.open(entry, "w", force_zip64=True) as copy:
                    shutil.copyfileobj(source, copy)
    _replace(path, rewritten)


def _holds_any(database: Path, erased: Collection[Erased]) -> bool:
    with read_only(database) as db:
        return holds_any(db, erased)


def _replace(path: Path, new: Path) -> None:
    """It keeps its date, by which backups are told apart and the next one falls due."""
    made = path.stat()
    with new.open("rb+") as file:
        os.fsync(file.fileno())
    os.utime(new, ns=(made.st_atime_ns, made.st_mtime_ns))
    when_free(lambda: new.replace(path))
    for ending in ("-wal", "-shm"):  # from reading a copy that was made before an upgrade
        path.with_name(path.name + ending).unlink(missing_ok=True)

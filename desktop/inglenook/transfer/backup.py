"""A full backup: one ZIP of the database, the attachments, the settings, personas and servers.

These calls block.
"""

import json
import os
import re
import time
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from inglenook import __version__
from inglenook.common.errors import InglenookError, UnwritableError, file_error
from inglenook.common.paths import Home
from inglenook.common.progress import OnProgress, Progress
from inglenook.common.translation import tr
from inglenook.store import backups
from inglenook.store.backups import Backup
from inglenook.store.blobs import Rendition, may_travel
from inglenook.store.database import read_only
from inglenook.store.files import require_room
from inglenook.store.scratch import scratch_in
from inglenook.system.win32 import long_path, when_free
from inglenook.tools.mcp.config import FILE_NAME as SERVERS
from inglenook.tools.mcp.config import ServerFile

FORMAT = 1
MANIFEST = "inglenook-backup.json"
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)
# Nothing else is unpacked, so no name in a ZIP can lead outside the data folder.
MEMBER = re.compile(
    r"chats\.db|settings\.json|attachments/[0-9a-f]{64}(?!\.link)(\.[a-z]+)?"
    r"|personas/[^./\\:][^/\\:]*"
)
DIGESTS = """
    SELECT digest FROM attachments
    UNION SELECT json_extract(value, '$.digest') FROM drafts, json_each(attachments)
"""
_DROPPED = "SELECT digest FROM space_files WHERE folder_id IS NULL AND digest != ''"
_PIECE_BYTES = 2**20


def write_backup(home: Home, target: Path, on_progress: OnProgress) -> Backup:
    if (target := long_path(target)).exists() and not _is_backup(target):
        raise InglenookError(
            tr("{target} is there already, and is no backup. Choose another name.", target=target)
        )
    size = home.database.stat().st_size
    with ExitStack() as folders:
        beside = folders.enter_context(scratch_in(long_path(target.parent, always=True)))
        (unfinished := beside / "backup.zip").touch(0o600)
        try:  # here if it can be, where the next launch would clear it away after a crash
            require_room(home.root, size)
            scratch = Home(folders.enter_context(scratch_in(home.root)))
        except UnwritableError:
            require_room(beside, size)
            scratch = Home(beside)
        backups.copy_database(home.database, scratch.database)
        made = Backup(target, time.time(), backups.check(scratch.database, home.database))
        stored = (path.name for path in home.attachments.glob("*"))
        attached = (home.attachments / name for name in files_to_keep(scratch.database, stored))
        paths = [home.settings, *home.personas.glob("*"), *attached]
        files = {path.relative_to(home.root).as_posix(): path for path in paths if path.is_file()}
        files = {name: path for name, path in files.items() if MEMBER.fullmatch(name)}
        files[home.database.name] = scratch.database
        done, total = 0, sum(path.stat().st_size for path in files.values())
        require_room(target, total)
        about = {"format": FORMAT, "version": __version__, "made_at": made.made_at}
        with zipfile.ZipFile(unfinished, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:
            zipped.writestr(MANIFEST, json.dumps(about | {"chats": made.chats}))
            if servers := ServerFile(home).for_backup():
                zipped.writestr(SERVERS, servers)
            for name, path in files.items():
                # Pictures and recordings are compressed already.
                entry = zipfile.ZipInfo(name) if name.startswith("attachments/") else name
                with path.open("rb") as source, zipped.open(entry, "w", force_zip64=True) as copy:
                    while piece := source.read(_PIECE_BYTES):
                        done += copy.write(piece)
                        on_progress(Progress(tr("Backing up"), done, total))
        with unfinished.open("rb+") as file:
            os.fsync(file.fileno())
        when_free(lambda: unfinished.replace(target))
    return made


def files_to_keep(database: Path, names: Iterable[str]) -> list[str]:
    """Those of the attachments' files that belong in a backup of that database."""
    with read_only(database) as db:
        digests = {digest for (digest,) in db.execute(DIGESTS)}
        # An older one lacks that table.
        if db.execute("SELECT 1 FROM sqlite_master WHERE name = 'space_files'").fetchone():
            digests.update(digest for (digest,) in db.execute(_DROPPED))
    used = {name for name in names if name[:64] in digests}
    return [
        name
        for name in sorted(used)
        if may_travel(name[64:], is_unlocked=name[:64] + Rendition.UNLOCKED in used)
    ]


def describe(path: Path) -> Backup:
    with opened(path) as zipped:
        try:
            with zipped.open(MANIFEST) as file:
                about = json.loads(file.read(2**16))
            if about["format"] > FORMAT:
                raise InglenookError(
                    tr("“{name}” is from a newer Inglenook. Update this one.", name=path.name)
                )
            return Backup(path, float(about["made_at"]), int(about["chats"]))
        except (KeyError, TypeError, ValueError) as error:
            raise InglenookError(
                tr("“{name}” is not a backup made by Inglenook.", name=path.name)
            ) from error


def _is_backup(path: Path) -> bool:
    with suppress(InglenookError), opened(path) as zipped:
        return MANIFEST in zipped.namelist()
    return False


@contextmanager
def opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as zipped:
            yield zipped
    except ZIP_FAULTS as error:
        raise InglenookError(
            tr("“{name}” is damaged, or is not a backup. Nothing was changed.", name=path.name)
        ) from error
    except OSError as error:
        raise file_error(tr("Could not read “{name}”", name=path.name), error) from error

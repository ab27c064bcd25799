"""Putting a backup in the place of the chats here. These calls block.

All is made ready in a scratch folder. Renaming that is the one moment at which the restore
happens: whoever opens the data folder next finishes it, if this process cannot.
"""

import json
import re
import shutil
import sqlite3
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from inglenook.common.errors import InglenookError, file_error
from inglenook.common.paths import Home
from inglenook.common.progress import OnProgress, Progress
from inglenook.common.translation import in_quotes, tr, tr_n
from inglenook.store import backups
from inglenook.store.backups import Backup
from inglenook.store.database import DamagedError, Database, explained, read_only
from inglenook.store.files import require_room
from inglenook.store.scratch import scratch_in
from inglenook.sync.account import ACCOUNT, rejoin_after_restoring
from inglenook.tools.mcp.config import FILE_NAME as SERVERS
from inglenook.tools.mcp.config import ServerFile
from inglenook.tools.mcp.permissions import Permissions
from inglenook.transfer.backup import DIGESTS, MEMBER, describe, opened, write_backup

_SYNC_GOES_ON = tr("Sync is on, so it will bring back the changes made since, deletions too.")
_SERVERS_WAIT = tr("Its tool servers stay off until you allow them in Settings, under Tools.")
_EARLIER_SERVERS = "mcp-before-restoring.json"
# Files in the folder that is being restored, which say what is still to do:
_SET_ASIDE = "set-aside"  # names the folder for the damaged database
_CLEAR = "clear"  # the settings and personas here are to go


@dataclass(frozen=True, slots=True)
class Restored:
    backup: Backup | None  # None if there was none to take
    replaced: Path  # where what was here before now is
    was_damaged: bool
    syncs: bool
    has_servers: bool = False

    def __str__(self) -> str:
        words = [tr("Started afresh.")]
        if self.backup:
            words = [
                tr_n(
                    "Restored {count:,} chat from {backup}.",
                    "Restored {count:,} chats from {backup}.",
                    self.backup.chats,
                    backup=self.backup,
                )
            ]
        words.append(
            tr("The damaged file is kept in {path}.", path=self.replaced)
            if self.was_damaged
            else tr("What was here before is kept in {path}.", path=self.replaced)
        )
        return " ".join(words + [_SYNC_GOES_ON] * self.syncs + [_SERVERS_WAIT] * self.has_servers)


def restore(home: Home, path: Path, on_progress: OnProgress) -> Restored:
    """Nothing changes until the backup is known to be whole and what is here has been kept."""
    backup = describe(path)
    finish_restoring(home)
    _require_unused(home)
    with scratch_in(home.root) as folder:
        _unpack(path, unpacked := Home(folder), on_progress)
        syncs = _make_ready(unpacked, path, home)
        _unfollow_other_folders(unpacked, home)
        has_servers = _hold_servers(unpacked)
        (folder / _CLEAR).touch()
        return Restored(backup, *_replace_with(unpacked, home, on_progress), syncs, has_servers)


def recover(home: Home, backup: Backup | None, on_progress: OnProgress) -> Restored:
    """Takes an automatic backup, which holds the database alone, or else starts afresh."""
    finish_restoring(home)
    _require_unused(home)
    with scratch_in(home.root) as folder:
        copy, syncs = Home(folder), False
        if backup:
            backups.copy_database(backup.path, copy.database)
            syncs = _make_ready(copy, backup.path, home)
        return Restored(backup, *_replace_with(copy, home, on_progress), syncs)


def finish_restoring(home: Home) -> None:
    """It can be cut off at any point, and run again."""
    ready = Home(home.restoring)
    if not ready.root.exists():
        return
    try:
        with FileLock(home.root / "restore.lock"):
            if ready.root.exists():
                _clear_the_way(ready, home)
                _put_in_place(ready, home)
                with scratch_in(home.root) as rubbish:
                    ready.root.rename(rubbish / "restored")
    except OSError as error:
        raise file_error(tr("Could not finish restoring the backup"), error) from error


def _replace_with(ready: Home, home: Home, on_progress: OnProgress) -> tuple[Path, bool]:
    """Returns where the present chats are kept, and whether they were damaged."""
    if not home.database.exists():
        Database(home.database, home.backups).close()  # settings and personas may be there
    kept, is_damaged = _unused(home.backups / f"before-restoring-{backups.stamp()}.zip"), False
    try:
        write_backup(home, kept, on_progress)
    except DamagedError:
        kept, is_damaged = _unused(home.damaged / backups.stamp()), True
        (ready.root / _SET_ASIDE).write_text(kept.name)
    _require_unused(home)
    ready.root.rename(home.restoring)
    finish_restoring(home)
    return kept, is_damaged


def _clear_the_way(ready: Home, home: Home) -> None:
    own = [
        file
        for file in (home.settings, *home.personas.glob("*"))
        if (ready.root / _CLEAR).exists()
        and file.is_file()
        and MEMBER.fullmatch(file.relative_to(home.root).as_posix())
    ]
    if (note := ready.root / _SET_ASIDE).exists():
        backups.move_damaged(home, folder := home.damaged / note.read_text())
        # No backup could be made of these. And a new database's copies would push the old out.
        for file in (*own, *(() if ready.database.exists() else home.backups.glob("*.db"))):
            shutil.move(file, folder / file.name)
        note.unlink()
    for file in own:
        file.unlink(missing_ok=True)
    (ready.root / _CLEAR).unlink(missing_ok=True)


def _put_servers_in_place(ready: Home, home: Home) -> None:
    """What holds them goes first. A backup without any leaves the ones here alone."""
    held, new, old = Permissions(ready).path, ServerFile(ready).path, ServerFile(home).path
    if held.exists():
        held.replace(Permissions(home).path)
    if new.exists():
        if old.exists():  # no backup holds its comments, or the secrets that were typed into it
            old.replace(_unused(home.root / _EARLIER_SERVERS))
        new.chmod(0o600)
        new.replace(old)


def _put_in_place(ready: Home, home: Home) -> None:
    _put_servers_in_place(ready, home)
    for file in (*ready.attachments.glob("*"), *ready.personas.glob("*"), ready.settings):
        if file.exists():
            (target := home.root / file.relative_to(ready.root)).parent.mkdir(0o700, exist_ok=True)
            file.chmod(0o600)
            shutil.move(file, target)
    if ready.database.exists():
        home.database.touch(0o600)
        with (
            explained(home.database),
            closing(sqlite3.connect(ready.database)) as new,
            closing(sqlite3.connect(home.database, timeout=10)) as live,
        ):
            new.backup(live)  # in one transaction


def _require_unused(home: Home) -> None:
    """SQLite holds a lock on a database for as long as any process has it open."""
    if home.database.exists():
        with closing(sqlite3.connect(home.database, timeout=1, isolation_level=None)) as db:
            try:
                db.execute("PRAGMA locking_mode = EXCLUSIVE")
                db.execute("BEGIN EXCLUSIVE")
            except sqlite3.Error as error:  # a damaged one is in nobody's use
                if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY:
                    raise InglenookError(
                        tr(
                            "These chats are in use, perhaps by “inglenook serve”. Stop that, then "
                            "restore again. Nothing was changed."
                        )
                    ) from error


def _unused(path: Path) -> Path:
    while path.exists():
        path = path.with_stem(f"{path.stem}+")
    return path


def _unpack(path: Path, target: Home, on_progress: OnProgress) -> None:
    with opened(path) as zipped:
        entries = [
            entry
            for entry in zipped.infolist()
            if MEMBER.fullmatch(entry.filename) or entry.filename == SERVERS
        ]
        done, total = 0, sum(entry.file_size for entry in entries)
        require_room(target.root, total)
        for entry in entries:
            zipped.extract(entry, target.root)
            done += entry.file_size
            on_progress(Progress(tr("Reading {name}", name=path.name), done, total))


def _make_ready(unpacked: Home, source: Path, home: Home) -> bool:
    """Checks and upgrades it. Says whether sync will be on."""
    try:
        if not unpacked.database.exists():
            raise DamagedError(source)
        backups.check(unpacked.database)
        with closing(
            Database(unpacked.database, unpacked.backups, name=in_quotes(source.name))
        ) as db:
            digests = db.values(
                f"{DIGESTS} UNION SELECT digest FROM space_files WHERE digest != ''"
            )
            if not all(re.fullmatch("[0-9a-f]{64}", str(each)) for each in digests):
                raise DamagedError(source)
            db.execute("UPDATE messages SET status = 'interrupted' WHERE status = 'running'")
            _carry_over_erased(db, home)
            return rejoin_after_restoring(db, _account_in(home), unpacked.personas)
    except DamagedError as error:
        raise InglenookError(
            tr("“{name}” is damaged. Nothing was changed.", name=source.name)
        ) from error


def _carry_over_erased(restored: Database, home: Home) -> None:
    """What is yet to leave the backups is what was deleted here, not where it was made."""
    waiting = []
    with suppress(sqlite3.Error), read_only(home.database) as live:
        waiting = live.execute("SELECT kind, id FROM erased").fetchall()
    with restored.transaction():
        restored.execute("DELETE FROM erased")
        for row in waiting:
            restored.execute("INSERT INTO erased (kind, id) VALUES (?, ?)", row)


def _unfollow_other_folders(unpacked: Home, home: Home) -> None:
    """A backup, which may be from elsewhere, has nothing read that is not being read already."""
    followed = []
    with suppress(sqlite3.Error), read_only(home.database) as live:
        followed = live.execute("SELECT space_id, path FROM followed_folders").fetchall()
    with closing(Database(unpacked.database, unpacked.backups)) as db:
        db.execute("DELETE FROM space_files WHERE folder_id IS NOT NULL")  # to be read again
        for row in db.rows("SELECT * FROM followed_folders"):
            if (row["space_id"], row["path"]) not in followed:
                db.execute("DELETE FROM followed_folders WHERE id = ?", [row["id"]])


def _hold_servers(unpacked: Home) -> bool:
    """A backup, which may be from elsewhere, runs no program until the user has seen it."""
    file, names = ServerFile(unpacked), []
    with suppress(InglenookError):
        names = list(file.entries())
    if names:
        Permissions(unpacked).hold(names)
    else:
        file.path.unlink(missing_ok=True)
    return bool(names)


def _account_in(home: Home) -> dict[str, str] | None:
    with suppress(sqlite3.Error, ValueError), read_only(home.database) as db:
        for (account,) in db.execute("SELECT value FROM state WHERE key = ?", [ACCOUNT]):
            return dict(json.loads(account))
    return None

"""The automatic copies of the database. These calls block: run them on a worker."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from inglenook.common.errors import InglenookError, UnwritableError, file_error
from inglenook.common.paths import Home
from inglenook.common.translation import date_and_time, joined_sentences, tr
from inglenook.store.database import DamagedError, explained, read_only
from inglenook.store.files import require_room
from inglenook.store.scratch import scratch_in

KEPT = 3
EVERY_SECONDS = 24 * 3600
_AUTOMATIC = ("daily-*.db", "chats-*-after-*.db", "before-restoring-*.zip")


@dataclass(frozen=True, slots=True)
class Backup:
    path: Path
    made_at: float
    chats: int

    def __str__(self) -> str:
        return date_and_time(self.made_at)


def stamp() -> str:
    return time.strftime("%Y%m%d-%H%M%S")


def copy_database(source: Path, target: Path) -> None:
    """As it is at one moment, even while it is in use."""
    with explained(source), read_only(source) as live, closing(sqlite3.connect(target)) as copy:
        live.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")  # one file, that can be read anywhere


def check(path: Path, name: object = "") -> int:
    """Raises DamagedError, or returns how many chats it holds."""
    with explained(name or path), read_only(path) as db:
        has_chats = db.execute("SELECT 1 FROM sqlite_master WHERE name = 'threads'").fetchone()
        if not has_chats or db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise DamagedError(name or path)
        return int(
            db.execute("SELECT count(*) FROM threads WHERE deleted_at IS NULL").fetchone()[0]
        )


def is_due(home: Home) -> bool:
    return not any(0 <= time.time() - p.stat().st_mtime < EVERY_SECONDS for p in _daily(home))


@contextmanager
def locked(home: Home) -> Iterator[None]:
    """Or one process could copy what another is erasing from every copy."""
    from filelock import FileLock

    try:
        with FileLock(home.root / "backups.lock", mode=0o600):
            yield
    except OSError as error:
        raise file_error(tr("Could not write in {backups}", backups=home.backups), error) from error


def make_if_due(home: Home) -> None:
    """A damaged database is never copied, so it cannot push a sound copy out."""
    with locked(home):
        if not is_due(home):
            return
        try:
            require_room(home.backups, home.database.stat().st_size)
        except UnwritableError as error:
            raise UnwritableError(
                joined_sentences(tr("The daily backup was not made."), error)
            ) from error
        with scratch_in(home.backups) as scratch:
            (copy := scratch / home.database.name).touch(0o600)
            copy_database(home.database, copy)
            check(copy, home.database)
            copy.replace(home.backups / f"daily-{stamp()}.db")
        for old in _daily(home)[KEPT:]:
            old.unlink(missing_ok=True)


def automatic(home: Home) -> list[Path]:
    """Not those that the user made, even if they are in the same folder."""
    return [path for pattern in _AUTOMATIC for path in _newest_first(home, pattern)]


def latest(home: Home) -> Backup | None:
    """The newest that is sound, be it a daily one or from before an upgrade."""
    for path in _newest_first(home, "*.db"):
        with suppress(InglenookError):
            return Backup(path, path.stat().st_mtime, check(path))
    return None


def move_damaged(home: Home, folder: Path) -> None:
    """Moves a damaged database there, as it is."""
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        for path in home.root.glob(f"{home.database.name}*"):  # with its write-ahead log
            path.rename(folder / path.name)
    except OSError as error:
        raise file_error(
            tr("Could not set {database} aside", database=home.database), error
        ) from error


def _daily(home: Home) -> list[Path]:
    return _newest_first(home, "daily-*.db")


def _newest_first(home: Home, pattern: str) -> list[Path]:
    return sorted(home.backups.glob(pattern), key=lambda path: path.stat().st_mtime, reverse=True)

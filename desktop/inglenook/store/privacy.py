"""Keeps the data folder for its owner alone, whichever version or program made it."""

import stat
from contextlib import suppress
from pathlib import Path

from inglenook.common.paths import Home

_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def make_private(home: Home) -> None:
    """Only what Inglenook keeps there, since the folder may hold other things too."""
    small = (home.backups, home.personas, home.logs, home.damaged)
    paths = [path for folder in small for path in folder.glob("*")]
    with suppress(OSError):
        if home.attachments.stat().st_mode & _OTHERS:  # there can be very many, so only once
            paths += home.attachments.iterdir()
    paths += [*small, home.attachments, home.settings, home.window_place]
    for path in (*paths, *home.root.glob(f"{home.database.name}*"), home.root):
        _close_to_others(path)


def _close_to_others(path: Path) -> None:
    with suppress(OSError):  # a disk that is read-only, or has no permissions
        mode = path.stat().st_mode
        if mode & _OTHERS and not mode & stat.S_ISVTX:  # such as /tmp
            path.chmod(stat.S_IMODE(mode) & ~_OTHERS)

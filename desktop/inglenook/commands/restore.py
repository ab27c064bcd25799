"""`inglenook restore`: puts a backup in the place of the chats here, which are kept."""

from argparse import Namespace
from contextlib import suppress

import psutil

from inglenook.commands.progress_lines import progress_lines
from inglenook.common.errors import InglenookError
from inglenook.common.paths import Home
from inglenook.common.translation import tr
from inglenook.store import backups
from inglenook.store.database import DamagedError
from inglenook.transfer.restore import recover, restore


async def run(home: Home, arguments: Namespace) -> int:
    if _window_is_open(home):
        raise InglenookError(tr("Inglenook is open. Restore from its File menu, or quit it first."))
    if arguments.file:
        print(restore(home, arguments.file, progress_lines()))
    elif (latest := backups.latest(home)) or _is_damaged(home):
        print(recover(home, latest, progress_lines()))
    else:
        raise InglenookError(
            tr("There is no automatic backup. Name the file of one that you made.")
        )
    return 0


def _window_is_open(home: Home) -> bool:
    with suppress(OSError, ValueError, psutil.Error):
        holder = psutil.Process(int(home.window_lock.read_text().partition("\n")[0]))
        # A process that began after the lock was taken only has its holder's old id.
        return holder.create_time() <= home.window_lock.stat().st_mtime + 2
    return False


def _is_damaged(home: Home) -> bool:
    try:
        if home.database.exists():
            backups.check(home.database)
    except DamagedError:
        return True
    return False

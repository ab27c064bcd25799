"""`inglenook backup`: everything, in one file that restores exactly."""

from argparse import Namespace

from inglenook.commands.progress_lines import progress_lines
from inglenook.common.paths import Home
from inglenook.common.translation import tr_n
from inglenook.engine import Engine


async def run(home: Home, arguments: Namespace) -> int:
    async with Engine(home) as engine:
        backup = await engine.transfer.back_up(arguments.file, progress_lines())
    print(
        tr_n(
            "Backed up {count:,} chat to {path}.",
            "Backed up {count:,} chats to {path}.",
            backup.chats,
            path=backup.path,
        )
    )
    return 0

"""`inglenook backup`: everything, in one file that restores exactly."""

from argparse import Namespace

from inglenook.commands.progress_lines import progress_lines
from inglenook.common.paths import Home
from inglenook.common.progress import counted
from inglenook.engine import Engine


async def run(home: Home, arguments: Namespace) -> int:
    async with Engine(home) as engine:
        backup = await engine.transfer.back_up(arguments.file, progress_lines())
    print(f"Backed up {counted(backup.chats, 'chat')} to {backup.path}.")
    return 0

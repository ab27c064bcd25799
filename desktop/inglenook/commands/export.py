"""`inglenook export`: every chat, or one, as Markdown with its attachments or as Word."""

from argparse import Namespace

from inglenook.commands.progress_lines import progress_lines
from inglenook.common.paths import Home
from inglenook.common.progress import counted
from inglenook.engine import Engine


async def run(home: Home, arguments: Namespace) -> int:
    async with Engine(home) as engine:
        count = await engine.transfer.export_chats(
            arguments.folder, progress_lines(), arguments.thread, f".{arguments.format}"
        )
    print(f"Exported {counted(count, 'chat')} to {arguments.folder}.")
    return 0

"""`inglenook export`: every chat, or one, as Markdown with its attachments or as Word."""

from argparse import Namespace

from inglenook.commands.progress_lines import progress_lines
from inglenook.common.paths import Home
from inglenook.common.translation import tr_n
from inglenook.engine import Engine


async def run(home: Home, arguments: Namespace) -> int:
    async with Engine(home) as engine:
        count = await engine.transfer.export_chats(
            arguments.folder, progress_lines(), arguments.thread, f".{arguments.format}"
        )
    print(
        tr_n(
            "Exported {count:,} chat to {folder}.",
            "Exported {count:,} chats to {folder}.",
            count,
            folder=arguments.folder,
        )
    )
    return 0

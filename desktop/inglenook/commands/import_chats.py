"""`inglenook import`: takes in the chats of ChatGPT, Claude, Open WebUI or the Ollama app."""

import sys
from argparse import Namespace

from inglenook.commands.advice import printable
from inglenook.commands.progress_lines import progress_lines
from inglenook.common.paths import Home
from inglenook.engine import Engine
from inglenook.transfer.claude_downloads import with_chats_first


async def run(home: Home, arguments: Namespace) -> int:
    files = with_chats_first(arguments.files)
    async with Engine(home) as engine:
        report = await engine.transfer.import_chats(files, progress_lines())
    if report.skipped:
        print(printable(report.details), file=sys.stderr)
    print(report)
    return 0

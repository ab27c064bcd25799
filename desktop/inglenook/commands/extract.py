"""`inglenook extract`: one spreadsheet from many files. No chat is kept."""

import asyncio
import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from inglenook.answering.file_table.layouts import for_a_spreadsheet
from inglenook.commands.advice import printable
from inglenook.commands.progress_lines import indexing_lines
from inglenook.common.errors import InglenookError
from inglenook.common.paths import Home
from inglenook.common.progress import Countdown
from inglenook.common.translation import english, tr, tr_n
from inglenook.documents.folders import listed
from inglenook.engine import Engine
from inglenook.store.records import MAX_ATTACHMENTS
from inglenook.transfer import spreadsheets


async def run(home: Home, arguments: Namespace) -> int:
    out = arguments.out
    if out.suffix.lower() not in spreadsheets.ENDINGS:
        raise InglenookError(tr("Give --out a name that ends in .csv or .xlsx."))
    if missing := [path for path in arguments.files if not path.exists()]:
        raise InglenookError(
            tr("There is no file or folder named “{missing}”.", missing=missing[0])
        )
    if any(_is_same(path, out) for path in arguments.files):
        raise InglenookError(
            tr("Give --out another name. “{name}” is one of the files to read.", name=out.name)
        )
    if not out.resolve().parent.is_dir():
        raise InglenookError(
            tr("Make the folder “{parent}” first, or give --out another place.", parent=out.parent)
        )
    found, left_out = await asyncio.to_thread(listed, arguments.files, MAX_ATTACHMENTS)
    # The last run may have left its table in the folder.
    if not (files := [(name, path) for name, path in found if not _is_same(path, out)]):
        raise InglenookError(tr("There is no file to read."))
    tell, countdown, done = indexing_lines(), Countdown(0, len(files)), 0
    async with Engine(home) as engine:
        await engine.gateway.refresh()
        snapshot = engine.scopes.read(None)
        snapshot = replace(snapshot, model=arguments.model or snapshot.model)
        async for table in engine.file_tables.extract(files, arguments.columns, snapshot):
            # After each file, so that no row is lost however this ends.
            sheet = for_a_spreadsheet(table)
            sheet = replace(sheet, columns=tuple(map(english, sheet.columns)))  # for programs
            await asyncio.to_thread(spreadsheets.save, sheet, out)
            tell(countdown.with_time_left(table.title, done := done + 1))
    notes = [f"{row.name}: {row.note}" for row in table.rows if row.note]
    for line in (*left_out, *dict.fromkeys(notes), *table.totals):
        print(f"inglenook: {printable(line)}", file=sys.stderr)
    print(
        printable(
            tr_n(
                "Wrote {count:,} row to {out}.",
                "Wrote {count:,} rows to {out}.",
                len(table.rows),
                out=out,
            )
        )
    )
    return 0


def _is_same(path: Path, other: Path) -> bool:
    return path.exists() and other.exists() and path.samefile(other)

"""Exporting and printing chats, as jobs."""

import asyncio
from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from inglenook.common.progress import OnProgress, Progress, counted
from inglenook.store.records import Thread
from inglenook.transfer.chat_page import ChatPage
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.bridge.jobs import Ending, Job
from inglenook.ui.export.writers import Texts, write_html, write_pages, write_pdf

FORMATS = {"PDF": ".pdf", "Web page": ".html", "Markdown": ".md"}


def export_chats(
    client: EngineClient, paths: Mapping[Thread, Path], kind: str, *, other_versions: bool
) -> None:
    """`kind` is one of FORMATS."""
    first = next(iter(paths.values()))
    what = counted(len(paths), "chat") if len(paths) > 1 else first.name

    async def export(tell: OnProgress) -> None:
        for done, (thread, path) in enumerate(paths.items()):
            tell(Progress(f"Exporting {what}", done, len(paths) * (len(paths) > 1), in_bytes=False))
            if kind == "Markdown":
                await client.call(ENGINE.transfer.export_chat, thread.id, path, other_versions)
            else:
                write = write_pdf if kind == "PDF" else write_html
                await asyncio.to_thread(
                    write, path, *await _set_out(client, thread, other_versions)
                )

    ending = Ending(f"Exported {what}.", place=first.parent, passing=True)
    job = Job(
        f"Exporting {what}", lambda tell: asyncio.ensure_future(export(tell)), lambda _: ending
    )
    client.transfers.add(job)


def print_chat(
    window: QWidget, client: EngineClient, thread: Thread, *, other_versions: bool
) -> None:
    from PySide6.QtPrintSupport import QPrintDialog, QPrinter

    async def send() -> None:
        await asyncio.to_thread(
            write_pages, printer, *await _set_out(client, thread, other_versions)
        )

    printer = QPrinter(QPrinter.PrinterMode.HighResolution)
    printer.setDocName("Chat" if thread.temporary else thread.title)
    ending = Ending("Sent to the printer.", passing=True)
    job = Job(
        "Printing", lambda _: asyncio.ensure_future(send()), lambda _: ending, stoppable=False
    )
    dialog = QPrintDialog(printer, window)
    dialog.setWindowModality(Qt.WindowModality.WindowModal)
    dialog.finished.connect(lambda is_accepted: client.transfers.add(job) if is_accepted else None)
    dialog.finished.connect(dialog.deleteLater)
    dialog.show()


async def _set_out(
    client: EngineClient, thread: Thread, other_versions: bool
) -> tuple[ChatPage, Texts]:
    page = await client.call(ENGINE.transfer.for_page, thread.id, other_versions)
    return page, await client.typesetter.finished([each.message for each in page.sections])

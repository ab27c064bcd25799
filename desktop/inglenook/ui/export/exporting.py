"""Exporting and printing chats, as jobs."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from inglenook.common.progress import OnProgress, Progress
from inglenook.common.translation import tr, tr_n
from inglenook.store.records import Thread
from inglenook.transfer.chat_page import ChatPage
from inglenook.transfer.page_blocks import Block, blocks_of
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.bridge.jobs import Ending, Job
from inglenook.ui.export.writers import write_html, write_pages, write_pdf, write_word

FORMATS = {".pdf": "PDF", ".docx": "Word", ".html": tr("Web page"), ".md": "Markdown"}
GetPage = Callable[[], Awaitable[ChatPage]]
_WRITERS = {".pdf": write_pdf, ".docx": write_word, ".html": write_html}


def export_chats(
    client: EngineClient, paths: Mapping[Thread, Path], ending: str, *, other_versions: bool
) -> None:
    """`ending` is one of FORMATS."""
    first = next(iter(paths.values()))
    doing, did = tr("Exporting {name}", name=first.name), tr("Exported {name}.", name=first.name)
    if len(paths) > 1:
        doing = tr_n("Exporting {count:,} chat", "Exporting {count:,} chats", len(paths))
        did = tr_n("Exported {count:,} chat.", "Exported {count:,} chats.", len(paths))

    async def export(tell: OnProgress) -> None:
        for done, (thread, path) in enumerate(paths.items()):
            tell(Progress(doing, done, len(paths) * (len(paths) > 1), in_bytes=False))
            page = await client.call(ENGINE.transfer.page_of_chat, thread.id, other_versions)
            await _write(client, page, path, ending)

    done = Ending(did, place=first.parent, passing=True)
    job = Job(doing, lambda tell: asyncio.ensure_future(export(tell)), lambda _: done)
    client.transfers.add(job)


def save_page(client: EngineClient, get_page: GetPage, ending: str, path: Path) -> None:
    async def save() -> None:
        await _write(client, await get_page(), path, ending)

    done = Ending(tr("Saved {name}.", name=path.name), place=path.parent, passing=True)
    job = Job(
        tr("Saving {name}", name=path.name), lambda _: asyncio.ensure_future(save()), lambda _: done
    )
    client.transfers.add(job)


async def _write(client: EngineClient, page: ChatPage, path: Path, ending: str) -> None:
    if write := _WRITERS.get(ending):
        await asyncio.to_thread(write, path, page.thread.title, await _set_out(client, page))
    else:
        await client.call(ENGINE.transfer.write_markdown, path, page)


def print_chat(
    window: QWidget, client: EngineClient, thread: Thread, *, other_versions: bool
) -> None:
    from PySide6.QtPrintSupport import QPrintDialog, QPrinter

    async def send() -> None:
        page = await client.call(ENGINE.transfer.page_of_chat, thread.id, other_versions)
        await asyncio.to_thread(write_pages, printer, thread.title, await _set_out(client, page))

    printer = QPrinter(QPrinter.PrinterMode.HighResolution)
    printer.setDocName(tr("Chat") if thread.temporary else thread.title)
    ending = Ending(tr("Sent to the printer."), passing=True)
    job = Job(
        tr("Printing"), lambda _: asyncio.ensure_future(send()), lambda _: ending, stoppable=False
    )
    dialog = QPrintDialog(printer, window)
    dialog.setWindowModality(Qt.WindowModality.WindowModal)
    dialog.finished.connect(lambda is_accepted: client.transfers.add(job) if is_accepted else None)
    dialog.finished.connect(dialog.deleteLater)
    dialog.show()


async def _set_out(client: EngineClient, page: ChatPage) -> Iterator[Block]:
    """The work is done as they are taken, on the worker."""
    return blocks_of(page, await client.typesetter.finished([s.message for s in page.sections]))

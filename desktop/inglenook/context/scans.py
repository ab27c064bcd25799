"""The words of a document's scanned pages, read by a model that sees and kept with the document."""

import asyncio
from collections.abc import AsyncIterator

from inglenook.common.errors import InglenookError
from inglenook.common.phrases import Say
from inglenook.common.progress import Countdown
from inglenook.context.source import Context, ContextRequest, Helper
from inglenook.documents.pages import scanned_pages, with_page_read
from inglenook.documents.stored import text_of
from inglenook.documents.stored_documents import page_picture
from inglenook.store.blobs import Blobs, Rendition
from inglenook.store.parts import Step
from inglenook.store.records import Attachment, Kind

_PAGE_TOKENS_READ = 1000
_INSTRUCTION = "What is written on this page? Give all of its words exactly, and nothing else."


async def scans_read(request: ContextRequest) -> AsyncIterator[Context]:
    blobs = request.store.blobs
    for item in request.question.of_kind(Kind.TEXT):
        text = await asyncio.to_thread(text_of, blobs, item) or ""
        if not (pages := await asyncio.to_thread(scanned_pages, text)):
            continue
        try:
            vision = request.work.vision()
        except InglenookError as error:
            if len(pages) * 2 > text.count("[p. "):
                raise error.with_cause(f"“{item.name}” is a scan.") from error
            which = Say.WHICH_PAGES(pages=pages, why=str(error))
            yield Context(step=Step(Say.SCANS_UNREAD(name=item.name), which))
            continue
        seconds = vision.seconds_for(_PAGE_TOKENS_READ, _cap(vision) // 3) * len(pages)
        await request.work.begin(Say.READING_SCANS(name=item.name), len(pages), seconds)
        name, read = vision.model.name, []
        countdown = Countdown(0, len(pages))
        for number, page in enumerate(pages, start=1):
            left = countdown.left(number - 1)
            request.work.doing(f"{name} is reading scan {number} of {len(pages)}{left}")
            words = await _read_page(vision, blobs, item, page)
            read.append(f"[p. {page}]\n{words}")
            text = with_page_read(text, page, words)
            blobs.write(item.digest, Rendition.TEXT, text.encode())  # Stop loses no page
        yield Context(
            step=Step(Say.READ_SCANS(model=name, name=item.name), "\n\n".join(read), name)
        )


async def _read_page(vision: Helper, blobs: Blobs, item: Attachment, page: int) -> str:
    def draw() -> bytes:
        from inglenook.media.pictures import prepare_picture

        return prepare_picture(page_picture(blobs, item, page), item.name).for_model

    words = await vision.ask(_INSTRUCTION, _cap(vision), await asyncio.to_thread(draw))
    return words or "[nothing could be read on this page]"


def _cap(vision: Helper) -> int:
    return min(vision.context_length // 3, vision.model.trust.most_scanned_page_tokens)

"""Waits for the text of scans. The pages that OCR cannot read go to a model that sees."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

from inglenook.common.errors import InglenookError
from inglenook.common.phrases import Say
from inglenook.common.progress import Countdown
from inglenook.common.translation import tr
from inglenook.context.source import EARLIER_DOCUMENTS, Context, ContextRequest, Helper
from inglenook.documents.ocr.reader import OcrReader
from inglenook.documents.pages import (
    UNREADABLE,
    beside_the_scan,
    pages_of,
    scanned_pages,
    with_pages,
)
from inglenook.documents.stored import text_of
from inglenook.store.blobs import Blobs, Rendition
from inglenook.store.parts import Step
from inglenook.store.records import Attachment, Kind

_PAGE_TOKENS_READ = 1000
_FEW_PAGES = 15  # of an earlier document: more are left to the background
_INSTRUCTION = "What is written on this page? Give all of its words exactly, and nothing else."


async def scans_read(ocr: OcrReader, request: ContextRequest) -> AsyncIterator[Context]:
    store, own = request.store, request.question.of_kind(Kind.TEXT)
    earlier = store.messages.attachments_up_to(request.question.id, [Kind.TEXT], EARLIER_DOCUMENTS)
    for item in dict.fromkeys([*earlier, *own]):
        pages = await asyncio.to_thread(_unread, store.blobs, item)
        if not pages or (item not in own and len(pages) > _FEW_PAGES):
            continue
        await ocr.read(store.blobs, item, request.work.doing)
        left = await asyncio.to_thread(_unread, store.blobs, item)
        if item not in own:
            yield Context()  # the prompt may have changed
            continue
        if read := len(pages) - len(left):
            yield Context(step=Step(Say.READ_PRINT(count=read, name=item.name), Say.MAY_MISREAD()))
        if left:
            yield Context(step=await _read_by_a_model(ocr, request, item, left))


def _unread(blobs: Blobs, item: Attachment) -> list[int]:
    with suppress(InglenookError):  # such as a locked file, which is told of elsewhere
        return scanned_pages(text_of(blobs, item) or "")
    return []


async def _read_by_a_model(
    ocr: OcrReader, request: ContextRequest, item: Attachment, pages: list[int]
) -> Step:
    blobs = request.store.blobs
    text = await asyncio.to_thread(text_of, blobs, item) or ""
    known = {number: beside_the_scan(page) for number, page in pages_of(text).items()}
    try:
        vision = request.work.vision()
    except InglenookError as error:
        if 2 * sum(UNREADABLE not in known[page] for page in pages) > len(known):
            raise error.with_cause(Say.ILLEGIBLE(name=item.name)) from error
        which = Say.WHICH_PAGES(pages=pages, why=str(error))
        return Step(Say.SCANS_UNREAD(name=item.name), which)
    seconds = vision.seconds_for(_PAGE_TOKENS_READ, _cap(vision) // 3) * len(pages)
    await request.work.begin(Say.READING_SCANS(name=item.name), len(pages), seconds)
    name, read, countdown = vision.model.name, [], Countdown(0, len(pages))
    for done, page in enumerate(pages):
        step = tr(
            "{name} is reading scan {done} of {count}", name=name, done=done + 1, count=len(pages)
        )
        request.work.doing(countdown.with_time_left(step, done))
        words = await words_seen(ocr, vision, blobs, item, page)
        read.append(f"[p. {page}]\n{words}")
        stamp = "" if UNREADABLE in known[page] else known[page]
        text = with_pages(text, {page: f"{words}\n{stamp}".strip()})
        blobs.write(item.digest, Rendition.TEXT, text.encode())  # Stop loses no page
    return Step(Say.READ_SCANS(model=name, name=item.name), "\n\n".join(read), name)


async def words_seen(
    ocr: OcrReader, vision: Helper, blobs: Blobs, item: Attachment, page: int
) -> str:
    printed = await ocr.print_on(blobs, item, page)

    def bands() -> list[bytes]:
        from inglenook.documents.ocr.originals import page_in_detail
        from inglenook.media.ocr.bands import bands_of
        from inglenook.media.pictures import for_model

        picture, pixels = page_in_detail(blobs, item, page), vision.model.family.pixels_seen
        return [for_model(band) for band in bands_of(picture, printed, pixels)]

    cap, pictures = _cap(vision), await asyncio.to_thread(bands)
    words = [await vision.ask(_INSTRUCTION, cap, band) for band in pictures]
    return "\n".join(filter(None, words)) or "[nothing could be read on this page]"


def _cap(vision: Helper) -> int:
    return min(vision.context_length // 3, vision.model.trust.most_scanned_page_tokens)

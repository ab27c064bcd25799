"""The whole text of a file of any kind, for work that goes through files one by one."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from inglenook.common.errors import InglenookError
from inglenook.common.phrases import Say
from inglenook.common.progress import Wait
from inglenook.context.scans import words_seen
from inglenook.context.source import Helper
from inglenook.documents.about import as_its_kind
from inglenook.documents.ocr.reader import OcrReader
from inglenook.documents.pages import SCANNED, has_words, scanned_pages, with_pages
from inglenook.documents.stored import text_of
from inglenook.documents.stored_documents import read_again_if_old
from inglenook.media.audio.transcriber import Transcriber
from inglenook.spaces.media import MediaReader
from inglenook.store.blobs import Blobs
from inglenook.store.records import Attachment, Kind


class TextRead(NamedTuple):
    text: str
    note: str = ""
    is_stored: bool = True  # so that a place in it can be shown


async def text_read(
    ocr: OcrReader,
    transcriber: Transcriber,
    blobs: Blobs,
    file: Attachment,
    vision: Callable[[], Helper],
) -> TextRead:
    """Raises an InglenookError that says why there is none."""
    file = await asyncio.to_thread(as_its_kind, blobs, file)
    if file.kind is Kind.TEXT:
        await asyncio.to_thread(read_again_if_old, blobs, file)
    await (media := MediaReader(blobs, ocr, transcriber)).read([file], Wait())
    text = await asyncio.to_thread(text_of, blobs, file) or ""
    if problem := text if file.is_stand_in else media.problems.get(file.digest):
        raise InglenookError(problem)
    is_a_picture_unread = file.kind is Kind.PICTURE and text.startswith(SCANNED)
    if not (pages := [1] if is_a_picture_unread else scanned_pages(text)):
        if not has_words(text):
            raise InglenookError(Say.NO_TEXT_IN_IT())
        return TextRead(text)
    with suppress(InglenookError):
        # A very small model would make up what it cannot read.
        if not (helper := vision()).model.trust.is_last_resort:
            seen = {page: await words_seen(ocr, helper, blobs, file, page) for page in pages}
            text = seen[1] if is_a_picture_unread else with_pages(text, seen)
            return TextRead(text, Say.SEEN_BY(model=helper.model.name), is_stored=False)
    if not has_words(text):
        raise InglenookError(Say.ILLEGIBLE(name=file.name))
    return TextRead(text, Say.PARTLY_ILLEGIBLE())

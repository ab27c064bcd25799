"""The text in the question's pictures, so that a model copies figures and does not guess them."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator, Sequence

from inglenook.common.errors import InglenookError
from inglenook.common.phrases import Say
from inglenook.common.translation import tr
from inglenook.context.scans import words_seen
from inglenook.context.source import Context, ContextRequest
from inglenook.documents.ocr.reader import OcrReader
from inglenook.documents.pages import SCANNED
from inglenook.documents.stored import text_of, words_in_picture
from inglenook.store.blobs import Blobs, Rendition
from inglenook.store.blocks import Block, BlockKind
from inglenook.store.parts import Step
from inglenook.store.records import Attachment

_MOST_TOKENS = 4000
_NO_ROOM = "(There is no room for the rest of its text.)"


async def picture_text(ocr: OcrReader, request: ContextRequest) -> AsyncIterator[Context]:
    blobs, pictures = request.store.blobs, request.question.pictures
    for picture in pictures:
        if (text_of(blobs, picture) or "").startswith(SCANNED):
            yield Context(step=await _read_by_a_model(ocr, request, picture))
    blocks = blocks_for(blobs, pictures, request.room, request.work.helper.count)
    for block in await asyncio.to_thread(list, blocks):
        say = Say.READ_SOME_TEXT_IN if block.text.endswith(_NO_ROOM) else Say.READ_TEXT_IN
        words = block.text.partition("\n")[2].rpartition("\n")[0]
        yield Context(block, step=Step(say(name=block.source), words))


def blocks_for(
    blobs: Blobs, pictures: Sequence[Attachment], room: int, count: Callable[[str], int]
) -> Iterator[Block]:
    """It blocks."""
    texts = {each: text for each in pictures if (text := words_in_picture(blobs, each))}
    for picture, text in texts.items():
        most = min(room // 2, _MOST_TOKENS) // len(texts)
        end = "[end]"
        if (size := count(text)) > most:
            text, end = text[: len(text) * max(most, 0) // size].rpartition("\n")[0], _NO_ROOM
        whole = f"[text in the image: {picture.name}]\n{text}\n{end}"
        yield Block(BlockKind.PICTURE_TEXT, whole, picture.name, keys=(picture.digest,))


async def _read_by_a_model(
    ocr: OcrReader, request: ContextRequest, picture: Attachment
) -> Step | None:
    """Only if its print is too small for a model to read in the whole picture."""
    from inglenook.media.ocr.bands import count_of_bands

    blobs = request.store.blobs
    try:
        vision = request.work.vision()
    except InglenookError as error:
        if not words_in_picture(blobs, picture):
            raise error.with_cause(Say.ILLEGIBLE(name=picture.name)) from error
        return Step(Say.PARTLY_LEGIBLE(name=picture.name), str(error))
    if count_of_bands(await ocr.print_on(blobs, picture, 1), vision.model.family.pixels_seen) == 1:
        return None
    request.work.doing(tr("{model} is reading {name}", model=vision.model.name, name=picture.name))
    words = await words_seen(ocr, vision, blobs, picture, 1)
    blobs.write(picture.digest, Rendition.TEXT, words.encode())
    name = vision.model.name
    return Step(Say.READ_SMALL_PRINT(model=name, name=picture.name), words, name)

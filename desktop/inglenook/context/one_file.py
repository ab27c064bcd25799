"""What one file says on a request. Plans and questions about every file share this step."""

import asyncio
from dataclasses import replace
from typing import NamedTuple

from inglenook.common.errors import InglenookError
from inglenook.common.intent import Intent
from inglenook.common.translation import tr
from inglenook.context.source import ContextRequest, Source, key_of
from inglenook.documents.stored import text_of
from inglenook.search.passages import Excerpt
from inglenook.search.quoting import quote
from inglenook.store.blobs import Rendition
from inglenook.store.parts import Passage, text_parts
from inglenook.store.records import Attachment
from inglenook.store.rows.notes import Note

BRIEF_TOKENS = 150  # a text this short is passed on as it is: a note would save nothing
PASSAGE_ROOM = 1200  # tokens: one fact is sought, and each passage takes time to read
_NOTE_TOKENS, _QUOTED_TOKENS, _MOST_BYTES_IN_A_TOKEN = 300, 400, 10
_READ = (
    "{text}\n\n{wanted}\nAnswer that from {name} alone, briefly, with its exact names and numbers. "
    "If it does not say, tell me so."
)


class NoMatchError(InglenookError):
    pass


class Gleaning(NamedTuple):
    read: list[Excerpt]
    some: str  # says how much of the file that is, unless it is all
    note: str = ""
    quoted: str = ""  # empty if what was read is short enough to pass on


async def glean(
    request: ContextRequest, file: Attachment, wanted: str, room: int, passages: Source
) -> Gleaning:
    """In `room` tokens. Of a file that is too long, `passages` finds what is read."""
    read, some = await asyncio.to_thread(_whole, request, file), ""
    if not read:
        read, some = await _found(request, file, wanted, passages)
    helper, text = request.work.helper, "\n\n".join(map(str, read))
    if helper.count(text) <= min(room, BRIEF_TOKENS):
        return Gleaning(read, some)
    asked = _READ.format(text=text, wanted=wanted, name=file.name)
    reading, cap = key_of(f"{helper.model.name} {asked}"), min(room // 2, _NOTE_TOKENS)
    if kept := request.store.notes.of(reading):
        note = kept[0].text
    else:
        note = await helper.ask(asked, cap)
        request.store.notes.add(request.thread.id, reading, Note(0, 1, note))
    # A small model's note may miss the point, so the file's own words always go with it.
    words, left = "\n\n".join(each.text for each in read), room - helper.count(note)
    quoted = await asyncio.to_thread(
        quote, words, f"{wanted}\n{note}", min(left, _QUOTED_TOKENS), helper.count
    )
    return Gleaning(read, some, note, quoted)


def _whole(request: ContextRequest, file: Attachment) -> list[Excerpt]:
    """Empty if it is too long for the model. It blocks."""
    blobs, room = request.store.blobs, request.room * 2 // 3
    if blobs.size(file.digest, Rendition.TEXT) > room * _MOST_BYTES_IN_A_TOKEN:
        return []
    if (text := text_of(blobs, file)) is None:
        raise InglenookError(tr("{name} has not been transcribed.", name=file.name))
    if request.work.helper.count(text) > room:
        return []
    return [Excerpt(file.name, "all of it", text, Passage(file.digest, 0, len(text)))]


async def _found(
    request: ContextRequest, file: Attachment, wanted: str, passages: Source
) -> tuple[list[Excerpt], str]:
    """As if it were a new chat's first question, with that one file attached."""
    asked = replace(request.question, parts=text_parts(wanted), attachments=(file,))
    alone = replace(
        request,
        history=replace(request.history, messages=(asked,), summary="", piles={}),
        intent=Intent(wants_all_read=request.intent.wants_all_read),
        room=min(request.room, PASSAGE_ROOM),
        documents_left_out=True,
        only_attached=True,
    )
    found = [each async for each in passages(alone)]
    if not (found and (step := found[0].step) and step.citations):
        raise NoMatchError(tr("No passage of {name} matched.", name=file.name))
    blocks = [(block, Passage.at(block.keys[0])) for block in found[0].blocks if block.mark]
    read = [Excerpt(each.source, each.place, each.words, at) for each, at in blocks if at]
    return read, step.title.figures.get("some", step.title)

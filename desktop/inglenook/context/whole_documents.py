"""Reading all of a long document: notes on each part, and notes on those until they fit."""

import asyncio
from collections.abc import Sequence

from inglenook.common.phrases import Say
from inglenook.common.stored_names import shown_place
from inglenook.common.translation import tr
from inglenook.context.citing import cited
from inglenook.context.counts import counts
from inglenook.context.notes import MOST_IN_A_NOTE, NoteTaker, sought_in
from inglenook.context.source import Context, ContextRequest
from inglenook.search.passages import Excerpt
from inglenook.search.places.finding import whole
from inglenook.store.records import Attachment

_NOTES = "Notes on the whole of what I attached, made part by part."
_OF_A_PART = "Notes on the whole of the part of my files that I ask about."
_MOST_NAMED = 5


async def read_through(
    request: ContextRequest, files: Sequence[Attachment], room: int, part: Sequence[Excerpt] = ()
) -> Context | None:
    """All of them, or all of a `part`. None if they have no text."""
    request.work.doing(tr("Looking through your files"))
    if not (excerpts := part or await asyncio.to_thread(whole, request.store.blobs, files)):
        return None
    helper, sources = request.work.helper, list(dict.fromkeys(each.source for each in excerpts))
    names = sources if len(sources) <= _MOST_NAMED else [Say.FILES(count=len(sources))]
    if part and len(sources) == 1:
        first, last = shown_place(part[0].place), shown_place(part[-1].place)
        names = [Say.PART_OF_FILE(name=sources[0], first=first, last=last)]
    sought = await asyncio.to_thread(sought_in, request.question.content, excerpts)
    reader = NoteTaker(request, sought, max(min(room // 2, MOST_IN_A_NOTE), 16))
    work, (parts, tokens) = Say.READING_ALL(names=names), await reader.left_to_read(excerpts)
    await request.work.begin(work, parts, helper.seconds_for(tokens, parts * reader.cap // 2))
    notes = await reader.notes_on(excerpts, work)
    kept, more = await reader.condensed(notes, room)
    title, heading = (
        Say.READ_ALL(names=names, steps=len(notes) + more),
        _OF_A_PART if part else _NOTES,
    )
    found = await asyncio.to_thread(cited, request, files, kept, heading, title, helper.model.name)
    counted = [] if part else await asyncio.to_thread(counts, request.store.blobs, files)
    return Context(*found.blocks, *counted, step=found.step)

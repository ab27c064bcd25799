"""What a model is told of a chat's tables: how to query them, or else their exact figures."""

import asyncio
import re
from collections.abc import AsyncIterator
from itertools import pairwise

from inglenook.context.source import Context, ContextRequest
from inglenook.errors import InglenookError
from inglenook.media.documents.tables import is_table
from inglenook.progress import counted
from inglenook.store.blobs import Rendition
from inglenook.store.parts import Step
from inglenook.store.records import Attachment, Kind
from inglenook.tools.tables import TableQuery, jobs
from inglenook.tools.tables.files import MAX_DESCRIBED, attached, bearing_on, in_space
from inglenook.tools.tables.process import TableProcess

_QUERY = f"To answer from a table, call {TableQuery.name} with SQL."
_USE_FIGURES = "Use these figures, and do not add up rows yourself."
_UNSEEN = "You have not seen every row. If these figures do not answer my question, say so."
_NO_ROOM = "(There is no room for the rest of this.)"
_REFUSED = "{} could not be read as a table, so give no totals of it."
_MOST_TOKENS = 3000
_SAMPLE_BYTES, _DIGITS_IN_FIGURES = 8000, 0.08


async def descriptions(request: ContextRequest) -> AsyncIterator[Context]:
    store = request.store
    asked = store.messages.get(request.question.id) or request.question  # not a step's stand-in
    own, shared = attached(store, asked), in_space(store, request.thread.space_id)
    if request.scripted or not (files := await _wanted(request, own, shared)):
        return
    found, can_query = list[jobs.Described](), TableQuery.name in request.tools
    told = "\n\n".join(message.context for message in request.history.messages)
    for file in files:
        request.on_progress(f"Reading {file.name} as a table")
        try:
            async with TableProcess.of(store.blobs, request.thread.id) as process:
                found += _new(
                    await process.load(jobs.describe, [*own, *shared], file, can_query), told
                )
        except InglenookError as error:
            text = f"({_REFUSED.format(file.name)} {error})"
            if text not in told:
                yield Context(text, Step(f"Could not calculate with {file.name}: {error}", text))
    room = min(request.room // 2, _MOST_TOKENS)
    for number, table in enumerate(found):
        text = _cut(table.text, room // (len(found) - number), request)
        room -= request.helper.count(text)
        title = f"Read {table.source} as a table of {counted(table.rows, 'row')}"
        step = Step(". ".join([title, " ".join(table.notes)]).strip(". ")[:300], text)
        yield Context(text, step)
    if found:
        yield Context(_instruction(request, files))


def is_queried(document: Attachment, request: ContextRequest) -> bool:
    """Shown some rows of figures, a model would add those up instead. Words are still searched."""
    if not (TableQuery.name in request.tools and is_table(document.name)):
        return False
    contexts = (request.context, *(message.context for message in request.history.messages))
    if any(_REFUSED.format(document.name) in each for each in contexts):
        return False
    if (file := request.store.blobs.open(document.digest, Rendition.TEXT)) is None:
        return False
    with file:
        start = file.read(_SAMPLE_BYTES)
    return len(re.findall(rb"\d", start)) > len(start) * _DIGITS_IN_FIGURES


async def _wanted(
    request: ContextRequest, own: list[Attachment], shared: list[Attachment]
) -> list[Attachment]:
    """The question's own, and of the others all if they are few, or else those that bear on it."""
    asked = [file for file in request.question.of_kind(Kind.TEXT) if is_table(file.name)]
    if request.only_attached:
        return asked
    for others in ([file for file in own if file not in asked], shared):
        is_about_own = others is shared and (own or TableQuery.name not in request.tools)
        if others and (len(others) > MAX_DESCRIBED or is_about_own):
            question, blobs = request.question.content, request.store.blobs
            others = await asyncio.to_thread(bearing_on, question, others, blobs)
        asked += others
    return list(dict.fromkeys(asked))


def _new(tables: list[jobs.Described], told: str) -> list[jobs.Described]:
    """Those that the model has not been told of, whole or in part."""
    cut_before = [block.removesuffix(_NO_ROOM) for block in told.split("\n\n") if _NO_ROOM in block]
    return [t for t in tables if t.text not in told and not t.text.startswith(tuple(cut_before))]


def _cut(text: str, tokens: int, request: ContextRequest) -> str:
    """At the end of a line, or else of a word, since a number cut short would mislead."""
    if (size := request.helper.count(text)) <= tokens:
        return text
    kept = text[: max(len(text) * tokens // size, 100)]
    return kept[: (kept.rfind("\n") if "\n" in kept else kept.rfind(" ")) + 1] + _NO_ROOM


def _instruction(request: ContextRequest, files: list[Attachment]) -> str:
    if TableQuery.name in request.tools:
        return _QUERY
    seen = set(() if request.documents_left_out else request.question.attachments)
    for message, answer in pairwise(request.history.messages):
        seen.update(() if answer.documents_left_out else message.attachments)
    return _USE_FIGURES if seen.issuperset(files) else f"{_USE_FIGURES} {_UNSEEN}"

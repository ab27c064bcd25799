"""What a model is told of a chat's tables: how to query them, or else their exact figures."""

import asyncio
import re
from collections.abc import AsyncIterator
from itertools import pairwise

from inglenook.common.errors import InglenookError
from inglenook.common.intent import Job
from inglenook.common.phrases import Say
from inglenook.common.stored_names import shown_source
from inglenook.common.translation import english, tr
from inglenook.context.source import Context, ContextRequest, key_of
from inglenook.documents.tables import is_table
from inglenook.store.blobs import Rendition
from inglenook.store.blocks import Block, BlockKind, instruction
from inglenook.store.parts import Step
from inglenook.store.records import Attachment, Kind
from inglenook.tools.tables import jobs
from inglenook.tools.tables.files import MAX_DESCRIBED, attached, bearing_on, in_space
from inglenook.tools.tables.process import TableProcess

_QUERY = "To answer from a table, call {} with SQL."
_USE_FIGURES = "Use these figures, and do not add up rows yourself."
_QUERY_DOCUMENT = "To add up, count or rank the rows of these tables, call {} with SQL."
_USE_DOCUMENTS_FIGURES = "If I ask for a sum of one of these tables, use these figures."
_UNSEEN = "You have not seen every row. If these figures do not answer my question, say so."
_NO_ROOM = "(There is no room for the rest of this.)"
_REFUSED = "{} could not be read as a table, so give no totals of it."
_MOST_TOKENS, _MOST_FOR_DOCUMENTS = 3000, 1000
_SAMPLE_BYTES, _DIGITS_IN_FIGURES = 8000, 0.08


async def descriptions(request: ContextRequest) -> AsyncIterator[Context]:
    store = request.store
    asked = store.messages.get(request.question.id) or request.question  # not a step's stand-in
    own, shared = attached(store, asked), in_space(store, request.thread)
    if BlockKind.TABLE in request.withheld or not (files := await _wanted(request, own, shared)):
        return
    found, can_query = list[jobs.Described](), Job.QUERY_TABLES in request.tools
    for file in files:
        request.work.doing(tr("Reading {name} as a table", name=file.name))
        try:
            async with TableProcess.of(store.blobs, request.thread.id) as process:
                found += await process.load(
                    jobs.describe, [*own, *shared], file, can_query, request.question.content
                )
        except InglenookError as error:
            if is_table(file.name) and file.digest not in request.told(BlockKind.NO_TABLE):
                text = f"({_REFUSED.format(file.name)} {english(error)})"
                step = Step(Say.NO_TABLE(name=file.name, why=str(error)), str(error))
                yield Context(Block(BlockKind.NO_TABLE, text, keys=(file.digest,)), step=step)
    found = [table for table in found if key_of(table.text) not in request.told(BlockKind.TABLE)]
    sheets = [file for file in files if is_table(file.name)]
    # A document's words need the room more than its tables do.
    room = (
        min(request.room // 2, _MOST_TOKENS)
        if sheets
        else min(request.room // 5, _MOST_FOR_DOCUMENTS)
    )
    for number, table in enumerate(found):
        text = _cut(table.text, room // (len(found) - number), request)
        room -= request.work.helper.count(text)
        say = Say.READ_TABLE_WITH_NOTES if table.notes else Say.READ_TABLE
        title = say(name=shown_source(table.source), rows=table.rows, notes=table.notes)
        step = Step(title, Say.PARAGRAPHS(texts=[*table.notes, Say.MODEL_WAS_GIVEN(), text]))
        yield Context(
            Block(BlockKind.TABLE, text, table.source, keys=(key_of(table.text),)), step=step
        )
    if found:
        yield Context(instruction(_instruction(request, sheets)))


def is_queried(document: Attachment, request: ContextRequest) -> bool:
    """Shown some rows of figures, a model would add those up instead. Words are still searched."""
    if not (Job.QUERY_TABLES in request.tools and is_table(document.name)):
        return False
    if document.digest in request.told(BlockKind.NO_TABLE):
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
    asked = [
        file for file in request.question.of_kind(Kind.TEXT) if file in own or is_table(file.name)
    ]
    if request.only_attached:
        return asked
    sheets = [file for file in shared if is_table(file.name)]
    documents = [file for file in shared if not is_table(file.name)]
    for others in ([file for file in own if file not in asked], sheets, documents):
        is_about_own = others is sheets and (own or Job.QUERY_TABLES not in request.tools)
        if others and (len(others) > MAX_DESCRIBED or is_about_own or others is documents):
            question, blobs = request.question.content, request.store.blobs
            others = await asyncio.to_thread(bearing_on, question, others, blobs)
        asked += others
    return list(dict.fromkeys(asked))


def _cut(text: str, tokens: int, request: ContextRequest) -> str:
    """At the end of a line, or else of a word, since a number cut short would mislead."""
    if (size := request.work.helper.count(text)) <= tokens:
        return text
    kept = text[: max(len(text) * tokens // size, 100)]
    return kept[: (kept.rfind("\n") if "\n" in kept else kept.rfind(" ")) + 1] + _NO_ROOM


def _instruction(request: ContextRequest, sheets: list[Attachment]) -> str:
    if tool := request.tools.get(Job.QUERY_TABLES):
        return (_QUERY if sheets else _QUERY_DOCUMENT).format(tool.name)
    if not sheets:
        return _USE_DOCUMENTS_FIGURES
    seen = set(() if request.documents_left_out else request.question.attachments)
    for message, answer in pairwise(request.history.messages):
        seen.update(() if answer.documents_left_out else message.attachments)
    return _USE_FIGURES if seen.issuperset(sheets) else f"{_USE_FIGURES} {_UNSEEN}"

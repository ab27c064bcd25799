"""Passages of the chat's documents that are too long to send whole, and of its Space's files."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from itertools import pairwise

from inglenook.common.phrases import Phrase, Say
from inglenook.common.progress import Wait
from inglenook.common.translation import english
from inglenook.context import tables
from inglenook.context.every_file import every_file
from inglenook.context.file_names import is_named, named_among
from inglenook.context.named_places import named_in, no_entry, of_a_place
from inglenook.context.searching import ONLY_SOME, asks, find, fitting, room_for_passages, sent
from inglenook.context.source import EARLIER_DOCUMENTS, Context, ContextRequest, key_of
from inglenook.context.whole_documents import read_through
from inglenook.search.document_search import Found, lacking_text, take_in
from inglenook.store.blocks import Block, BlockKind, instruction
from inglenook.store.parts import Step
from inglenook.store.records import Attachment, Kind

MOST_SECONDS = 180  # that a question in the window waits for indexing
_BRIEF = 300  # characters: a longer request for a summary brings its own text
_MOST_NAMED = 3
_NO_PASSAGE = "(No passage of {} matches this question. Do not guess at what they say.)"


async def passages(request: ContextRequest) -> AsyncIterator[Context]:
    question = request.question
    space_id = None if request.only_attached else request.thread.space_id
    left_out = question.documents_and_recordings if request.documents_left_out else ()
    pile = request.history.piles.get(question.id, ())
    attached = _unread(request, [*left_out, *pile])
    is_for_table = request.intent.adds_up and _has_table(request)
    if (request.intent.is_about_chat or is_for_table) and not (
        attached or request.intent.insists_on_all
    ):
        return
    wait, in_space = request.work.wait(MOST_SECONDS), list[Attachment]()
    if space_id and question.content.strip():
        await request.work.space_documents.catch_up(space_id, wait)
        in_space = request.store.space_files.used_by(request.thread)
        in_space = [each for each in in_space if each not in request.left_to_plan]
        if wait.is_for_all_of_it:  # a command has no background in which they would be read
            unread = lacking_text(in_space, await take_in(request.store, in_space, wait))
            await request.work.space_documents.media.read(unread, wait)
    earlier = [] if question.attachments or pile else _unread(request, _earlier(request))
    known = [*attached, *earlier, *in_space]
    if piled := request.history.piled:
        await request.work.media.read(
            lacking_text(piled, await take_in(request.store, piled, wait)), wait
        )
    place = await named_in(request, known, wait)
    if place.excerpts and not request.intent.insists_on_all:
        if context := await of_a_place(request, known, place, wait):
            yield context
    elif whole := _wanted_whole(request, attached, earlier, in_space, place.files):
        if len(whole) > 1:
            async for each in every_file(request, whole, passages):
                yield each
        elif context := await read_through(request, whole, room_for_passages(request)):
            yield context
        if not set(whole) >= set(in_space):
            return
    else:
        if place.days and not place.files:
            yield no_entry(place)
        lowered = question.content.casefold()
        named = [each for each in known if each in place.files or is_named(each.name, lowered)]
        documents, is_sure = [*attached, *named] if named else known, bool(attached or named)
        if documents and (context := await _search(request, documents, wait, is_sure=is_sure)):
            yield context
    if space_id and (context := _unread_in_space(request, space_id, wait)):
        yield context


def _has_table(request: ContextRequest) -> bool:
    """Made from the files, and in view."""
    return any(each.file_table and each.file_table.is_whole for each in request.history.messages)


def _unread(request: ContextRequest, documents: Sequence[Attachment]) -> list[Attachment]:
    """Without those that the model comes to know in another way."""
    rest = (each for each in documents if each not in request.left_to_plan)
    return [each for each in rest if not tables.is_queried(each, request)]


def _earlier(request: ContextRequest) -> list[Attachment]:
    """Those that the model no longer has whole, or never had."""
    whole: set[Attachment] = set()
    for message, answer in pairwise(request.history.messages):
        whole.update(message.attachments if not answer.documents_left_out else ())
    kinds, messages = (Kind.TEXT, Kind.RECORDING), request.store.messages
    earlier = messages.attachments_up_to(request.question.id, kinds, EARLIER_DOCUMENTS)
    return list(dict.fromkeys([*request.history.piled, *(f for f in earlier if f not in whole)]))


def _wanted_whole(
    request: ContextRequest,
    attached: Sequence[Attachment],
    earlier: Sequence[Attachment],
    in_space: Sequence[Attachment],
    numbered: Sequence[Attachment],
) -> Sequence[Attachment]:
    text, known = request.question.content, [*attached, *earlier, *in_space]
    if not text.strip():
        return attached
    if request.intent.insists_on_all:
        return numbered or attached or named_among(known, text) or known
    if (intent := request.intent).is_about_files:
        return ()
    is_of_each = intent.needs_each_file and len(numbered or attached or known) > 1
    if not ((intent.wants_all_read or is_of_each) and (attached or len(text) < _BRIEF)):
        return ()
    if numbered or attached or request.question.attachments:
        return numbered or attached
    if named := named_among(known, text):
        return named if intent.wants_all_read or len(named) > 1 else ()
    # Later in a chat, “summarise it” may mean an answer.
    may_mean_an_answer = len(request.history.messages) > 1 and intent.lacks_subject
    return earlier or (in_space if is_of_each or not may_mean_an_answer else ())


async def _search(
    request: ContextRequest, documents: Sequence[Attachment], wait: Wait, *, is_sure: bool
) -> Context | None:
    """`is_sure` that the question is about them."""
    found, embedder = await find(request, documents, wait), request.work.embedder
    if embedder is None and found.total:
        request.work.offer_embedder()
    limits = found.limits(has_embedder=embedder is not None)
    if found.best_first and (found.is_related or is_sure):
        return await asyncio.to_thread(_passages, request, documents, found, limits)
    if request.intent.is_about_files or _has_table(request):  # the answer is not in a passage
        return None
    if not (found.total and (is_sure or asks(request.question.content))):
        return None
    has_others = any(f not in documents for m in request.history.messages for f in m.attachments)
    if has_others and not is_sure:  # it is likelier about those, which the model has whole
        return None
    title, names = Say.NO_PASSAGE(limits=limits), [each.name for each in documents]
    if len(names) <= _MOST_NAMED:
        title = Say.NO_PASSAGE_OF(names=names, limits=limits)
    which = (
        "my files"
        if not has_others
        else ", ".join(names)
        if len(names) <= _MOST_NAMED
        else "my long files"
    )
    return Context(instruction(_NO_PASSAGE.format(which)), step=Step(title, Say.USE_ITS_WORDS()))


def _passages(
    request: ContextRequest, documents: Sequence[Attachment], found: Found, limits: list[Phrase]
) -> Context:
    kept = fitting(request, found.best_first, room_for_passages(request))
    is_all = len(kept) == found.total and not limits
    heading = "These are my files." if is_all else ONLY_SOME.format(len(kept), found.total)
    return sent(request, documents, kept, found.total, limits, heading)


def _unread_in_space(request: ContextRequest, space_id: str, wait: Wait) -> Context | None:
    """Told once in a chat, and again when it changes."""
    if not (gaps := request.work.space_documents.gaps(space_id, is_behind=wait.gave_up)):
        return None
    told = f"(Some files of this Space were not searched: {english(gaps.summary)})"
    if (key := key_of(english(gaps.summary))) in request.told(BlockKind.NOT_SEARCHED):
        return None
    step = Step(Say.NOT_SEARCHED(what=gaps.summary), gaps.detail)
    return Context(Block(BlockKind.NOT_SEARCHED, told, keys=(key,)), step=step)

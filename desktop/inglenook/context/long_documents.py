"""Passages of the chat's documents that are too long to send whole, and of its Space's files."""

import asyncio
import re
from collections.abc import AsyncIterator, Sequence
from itertools import pairwise

from inglenook.context import tables, whole_requests
from inglenook.context.citing import cited
from inglenook.context.reading_through import read_through
from inglenook.context.source import EARLIER_DOCUMENTS, Context, ContextRequest
from inglenook.progress import Wait, counted
from inglenook.recall import document_search
from inglenook.recall.document_search import Found
from inglenook.recall.passages import Excerpt
from inglenook.recall.words import terms
from inglenook.store.parts import Step
from inglenook.store.records import Attachment, Kind, Role

MAX_PASSAGE_TOKENS = 2000  # more would be slow to read, and seldom better
MOST_SECONDS = 180  # that a question in the window waits for indexing
_BRIEF = 300  # characters: a longer request for a summary brings its own text
_THE_CHAT = re.compile(r"(?i)\b(our|this|the) (chat|conversation|discussion)\b")
_FOLLOWS_ON = re.compile(
    r"(?i)^\W*(and|what about|how about)\b|\b(it|that|they|them|those|he|she)\b"
)
_PASSAGES = "You see only {} of the {:,} passages of my files. Say so if the answer needs the rest."


async def passages(request: ContextRequest) -> AsyncIterator[Context]:
    question = request.question
    space_id = None if request.only_attached else request.thread.space_id
    left_out = question.documents_and_recordings if request.documents_left_out else ()
    attached = _unread(request, left_out)
    if not attached and _THE_CHAT.search(question.content):
        return
    wait, in_space = request.wait(MOST_SECONDS), list[Attachment]()
    if space_id and question.content.strip():
        await request.library.catch_up(space_id, wait)
        in_space = request.store.space_files.documents(space_id)
        in_space = [each for each in in_space if each not in request.left_to_plan]
    earlier = [] if question.attachments else _unread(request, _earlier(request))
    if whole := _wanted_whole(request, attached, earlier, in_space):
        if context := await read_through(request, whole, _room(request)):
            yield context
        return
    lowered = question.content.casefold()
    documents = [*attached, *earlier, *in_space]
    named = [each for each in documents if whole_requests.is_named(each.name, lowered)]
    if documents := [*attached, *named] if named else documents:
        request.on_progress("Looking through your files")
        if context := await _search(request, documents, wait, is_sure=bool(attached or named)):
            yield context
    if space_id and (context := _unread_in_space(request, space_id, wait)):
        yield context


def _unread(request: ContextRequest, documents: Sequence[Attachment]) -> list[Attachment]:
    """Without those that the model comes to know in another way."""
    rest = (each for each in documents if each not in request.left_to_plan)
    return [each for each in rest if not tables.is_queried(each, request)]


def _room(request: ContextRequest) -> int:
    return min(request.room * 2 // 3, MAX_PASSAGE_TOKENS)


def _earlier(request: ContextRequest) -> list[Attachment]:
    """Those that the model no longer has whole, or never had."""
    whole: set[Attachment] = set()
    for message, answer in pairwise(request.history.messages):
        whole.update(message.attachments if not answer.documents_left_out else ())
    kinds, messages = (Kind.TEXT, Kind.RECORDING), request.store.messages
    earlier = messages.attachments_up_to(request.question.id, kinds, EARLIER_DOCUMENTS)
    return [item for item in earlier if item not in whole]


def _wanted_whole(
    request: ContextRequest,
    attached: Sequence[Attachment],
    earlier: Sequence[Attachment],
    in_space: Sequence[Attachment],
) -> Sequence[Attachment]:
    text, known = request.question.content, [*attached, *earlier, *in_space]
    if not text.strip():
        return attached
    is_summary = whole_requests.wants_summary(text, (each.name for each in known))
    if not (
        whole_requests.wants_it_read(text) or (is_summary and (attached or len(text) < _BRIEF))
    ):
        return ()
    if request.question.attachments:
        return attached
    for loosely in (False, True):
        if named := [
            d for d in known if whole_requests.is_named(d.name, text.casefold(), loosely=loosely)
        ]:
            return named
    is_first = len(request.history.messages) == 1  # later, “summarise it” may mean an answer
    return earlier or (in_space if is_first or whole_requests.is_of_many(text) else ())


async def _search(
    request: ContextRequest, documents: Sequence[Attachment], wait: Wait, *, is_sure: bool
) -> Context | None:
    """`is_sure` that the question is about them."""
    question, embedder = _with_its_subject(request), request.embedder
    found = await document_search.find(request.store, documents, question, embedder, wait)
    if embedder is None and found.total:
        request.offer_embedder()
    limits = found.limits(has_embedder=embedder is not None)
    if found.best_first and (found.is_related or is_sure):
        return await asyncio.to_thread(_passages, request, documents, found, limits)
    if not (found.total and (is_sure or re.search("[?？]", request.question.content))):
        return None
    names = ", ".join(d.name for d in documents) if len(documents) <= 3 else "your files"
    advice = "Use the document's own words, or add “read all of it” to your question."
    told = "(No passage of my files matches this question. Do not guess at what they say.)"
    return Context(told, Step(f"No passage of {names} matched{limits}", advice))


def _with_its_subject(request: ContextRequest) -> str:
    """“And for cats?” says too little by itself."""
    *before, text = (m.content for m in request.history.messages if m.role is Role.USER)
    follows_on = len(terms(text)) <= 3 and _FOLLOWS_ON.search(text)
    is_new = request.question.attachments or not before
    return f"{text} {before[-1][:_BRIEF]}" if follows_on and not is_new else text


def _passages(
    request: ContextRequest, documents: Sequence[Attachment], found: Found, limits: str
) -> Context:
    room, kept = _room(request), list[Excerpt]()
    for excerpt in found.best_first:
        room -= request.helper.count(str(excerpt))
        if room < 0 and kept:
            break
        kept.append(excerpt)
    sources = list(dict.fromkeys(excerpt.source for excerpt in kept))
    kept.sort(key=lambda excerpt: (sources.index(excerpt.source), excerpt.passage))
    is_one = len(documents) == 1 and not request.thread.space_id
    places = ", ".join(dict.fromkeys(each.place for each in kept) if is_one else sources)
    title = f"Read {len(kept)} of {counted(found.total, 'passage')}: {places}{limits}"
    is_all = len(kept) == found.total and not limits
    heading = "These are my files." if is_all else _PASSAGES.format(len(kept), found.total)
    return cited(request, documents, kept, heading, title)


def _unread_in_space(request: ContextRequest, space_id: str, wait: Wait) -> Context | None:
    """Told once in a chat, and again when it changes."""
    if not (gaps := request.library.gaps(space_id, is_behind=wait.gave_up)):
        return None
    told = f"(Some files of this Space were not searched: {gaps.summary})"
    if any(told in message.context for message in request.history.messages):
        return None
    return Context(told, Step(f"Not searched: {gaps.summary}", gaps.detail))

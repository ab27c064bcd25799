"""Searching a chat's documents for its question, and sending what is found."""

from collections.abc import Sequence
from itertools import pairwise

from inglenook.common.phrases import Phrase, Say
from inglenook.common.progress import Wait
from inglenook.common.stored_names import shown_place
from inglenook.common.translation import tr
from inglenook.context.citing import cited
from inglenook.context.source import Context, ContextRequest
from inglenook.search import document_search
from inglenook.search.document_search import Found
from inglenook.search.passages import Excerpt
from inglenook.search.words import terms
from inglenook.store.blocks import BlockKind
from inglenook.store.records import Attachment, Role

MAX_PASSAGE_TOKENS = 2000  # more would be slow to read, and seldom better
ONLY_SOME = "You see only {} of the {:,} passages of my files. Say so if the answer needs the rest."
_LOOKED_BACK = 400  # messages from before a chat's summary
_MOST_CHARACTERS = 300  # of an earlier question


def room_for_passages(request: ContextRequest) -> int:
    return min(request.room * 2 // 3, MAX_PASSAGE_TOKENS)


async def find(request: ContextRequest, documents: Sequence[Attachment], wait: Wait) -> Found:
    request.work.doing(tr("Looking through your files"))
    question = request.question.content
    return await document_search.find(
        request.store,
        documents,
        question,
        request.work.embedder,
        wait,
        in_each=request.intent.is_of_each_file,
        earlier=_asked_before(request),
        # “Why?” has no word to search for.
        lacks_subject=request.intent.lacks_subject or (asks(question) and not terms(question)),
    )


def asks(text: str) -> bool:
    return "?" in text or "？" in text


def fitting(request: ContextRequest, excerpts: Sequence[Excerpt], room: int) -> list[Excerpt]:
    kept: list[Excerpt] = []
    for excerpt in excerpts:
        room -= request.work.helper.count(str(excerpt))
        if room < 0 and kept:
            break
        kept.append(excerpt)
    return kept


def sent(
    request: ContextRequest,
    documents: Sequence[Attachment],
    kept: list[Excerpt],
    total: int,
    limits: list[Phrase],
    heading: str,
) -> Context:
    sources = list(dict.fromkeys(excerpt.source for excerpt in kept))
    kept.sort(key=lambda excerpt: (sources.index(excerpt.source), excerpt.passage))
    is_one = len(documents) == 1 and not request.thread.space_id
    places = list(dict.fromkeys(shown_place(each.place) for each in kept)) if is_one else sources
    some = Say.READ_SOME(read=len(kept), total=total)
    title = Say.READ_PASSAGES(some=some, places=places, limits=limits)
    return cited(request, documents, kept, heading, title)


def _asked_before(request: ContextRequest) -> list[str]:
    """The chat's questions that had to do with its files, the latest first."""
    if request.question.attachments:
        return []
    history = request.history
    older = request.store.messages.branch(history.summary_id or None, _LOOKED_BACK)
    pairs = [pair for pair in pairwise([*older, *history.messages]) if pair[0].role is Role.USER]
    return [
        question.content[:_MOST_CHARACTERS]
        for back, (question, answer) in enumerate(reversed(pairs))
        if question.attachments
        or any(block.kind is BlockKind.PASSAGE for block in answer.blocks)
        or (back == 0 and request.intent.lacks_subject)
    ]

"""Searching a chat's long documents and its Space's files, as a tool."""

import asyncio
from collections.abc import Callable
from itertools import accumulate

from inglenook.common.errors import InglenookError
from inglenook.common.intent import Job
from inglenook.common.phrases import Phrase, Say
from inglenook.common.progress import Wait
from inglenook.common.translation import english, tr
from inglenook.documents.tables import is_table
from inglenook.gateway.calls.queue import Ticket
from inglenook.search import document_search
from inglenook.search.citations import CITE, numbered
from inglenook.search.embedder import Embedder
from inglenook.store.blobs import Rendition
from inglenook.store.blocks import citations_of, text_of_blocks
from inglenook.store.records import Attachment, Kind
from inglenook.tools.tool import Arguments, Tool, ToolChat, ToolRequest, ToolResult, query_in

_LONG_BYTES = 4000  # a shorter document goes to any model whole
_EARLIER_DOCUMENTS, _MOST_PASSAGES = 200, 5
_TRY_AGAIN = "Try other words, or say that you found nothing."
_MOST_SECONDS = 30  # that a search waits for indexing
_SCHEMA = {
    "type": "object",
    "properties": {"query": {"type": "string", "description": "What to look for"}},
    "required": ["query"],
}


class FileSearch(Tool):
    name = "search_files"
    description = "Search the user's documents for passages that you have not been shown."
    schema = _SCHEMA
    job = Job.SEARCH_FILES
    label = tr("File search")
    max_calls = 3
    distracts_small_models = True

    def __init__(self, embedder: Callable[[Ticket], Embedder | None]) -> None:
        self._embedder = embedder

    def is_on(self, chat: ToolChat) -> bool:
        blobs = chat.store.blobs
        is_long = (
            not is_table(each.name) and blobs.size(each.digest, Rendition.TEXT) > _LONG_BYTES
            for each in _attached(chat)
        )
        return any(is_long) or bool(_in_space(chat))

    def title(self, arguments: Arguments) -> Phrase:
        return Say.SEARCHING_FILES(query=query_in(arguments))

    async def call(self, request: ToolRequest) -> ToolResult:
        if not (query := query_in(request.arguments)):
            raise InglenookError(tr("The query has to be some words"))
        chat, marks = request.chat, request.marks
        files, embedder = (
            [*_attached(chat), *_in_space(chat)],
            self._embedder(Ticket(chat.thread.id)),
        )
        wait = Wait(most_seconds=_MOST_SECONDS)
        found = await document_search.find(chat.store, files, query, embedder, wait)
        gaps = found.limits(has_embedder=embedder is not None)
        title, limits = Say.SEARCHED_FILES(query=query, limits=gaps), Say.ASIDE(texts=gaps)
        if not (found.best_first and found.is_related):
            told = f"No passage matches{english(limits)}. {_TRY_AGAIN}"
            return ToolResult(told, Say.NOTHING_IN_FILES(query=query, limits=gaps))
        first = marks.of(found.best_first[0].passage.url)
        total = f"{found.total:,} passage{'s' * (found.total != 1)}"
        heading = f"The best of {total}{english(limits)}. {CITE.format(first)}"
        best = found.best_first[:_MOST_PASSAGES]
        sizes = accumulate(len(str(each)) + 8 for each in best)
        fitting = max(sum(size <= request.room - len(heading) for size in sizes), 1)
        passages = await asyncio.to_thread(numbered, chat.store.blobs, files, best[:fitting], marks)
        return ToolResult(f"{heading}\n\n{text_of_blocks(passages)}", title, citations_of(passages))


def _attached(chat: ToolChat) -> list[Attachment]:
    kinds, question = (Kind.TEXT, Kind.RECORDING), chat.question
    parent_id = question.parent_id or ""
    earlier = chat.store.messages.attachments_up_to(parent_id, kinds, _EARLIER_DOCUMENTS)
    return [*question.documents_and_recordings, *earlier]


def _in_space(chat: ToolChat) -> list[Attachment]:
    return chat.store.space_files.used_by(chat.thread)

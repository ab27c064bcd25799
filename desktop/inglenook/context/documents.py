"""Brings older documents' text up to date, and tells what could not be read of the question's."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

from inglenook.common.errors import UnwritableError
from inglenook.common.phrases import Say
from inglenook.context.source import EARLIER_DOCUMENTS, Context, ContextRequest
from inglenook.documents.about import about
from inglenook.documents.stored_documents import read_again_if_old
from inglenook.store.parts import Step
from inglenook.store.records import Kind


async def caveats(request: ContextRequest) -> AsyncIterator[Context]:
    store, question = request.store, request.question
    in_view = (item for each in request.history.messages for item in each.of_kind(Kind.TEXT))
    earlier = store.messages.attachments_up_to(question.id, [Kind.TEXT], EARLIER_DOCUMENTS)
    for document in dict.fromkeys([*in_view, *earlier]):
        with suppress(UnwritableError):
            if await asyncio.to_thread(read_again_if_old, store.blobs, document):
                yield Context()  # the prompt has changed
    for document in question.of_kind(Kind.TEXT):
        if told := (known := about(store.blobs, document.digest)).caveats:
            detail = Say.PARAGRAPHS(texts=[*told, *[Say.TO_SHOW_PICTURES()] * bool(known.pictures)])
            yield Context(step=Step(Say.PARTLY_READ(name=document.name, notes=told), detail))

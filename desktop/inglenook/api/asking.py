"""One request's turn, with its failures as HTTP statuses."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from starlette.exceptions import HTTPException

from inglenook.answering.options import Caller, TurnOptions
from inglenook.answering.writing import REPEATING
from inglenook.api.fields import Fields, Upload, bad
from inglenook.chats.updates import Decision
from inglenook.common.errors import Problem, Remedy
from inglenook.common.translation import english
from inglenook.composer.snapshot import AUTO, Snapshot
from inglenook.documents import tiff
from inglenook.engine import Engine
from inglenook.gateway.models.catalogue import RECOMMENDED
from inglenook.store.blocks import BlockKind
from inglenook.store.parts import text_parts
from inglenook.store.records import Attachment, Draft, Kind, Message, Role, Status, Thread, new_id

_STATUSES = {Remedy.NONE: 400, Remedy.SPLIT: 413, Remedy.PERSONAS: 424, Remedy.WAIT: 429}
SCRIPT = Caller(
    gets_tools=False,
    withheld=frozenset([BlockKind.DATE, BlockKind.TABLE, BlockKind.LANGUAGE]),
    keeps_pictures=False,
    waits_for_meaning=False,
    is_checked=False,
    has_lulls=False,
    in_bursts=False,
    decide=lambda _: Decision.ONCE,  # with no tools, it is only ever asked about long work
)


def http_error(problem: Problem) -> HTTPException:
    return HTTPException(_STATUSES.get(problem.remedy, 500), english(problem.text))


def snapshot_for(engine: Engine) -> Snapshot:
    """A script gets neither the user's memories nor their web search."""
    installed = any(model.name == RECOMMENDED for model in engine.gateway.models)
    model = engine.settings.api_model or (RECOMMENDED if installed else AUTO)
    return Snapshot(model, search=False, memory=False)


def chain(thread_id: str, history: Sequence[tuple[str, str]]) -> list[Message]:
    """A summary, or a system message, becomes the summary that the rest follows."""
    summary = "\n\n".join(text for role, text in history if role not in tuple(Role))
    messages = [Message(thread_id, None, Role.ASSISTANT, summary=summary)] if summary else []
    for role, text in history:
        if role in tuple(Role):
            parent_id = messages[-1].id if messages else None
            messages.append(Message(thread_id, parent_id, Role(role), text_parts(text)))
    return messages


async def attach(engine: Engine, thread: Thread, upload: Upload, kind: Kind) -> Attachment:
    data = upload.data
    if await asyncio.to_thread(tiff.has_pages, data):  # here it is a picture, not a document
        data = await asyncio.to_thread(tiff.picture_of, upload.name, data, 1)
    attachment = await engine.attachments.add_data(thread.id, upload.name, data)
    if attachment.kind is not kind:
        await engine.threads.store_of(thread.id).remove_unused([attachment.digest])
        raise bad(f"“{upload.name}” is not a {kind}.")
    return attachment


async def ask(engine: Engine, thread: Thread, draft: Draft, options: TurnOptions) -> Message:
    """Cancelling this stops the answer, and frees its place in the queue."""
    engine.personas.get(options.persona or engine.setups.persona_name(thread))
    leaf_id = engine.threads.latest(thread).leaf_id
    answering = engine.runner.send(thread, leaf_id, draft, snapshot_for(engine), options=options)
    try:
        answer = await asyncio.shield(answering)
    except asyncio.CancelledError:
        await engine.runner.stop(thread.id)
        raise
    if answer.status is not Status.DONE:
        raise http_error(answer.problem or Problem("The answer was stopped.", Remedy.RETRY))
    return answer


def reply_of(answer: Message) -> dict[str, str]:
    notice = {"notice": REPEATING.text} if answer.problem == REPEATING else {}
    return {"reply": answer.content.strip(), **notice}


@asynccontextmanager
async def passing_thread(engine: Engine, fields: Fields) -> AsyncIterator[Thread]:
    """In memory, holding the request's history, and gone afterwards."""
    thread = Thread(new_id(temporary=True))
    try:
        if messages := chain(thread.id, fields.history()):
            thread = engine.editor.append(thread, messages, listed=False)
        yield thread
    finally:
        await engine.trash.erase(thread.id)

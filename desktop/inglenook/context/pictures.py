"""Descriptions, for the pictures that the model will not see."""

import asyncio
from collections.abc import AsyncIterator

from inglenook.common.errors import InglenookError, Remedy
from inglenook.common.phrases import Say
from inglenook.common.translation import tr
from inglenook.context.source import Context, ContextRequest, Helper
from inglenook.documents.stored import words_in_picture
from inglenook.gateway.models.model import Model
from inglenook.store.blobs import Rendition
from inglenook.store.contents import content_of
from inglenook.store.parts import Step
from inglenook.store.records import Attachment, Description

INSTRUCTION = "What does {which} show, and what is written in it? Be brief and exact."
_EARLIER_PICTURES = 4  # described for a model that joins a thread, newest first


def description_cap(model: Model, context_length: int) -> int:
    """In tokens."""
    return min(context_length // 16, model.trust.most_description_tokens)


async def descriptions(request: ContextRequest) -> AsyncIterator[Context]:
    history, own = request.history, request.question.pictures
    seen = request.sent_as_they_are | request.left_to_plan
    wanted = [picture for picture in own if picture not in seen]
    covered = {p.digest for p in (*own, *seen)}
    earlier = [picture for picture in history.undescribed() if picture.digest not in covered]
    if not (wanted or earlier):
        return
    try:
        vision = request.work.vision()
    except InglenookError as error:
        if not all(words_in_picture(request.store.blobs, each) for each in wanted):
            raise
        for picture in wanted:
            yield Context(step=Step(Say.ONLY_TEXT_READ(name=picture.name), str(error)))
        return  # the model is told that there were pictures it cannot see
    for picture in (*wanted, *earlier[-_EARLIER_PICTURES:]):
        if known := history.description_of(picture):
            yield Context(step=Step(Say.READ_DESCRIPTION(name=picture.name), known.text))
        else:
            yield Context(step=await describe(request, vision, picture))


async def describe(request: ContextRequest, vision: Helper, picture: Attachment) -> Step:
    name, instruction = vision.model.name, INSTRUCTION.format(which="the image")
    request.work.doing(tr("{name} is describing {other_name}", name=name, other_name=picture.name))
    if question := request.question.content:
        instruction += f" Include whatever helps with this question: {question[:500]}"
    image = await asyncio.to_thread(content_of, request.store.blobs, picture, Rendition.FOR_MODEL)
    text = await vision.ask(
        instruction, description_cap(vision.model, vision.context_length), image
    )
    if not text:
        raise InglenookError(
            tr("{name} could not describe “{other_name}”.", name=name, other_name=picture.name),
            Remedy.RETRY,
        )
    description = Description(picture.name, picture.digest, text)
    request.store.threads.describe(request.thread.id, description)
    return Step(Say.DESCRIBED(model=name, name=picture.name), text, name)

"""The pictures that tools return. They become the answer's attachments."""

import asyncio
import io
from collections.abc import Sequence
from contextlib import suppress

from inglenook.answering.gathering import context_request
from inglenook.answering.live import LiveAnswer
from inglenook.answering.services import Services
from inglenook.answering.setup import Setup
from inglenook.common.errors import InglenookError
from inglenook.common.translation import english, tr
from inglenook.context.pictures import describe
from inglenook.documents import intake
from inglenook.store.records import FEW_FILES, Attachment
from inglenook.store.store import Store


async def attach(
    store: Store, answer: LiveAnswer, pictures: Sequence[bytes]
) -> tuple[tuple[str, ...], list[str]]:
    """Their digests, and a line for the model on each that could not be taken."""
    digests, unread = [], []
    for place, data in enumerate(pictures, start=1):
        held = answer.message.attachments
        try:
            if len(held) >= FEW_FILES:
                raise InglenookError(
                    tr("An answer can hold up to {most} pictures.", most=FEW_FILES)
                )
            picture = await asyncio.to_thread(_take_in, store, f"Picture {len(held) + 1}", data)
        except InglenookError as error:
            unread.append(f"[Picture {place} was left out. {english(error)}]")
            continue
        if picture.digest not in {each.digest for each in held}:
            answer.update(attachments=(*held, picture))
            store.messages.rewrite(answer.message)
        digests.append(picture.digest)
    return tuple(digests), unread


async def describe_unseen(setup: Setup, services: Services, answer: LiveAnswer) -> Setup:
    """The setup, knowing descriptions of those that its model will not see for itself."""
    seen = setup.writer.so_far(answer.message).pictures
    for picture in answer.message.pictures:
        if picture not in seen and not setup.history.description_of(picture):
            with suppress(InglenookError):  # the model is told that it cannot see it
                request = context_request(setup, services, answer)
                answer.add_part(await describe(request, request.work.vision(), picture))
                setup = setup.with_blocks()
    return setup


def _take_in(store: Store, name: str, data: bytes) -> Attachment:
    from inglenook.media.pictures import is_picture

    if not is_picture(data):
        raise InglenookError(tr("It is in a format that cannot be read."))
    return intake.add(store.blobs, name, io.BytesIO(data), len(data))

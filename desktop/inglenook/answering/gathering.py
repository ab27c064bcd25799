"""Step 2: asking each source of context in turn. What they did shows on the answer."""

import asyncio
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

from inglenook.answering import long_work
from inglenook.answering.helper import ModelHelper
from inglenook.answering.live import LiveAnswer
from inglenook.answering.services import Services
from inglenook.answering.setup import Setup
from inglenook.common.progress import Wait
from inglenook.context.source import ContextRequest, Helper
from inglenook.spaces.media import MediaReader
from inglenook.store.blocks import Block, BlockKind


async def with_context(setup: Setup, services: Services, answer: LiveAnswer) -> Setup:
    request = None
    for source in services.sources:
        if request is None:
            setup = await _fitted(setup)
            # If it ends here, the next question must not send them whole either.
            answer.update(documents_left_out=setup.documents_left_out)
            request = context_request(setup, services, answer)
        async for found in source(request):
            if found.step:
                answer.add_part(found.step)
            # It may also have stored a transcript or a description.
            setup, request = setup.with_blocks(*found.blocks), None
    setup = setup if request else await _fitted(setup)
    setup = replace(setup, blocks=(*setup.blocks, *_on_its_start(setup)))
    answer.if_stopped = None
    answer.update(blocks=setup.blocks, documents_left_out=setup.documents_left_out)
    if answer.message.context or setup.documents_left_out:
        answer.save()  # a side question reads it from there
    return setup


def _on_its_start(setup: Setup) -> Iterator[Block]:
    if names := tuple(tool.name for tool in setup.tools if tool.distracts_small_models):
        yield Block(BlockKind.TOOLS, "", keys=names)
    if setup.think:
        yield Block(BlockKind.THINKING, "")


async def _fitted(setup: Setup) -> Setup:
    has_documents = setup.question.documents_and_recordings
    return await asyncio.to_thread(setup.fitted) if has_documents else setup


def context_request(setup: Setup, services: Services, answer: LiveAnswer) -> ContextRequest:
    return ContextRequest(
        history=setup.history,
        intent=setup.intent,
        thread=setup.thread,
        snapshot=replace(setup.snapshot, speech=setup.snapshot.speech or setup.options.is_spoken),
        system=setup.persona.system,
        store=setup.store,
        work=_Work(setup, services, answer),
        tools={tool.job: tool for tool in setup.tools},
        withheld=setup.options.caller.withheld,
        gathered=setup.blocks,
        room=setup.question_room() - setup.question_tokens,
        marks=answer.marks,
        documents_left_out=setup.documents_left_out,
        sent_as_they_are=frozenset(chain(*setup.writer.attached().values())),
        left_to_plan=setup.left_to_plan,
    )


class _Work:
    def __init__(self, setup: Setup, services: Services, answer: LiveAnswer) -> None:
        self._setup, self._services = setup, services
        self.helper = ModelHelper(services.calls, replace(setup.without_thinking(), tools=()))
        self.embedder = services.gateway.embedder(setup.ticket)
        self.space_documents = services.space_documents
        self.offer_embedder = services.gateway.offer_embedder
        self.media = MediaReader(setup.store.blobs, services.ocr, services.transcriber)
        self.doing, self.give_way = answer.doing, answer.give_way
        self.begin = partial(long_work.begin, setup.store, answer)

    def vision(self) -> Helper:
        return ModelHelper.that_sees(self._services, self._setup)

    def wait(self, most_seconds: float) -> Wait:
        """A command has no background to finish in, so it waits for all of it."""
        on_progress = self._setup.options.caller.on_progress
        return Wait(on_progress) if on_progress else Wait(self.doing, most_seconds)

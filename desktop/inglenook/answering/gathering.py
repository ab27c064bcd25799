"""Step 2: asking each source of context in turn. What they did shows on the answer."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from inglenook.answering import long_work
from inglenook.answering.live import LiveAnswer
from inglenook.answering.model_calls import ModelCalls
from inglenook.answering.prompt.writer import PromptMessage
from inglenook.answering.services import Services
from inglenook.answering.setup import Setup
from inglenook.common.progress import Wait
from inglenook.context.source import ContextRequest, Helper
from inglenook.gateway.models.model import Model
from inglenook.store.blobs import MemoryBlobs, Rendition
from inglenook.store.blocks import Block, BlockKind
from inglenook.store.records import Attachment, Kind, Role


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
        snapshot=setup.snapshot,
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
        self.helper = _Helper(services.calls, replace(setup.without_thinking(), tools=()))
        self.embedder = services.gateway.embedder(setup.ticket)
        self.space_documents = services.space_documents
        self.offer_embedder = services.gateway.offer_embedder
        self.doing = answer.doing
        self.begin = partial(long_work.begin, setup.store, answer)

    def vision(self) -> Helper:
        return _Helper(self._services.calls, self._services.setups.for_vision(self._setup))

    def wait(self, most_seconds: float) -> Wait:
        """A command has no background to finish in, so it waits for all of it."""
        on_progress = self._setup.options.caller.on_progress
        return Wait(on_progress) if on_progress else Wait(self.doing, most_seconds)


@dataclass(frozen=True, slots=True)
class _Helper:
    calls: ModelCalls
    setup: Setup

    @property
    def model(self) -> Model:
        return self.setup.model

    @property
    def context_length(self) -> int:
        return self.setup.budget.context_length

    def count(self, text: str) -> int:
        return self.setup.budget.count([PromptMessage(Role.USER, text)])

    def seconds_for(self, read: int, written: int) -> float:
        return long_work.seconds_for(self.model, self.calls.measured(self.model), read, written)

    async def ask(self, text: str, cap: int, picture: bytes | None = None) -> str:
        if picture is None:
            return await self.calls.help(self.setup, (), text, cap)
        item, blobs = Attachment(str(hash(picture)), "", Kind.PICTURE, len(picture)), MemoryBlobs()
        blobs.write(item.digest, Rendition.FOR_MODEL, picture)
        setup = replace(self.setup, history=replace(self.setup.history, blobs=blobs))
        return await self.calls.help(setup, (PromptMessage(Role.USER, "", (item,)),), text, cap)

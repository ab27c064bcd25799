"""Work for the lulls: after an answer, and while the user types. It never keeps them waiting."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace

from inglenook.answering.idle import summary
from inglenook.answering.prompt.writer import Prompt, PromptMessage
from inglenook.answering.services import Services
from inglenook.answering.setup import Setup
from inglenook.answering.side_question import compact_context
from inglenook.chats import titles
from inglenook.common.errors import InglenookError
from inglenook.common.logs import explain
from inglenook.context import answer_language, picture_text, pictures
from inglenook.gateway.calls.queue import Priority, Ticket
from inglenook.store.records import Description, Role

# Ollama cannot be interrupted while it reads a prompt, so a long one goes in by instalments.
READ_IN_TOKENS = 600
_TITLE_CONTEXT_TOKENS = 800  # where the model no longer holds the chat


class IdleWork:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._threads = services.threads
        self._calls = services.calls
        self._answered: dict[str, tuple[Setup, str]] = {}  # by thread, with the answer's id
        self._typed: tuple[str, Callable[[], Awaitable[Setup]]] | None = (
            None  # with the thread's id
        )
        self._paused = False
        self._worker: asyncio.Task[None] | None = None
        self._working_on = ""

    def after_answer(self, setup: Setup, answer_id: str) -> None:
        self._services.setups.save_measurements(setup)
        if setup.options.caller.has_lulls:
            self._answered.pop(setup.thread.id, None)  # so that it counts as the newest
            self._answered[setup.thread.id] = (_idle(setup), answer_id)

    def while_typing(self, thread_id: str, set_up: Callable[[], Awaitable[Setup]]) -> None:
        if not self._paused:
            self._typed = (thread_id, set_up)
            self.resume()

    async def pause(self) -> None:
        """While any answer is being written. What follows an answer is kept for later."""
        self._paused, self._typed = True, None
        await self._stop_worker()

    def resume(self) -> None:
        self._paused = False
        if (self._answered or self._typed) and (self._worker is None or self._worker.done()):
            self._worker = asyncio.create_task(self._work())

    async def cancel(self, thread_id: str) -> None:
        self._answered.pop(thread_id, None)
        if self._typed and self._typed[0] == thread_id:
            self._typed = None
        if thread_id == self._working_on:
            await self._stop_worker()

    async def finish(self) -> None:
        while self._worker and not self._worker.done():
            await asyncio.wait([self._worker])

    async def describe_and_summarise(self, setup: Setup, answer_id: str) -> None:
        """A failure loses nothing: the work is still wanting at the next turn."""
        with suppress(InglenookError):
            await self._describe(setup.at(answer_id))
        setup = setup.at(answer_id)
        if setup.budget.count(setup.prompt) > setup.budget.threshold:
            with suppress(InglenookError):
                await self._summarise(setup, answer_id)

    async def _stop_worker(self) -> None:
        if (worker := self._worker) and worker.cancel():
            await asyncio.wait([worker])
            if not self._paused:
                self.resume()

    async def _work(self) -> None:
        """The newest answer first, since the model still holds its chat."""
        while self._answered or self._typed:
            try:
                if self._answered:
                    self._working_on = next(reversed(self._answered))
                    await self._tidy(*self._answered[self._working_on])
                elif self._typed:
                    (self._working_on, set_up), self._typed = self._typed, None
                    await self._read_in(set_up)
            except Exception as error:  # noqa: BLE001  (nothing is lost; a bug is logged)
                explain(error)
            self._answered.pop(self._working_on, None)

    async def _tidy(self, setup: Setup, answer_id: str) -> None:
        setup = setup.at(answer_id)
        prompt = setup.prompt
        # Reading a whole chat in again is not worth it. Its next turn does what it then needs.
        held = self._calls.held(setup, prompt) >= len(prompt) - 1
        with suppress(InglenookError):
            await self._title(
                setup, prompt if held else compact_context(setup, _TITLE_CONTEXT_TOKENS)
            )
        if held:
            await self.describe_and_summarise(setup, answer_id)

    async def _title(self, setup: Setup, prompt: Prompt) -> None:
        if self._threads.thread(setup.thread.id).titled:
            return
        asked = answer_language.reminded(titles.INSTRUCTION, setup.history)
        reply = await self._calls.help(setup, prompt, asked, titles.CAP_TOKENS)
        spoken = " ".join(message.content for message in setup.history.messages)
        thread = self._threads.thread(setup.thread.id)
        if not thread.titled:  # the user may have named it meanwhile
            title = titles.title_from(reply, spoken) or thread.title
            self._services.editor.rename(thread.id, title)

    async def _describe(self, setup: Setup) -> None:
        """While the model still holds the pictures."""
        prompt = setup.prompt
        attached = [picture for message in prompt for picture in message.pictures]
        cap = pictures.description_cap(setup.model, setup.budget.context_length)
        for picture in filter(attached.__contains__, setup.history.undescribed()):
            place = f"image {attached.index(picture) + 1} of the {len(attached)} above"
            asked = pictures.INSTRUCTION.format(which=place if len(attached) > 1 else "the image")
            if text := await self._calls.help(setup, prompt, asked, cap):
                description = Description(picture.name, picture.digest, text)
                setup.store.threads.describe(setup.thread.id, description)

    async def _summarise(self, setup: Setup, leaf_id: str) -> None:
        if through_id := summary.cut_point(setup):
            await summary.summarise(
                self._calls,
                setup,
                leaf_id,
                through_id,
                lambda message_id: self._threads.announce(setup.thread.id, message_id),
            )

    async def _read_in(self, set_up: Callable[[], Awaitable[Setup]]) -> None:
        setup = _drafted(await set_up())
        drafted = setup.question.documents_and_recordings
        if drafted and (await asyncio.to_thread(setup.fitted)).documents_left_out:
            self._services.indexer.want(setup.store, drafted)
        if setup.model.remote:  # nothing leaves the machine before Enter
            return
        await self._services.gateway.load(setup.model, setup.ticket)
        for picture in setup.question.pictures:
            await self._services.ocr.watch(setup.store.blobs, picture)
        prompt, leaf_id = (
            await asyncio.to_thread(_sent, setup),
            setup.question.parent_id,
        )
        if leaf_id and setup.budget.count(prompt) > setup.budget.limit:
            await self._summarise(setup.at(leaf_id), leaf_id)
            prompt = await asyncio.to_thread(_sent, setup := _drafted(await set_up()))
        await self._read_in_unread(setup, prompt)

    async def _read_in_unread(self, setup: Setup, prompt: Prompt) -> None:
        in_one_go, unread = setup.model.family.has_checkpoints, 0
        while in_one_go and prompt and prompt[-1].role != Role.ASSISTANT:
            prompt = prompt[:-1]  # only an answer can be left open for the question to follow
        for end in range(self._calls.held(setup, prompt) + 1, len(prompt) + 1):
            if self._typed:  # a newer draft, perhaps in another thread
                return
            unread += setup.budget.count(prompt[end - 1 : end])
            if (unread >= READ_IN_TOKENS and not in_one_go) or end == len(prompt):
                await self._calls.read_in(setup, prompt[:end])
                unread = 0


def _idle(setup: Setup) -> Setup:
    return replace(setup, ticket=Ticket(setup.thread.id, Priority.IDLE))


def _drafted(setup: Setup) -> Setup:
    draft = setup.question
    has_draft = bool(draft.content or draft.attachments)
    return replace(setup, ticket=Ticket(setup.thread.id, Priority.IDLE, has_draft=has_draft))


def _sent(setup: Setup) -> Prompt:
    """A draft's prompt without its words. Its pictures and their text are the slow part."""
    draft, setup = setup.question, replace(setup, documents_left_out=True)

    def count(text: str) -> int:
        return setup.budget.count([PromptMessage(Role.USER, text)])

    room = setup.question_room() - setup.question_tokens
    blocks = tuple(picture_text.blocks_for(setup.store.blobs, draft.pictures, room, count))

    def start_of(message: PromptMessage) -> PromptMessage:
        has_text = blocks and message.pictures and not draft.documents_and_recordings
        before, last, _ = message.text.partition(blocks[-1].text) if has_text else ("", "", "")
        return PromptMessage(message.role, before + last, message.pictures)

    prompt = replace(setup, blocks=blocks).prompt
    messages = (start_of(m) if m.message_id == draft.id else m for m in prompt)
    return tuple(m for m in messages if m.text or m.pictures or m.rounds)

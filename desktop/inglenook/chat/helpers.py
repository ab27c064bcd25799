"""Work for the lulls: after an answer, and while the user types. It never keeps them waiting."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from inglenook.chat import summary, titles
from inglenook.chat.descriptions import describe_attached
from inglenook.chat.plan import Plan
from inglenook.chat.prompt import Part, Prompt
from inglenook.chat.turn import Services
from inglenook.errors import InglenookError
from inglenook.logs import explain

# Ollama cannot be interrupted while it reads a prompt, so a long one goes in by instalments.
READ_IN_TOKENS = 600

_READ_IN = "read in"

Job = Callable[[], Awaitable[None]]


class Helpers:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._library = services.library
        self._gateway = services.gateway
        self._caller = services.caller
        self._jobs: dict[str, tuple[str, Job]] = {}  # by kind: a newer one replaces an older
        self._worker: asyncio.Task[None] | None = None
        self._working_on = ""

    def after_answer(self, plan: Plan, answer_id: str) -> None:
        """What is cancelled here is still wanting after the thread's next answer, and done then."""
        self._add("tidy", plan, lambda: self._tidy(plan, answer_id))

    def while_typing(self, plan: Plan, replan: Callable[[], Plan]) -> None:
        if not plan.model.remote:  # nothing leaves the machine before Enter
            self._add(_READ_IN, plan, lambda: self._read_in(replan))

    async def describe_and_fold(self, plan: Plan, answer_id: str) -> None:
        """A failure loses nothing: the work is still wanting at the next turn."""
        with suppress(InglenookError):
            await describe_attached(self._caller, plan.at(answer_id))
        plan = plan.at(answer_id)
        if plan.budget.count(plan.prompt()) > plan.budget.threshold:
            with suppress(InglenookError):
                await self._fold(plan, answer_id)

    async def finish(self) -> None:
        if self._worker:
            await asyncio.wait([self._worker])

    async def cancel(self, thread_id: str | None = None) -> None:
        """All work, or only that for one thread."""
        self._jobs = {
            kind: job for kind, job in self._jobs.items() if thread_id not in (None, job[0])
        }
        if self._worker and thread_id in (None, self._working_on):
            self._worker.cancel()
            await self.finish()

    def _add(self, kind: str, plan: Plan, job: Job) -> None:
        self._jobs[kind] = (plan.thread.id, job)
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())

    async def _work(self) -> None:
        while self._jobs:
            self._working_on, job = self._jobs.pop(next(iter(self._jobs)))
            try:
                async with self._gateway.queue.slot():
                    await job()
            except Exception as error:  # noqa: BLE001  (nothing is lost; a bug is logged)
                explain(error)

    async def _tidy(self, plan: Plan, answer_id: str) -> None:
        plan = plan.at(answer_id)
        with suppress(InglenookError):
            await self._title(plan)
        await self.describe_and_fold(plan, answer_id)
        await self._embed_memories(plan)

    async def _embed_memories(self, plan: Plan, batches: int | None = None) -> None:
        if plan.uses_memory and (embedder := self._services.planner.embedder()):
            with suppress(InglenookError):
                await self._services.recollection.catch_up(embedder, batches)

    async def _title(self, plan: Plan) -> None:
        if self._library.thread(plan.thread.id).titled:
            return
        reply = await self._caller.help(plan, plan.prompt(), titles.INSTRUCTION, titles.CAP_TOKENS)
        spoken = " ".join(message.content for message in plan.history.messages)
        thread = self._library.thread(plan.thread.id)
        if not thread.titled:  # the user may have named it meanwhile
            self._library.rename(thread.id, titles.title_from(reply, spoken) or thread.title)

    async def _fold(self, plan: Plan, leaf_id: str) -> None:
        if through_id := summary.cut_point(plan):
            await summary.fold(
                self._caller,
                plan,
                leaf_id,
                through_id,
                lambda message_id: self._library.announce(plan.thread.id, message_id),
            )

    async def _read_in(self, replan: Callable[[], Plan]) -> None:
        plan = replan()
        async with self._gateway.lifecycle.use(plan.model):
            await self._embed_memories(plan, batches=1)
            draft = plan.history.messages[-1]
            if draft.parent_id and plan.budget.count(_sent(plan)) > plan.budget.limit:
                await self._fold(plan.at(draft.parent_id), draft.parent_id)
                plan = replan()
            prompt = _sent(plan)
            unread = 0
            for end in range(self._caller.held_parts(plan, prompt) + 1, len(prompt) + 1):
                if _READ_IN in self._jobs:  # a newer draft, perhaps in another thread
                    return
                unread += plan.budget.count(prompt[end - 1 : end])
                if unread >= READ_IN_TOKENS or end == len(prompt):
                    await self._caller.read_in(plan, prompt[:end])
                    unread = 0


def _sent(plan: Plan) -> Prompt:
    """A draft's prompt without its words. Its pictures come first, and are the slow part."""
    prompt, draft_id = plan.prompt(), plan.history.messages[-1].id
    parts = (Part(p.role, "", p.pictures) if p.message_id == draft_id else p for p in prompt)
    return tuple(part for part in parts if part.text or part.pictures)

"""One answer, through a question's five steps: understand, gather, build, answer and check."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

from inglenook.answering.checking import check
from inglenook.answering.file_table.choosing import job_for
from inglenook.answering.gathering import with_context
from inglenook.answering.idle import summary
from inglenook.answering.intent.needs import thinking_in_chat
from inglenook.answering.live import LiveAnswer
from inglenook.answering.options import TurnOptions
from inglenook.answering.plans import planner
from inglenook.answering.plans.plan import Task
from inglenook.answering.prompt.writer import Prompt
from inglenook.answering.services import Services
from inglenook.answering.setup import Setup
from inglenook.answering.side_question import side_prompt
from inglenook.answering.transcript_answer import answer_with_transcript
from inglenook.answering.writing import Writing
from inglenook.common.errors import InglenookError, Problem, Remedy
from inglenook.common.intent import Intent
from inglenook.common.phrases import Say
from inglenook.common.progress import Wait
from inglenook.common.translation import tr
from inglenook.composer.snapshot import Snapshot
from inglenook.context.history import History
from inglenook.gateway.calls.queue import Priority, Ticket
from inglenook.gateway.calls.wire import ContextShrankError, PromptTooLongError
from inglenook.gateway.models.model import Model
from inglenook.store.marks import Marks
from inglenook.store.parts import Text, ToolState
from inglenook.store.records import FEW_FILES, Message, Thread

_ATTEMPTS = 5  # each refusal by Ollama raises the token rates, so the next attempt is smaller


@dataclass(slots=True)
class Turn:
    services: Services
    thread: Thread
    snapshot: Snapshot
    question: Message
    answer: LiveAnswer
    options: TurnOptions
    checked: Setup | None  # when the question was sent
    checked_with: tuple[Model, ...] = field(init=False)  # the models that were known then
    just_listed: tuple[Model, ...] = ()  # so that Ollama is not asked for its models twice
    intent: Intent | None = None
    caveat: Problem | None = None  # on an answer that is otherwise done

    def __post_init__(self) -> None:
        self.checked_with = self.services.gateway.models

    @property
    def is_writing(self) -> bool:
        """In the window, with no tool half used, so that it can be stopped and continued."""
        is_using = any(use.state is ToolState.RUNNING for use in self.answer.message.tool_uses)
        return not (self.options.caller.decide or self.answer.asking or is_using)

    async def run(self) -> Setup | None:
        """None if no model was needed."""
        services, answer = self.services, self.answer
        store = services.threads.store_of(self.thread.id)
        blobs, answer.marks = store.blobs, Marks(store.messages.with_sources(self.thread.id))
        if await answer_with_transcript(services.transcriber, blobs, self.question, answer):
            return None
        ticket = Ticket(self.thread.id, on_wait=answer.waiting, group=self.options.shares_slot)
        if self.options.continues:
            return await self._continue(ticket)
        while True:  # each time, the context is half as long
            try:
                return await self._answer_with_table(ticket) or await self._answer(ticket)
            except ContextShrankError:
                if answer.message.texts or answer.message.tool_uses:
                    raise
                answer.update(parts=(), blocks=(), documents_left_out=False)
                self.checked = None

    async def _answer_with_table(self, ticket: Ticket) -> Setup | None:
        """None if the question is not for one."""
        services, thread, options = self.services, self.thread, self.options
        store = services.threads.store_of(thread.id)
        self.just_listed = await services.gateway.refresh()
        self.intent = intent = self.intent or await self._understood()
        if options.plans:
            return None
        if thread.space_id and (options.each or intent.wants_table):
            await services.space_documents.catch_up(thread.space_id, Wait(self.answer.doing))
        if not (job := job_for(store, thread, self.question, intent, is_forced=options.each)):
            return None
        from inglenook.answering.file_table.making import TableMaker

        self.options, self.checked = replace(options, each=True), None
        setup = await self._set_up(ticket)
        self.options = options
        is_made = await TableMaker(
            services, replace(setup, options=options), self.answer, job
        ).make()
        return setup if is_made else None

    async def _answer(self, ticket: Ticket) -> Setup:
        services, answer = self.services, self.answer
        blobs, is_pile = (
            services.threads.store_of(self.thread.id).blobs,
            len(self.question.attachments) > FEW_FILES,
        )
        for picture in () if is_pile else self.question.pictures:  # mostly read while it was typed
            with suppress(InglenookError):  # a model that sees can do without its text
                await services.ocr.read(blobs, picture)
        tasks = await self._plan(ticket) if self.options.plans else []
        setup = await self._with_servers_started(await self._set_up(ticket))
        setup = replace(setup, left_to_plan=frozenset(task.file for task in tasks if task.file))
        if setup.intent.wants_rewrite and not tasks:
            from inglenook.answering.rewriting import Rewriter

            if rewriter := await Rewriter.for_question(services, setup, answer):
                self.caveat = await rewriter.rewrite()
                return setup
        setup = await with_context(setup, services, answer)
        if tasks:
            setup = await planner.carry_out(services, setup, answer, tasks)
        before = answer.message.parts
        for _ in range(_ATTEMPTS):
            setup.check_question()
            setup = await self._make_room(setup)
            with suppress(PromptTooLongError):
                await self._write(setup, setup.prompt)
                return setup
            if answer.message.parts != before:
                break
        raise PromptTooLongError

    async def _continue(self, ticket: Ticket) -> Setup:
        answer, reason = self.answer, self.answer.message.reason
        setup = await self._with_servers_started(await self._set_up(ticket))
        answer.update(reason=reason)
        message = answer.message
        setup = replace(setup, blocks=message.blocks, documents_left_out=message.documents_left_out)
        if isinstance(last := message.parts[-1], Text):
            setup = setup.without_thinking()
            own = last.as_the_model_wrote  # it is checked again as a whole
            is_trimmed = setup.model.continues_answers  # by Ollama
            answer.add_part(Text(own.rstrip() if is_trimmed else own), instead_of_last=True)
        setup = await self._make_room(setup)
        await self._write(setup, setup.prompt)
        if answer.message.content.rstrip(" \n.") == message.content.rstrip(" \n."):
            self.caveat = Problem(Say.ADDED_NOTHING(model=setup.model.name), Remedy.RETRY)
        return setup

    async def _plan(self, ticket: Ticket) -> list[Task]:
        self.answer.add_part(planner.PLANNING)
        self.checked = await self._set_up(ticket)
        if not (tasks := await planner.make_plan(self.services, self.checked, self.answer)):
            self.options, self.checked = replace(self.options, plans=False), None
        return tasks

    async def run_side_question(self, main_thread: Thread) -> None:
        services = self.services
        store = services.threads.store_of(main_thread.id)
        history = History.load(store, main_thread, main_thread.leaf_id)
        current = next((m.model for m in reversed(history.messages) if m.model), history.last_model)
        ticket = Ticket(main_thread.id, Priority.SIDE_QUESTION, self.answer.waiting)
        side = replace(await self._set_up(ticket, current), tools=())
        main = replace(side, history=history)
        if history.question and not side.model.family.thinking_is_suffix:  # to keep its cache
            effort, intent = side.snapshot.effort, services.understanding.so_far(history.question)
            main = replace(main, think=thinking_in_chat(effort, side.model, history, intent))
        has_cache = not services.gateway.uses_second_slot(side.model)
        prompt = side_prompt(side, main, services.calls, has_cache=has_cache)
        await self._write(main, prompt, checked_against=side)

    async def _set_up(self, ticket: Ticket, current_model: str = "") -> Setup:
        setup, gateway = self.checked, self.services.gateway
        models, self.just_listed = self.just_listed or await gateway.refresh(), ()
        self.intent = self.intent or await self._understood()
        if (
            models != self.checked_with
            or setup is None
            or setup.intent != self.intent
            or setup.budget.context_length != gateway.context_length(setup.model)
        ):
            setup = self.services.setups.for_question(
                self.thread,
                self.snapshot,
                self.question,
                self.intent,
                self.options,
                current_model=current_model,
            )
        self.answer.update(model=setup.model.name, reason=setup.reason)
        return replace(setup, thread=self.thread, ticket=ticket)

    async def _understood(self) -> Intent:
        by_meaning = self.options.caller.waits_for_meaning
        intent = await self.services.understanding.of(self.question, by_meaning=by_meaning)
        insists = self.options.reads_all
        return replace(intent, wants_all_read=True, insists_on_all=True) if insists else intent

    async def _with_servers_started(self, setup: Setup) -> Setup:
        """Their tools are known only then."""
        mcp = self.services.setups.mcp
        if not (self.options.caller.gets_tools and setup.model.calls_tools):
            return setup
        length = setup.budget.context_length
        for step in await mcp.start(self.snapshot, self.answer.doing, length):
            self.answer.add_part(step)
        if set(mcp.tools(self.snapshot, length)) == {tool for tool in setup.tools if tool.server}:
            return setup
        self.checked = None
        return await self._set_up(setup.ticket)

    async def _make_room(self, setup: Setup) -> Setup:
        """Summarises now what the lull had no time for, or what a smaller context cannot hold."""
        for keep_recent in (setup.keep_recent, 0, 0):
            if setup.budget.count(setup.prompt) <= setup.budget.limit:
                break
            cut = summary.cut_point(replace(setup, keep_recent=keep_recent))
            if not (through_id := cut or setup.history.summary_id):
                break
            self.answer.doing(tr("Summarising earlier messages"))
            await summary.summarise(
                self.services.calls,
                setup,
                self.question.id,
                through_id,
                lambda message_id: self.services.threads.announce(self.thread.id, message_id),
            )
            setup = setup.at(self.question.id)
        return setup

    async def _write(
        self, setup: Setup, prompt: Prompt, checked_against: Setup | None = None
    ) -> None:
        is_whole = False
        try:
            self.caveat = await Writing(self.services, self.answer).write(setup, prompt)
            is_whole = not self.caveat
        finally:  # what was written before a stop is read too
            if self.options.caller.is_checked and self.answer.message.content:
                await check(checked_against or setup, self.answer, is_whole=is_whole)

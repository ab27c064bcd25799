"""One answer, from its question to its last token."""

from contextlib import suppress
from dataclasses import dataclass, replace

from inglenook.chat import continuing, summary
from inglenook.chat.context_calls import with_context
from inglenook.chat.live import LiveAnswer
from inglenook.chat.miscopied import miscopied
from inglenook.chat.needs import thinking_in_chat
from inglenook.chat.options import TurnOptions
from inglenook.chat.plans import planner
from inglenook.chat.plans.plan import Task
from inglenook.chat.prompt import Prompt, PromptMessage
from inglenook.chat.services import Services
from inglenook.chat.setup import Setup
from inglenook.chat.side_question import side_prompt
from inglenook.chat.tool_calls import use_tool
from inglenook.chat.tool_pictures import describe_unseen
from inglenook.chat.transcript_answer import answer_with_transcript
from inglenook.composer.snapshot import Snapshot
from inglenook.context.history import History
from inglenook.errors import InglenookError, Problem, Remedy
from inglenook.gateway.models import Model
from inglenook.gateway.queue import Priority, Ticket
from inglenook.gateway.wire import ContextShrankError, Outcome, PromptTooLongError
from inglenook.store.parts import Step, Text, ToolState
from inglenook.store.records import Message, Role, Thread

_ATTEMPTS = 5  # each refusal by Ollama raises the token rates, so the next attempt is smaller
_MOST_NOTES = 4000
_ANSWER_NOW = "(You have thought enough. Your notes end: …{notes})\n\nNow give your answer."
_STOPPED_THINKING = Step(
    "Stopped thinking, to leave room for the answer",
    "To give it more room to think, choose a longer context length in Models.",
)
_THOUGHT_IN_CIRCLES = Step(
    "Stopped thinking, because the model was repeating itself", "It was then asked for its answer."
)
REPEATING = Problem("The answer stops here because the model was repeating itself.", Remedy.RETRY)


@dataclass(slots=True)
class Turn:
    services: Services
    thread: Thread
    snapshot: Snapshot
    question: Message
    answer: LiveAnswer
    options: TurnOptions
    checked: Setup | None  # when the question was sent
    checked_with: tuple[Model, ...]  # the models that were known then
    caveat: Problem | None = None  # on an answer that is otherwise done

    @property
    def is_writing(self) -> bool:
        """In the window, with no tool half used, so that it can be stopped and continued."""
        states = {use.state for use in self.answer.message.tool_uses}
        return not (self.options.scripted or states & {ToolState.ASKING, ToolState.RUNNING})

    async def run(self) -> Setup | None:
        """None if no model was needed."""
        services, answer = self.services, self.answer
        blobs = services.threads.store_of(self.thread.id).blobs
        if await answer_with_transcript(services.transcriber, blobs, self.question, answer):
            return None
        ticket = Ticket(self.thread.id, on_wait=answer.waiting, group=self.options.shares_slot)
        if self.options.continues:
            return await self._continue(ticket)
        while True:  # each time, the context is half as long
            try:
                return await self._answer(ticket)
            except ContextShrankError:
                if answer.message.content or answer.message.tool_uses:
                    raise
                answer.update(parts=(), context="", documents_left_out=False)
                self.checked = None

    async def _answer(self, ticket: Ticket) -> Setup:
        services, answer = self.services, self.answer
        tasks = await self._plan(ticket) if self.options.plans else []
        setup = await self._with_servers_started(await self._set_up(ticket))
        setup = replace(setup, left_to_plan=frozenset(task.file for task in tasks if task.file))
        setup = await with_context(setup, services, answer)
        if tasks:
            setup = await planner.carry_out(services, setup, answer, tasks)
        before = answer.message.parts
        for _ in range(_ATTEMPTS):
            setup.check_question()
            setup = await self._make_room(setup)
            with suppress(PromptTooLongError):
                await self._write(setup, setup.prompt())
                return setup
            if answer.message.parts != before:
                break
        raise PromptTooLongError

    async def _continue(self, ticket: Ticket) -> Setup:
        answer, reason = self.answer, self.answer.message.reason
        setup = await self._with_servers_started(await self._set_up(ticket))
        answer.update(reason=reason)
        message = answer.message
        setup = replace(
            setup, context=message.context, documents_left_out=message.documents_left_out
        )
        setup = await self._make_room(setup)
        if isinstance(last := message.parts[-1], Text):
            setup = setup.without_thinking()
            if setup.model.continues_answers:  # Ollama trims it too
                answer.add_part(Text(last.text.rstrip()), instead_of_last=True)
        await self._write(setup, setup.prompt())
        if answer.message.content.rstrip(" \n.") == message.content.rstrip(" \n."):
            nothing = f"{setup.model.name} added nothing, so this answer may be unfinished."
            self.caveat = Problem(nothing, Remedy.RETRY)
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
            main = replace(main, think=thinking_in_chat(side.snapshot.effort, side.model, history))
        has_cache = not services.gateway.uses_second_slot(side.model)
        await self._write(main, side_prompt(side, main, services.calls, has_cache=has_cache))

    async def _set_up(self, ticket: Ticket, current_model: str = "") -> Setup:
        setup, gateway = self.checked, self.services.gateway
        if (
            await gateway.refresh() != self.checked_with
            or setup is None
            or setup.budget.context_length != gateway.context_length(setup.model)
        ):
            setup = self.services.setups.for_question(
                self.thread, self.snapshot, self.question, self.options, current_model=current_model
            )
        self.answer.update(model=setup.model.name, reason=setup.reason)
        return replace(setup, thread=self.thread, ticket=ticket)

    async def _with_servers_started(self, setup: Setup) -> Setup:
        """Their tools are known only then."""
        mcp = self.services.setups.mcp
        if self.options.scripted or not setup.model.calls_tools:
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
            if setup.budget.count(setup.prompt()) <= setup.budget.limit:
                break
            cut = summary.cut_point(replace(setup, keep_recent=keep_recent))
            if not (through_id := cut or setup.history.summary_id):
                break
            self.answer.doing("Summarising earlier messages")
            await summary.summarise(
                self.services.calls,
                setup,
                self.question.id,
                through_id,
                lambda message_id: self.services.threads.announce(self.thread.id, message_id),
            )
            setup = setup.at(self.question.id)
        return setup

    async def _write(self, setup: Setup, prompt: Prompt) -> None:
        """Calls the model, and again after each round of tools that it calls for."""
        answer, budget = self.answer, setup.budget

        def so_far() -> Prompt:
            return (*prompt, setup.writer.so_far(answer.message, with_thinking=True))

        answer.doing("Reading")
        first_call = self._go_on if self.options.continues else self._call
        outcome = await first_call(setup, prompt)
        while outcome.tool_calls and setup.tools:
            for call in outcome.tool_calls:
                free_tokens = budget.context_length - budget.count(so_far())
                if not await use_tool(setup, answer, call, free_tokens):
                    setup = replace(setup, tools=())
                    break
            setup = await describe_unseen(setup, self.services, answer)
            answer.doing("Reading the results")
            outcome = await self._call(setup, so_far())
        answer.update(tokens_per_second=outcome.tokens_per_second)
        if not any(
            part in (_STOPPED_THINKING, _THOUGHT_IN_CIRCLES) for part in answer.message.parts
        ):
            self.services.calls.hold(setup, so_far())
        if outcome.repeats_itself and not outcome.words.strip():
            raise InglenookError(REPEATING.text, REPEATING.remedy)
        if outcome.cut_short and outcome.thoughts and not outcome.words.strip():
            raise InglenookError(
                f"{setup.model.name} used up its room on thinking. Give it a longer context length "
                "in Models, or choose another model.",
                Remedy.RETRY,
            )
        if outcome.repeats_itself:
            self.caveat = REPEATING
        elif outcome.cut_short:
            full = outcome.prompt_tokens + outcome.reply_tokens >= budget.context_length - 8
            cause = "the model's context is full" if full else "it reached the length limit"
            self.caveat = Problem(f"The answer stops here because {cause}.", Remedy.CONTINUE)
        elif not answer.message.content.strip():
            raise InglenookError(f"{setup.model.name} gave an empty answer.", Remedy.RETRY)
        else:
            self.caveat = miscopied(answer.message, self.question.content)

    async def _go_on(self, setup: Setup, prompt: Prompt) -> Outcome:
        answer = self.answer
        prompt = continuing.prompt_for(setup, prompt, answer.message)
        if prompt[-1].role == Role.ASSISTANT:
            return await self._call(setup, prompt)
        answer.begin_call()
        joiner = continuing.Joiner(setup.writer.so_far(answer.message).text, answer.add_text)
        try:
            return await self.services.calls.answer(setup, prompt, joiner.add)
        finally:
            joiner.finish()

    async def _call(self, setup: Setup, prompt: Prompt) -> Outcome:
        """If thinking takes all that it may, the model is asked to answer from where it got to."""
        calls, answer = self.services.calls, self.answer
        answer.begin_call()
        outcome = await calls.answer(setup, prompt, answer.add_text)
        if outcome.cut_short and outcome.thoughts and not outcome.words.strip():
            answer.add_part(_THOUGHT_IN_CIRCLES if outcome.repeats_itself else _STOPPED_THINKING)
            answer.doing("Reading")
            # In characters, so at most about a third of the tokens that it thought.
            notes = outcome.thoughts[-min(setup.budget.thinking_limit(prompt), _MOST_NOTES) :]
            setup = setup.without_thinking()
            prompt = (*prompt, PromptMessage(Role.USER, _ANSWER_NOW.format(notes=notes)))
            answer.begin_call()
            outcome = await calls.answer(setup, prompt, answer.add_text)
        return outcome

"""One answer, from the queue to its last token."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from inglenook.chat import searching, summary
from inglenook.chat.aside import compact_context
from inglenook.chat.caller import Caller
from inglenook.chat.library import Library
from inglenook.chat.listening import Listener
from inglenook.chat.live import LiveAnswer
from inglenook.chat.overrides import Overrides
from inglenook.chat.plan import Plan, Planner
from inglenook.chat.preparation import Preparation, transcribe
from inglenook.chat.prompt import SYSTEM, History, Part, Prompt
from inglenook.composer.snapshot import Snapshot
from inglenook.errors import InglenookError, Problem, Remedy
from inglenook.gateway.gateway import Gateway
from inglenook.gateway.wire import Outcome, PromptTooLongError
from inglenook.media import transcripts
from inglenook.media.whisper_models import STARTER
from inglenook.recall.memory import Recollection
from inglenook.store.records import Kind, Lookup, Message, Role, Status, Thread

_ATTEMPTS = 5  # each refusal by Ollama raises the token rates, so the next attempt is smaller
_SHORT_TRANSCRIPT = 3000  # characters, which any window can hold


@dataclass(frozen=True, slots=True)
class Services:
    library: Library
    gateway: Gateway
    planner: Planner
    caller: Caller
    listener: Listener
    recollection: Recollection


class Turn:
    def __init__(
        self,
        services: Services,
        thread: Thread,
        snapshot: Snapshot,
        answer: LiveAnswer,
        overrides: Overrides,
    ) -> None:
        self.thread = thread
        self.answer = answer
        self.overrides = overrides
        self.problem: Problem | None = None  # a caveat on an answer that is otherwise done
        self._services = services
        self._gateway = services.gateway
        self._caller = services.caller
        self._store = services.library.store_of(thread.id)
        self._snapshot = snapshot

    async def run(self, tidy: Callable[[Plan, str], Awaitable[None]]) -> Plan | None:
        """None if no model was needed."""
        services, history = self._services, self._history()
        question = history.messages[-1]
        recordings = question.of_kind(Kind.RECORDING)
        if not question.content and recordings == question.attachments:
            for recording in recordings:
                services.listener.check_audible(history.blobs, recording)
            if services.listener.is_ready():
                await self._answer_with_transcript(question)
                return None
        async with self._gateway.queue.slot(self._queued):
            plan = await Preparation(
                services.planner,
                self._caller,
                services.listener,
                services.recollection,
                self.answer,
            ).run(await self._plan(history))
            for _ in range(_ATTEMPTS):
                plan.check_question()
                plan = await self._make_room(plan)
                with suppress(PromptTooLongError):
                    await self._stream(plan, plan.prompt())
                    if self.overrides.tidies:  # in the same slot, while the prompt is still held
                        await tidy(plan, self.answer.finish(Status.DONE, self.problem).id)
                    return plan
                if self.answer.message.content or self.answer.message.lookups:
                    break
            raise PromptTooLongError

    async def run_aside(self, main_thread: Thread) -> None:
        """Outside the queue, so that it can be asked while the main answer streams."""
        main_store = self._services.library.store_of(main_thread.id)
        main_history = History.load(main_store, main_thread, main_thread.leaf_id)
        answering = [message.model for message in main_history.messages if message.model]
        current = answering[-1] if answering else main_history.last_model
        plan = replace(await self._plan(replace(self._history(), last_model=current)), tools=())
        main = replace(plan, history=main_history)
        own = tuple(part for part in plan.prompt() if part.role != SYSTEM)
        room = plan.budget.limit - plan.budget.count(own)
        if plan.budget.count(plan.prompt()) + 64 > plan.budget.limit:
            raise InglenookError("This is too long for a side question. Ask it in the chat.")
        busy, one_slot = self._gateway.queue.running > 0, self._gateway.connection.slots == 1
        context = main.prompt()
        # The last part may be an answer that is still growing.
        held = self._caller.held_parts(main, context) >= max(len(context) - 1, 2)
        if not held or (busy and not one_slot) or plan.budget.count(context) > room:
            context = compact_context(main, room)
        waiting = "Waiting for the main answer to finish" if busy and one_slot else ""
        await self._stream(main, (*context, *own), waiting)

    def _history(self) -> History:
        return History.load(self._store, self.thread, self.answer.message.parent_id)

    def _queued(self, position: int) -> None:
        self.answer.doing("Next in line" if position == 1 else f"Number {position} in line")

    async def _answer_with_transcript(self, question: Message) -> None:
        listener, texts = self._services.listener, []
        for recording in question.attachments:
            text = await transcribe(listener, self._store.blobs, self.answer, recording)
            text = transcripts.without_times(text) if recording.is_short else text
            heading = f"{recording.name}:\n" if len(question.attachments) > 1 else ""
            texts.append(heading + text)
        content, name = "\n\n".join(texts), listener.model().name
        name = "tiny (a toy)" if name == STARTER else name
        self._store.messages.brief(question.id, "", set_aside=len(content) > _SHORT_TRANSCRIPT)
        self.answer.update(content=content, set_aside=True, model=f"Whisper {name}")

    async def _plan(self, history: History) -> Plan:
        self.answer.doing("Starting")
        await self._gateway.refresh()
        plan = self._services.planner.plan(
            self._store, self.thread, self._snapshot, history, self.overrides
        )
        self.answer.update(model=plan.model.name, reason=plan.reason)
        return plan

    async def _make_room(self, plan: Plan) -> Plan:
        """Folds now what the lull had no time for, or what a smaller window cannot hold."""
        question_id = plan.history.messages[-1].id
        for keep_recent in (plan.keep_recent, 0, 0):
            if plan.budget.count(plan.prompt()) <= plan.budget.limit:
                break
            cut = summary.cut_point(replace(plan, keep_recent=keep_recent))
            if not (through_id := cut or plan.history.summary_id):
                break
            self.answer.doing("Summarising earlier messages")
            await summary.fold(
                self._caller,
                plan,
                question_id,
                through_id,
                lambda message_id: self._services.library.announce(self.thread.id, message_id),
            )
            plan = plan.at(question_id)
        return plan

    async def _stream(self, plan: Plan, prompt: Prompt, waiting: str = "") -> None:
        name = plan.model.name
        if name not in self._gateway.lifecycle.ready:
            self.answer.doing(f"Loading {name}")
        async with self._gateway.lifecycle.use(plan.model):
            self.answer.doing(waiting or "Reading")
            outcome = await self._caller.answer(plan, prompt, self.answer.add)
            if outcome.tool_calls and plan.tools:
                outcome = await self._search_and_go_on(plan, prompt, outcome)
        self.answer.update(tokens_per_second=outcome.tokens_per_second)
        message = self.answer.message
        self._caller.hold(
            plan, (*prompt, Part(Role.ASSISTANT, message.content, lookups=message.lookups))
        )
        if outcome.cut_short:
            full = outcome.prompt_tokens + outcome.reply_tokens >= plan.budget.window - 8
            cause = "the model's window is full" if full else "it reached the length limit"
            self.problem = Problem(f"The answer stops here because {cause}. Ask it to go on.")
        elif not message.content.strip():
            raise InglenookError(f"{name} gave an empty answer.", Remedy.RETRY)

    async def _search_and_go_on(self, plan: Plan, prompt: Prompt, outcome: Outcome) -> Outcome:
        lookups: tuple[Lookup, ...] = ()
        asked = prompt
        while outcome.tool_calls and plan.tools:
            queries = [query for call in outcome.tool_calls if (query := searching.query_of(call))]
            queries = queries[: searching.MAX_SEARCHES - len(lookups)]
            if not queries:  # a tool that is not there, or one search too many
                plan = replace(plan, tools=())
            for query in queries:
                self.answer.doing(f"Searching for “{query}”")
                # Shown first: the query has left the machine even if the user stops it now.
                self.answer.update(lookups=(*lookups, Lookup(query, "")))
                # A third of the tokens that are left, at about three characters each.
                room = min(plan.budget.window - plan.budget.count(asked), 6000)
                settings = self._services.planner.settings()
                lookups = (*lookups, await searching.look_up(settings, query, lookups, room))
                self.answer.update(lookups=lookups)
                asked = (*prompt, Part(Role.ASSISTANT, "", lookups=lookups))
            self.answer.doing("Reading the results")
            outcome = await self._caller.answer(plan, asked, self.answer.add)
        return outcome

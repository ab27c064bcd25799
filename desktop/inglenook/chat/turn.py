"""One answer, from the queue to its last token."""

from contextlib import suppress
from dataclasses import dataclass, replace

from inglenook.chat import summary
from inglenook.chat.aside import compact_context
from inglenook.chat.caller import Caller
from inglenook.chat.descriptions import describe_alone
from inglenook.chat.library import Library
from inglenook.chat.live import LiveAnswer
from inglenook.chat.plan import Plan, Planner
from inglenook.chat.prompt import SYSTEM, History, Part, Prompt
from inglenook.composer.snapshot import Snapshot
from inglenook.errors import InglenookError, Problem, Remedy
from inglenook.gateway.gateway import Gateway
from inglenook.gateway.wire import PromptTooLongError
from inglenook.store.records import Role, Step, Thread

_ATTEMPTS = 5  # each refusal by Ollama raises the token rates, so the next attempt is smaller
_EARLIER_PICTURES = 4  # described for a model that joins a thread, newest first


@dataclass(slots=True)
class Turn:
    library: Library
    gateway: Gateway
    planner: Planner
    caller: Caller
    thread: Thread
    snapshot: Snapshot
    answer: LiveAnswer
    problem: Problem | None = None  # a caveat on an answer that is otherwise done

    async def run(self) -> Plan:
        async with self.gateway.queue.slot(self._queued):
            plan = await self._describe_first(await self._plan(self._history()))
            for _ in range(_ATTEMPTS):
                plan.check_question()
                plan = await self._make_room(plan)
                with suppress(PromptTooLongError):
                    await self._stream(plan, plan.prompt())
                    return plan
            raise PromptTooLongError

    async def run_aside(self, main_thread: Thread) -> None:
        """Outside the queue, so that it can be asked while the main answer streams."""
        main_store = self.library.store_of(main_thread.id)
        main_history = History.load(main_store, main_thread, main_thread.leaf_id)
        answering = [message.model for message in main_history.messages if message.model]
        current = answering[-1] if answering else main_history.last_model
        plan = await self._plan(replace(self._history(), last_model=current))
        main = replace(plan, history=main_history)
        own = tuple(part for part in plan.prompt() if part.role != SYSTEM)
        room = plan.budget.limit - plan.budget.count(own)
        if room < plan.budget.count(plan.prompt()) - plan.budget.count(own) + 64:
            raise InglenookError("This is too long for a side question. Ask it in the chat.")
        busy, one_slot = self.gateway.queue.running > 0, self.gateway.connection.slots == 1
        context = main.prompt()
        # The last part may be an answer that is still growing.
        held = self.caller.held_parts(main, context) >= max(len(context) - 1, 2)
        if not held or (busy and not one_slot) or plan.budget.count(context) > room:
            context = compact_context(main, room)
        waiting = "Waiting for the main answer to finish" if busy and one_slot else ""
        await self._stream(main, (*context, *own), waiting)

    def _history(self) -> History:
        store = self.library.store_of(self.thread.id)
        return History.load(store, self.thread, self.answer.message.parent_id)

    def _queued(self, position: int) -> None:
        self.answer.doing("Next in line" if position == 1 else f"Number {position} in line")

    async def _plan(self, history: History) -> Plan:
        self.answer.doing("Starting")
        await self.gateway.refresh()
        store = self.library.store_of(self.thread.id)
        plan = self.planner.plan(store, self.thread, self.snapshot, history)
        self.answer.update(model=plan.model.name, reason=plan.reason)
        return plan

    async def _describe_first(self, plan: Plan) -> Plan:
        question = plan.history.messages[-1]
        attached = {picture for part in plan.prompt() for picture in part.pictures}
        unseen = [picture for picture in plan.history.undescribed() if picture not in attached]
        earlier = [picture for picture in unseen if picture not in question.pictures]
        wanted = [picture for picture in question.pictures if picture not in attached]
        try:
            eyes = self.planner.with_eyes(plan)
        except InglenookError:
            if wanted:
                raise
            return plan  # the model is told that there were pictures it cannot see
        if self.thread.picture_aware:
            wanted += earlier[-_EARLIER_PICTURES:]
        for picture in wanted:
            self.answer.doing(f"{eyes.model.name} is describing {picture.name}")
            if picture in unseen:
                text = await describe_alone(self.caller, eyes, picture, question.content)
                title = f"{eyes.model.name} described {picture.name}"
            else:
                text = plan.history.descriptions[picture.name][1]
                title = f"Read the description of {picture.name}"
            self.answer.update(steps=(*self.answer.message.steps, Step(title, text)))
        return plan.at(question.id) if wanted else plan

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
                self.caller,
                plan,
                question_id,
                through_id,
                lambda message_id: self.library.announce(self.thread.id, message_id),
            )
            plan = plan.at(question_id)
        return plan

    async def _stream(self, plan: Plan, prompt: Prompt, waiting: str = "") -> None:
        name = plan.model.name
        if name not in self.gateway.lifecycle.ready:
            self.answer.doing(f"Loading {name}")
        async with self.gateway.lifecycle.use(plan.model):
            self.answer.doing(waiting or ("Looking" if prompt[-1].pictures else "Reading"))
            outcome = await self.caller.answer(plan, prompt, self.answer.add)
        self.answer.update(tokens_per_second=outcome.tokens_per_second)
        content = self.answer.message.content
        self.caller.hold(plan, (*prompt, Part(Role.ASSISTANT, content)))
        if outcome.cut_short:
            full = outcome.prompt_tokens + outcome.reply_tokens >= plan.budget.window - 8
            cause = "the model's window is full" if full else "it reached the length limit"
            self.problem = Problem(f"The answer stops here because {cause}. Ask it to go on.")
        elif not content.strip():
            raise InglenookError(f"{name} gave an empty answer.", Remedy.RETRY)

"""Everything that is decided about a turn before a model is called."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace

from inglenook.chat.budget import Budget
from inglenook.chat.personas import Persona, Personas
from inglenook.chat.prompt import History, Prompt, opening
from inglenook.chat.tokens import TokenCounter
from inglenook.chat.updates import ContextReport, Passage
from inglenook.composer.auto import Choice, Need, Router, is_reasoning, thinking_for
from inglenook.composer.snapshot import Effort, Snapshot
from inglenook.errors import InglenookError, Remedy
from inglenook.gateway.gateway import Gateway
from inglenook.gateway.models import Model
from inglenook.store.records import Draft, Kind, Message, Role, Thread
from inglenook.store.settings import Settings
from inglenook.store.store import Store

_SUMMARY_FRAME_TOKENS = 32


@dataclass(frozen=True, slots=True)
class Plan:
    store: Store
    thread: Thread
    history: History
    persona: Persona
    model: Model
    reason: str
    think: bool | str
    budget: Budget
    keep_recent: int

    def prompt(self) -> Prompt:
        room = self.budget.pictures if self.model.sees else 0
        return self.history.prompt(self.persona.system, room)

    def at(self, leaf_id: str | None) -> "Plan":
        """The same decisions, with the history as it is stored now."""
        return replace(self, history=History.load(self.store, self.thread, leaf_id))

    def question_room(self) -> int:
        """Tokens left for the question once everything before it has been folded."""
        room = self.budget.limit - self.budget.count(opening(self.persona.system))
        if self.history.summary or len(self.history.messages) > 1:
            room -= self.budget.summary_tokens + _SUMMARY_FRAME_TOKENS
        return room

    def check_question(self) -> None:
        prompt, room = self.prompt(), self.question_room()
        if room < 16:
            raise InglenookError(
                f"The persona “{self.persona.name}” alone fills the window of {self.model.name}. "
                "Shorten it, or choose a model with a larger window.",
                Remedy.PERSONAS,
            )
        if (size := self.budget.count(prompt[-1:])) > room:
            raise InglenookError(
                f"This message is about {size:,} tokens, and {self.model.name} has room for "
                f"{room:,}. Send it in parts, or choose a model with a larger window.",
                Remedy.SPLIT,
            )

    def report(self) -> ContextReport:
        prompt, budget = self.prompt(), self.budget
        attached = {picture.digest for part in prompt for picture in part.pictures}
        known = (*self.history.folded_pictures, *self.history.pictures)
        return ContextReport(
            self.model.name,
            budget.window,
            budget.threshold,
            budget.limit,
            tuple(Passage(p.role, p.text, p.pictures, budget.count([p])) for p in prompt),
            tuple({p.digest: p for p in known if p.digest not in attached}.values()),
        )


class Planner:
    def __init__(
        self, disk: Store, gateway: Gateway, personas: Personas, settings: Callable[[], Settings]
    ) -> None:
        self._disk = disk
        self._gateway = gateway
        self._personas = personas
        self._settings = settings
        self._counters: dict[str, TokenCounter] = {}

    @property
    def router(self) -> Router:
        gateway = self._gateway
        return Router(gateway.models, self._settings(), gateway.memory, gateway.lifecycle.ready)

    def persona_name(self, thread: Thread) -> str:
        space = self._disk.spaces.get(thread.space_id)
        return thread.persona or (space and space.persona) or self._settings().default_persona

    def plan(self, store: Store, thread: Thread, snapshot: Snapshot, history: History) -> Plan:
        question = history.question
        attachments = question.attachments if question else ()
        reasoning = any(item.kind is Kind.TEXT for item in attachments) or bool(
            question and is_reasoning(question.content)
        )
        need = Need(
            reasoning,
            picture=bool(question and question.pictures),
            earlier_picture=thread.picture_aware and bool(history.pictures),
            current=history.last_model,
        )
        choice = self.router.resolve(snapshot.model, need)
        return Plan(
            store,
            thread,
            history,
            self._personas.get(self.persona_name(thread)),
            choice.model,
            choice.reason,
            thinking_for(snapshot.effort, choice.model, reasoning),
            self._budget(choice.model, snapshot),
            self._settings().summary_keep_recent,
        )

    def plan_draft(
        self, store: Store, thread: Thread, snapshot: Snapshot, parent_id: str | None, draft: Draft
    ) -> Plan:
        """What would happen if `draft` were sent now."""
        unsent = Message(thread.id, parent_id, Role.USER, draft.text, attachments=draft.attachments)
        return self.plan(store, thread, snapshot, History.load(store, thread, parent_id, [unsent]))

    def with_eyes(self, plan: Plan) -> Plan:
        """The plan's own model if it can see, else the one that Auto takes for a picture."""
        choice = Choice(plan.model) if plan.model.sees else self.router.choose(Need(picture=True))
        return replace(
            plan,
            model=choice.model,
            think=thinking_for(Effort.OFF, choice.model, reasoning=False),
            budget=self._budget(choice.model, Snapshot()),
        )

    def save_rates(self, plan: Plan) -> None:
        if not plan.thread.temporary:
            with suppress(InglenookError):  # they can be learnt again
                self._disk.db.remember(f"tokens:{plan.model.name}", asdict(plan.budget.counter))

    def _budget(self, model: Model, snapshot: Snapshot) -> Budget:
        if model.name not in self._counters:
            saved = self._disk.db.recall(f"tokens:{model.name}") or {}
            self._counters[model.name] = TokenCounter(**saved)
        return Budget(
            self._gateway.window(model),
            self._counters[model.name],
            self._settings().summarize_threshold,
            snapshot.context_effort,
        )

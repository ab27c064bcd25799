"""Everything that is decided about a turn before a model is called."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace

from inglenook.chat.budget import Budget
from inglenook.chat.needs import need_of, thinking_in_chat
from inglenook.chat.options import IN_THE_WINDOW, TurnOptions
from inglenook.chat.personas import Persona, Personas
from inglenook.chat.prompt import Prompt, PromptWriter, opening
from inglenook.chat.tokens import TokenCounter
from inglenook.composer.auto import Choice, Need, Router, thinking_for
from inglenook.composer.snapshot import Effort, Snapshot
from inglenook.context.history import History
from inglenook.errors import InglenookError, Remedy
from inglenook.gateway.gateway import Gateway
from inglenook.gateway.models import Model
from inglenook.gateway.queue import Ticket
from inglenook.store.blobs import Rendition
from inglenook.store.records import Attachment, Message, Role, Thread
from inglenook.store.settings import Settings
from inglenook.store.store import Store
from inglenook.threads.reading import Threads
from inglenook.threads.updates import ContextReport, SentMessage
from inglenook.tools.mcp.servers import McpServers
from inglenook.tools.tool import Tool, ToolChat

_SUMMARY_FRAME_TOKENS = 32
_MOST_BYTES_IN_A_TOKEN = 10
_SMALL_PARAMETERS = 4_000_000_000


@dataclass(frozen=True, slots=True)
class Setup:
    store: Store
    thread: Thread
    history: History
    persona: Persona
    model: Model
    reason: str
    think: bool | str
    budget: Budget
    keep_recent: int
    snapshot: Snapshot
    tools: tuple[Tool, ...]  # part of the prefix, so idle work carries them too
    options: TurnOptions
    ticket: Ticket
    # What goes with the last question, until it is stored with the answer:
    context: str = ""
    documents_left_out: bool = False
    left_to_plan: frozenset[Attachment] = frozenset()  # the steps of a plan read these

    @property
    def tool_chat(self) -> ToolChat:
        return ToolChat(self.store, self.thread, self.snapshot, self.history.messages[-1])

    @property
    def writer(self) -> PromptWriter:
        return PromptWriter(
            self.history,
            self.budget.pictures if self.model.sees else 0,
            self.thread.picture_aware,
            self.options.scripted,
            self.model.hears,
        )

    def prompt(self) -> Prompt:
        answer = Message("", None, Role.ASSISTANT, id="", context=self.context)
        answer = replace(answer, documents_left_out=self.documents_left_out)
        return self.writer.write(self.persona.system, answer)

    def at(self, leaf_id: str | None) -> "Setup":
        """The same decisions, with the history as it is stored now."""
        scripted = self.options.scripted
        history = History.load(self.store, self.thread, leaf_id, names_replace=scripted)
        return replace(self, history=history)

    def without_thinking(self) -> "Setup":
        """Or with as little as the model allows."""
        return replace(self, think=thinking_for(Effort.OFF, self.model, reasoning=False))

    def question_room(self) -> int:
        """Tokens left for the question once everything before it has been summarised."""
        room = self.budget.limit - self.budget.count(opening(self.persona.system))
        if self.history.summary or len(self.history.messages) > 1:
            room -= self.budget.summary_tokens + _SUMMARY_FRAME_TOKENS
        return room

    def fitted(self) -> "Setup":
        """Decides whether the question's documents go whole, with some room kept spare."""
        documents = self.history.messages[-1].documents_and_recordings
        size = sum(self.history.blobs.size(item.digest, Rendition.TEXT) for item in documents)
        too_long = size > self.budget.context_length * _MOST_BYTES_IN_A_TOKEN
        too_long = too_long or not self.left_to_plan.isdisjoint(documents)
        if documents and not too_long:
            whole = replace(self, context="", documents_left_out=False).prompt()[-1:]
            too_long = self.budget.count(whole) > self.question_room() * 4 // 5
        return replace(self, documents_left_out=too_long)

    def check_question(self) -> None:
        prompt, room = self.prompt(), self.question_room()
        if room < 16:
            own = self.thread.options.system
            subject = "This chat's system prompt" if own else f"The persona “{self.persona.name}”"
            if (space := self.store.spaces.get(self.thread.space_id)) and space.instructions:
                subject += ", with the Space's instructions,"
            raise InglenookError(
                f"{subject} alone fills the context of {self.model.name}. "
                "Shorten it, or choose a model with a longer context length.",
                Remedy.NONE if own else Remedy.PERSONAS,
            )
        if (size := self.budget.count(prompt[-1:])) > room:
            raise InglenookError(
                f"This message is about {size:,} tokens, and {self.model.name} has room for "
                f"{room:,}. Send it in parts, or choose a model with a longer context length.",
                Remedy.SPLIT,
            )

    def report(self) -> ContextReport:
        prompt, budget = self.fitted().prompt(), self.budget
        attached = {picture.digest for message in prompt for picture in message.pictures}
        known = (*self.history.summarised_pictures, *self.history.pictures)
        sent = (
            SentMessage(
                m.role, "\n\n".join([*map(str, m.rounds), m.text]), m.attached, budget.count([m])
            )
            for m in prompt
        )
        return ContextReport(
            self.model.name,
            budget.context_length,
            budget.threshold,
            budget.limit,
            tuple(sent),
            tuple({p.digest: p for p in known if p.digest not in attached}.values()),
        )


def _can_leave(model: Model, tool: Tool) -> bool:
    """Unused, when a question does not need it."""
    is_small = model.tiny or 0 < model.parameters < _SMALL_PARAMETERS
    return not (model.family.calls_any_tool_given or (is_small and tool.distracts_small_models))


class SetupMaker:
    def __init__(
        self,
        threads: Threads,
        gateway: Gateway,
        personas: Personas,
        tools: Sequence[Tool],
        mcp: McpServers,
        settings: Callable[[], Settings],
    ) -> None:
        self._threads = threads
        self._disk = threads.disk
        self._gateway = gateway
        self._personas = personas
        self._tools = tools
        self.mcp = mcp
        self._settings = settings
        self._counters: dict[str, TokenCounter] = {}

    @property
    def router(self) -> Router:
        gateway = self._gateway
        return Router(gateway.models, self._settings(), gateway.machine, gateway.ready)

    def persona_name(self, thread: Thread) -> str:
        space = self._disk.spaces.get(thread.space_id)
        return thread.persona or (space and space.persona) or self._settings().default_persona

    def for_question(
        self,
        thread: Thread,
        snapshot: Snapshot,
        question: Message,
        options: TurnOptions = IN_THE_WINDOW,
        *,
        current_model: str = "",
    ) -> Setup:
        """The question need not be stored yet. No attached file is read."""
        store = self._threads.store_of(thread.id)
        history = History.load(
            store, thread, question.parent_id, [question], names_replace=options.scripted
        )
        need = replace(need_of(thread, history, current_model), tools=self.mcp.any_on(snapshot))
        if options.plans:  # another model can look at the pictures
            need = Need(reasoning=True, current=need.current, tools=need.tools)
        choice = self.router.resolve(snapshot.model, need)
        persona, own = (
            self._personas.get(options.persona or self.persona_name(thread)),
            thread.options,
        )
        sampling = {**persona.options, **own.sampling, **options.sampling}
        space = store.spaces.get(thread.space_id)
        system = "\n\n".join(
            filter(None, [own.system or persona.system, space.instructions if space else ""])
        )
        gets_tools = choice.model.calls_tools and not options.scripted
        chat = ToolChat(store, thread, snapshot, question)
        offered = (
            *self._tools,
            *self.mcp.tools(snapshot, self._gateway.context_length(choice.model)),
        )
        tools = [tool for tool in offered if gets_tools and tool.is_on(chat)]
        tools = [
            t for t in tools if _can_leave(choice.model, t) or t.seems_wanted(question.content)
        ]
        return Setup(
            store,
            thread,
            history,
            replace(persona, system=system, options=sampling),
            choice.model,
            choice.reason,
            thinking_in_chat(snapshot.effort, choice.model, history),
            self._budget(choice.model, snapshot),
            self._settings().summary_keep_recent,
            snapshot,
            tuple(tools),
            options,
            Ticket(thread.id),
        )

    def for_vision(self, setup: Setup) -> Setup:
        """The setup's own model if it can see, else the one that Auto takes for a picture."""
        choice = Choice(setup.model) if setup.model.sees else self.router.choose(Need(picture=True))
        return self.for_helper(setup, choice.model)

    def for_helper(self, setup: Setup, model: Model) -> Setup:
        budget = self._budget(model, Snapshot())
        return replace(setup, model=model, budget=budget, tools=()).without_thinking()

    def built_in_tools_on(self, setup: Setup) -> dict[str, Tool]:
        """By name, whether or not the setup's model can call tools."""
        return {tool.name: tool for tool in self._tools if tool.is_on(setup.tool_chat)}

    def save_measurements(self, setup: Setup) -> None:
        if not setup.thread.temporary:
            self._gateway.measurements.save()
            with suppress(InglenookError):  # they can be learnt again
                self._disk.db.set_state(f"tokens:{setup.model.name}", asdict(setup.budget.counter))

    def _budget(self, model: Model, snapshot: Snapshot) -> Budget:
        if model.name not in self._counters:
            saved = self._disk.db.get_state(f"tokens:{model.name}") or {}
            self._counters[model.name] = TokenCounter.restore(saved, model.family)
        return Budget(
            self._gateway.context_length(model),
            self._counters[model.name],
            self._settings().summarize_threshold,
            snapshot.context_effort,
        )

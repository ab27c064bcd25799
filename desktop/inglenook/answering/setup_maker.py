"""Choosing a turn's model, persona, tools and budget."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, replace

from inglenook.answering.intent.needs import need_of, thinking_in_chat
from inglenook.answering.options import IN_THE_WINDOW, TurnOptions
from inglenook.answering.personas import Personas
from inglenook.answering.prompt.budget import Budget
from inglenook.answering.prompt.tokens import TokenCounter
from inglenook.answering.setup import Setup
from inglenook.chats.opening import Threads
from inglenook.common.errors import InglenookError
from inglenook.common.intent import Intent, Job
from inglenook.composer.auto import Choice, Need, Router, usable
from inglenook.composer.snapshot import Snapshot
from inglenook.context.history import History
from inglenook.documents.stored import words_in_picture
from inglenook.gateway.calls.queue import Ticket
from inglenook.gateway.gateway import Gateway
from inglenook.gateway.models.model import Model
from inglenook.store.blocks import BlockKind
from inglenook.store.records import Message, Thread
from inglenook.store.settings import Settings
from inglenook.tools.mcp.servers import McpServers
from inglenook.tools.tool import Tool, ToolChat


def _is_offered(tool: Tool, model: Model, chat: ToolChat, history: History) -> bool:
    """A model that cannot leave a tool unused gets it only once a question seems to want it."""
    if not tool.is_on(chat):
        return False
    family = model.family
    if family.calls_any_tool_given or family.refuses_with_unused_tools:
        return tool.seems_wanted(chat)
    # From then on it stays: taking it away would have the chat read again.
    blocks = (block for message in history.messages for block in message.blocks)
    stays = any(block.kind is BlockKind.TOOLS and tool.name in block.keys for block in blocks)
    can_leave = model.trust.leaves_tools_unused or not tool.distracts_small_models
    return can_leave or stays or tool.seems_wanted(chat)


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
        intent: Intent,
        options: TurnOptions = IN_THE_WINDOW,
        *,
        current_model: str = "",
    ) -> Setup:
        """The question need not be stored yet. No attached file is read."""
        store = self._threads.store_of(thread.id)
        replaces = not options.caller.keeps_pictures
        history = History.load(
            store, thread, question.parent_id, [question], names_replace=replaces
        )
        history = history.with_pile(question) if options.each else history
        need = need_of(intent, thread, history, current_model)
        need = replace(need, tools=self.mcp.any_on(snapshot))
        if need.picture and not any(m.sees for m in usable(self.router.models, self._settings())):
            unread = (
                not words_in_picture(store.blobs, each) for each in history.messages[-1].pictures
            )
            need = replace(need, picture=any(unread))
        if options.plans or options.each:  # another model can look at the pictures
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
        gets_tools = choice.model.calls_tools and options.caller.gets_tools
        chat = ToolChat(store, thread, snapshot, question, intent)
        offered = (
            *self._tools,
            *self.mcp.tools(snapshot, self._gateway.context_length(choice.model)),
        )
        tools = [
            tool
            for tool in offered
            if gets_tools and _is_offered(tool, choice.model, chat, history)
        ]
        return Setup(
            store,
            thread,
            history,
            intent,
            replace(persona, system=system, options=sampling),
            choice.model,
            choice.reason,
            thinking_in_chat(snapshot.effort, choice.model, history, intent),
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

    def built_in_tools_on(self, setup: Setup) -> dict[Job | None, Tool]:
        """Whether or not the setup's model can call tools."""
        return {tool.job: tool for tool in self._tools if tool.is_on(setup.tool_chat)}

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

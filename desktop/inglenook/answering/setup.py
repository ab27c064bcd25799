"""Everything that is decided about a turn before a model is called."""

from dataclasses import dataclass, replace
from functools import cached_property

from inglenook.answering.options import TurnOptions
from inglenook.answering.personas import Persona
from inglenook.answering.prompt.budget import Budget
from inglenook.answering.prompt.writer import Prompt, PromptWriter, opening
from inglenook.chats.updates import ContextReport, SentMessage
from inglenook.common.errors import InglenookError, Remedy
from inglenook.common.intent import Intent
from inglenook.common.translation import joined_sentences, tr
from inglenook.composer.auto import thinking_for
from inglenook.composer.snapshot import Effort, Snapshot
from inglenook.context.history import History
from inglenook.gateway.calls.queue import Ticket
from inglenook.gateway.models.model import Model
from inglenook.store.blobs import Rendition
from inglenook.store.blocks import Block, Blocks
from inglenook.store.records import Attachment, Message, Role, Thread
from inglenook.store.store import Store
from inglenook.tools.tool import Tool, ToolChat

_SUMMARY_FRAME_TOKENS = 32
_MOST_BYTES_IN_A_TOKEN = 10


@dataclass(frozen=True)
class Setup:
    store: Store
    thread: Thread
    history: History
    intent: Intent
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
    blocks: Blocks = ()
    documents_left_out: bool = False
    left_to_plan: frozenset[Attachment] = frozenset()  # the steps of a plan read these

    @property
    def question(self) -> Message:
        return self.history.messages[-1]

    @property
    def tool_chat(self) -> ToolChat:
        return ToolChat(self.store, self.thread, self.snapshot, self.question, self.intent)

    @cached_property
    def writer(self) -> PromptWriter:
        return PromptWriter(
            self.history,
            self.budget.pictures if self.model.sees else 0,
            self.thread.picture_aware,
            not self.options.caller.keeps_pictures,
            self.model.hears,
        )

    @cached_property
    def prompt(self) -> Prompt:
        return self.writer.write(self.persona.system, self._answer)

    @property
    def question_tokens(self) -> int:
        """With its files and its context. The rest of the prompt is not built for this."""
        return self.budget.count([self.writer.question(self._answer)])

    @property
    def _answer(self) -> Message:
        left_out = self.documents_left_out
        return Message(
            "", None, Role.ASSISTANT, id="", blocks=self.blocks, documents_left_out=left_out
        )

    def at(self, leaf_id: str | None) -> "Setup":
        """The same decisions, with the history as it is stored now."""
        replaces = self.history.names_replace
        history = History.load(self.store, self.thread, leaf_id, names_replace=replaces)
        return replace(self, history=history)

    def with_blocks(self, *more: Block) -> "Setup":
        """And with any picture's description that was stored meanwhile."""
        history = self.history.with_descriptions(self.store, self.thread)
        return replace(self, history=history, blocks=(*self.blocks, *more))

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
        documents = self.question.documents_and_recordings
        size = sum(self.history.blobs.size(item.digest, Rendition.TEXT) for item in documents)
        too_long = size > self.budget.context_length * _MOST_BYTES_IN_A_TOKEN
        too_long = too_long or not self.left_to_plan.isdisjoint(documents)
        if documents and not too_long:
            whole = replace(self, blocks=(), documents_left_out=False)
            too_long = whole.question_tokens > self.question_room() * 4 // 5
        return replace(self, documents_left_out=too_long)

    def check_question(self) -> None:
        room = self.question_room()
        if room < 16:
            own = self.thread.options.system
            names = {"model": self.model.name, "persona": self.persona.name}
            cause = (
                tr("This chat's system prompt alone fills the context of {model}.", **names)
                if own
                else tr("The persona “{persona}” alone fills the context of {model}.", **names)
            )
            space = self.store.spaces.get(self.thread.space_id)
            more = space and space.instructions and tr("That counts the Space's instructions.")
            advice = tr("Shorten it, or choose a model with a longer context length.")
            raise InglenookError(
                joined_sentences(cause, more, advice),
                Remedy.NONE if own else Remedy.PERSONAS,
            )
        if (size := self.question_tokens) > room:
            raise InglenookError(
                tr(
                    "This message is about {size:,} tokens, and {name} has room for {room:,}. "
                    "Send it in parts, or choose a model with a longer context length.",
                    size=size,
                    name=self.model.name,
                    room=room,
                ),
                Remedy.SPLIT,
            )

    def report(self) -> ContextReport:
        prompt, budget = self.fitted().prompt, self.budget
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

"""The one interface of every source of context."""

import hashlib
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from inglenook.common.intent import Intent, Job
from inglenook.common.phrases import Phrase
from inglenook.common.progress import Wait
from inglenook.composer.snapshot import Snapshot
from inglenook.context.history import History
from inglenook.gateway.models.model import Model
from inglenook.search.embedder import Embedder
from inglenook.spaces.documents import SpaceDocuments
from inglenook.spaces.media import MediaReader
from inglenook.store.blocks import Block, BlockKind, Blocks
from inglenook.store.marks import Marks
from inglenook.store.parts import Step
from inglenook.store.records import Attachment, Message, Thread
from inglenook.store.store import Store
from inglenook.tools.tool import Tool

EARLIER_DOCUMENTS = 8  # the latest in a chat that a question can draw on


class Helper(Protocol):
    """A way to call a model, outside the chat."""

    @property
    def model(self) -> Model: ...

    @property
    def context_length(self) -> int: ...

    def count(self, text: str) -> int:
        """Its tokens, about."""

    def seconds_for(self, read: int, written: int) -> float:
        """A rough guess, for so many tokens."""

    async def ask(self, text: str, cap: int, picture: bytes | None = None) -> str:
        """`cap` is the most tokens that the reply may have."""


class Work(Protocol):
    """What a source may call on, and how it tells of its progress."""

    @property
    def helper(self) -> Helper:
        """The model that answers."""

    @property
    def embedder(self) -> Embedder | None: ...

    @property
    def space_documents(self) -> SpaceDocuments: ...

    @property
    def media(self) -> MediaReader:
        """For the chat's own scans, pictures and recordings."""

    async def give_way(self) -> None:
        """Between the steps of long work, to questions in other chats."""

    def vision(self) -> Helper:
        """A model that sees, or else an InglenookError."""

    def offer_embedder(self) -> None: ...

    def doing(self, activity: str) -> None: ...

    def wait(self, most_seconds: float) -> Wait:
        """That someone in the window should have to."""

    async def begin(self, work: Phrase, model_calls: int, seconds: float) -> None:
        """If it is long, the user is asked first. It raises if they say no."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ContextRequest:
    history: History  # which ends with the question
    intent: Intent
    thread: Thread
    snapshot: Snapshot
    system: str  # the persona's prompt
    store: Store
    work: Work
    tools: Mapping[Job | None, Tool]  # that the model is offered
    withheld: frozenset[BlockKind]  # from whoever is asking
    gathered: Blocks  # by the sources before this one
    room: int  # the tokens that are left for context
    marks: Marks
    documents_left_out: bool  # the question's are too long to send whole
    sent_as_they_are: frozenset[Attachment]  # the pictures that the model sees for itself
    left_to_plan: frozenset[Attachment]  # the steps of a plan will read these
    only_attached: bool = False  # the chat's other files, and its Space's, are left alone

    @property
    def question(self) -> Message:
        return self.history.messages[-1]

    def told(self, kind: BlockKind) -> list[str]:
        """The keys of such blocks as the model still has in view, oldest first."""
        earlier = (block for message in self.history.messages for block in message.blocks)
        return [key for b in (*earlier, *self.gathered) if b.kind is kind for key in b.keys]


class Context:
    """Blocks go before the question, and are stored with the answer. A step shows the user."""

    def __init__(self, *blocks: Block, step: Step | None = None) -> None:
        self.blocks = blocks
        self.step = step


Source = Callable[[ContextRequest], AsyncIterator[Context]]


def key_of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]

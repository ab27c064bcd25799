"""The one interface of every tool."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from inglenook.chats.titles import one_line
from inglenook.common.intent import Intent, Job
from inglenook.common.phrases import Phrase, Say
from inglenook.composer.snapshot import Snapshot
from inglenook.store.marks import Marks
from inglenook.store.parts import Citation, ResultTable
from inglenook.store.records import Message, Thread
from inglenook.store.store import Store
from inglenook.tools.fitting import fits, part_of

MAX_CALLS = 10  # of all tools together, in one answer
Arguments = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class ToolChat:
    """What a tool may know of the chat that it is offered in."""

    store: Store
    thread: Thread
    snapshot: Snapshot
    question: Message  # it may not be stored yet
    intent: Intent


@dataclass(frozen=True, slots=True)
class ToolRequest:
    chat: ToolChat
    answer: Message  # so far
    arguments: Arguments  # the required ones are there, and the tool `takes` each
    room: int  # characters, past which the result is cut
    marks: Marks  # for its citations


@dataclass(frozen=True, slots=True)
class ToolResult:
    text: str  # for the model
    title: Phrase  # for the user
    citations: tuple[Citation, ...] = ()
    failed: bool = False
    must_be_repeated: bool = False  # left to itself, a small model would give up
    table: ResultTable | None = None  # for the user
    pictures: tuple[bytes, ...] = ()  # files as they came, which may not decode


class Tool(ABC):
    name: str
    description: str
    schema: Mapping[str, Any]  # of its arguments, in JSON Schema
    job: Job | None = None  # by which the rest of the app knows a built-in one
    needs_approval = False
    distracts_small_models = False  # they then get it only for a question that seems to want it
    max_calls = MAX_CALLS

    @property
    def server(self) -> str:
        """The name of the MCP server that it belongs to, if any."""
        return ""

    @property
    def label(self) -> str:
        """What the user knows it as."""
        return self.name

    def is_on(self, chat: ToolChat) -> bool:
        """Tools are part of a prompt's prefix, so this changes only when the user changes it."""
        return True

    def seems_wanted(self, chat: ToolChat) -> bool:
        """Decides for a model that cannot leave a tool unused."""
        return self.job is None or self.job in chat.intent.jobs

    def takes(self, name: str, value: object) -> bool:
        """Whether that will do as that argument."""
        return fits(value, part_of(self.schema, name))

    def title(self, arguments: Arguments) -> Phrase:
        """What the user sees while it runs."""
        return Say.USING(tool=self.label)

    def is_always_allowed(self, chat: ToolChat) -> bool:
        return False

    def allow_always(self, chat: ToolChat) -> None:  # noqa: B027
        """The user has chosen not to be asked about it again."""

    @abstractmethod
    async def call(self, request: ToolRequest) -> ToolResult:
        """An InglenookError goes back to the model, which may then try again."""


def query_in(arguments: Arguments) -> str:
    """A search's words on one line. Empty if the model gave something other than text."""
    query = arguments.get("query")
    return one_line(query, 300) if isinstance(query, str) else ""

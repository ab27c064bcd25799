"""What goes to Ollama and what comes back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from inglenook.common.errors import InglenookError, Remedy
from inglenook.common.translation import tr
from inglenook.gateway.models.model import Model


@dataclass(frozen=True, slots=True)
class ToolDefinition:
    name: str
    description: str
    schema: Mapping[str, Any]  # of its arguments


@dataclass(frozen=True, slots=True)
class ToolCall:
    name: str
    arguments: Mapping[str, object]


@dataclass(frozen=True, slots=True)
class ChatMessage:
    """One message of a prompt."""

    role: str
    content: str
    media: tuple[bytes, ...] = ()  # pictures and short recordings
    call: ToolCall | None = None  # made by this message, or answered by it if its role is "tool"
    thinking: str = ""  # that led to the call


@dataclass(frozen=True, slots=True)
class Request:
    model: Model
    messages: tuple[ChatMessage, ...]
    think: bool | str = False
    options: Mapping[str, object] = field(default_factory=dict)
    tools: tuple[ToolDefinition, ...] = ()
    in_bursts: bool = True  # no slower to the eye, and each wake-up takes time from the model
    is_helper: bool = False  # its words are for the app, not for the user
    context_length: int = 0  # that its prompt was fitted to
    thinking_limit: int = 0  # tokens, which then do not count towards `num_predict`
    schema: Mapping[str, object] | None = None  # the reply is to be JSON of this shape
    question: str = ""  # the user's own words, of all that the messages hold


@dataclass(frozen=True, slots=True)
class Outcome:
    prompt_tokens: int
    reply_tokens: int
    tokens_per_second: float
    cut_short: bool  # by the context length, `num_predict` or the thinking limit
    tool_calls: tuple[ToolCall, ...] = ()
    words: str = ""
    thoughts: str = ""
    repeats_itself: bool = False  # and was cut short for that


@dataclass(frozen=True, slots=True)
class Chunk:
    words: str = ""
    thoughts: str = ""
    afresh: bool = False  # it replaces all that the call has given so far
    is_unsure: bool = False  # its words may yet turn out to be reasoning, or a tool's call


OnText = Callable[[Chunk], None]


@dataclass(frozen=True, slots=True)
class Loaded:
    """A model in memory, in bytes."""

    size: int
    on_gpu: int


class UnreachableError(InglenookError):
    """Ollama does not answer, or has gone away."""


class PromptTooLongError(InglenookError):
    def __init__(self) -> None:
        super().__init__(
            tr(
                "This is more than the model can read at once. Shorten the message, or "
                "choose a model with a longer context length."
            ),
            Remedy.RETRY,
        )


class OutOfMemoryError(InglenookError):
    def __init__(self) -> None:
        super().__init__(
            tr(
                "There is not enough memory for this model. Close other programs, or choose "
                "a smaller model."
            ),
            Remedy.RETRY,
        )


class ContextShrankError(InglenookError):
    """The prompt was fitted to a longer context than the model now has."""

    def __init__(self) -> None:
        super().__init__(
            tr("The model's context length has been lowered. Try again."), Remedy.RETRY
        )


class OllamaTooOldError(InglenookError):
    def __init__(self, model: str) -> None:
        super().__init__(
            tr("{model} needs a newer version of Ollama.", model=model), Remedy.UPDATE_OLLAMA
        )


class UnknownModelError(InglenookError):
    def __init__(self, name: str) -> None:
        super().__init__(
            tr("The model “{name}” is not installed. Get it, or choose another.", name=name),
            Remedy.GET_MODEL,
            name,
        )

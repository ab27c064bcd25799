"""The one interface of every check. It calls no model."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from inglenook.common.phrases import Phrase
from inglenook.store.records import Message


@dataclass(frozen=True, slots=True)
class Doubt:
    text: str  # as the answer has it
    why: Phrase


# From a finished answer, with its blocks and its tools' results, and its question.
Check = Callable[[Message, Message], Iterable[Doubt]]

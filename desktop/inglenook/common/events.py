"""How the engine's parts tell whoever listens what has changed."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Event:
    """Frozen, so that it can cross to another thread."""


@dataclass(frozen=True, slots=True)
class Remembered(Event):
    """What is remembered has changed."""

    message_id: str | None = None  # that it was taken from
    facts: tuple[str, ...] = ()  # all that are now kept of that message
    all_forgotten: bool = False


Emit = Callable[[Event], None]

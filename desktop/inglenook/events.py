"""How the engine's parts tell whoever listens what has changed."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Event:
    """Frozen, so that it can cross to another thread."""


Emit = Callable[[Event], None]

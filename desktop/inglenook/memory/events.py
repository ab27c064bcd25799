"""What Memory has to tell the window."""

from dataclasses import dataclass

from inglenook.common.events import Event
from inglenook.store.records import Memory


@dataclass(frozen=True, slots=True)
class Forgotten(Event):
    """Because a message asked for that."""

    memories: tuple[Memory, ...]


@dataclass(frozen=True, slots=True)
class Reviewed(Event):
    secrets: int  # that were removed
    doubtful: int  # that seem to be no facts

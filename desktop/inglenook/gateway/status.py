"""What the gateway tells the window about itself."""

from dataclasses import dataclass
from enum import StrEnum

from inglenook.common.errors import Problem
from inglenook.common.events import Event
from inglenook.common.translation import tr
from inglenook.gateway.models.machine import Machine
from inglenook.gateway.models.model import Model

WAITS_FOR_THE_SLOT = tr("Waiting, because this model writes one answer at a time")


class State(StrEnum):
    STARTING = "starting"
    OFFLINE = "offline"
    UNLOADED = "unloaded"
    LOADING = "loading"
    READY = "ready"
    UNLOADING = "unloading"


@dataclass(frozen=True, slots=True)
class GatewayStatus(Event):
    state: State = State.STARTING
    model: str = ""
    waiting: int = 0
    problem: Problem | None = None  # why it is offline


@dataclass(frozen=True, slots=True)
class ModelsChanged(Event):
    models: tuple[Model, ...]


@dataclass(frozen=True, slots=True)
class MachineChanged(Event):
    machine: Machine


@dataclass(frozen=True, slots=True)
class MemoryAdvice(Event):
    """How a model's last load fell short. It comes after the first answer from that load."""

    text: str
    model: str
    better_length: int = 0  # a context length that would mend it


@dataclass(frozen=True, slots=True)
class EmbedderWanted(Event):
    """Files were searched by their words alone."""

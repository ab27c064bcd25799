"""What the gateway tells the window about itself."""

from dataclasses import dataclass
from enum import StrEnum

from inglenook.errors import Problem
from inglenook.events import Event
from inglenook.gateway.models import Model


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

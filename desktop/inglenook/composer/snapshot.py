"""The settings that the composer remembers, and the places where it remembers them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from math import inf

from inglenook.gateway.models.model import Model
from inglenook.store.records import Thread

AUTO = "auto"
LOOSE_AREA = "chat"  # of the threads that are in no Space


# The codec stores a member's position, so these two may only grow at the end.
class Effort(StrEnum):
    AUTO = "auto"
    OFF = "off"
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"
    MAX = "max"


class ContextEffort(StrEnum):
    AUTO = "auto"
    LIGHT = "light"
    BALANCED = "balanced"
    FULL = "full"


@dataclass(frozen=True, slots=True)
class Snapshot:
    model: str = AUTO
    effort: Effort = Effort.AUTO
    context_effort: ContextEffort = ContextEffort.AUTO
    search: bool = True
    memory: bool = True
    speech: bool = False
    servers: frozenset[str] = frozenset()  # names in mcp.json, so they stay on this computer


@dataclass(frozen=True, slots=True)
class Scope:
    key: str
    area: str | None = None
    volatile: bool = False  # held in memory, and never written through
    created_at: float = field(default=inf, compare=False)  # of its thread

    @classmethod
    def of(cls, thread: Thread) -> "Scope":
        if thread.quick:
            return cls("quick-ask")
        area = thread.space_id or LOOSE_AREA
        return cls(f"{area}:thread:{thread.id}", area, thread.temporary, thread.created_at)


def efforts_of(models: Iterable[Model]) -> list[Effort]:
    """Those that make a difference to any of them."""
    offered = {effort for model in models for effort in model.efforts}
    if len(offered) < 2:
        return []
    return [effort for effort in Effort if effort is Effort.AUTO or effort in offered]


def has_levels(efforts: Iterable[str]) -> bool:
    """If not, "medium" stands for "on"."""
    return not {*efforts} <= {Effort.AUTO, Effort.OFF, Effort.MEDIUM}


def clamp_effort(effort: Effort, model: Model) -> Effort:
    """The nearest effort that the model offers. Only Off is taken as off."""
    if not model.thinks:
        return Effort.OFF
    if effort is Effort.AUTO or effort in model.efforts:
        return effort
    place, thinking = list(Effort).index, (Effort(e) for e in model.efforts if e != Effort.OFF)
    return min(thinking, key=lambda each: abs(place(each) - place(effort)))

"""What is known of the computer that runs the models, and of its Ollama."""

import re
from dataclasses import dataclass
from enum import Enum, auto

USABLE_MEMORY = 0.7  # the rest is for the system and the person's other programs
_GPU_RESERVE = 2**30  # for the desktop, and for Ollama's working space
_LLAMA_SERVER_SINCE = (0, 30)


class Fit(Enum):
    GPU = auto()
    PARTLY_GPU = auto()
    MEMORY = auto()
    TOO_LARGE = auto()
    UNKNOWN = auto()


def version_numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)[:3]))


@dataclass(frozen=True, slots=True)
class Machine:
    memory: int | None = None  # None where Ollama is on another computer
    gpu_memory: int = 0  # of all its GPUs; 0 if it has none, or that cannot be learnt
    gpu_shares_memory: bool = False
    slots: int = 1  # requests that its Ollama runs at once, each with a cache of its own
    version: str = ""
    runs_own_ollama: bool = False  # one that Inglenook started, and so can update

    @property
    def has_old_engine(self) -> bool:
        return version_numbers(self.version) < _LLAMA_SERVER_SINCE

    @property
    def gpu_room(self) -> int:
        return max(self.gpu_memory - _GPU_RESERVE, 0)

    @property
    def room(self) -> float:
        """For a model and its cache, wherever they go."""
        usable = (self.memory or 0) * USABLE_MEMORY
        return max(usable, self.gpu_room) if self.gpu_shares_memory else usable + self.gpu_room

    def fit(self, size: int) -> Fit:
        if self.memory is None:
            return Fit.UNKNOWN
        if size > self.room:
            return Fit.TOO_LARGE
        if not self.gpu_room:
            return Fit.MEMORY
        return Fit.GPU if size <= self.gpu_room else Fit.PARTLY_GPU

    def holds(self, size: int) -> bool:
        return self.fit(size) is not Fit.TOO_LARGE

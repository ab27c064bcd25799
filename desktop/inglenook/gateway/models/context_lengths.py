"""Each model's context length: the user's choice, or else what the machine has room for."""

from collections.abc import Iterable

from inglenook.gateway.models.machine import Machine
from inglenook.gateway.models.model import SHORTEST_CONTEXT, Model
from inglenook.store.database import Database

_STATE = "context lengths"
_LEAST = 2048  # Ollama raises a vision model's to this, whatever it is asked for
_MODERATE = 32_768  # where there is nothing to go by, or more would only slow the model down
_GROWING_SHARE = 1 / 8  # of the memory, for the part of the cache that grows with the length


def usual_lengths(model: Model) -> list[int]:
    doublings = (SHORTEST_CONTEXT << power for power in range(12))
    return [
        *(tokens for tokens in doublings if tokens < model.trained_tokens),
        model.trained_tokens,
    ]


def affordable_length(model: Model, machine: Machine) -> int:
    """Total memory, unlike free memory, keeps it constant. A change would reload the model."""

    def longest(lengths: Iterable[int], room: float) -> int:
        return max((each for each in lengths if model.memory_for(each, machine) <= room), default=0)

    lengths = usual_lengths(model)
    if model.remote:
        return lengths[-1]
    if machine.memory is None:
        return _MODERATE
    if not (model.cache.full or model.cache.sliding or model.cache.recurrent):
        return SHORTEST_CONTEXT
    growing, share = model.cache.full * model.slots(machine), machine.memory * _GROWING_SHARE
    modest = [tokens for tokens in lengths if growing * tokens <= share]
    if on_gpu := longest(modest if machine.gpu_shares_memory else lengths, machine.gpu_room):
        return on_gpu
    in_memory = max(longest(modest, machine.room), SHORTEST_CONTEXT)
    return min(in_memory, _MODERATE) if machine.gpu_room else in_memory


def length_that_frees(size: int, model: Model, tokens: int, machine: Machine) -> int:
    """The longest that takes `size` bytes less than `tokens` does, or 0 if there is none."""
    room = model.memory_for(tokens, machine) - size
    lengths = usual_lengths(model)
    return max((each for each in lengths if model.memory_for(each, machine) <= room), default=0)


class ContextLengths:
    def __init__(self, db: Database) -> None:
        self._db = db
        self.chosen: dict[str, int] = db.get_state(_STATE) or {}
        self.lowered: dict[str, int] = {}  # not kept: other programs may give their memory back

    def automatic(self, model: Model, machine: Machine, bound: int) -> int:
        bound = max(bound, _LEAST) if model.sees else bound
        return min(bound, model.trained_tokens, affordable_length(model, machine))

    def of(self, model: Model, machine: Machine, bound: int) -> int:
        wanted = self.chosen.get(model.name) or self.automatic(model, machine, bound)
        return min(wanted, model.trained_tokens, self.lowered.get(model.name, wanted))

    def choose(self, name: str, tokens: int) -> None:
        """0 is automatic."""
        chosen = {key: value for key, value in (self.chosen | {name: tokens}).items() if value}
        self._db.set_state(_STATE, chosen)
        self.chosen = chosen
        self.lowered.pop(name, None)

    def halve(self, name: str, tokens: int) -> bool:
        """After `tokens` ran out of memory. False if that was as short as is any use."""
        if tokens <= _LEAST:
            self.lowered.pop(name, None)  # the length was not the trouble
            return False
        self.lowered[name] = max(tokens // 2, _LEAST)
        return True

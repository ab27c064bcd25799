"""What the Models page shows of the installed models, and its Load button."""

from contextlib import suppress
from dataclasses import dataclass

from inglenook.common.errors import InglenookError
from inglenook.gateway import advice
from inglenook.gateway.calls.queue import Ticket
from inglenook.gateway.calls.wire import Loaded
from inglenook.gateway.gateway import Gateway
from inglenook.gateway.models.measurements import Measured
from inglenook.gateway.models.model import Model
from inglenook.gateway.status import MemoryAdvice


@dataclass(frozen=True, slots=True)
class ModelState:
    context_length: int
    automatic_length: int
    chosen_length: int  # 0 for automatic
    measured: Measured
    loaded: Loaded | None
    advice: MemoryAdvice | None


class Overview:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway

    async def states(self) -> dict[str, ModelState]:
        gateway, loaded = self._gateway, {}
        if gateway.status.problem is None:  # asking would only try to start it again
            with suppress(InglenookError):  # the status then says what is wrong
                loaded = await gateway.loaded()
        return {model.name: self._state(model, loaded.get(model.name)) for model in gateway.models}

    async def load(self, model: Model) -> None:
        await self._gateway.load(model, Ticket())
        self._gateway.measurements.save()

    def _state(self, model: Model, loaded: Loaded | None) -> ModelState:
        gateway, lengths = self._gateway, self._gateway.context_lengths
        length, is_ours = gateway.context_length(model), model.name in gateway.ready
        told = (
            advice.on_spill(model, loaded, length, gateway.machine) if loaded and is_ours else None
        )
        if not told and model.name in lengths.lowered:
            told = advice.on_lowering(model, length)
        return ModelState(
            length,
            lengths.automatic(model, gateway.machine, gateway.settings.context_tokens),
            lengths.chosen.get(model.name, 0),
            gateway.measurements[model.name],
            loaded,
            told,
        )

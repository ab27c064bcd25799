"""What to tell the user about a load that did not go as planned."""

from inglenook.common.translation import tr
from inglenook.gateway.calls.wire import Loaded
from inglenook.gateway.models.context_lengths import length_that_frees
from inglenook.gateway.models.machine import Machine
from inglenook.gateway.models.model import Model
from inglenook.gateway.status import MemoryAdvice


def on_spill(model: Model, loaded: Loaded, tokens: int, machine: Machine) -> MemoryAdvice | None:
    """None unless it is split between the GPU and the CPU."""
    if not 0 < loaded.on_gpu < loaded.size:
        return None
    spilled = loaded.size - loaded.on_gpu
    better = length_that_frees(spilled, model, tokens, machine)
    way_out = (
        tr("It should fit with a context length of {better:,}.", better=better)
        if better
        else tr("Choose a smaller model for faster answers.")
    )
    share = max(spilled / loaded.size, 0.01)
    text = tr(
        "{model} does not fit in the GPU, so {share:.0%} of it runs on the slower CPU.",
        model=model.name,
        share=share,
    )
    return MemoryAdvice(f"{text} {way_out}", model.name, better)


def on_lowering(model: Model, tokens: int) -> MemoryAdvice:
    text = tr(
        "Memory ran short, so {model} has a context length of {tokens:,} for now.",
        model=model.name,
        tokens=tokens,
    )
    return MemoryAdvice(tr("{text} Long chats are summarised sooner.", text=text), model.name)

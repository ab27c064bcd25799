"""A word to the model when its answer will be spoken."""

from collections.abc import AsyncIterator

from inglenook.context.source import Context, ContextRequest
from inglenook.store.blocks import instruction

_NOTE = (
    "(Your answer will be read aloud. Use short, plain sentences, without lists, tables or code.)"
)


async def plain_sentences(request: ContextRequest) -> AsyncIterator[Context]:
    if request.snapshot.speech:
        yield Context(instruction(_NOTE))

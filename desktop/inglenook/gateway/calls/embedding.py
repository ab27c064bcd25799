"""Embedding, but never at the cost of a chat model's place in memory."""

import math
from collections.abc import Awaitable, Callable, Collection, Iterable, Sequence
from typing import TYPE_CHECKING

from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr
from inglenook.gateway.calls.wire import OutOfMemoryError, UnknownModelError, UnreachableError
from inglenook.gateway.models.machine import Machine
from inglenook.gateway.models.model import Model

if TYPE_CHECKING:
    from inglenook.gateway.calls.client import Client

_RECENT = 8
_MOST_LOADED = 3  # Ollama's default
_WORKING_SPACE = 2  # times the model's size
_QUICK_BYTES = 700_000_000
_SHORTEST_PIECE, _ANY_TEXT = 100, "text"  # characters; and what stands in for one that is refused
_SEARCHING = "Represent this sentence for searching relevant passages: "
_PREFIXES = {  # by a part of the name: what goes before a question, and before a passage
    "embeddinggemma": ("task: search result | query: ", "title: none | text: "),
    "nomic-embed": ("search_query: ", "search_document: "),
    "qwen3-embedding": ("Instruct: Find passages that answer the question\nQuery: ", ""),
    "arctic-embed2": ("query: ", ""),
    "arctic-embed": (_SEARCHING, ""),
    "mxbai-embed": (_SEARCHING, ""),
    "bge-large": (_SEARCHING, ""),
    "e5-": ("query: ", "passage: "),
}


def embedding_model(installed: Iterable[Model]) -> Model | None:
    """The largest of those that are quick enough for every turn."""
    models = [m for m in installed if "embedding" in m.capabilities and not m.remote]
    quick = [model for model in models if model.size <= _QUICK_BYTES]
    smallest = min(models, key=lambda model: model.size, default=None)
    return max(quick, key=lambda model: model.size, default=smallest)


def prefixes_of(model: Model) -> tuple[str, str]:
    return next((pair for part, pair in _PREFIXES.items() if part in model.name.lower()), ("", ""))


class Embedding:
    def __init__(self) -> None:
        self._has_evicted = False  # as a server that holds only one model does
        self._recent: dict[tuple[str, str], list[float]] = {}

    def recent(self, model: Model, texts: Sequence[str]) -> list[list[float]]:
        """A question's vector is made while it is typed, and serves each step after that."""
        vector = self._recent.get((model.digest, texts[0])) if len(texts) == 1 else None
        return [vector] if vector else []

    async def embed(
        self,
        client: "Client",
        model: Model,
        texts: Sequence[str],
        *,
        beside: Collection[str],
        machine: Machine,
        keep_alive: int,
    ) -> list[list[float]]:
        """`beside` names the chat models that must stay loaded."""
        is_short = _short(model, machine)
        before = await client.loaded() if beside or is_short else {}
        at_risk = set() if model.name in before else before.keys() & set(beside)
        is_full = self._has_evicted or len(before) >= _MOST_LOADED
        if (at_risk and is_full) or (is_short and model.name not in before):
            raise InglenookError(
                tr("There is no room for {model} beside the chat model.", model=model.name)
            )
        vectors = await _each_of(texts, lambda some: client.embed(model.name, some, keep_alive))
        if at_risk and at_risk - (await client.loaded()).keys():
            self._has_evicted = True
        if len(texts) == 1:
            kept = list(self._recent.items())[-_RECENT:]
            self._recent = dict([*kept, ((model.digest, texts[0]), vectors[0])])
        return vectors


async def _each_of(
    texts: Sequence[str], embed: Callable[[Sequence[str]], Awaitable[list[list[float]]]]
) -> list[list[float]]:
    """Ollama refuses a whole batch over one text, and cannot always cut one that is too long."""
    try:
        return await embed(texts)
    except (UnreachableError, OutOfMemoryError, UnknownModelError):
        raise
    except InglenookError:
        if len(texts) > 1:
            return [(await _each_of([text], embed))[0] for text in texts]
    (text,) = texts
    if len(text) <= _SHORTEST_PIECE:
        return await embed([_ANY_TEXT])  # if this fails too, no text is to blame
    middle = len(text) // 2
    halves = await _each_of([text[:middle], text[middle:]], embed)
    both = [first + second for first, second in zip(*halves, strict=True)]
    length = math.hypot(*both) or 1
    return [[each / length for each in both]]


def _short(model: Model, machine: Machine) -> bool:
    import psutil

    free = psutil.virtual_memory().available
    return machine.memory is not None and free < model.size * _WORKING_SPACE

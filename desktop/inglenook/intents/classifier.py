"""Classing texts: by meaning if a network has been fitted for the search model, else by letters.

Networks for letters and for the search models that the app offers come with it, since making the
examples' vectors takes minutes. For any other model, or changed examples, that is done in lulls.
"""

import asyncio
import json
from array import array
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from operator import mul
from threading import Event
from typing import TYPE_CHECKING, Any

from inglenook.common.errors import InglenookError
from inglenook.intents import examples
from inglenook.intents.labels import Label, Scores
from inglenook.search.embedder import Embedder, Vector
from inglenook.search.words import unstemmed
from inglenook.store.recall_file import RecallFile
from inglenook.store.rows.recall_entries import get_state, set_state

if TYPE_CHECKING:
    from inglenook.intents.network import Network

FITTED, LETTERS_ALONE = examples.FOLDER / "fitted", "letters"
# A model is known by its vector of this, whatever it is called and whoever converted it.
PROBE = "Wie spät ist es? My dog is 7, et j'habite à 東京."
_SAME_MODEL, _BATCH = 0.99, 8


class Classifier:
    def __init__(self, file: RecallFile) -> None:
        self._file = file
        self._networks: dict[str, Network | None] = {}  # by the model's identity
        self._made: tuple[str, list[Vector]] = ("", [])  # of the examples so far, and by which

    async def classify(self, texts: Sequence[str], embedder: Embedder | None) -> list[Scores]:
        with suppress(InglenookError):  # such as no room for the model
            if texts and embedder and (network := await self._network_for(embedder)):
                return _scores(network, texts, await embedder.questions(texts))
        return await asyncio.to_thread(by_letters, texts)

    async def fit(self, embedder: Embedder, is_called_away: Callable[[], bool]) -> None:
        """Only for a model that has been wanted. It goes on from where it was left."""
        if self._networks.get(embedder.identity, True):
            return
        texts = [each.text for each in examples.examples()]
        if self._made[0] != embedder.identity:
            self._made = (embedder.identity, [])
        while len(vectors := self._made[1]) < len(texts):
            if is_called_away():
                return
            vectors += map(_compact, await embedder.questions(texts[len(vectors) :][:_BATCH]))
        stop = Event()
        try:
            self._networks[embedder.identity] = network = await asyncio.to_thread(
                fit, vectors, stop
            )
        finally:
            stop.set()  # or quitting would wait for the worker
        self._made = ("", [])
        await self._file.run(set_state, _key(embedder), bytes(network))

    async def _network_for(self, embedder: Embedder) -> "Network | None":
        if embedder.identity not in self._networks:
            (probe,) = await embedder.questions([PROBE])
            stored = await self._file.run(get_state, _key(embedder)) if self._file.exists else None
            self._networks[embedder.identity] = await asyncio.to_thread(_network, probe, stored)
        return self._networks[embedder.identity]


def by_letters(texts: Sequence[str]) -> list[Scores]:
    """It blocks."""
    batches = (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH))
    return [scores for batch in batches for scores in _scores(_bundled(LETTERS_ALONE), batch)]


def names_a_secret(text: str) -> bool:
    return not set(_about()["words of secrets"]).isdisjoint(unstemmed(text))


def fit(vectors: Sequence[Vector] = (), stop: Event | None = None) -> "Network":
    """`vectors` are the examples', in their order. It blocks."""
    import numpy as np

    from inglenook.intents.features import features
    from inglenook.intents.network import fitted

    known = examples.examples()
    wanted = np.array([[label in each.labels for label in Label] for each in known], np.float32)
    return fitted(features([each.text for each in known], vectors), wanted, stop or Event())


def _scores(
    network: "Network", texts: Sequence[str], vectors: Sequence[Vector] = ()
) -> list[Scores]:
    from inglenook.intents.features import features

    chances = network.chances(features(texts, vectors)).tolist()
    return [Scores(dict(zip(Label, row, strict=True)), is_rough=not vectors) for row in chances]


def _network(probe: Vector, stored: bytes | None) -> "Network | None":
    from inglenook.intents.network import Network

    if stored:
        return Network.from_bytes(stored)
    about = _about()
    for name, known in about["probes"].items() if about["examples"] == examples.digest() else ():
        if len(known) == len(probe) and sum(map(mul, known, probe)) >= _SAME_MODEL:
            return _bundled(name)
    return None


@cache
def _bundled(name: str) -> "Network":
    from inglenook.intents.network import Network

    return Network.from_bytes((FITTED / f"{name}.npz").read_bytes())


@cache
def _about() -> dict[str, Any]:
    return dict(json.loads((FITTED / "about.json").read_bytes()))


def _compact(vector: Vector) -> Vector:
    return array("f", vector)


def _key(embedder: Embedder) -> str:
    return f"intents {embedder.identity} {examples.digest()}"

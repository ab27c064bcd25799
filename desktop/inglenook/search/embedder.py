"""A way to turn texts into vectors."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

Vector = Sequence[float]
_MOST_CHARACTERS = 1000  # of a question


@dataclass(frozen=True, slots=True)
class Embedder:
    identity: str  # changes whenever its vectors would
    embed: Callable[[Sequence[str]], Awaitable[list[list[float]]]]
    # Some models were trained with words that tell the two apart.
    question_prefix: str = ""
    passage_prefix: str = ""

    async def questions(self, texts: Sequence[str]) -> list[list[float]]:
        return await self.embed([self.question_prefix + text[:_MOST_CHARACTERS] for text in texts])

    async def passages(self, texts: Sequence[str]) -> list[list[float]]:
        return await self.embed([self.passage_prefix + text for text in texts])

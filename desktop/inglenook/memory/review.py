"""Going once through what was kept unasked by rules that let secrets and requests through."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Collection
from math import inf

from inglenook.common.events import Emit
from inglenook.intents.labels import Classify, Label
from inglenook.memory.events import Reviewed
from inglenook.memory.secrets import is_secret, may_be_secret
from inglenook.store.records import Memory
from inglenook.store.store import Store

_STATE, _BATCH = "memories reviewed", 16
_UNLIKELY = 0.3


class Review:
    def __init__(
        self, store: Store, classify: Classify, forget: Callable[..., Awaitable[None]], emit: Emit
    ) -> None:
        self._db = store.db
        self._memories = store.memories
        self._classify = classify
        self._forget = forget
        self._emit = emit
        self._one_at_a_time = asyncio.Lock()

    async def go_on(self, most_seconds: float = inf) -> None:
        """From where it was left. Each batch is stored."""
        deadline = time.monotonic() + most_seconds
        while time.monotonic() < deadline:
            async with self._one_at_a_time:
                if not await self._next_batch():
                    return

    def doubtful(self) -> list[Memory]:
        """Those that the user has yet to keep or remove."""
        return self._memories.with_ids((self._db.get_state(_STATE) or {}).get("doubtful", []))

    async def settle(self, kept: Collection[Memory], unwanted: Collection[Memory]) -> None:
        await self._forget(*unwanted)
        left = [each.id for each in self.doubtful() if each not in kept]
        self._db.set_state(_STATE, self._db.get_state(_STATE) | {"doubtful": left})

    async def _next_batch(self) -> bool:
        state = self._db.get_state(_STATE) or {"through": 0, "secrets": 0, "doubtful": []}
        if not (batch := self._memories.kept_by_old_rules(state["through"], _BATCH)):
            return False
        secrets, doubtful = [], state["doubtful"]
        for memory, scores in zip(
            batch, await self._classify([m.text for m in batch]), strict=True
        ):
            if is_secret(memory.text, scores):
                secrets.append(memory)
            elif scores[Label.FACT] < _UNLIKELY or may_be_secret(memory.text, scores):
                doubtful.append(memory.id)
        removed, through = state["secrets"] + len(secrets), batch[-1].number
        if secrets:
            await self._forget(*secrets)
        self._db.set_state(_STATE, {"through": through, "secrets": removed, "doubtful": doubtful})
        if (removed or doubtful) and not self._memories.kept_by_old_rules(through, 1):
            self._emit(Reviewed(removed, len(doubtful)))
        return True

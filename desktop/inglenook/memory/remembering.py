"""Remembering what the user says, and forgetting it."""

import asyncio
from collections.abc import Collection, Sequence
from itertools import accumulate

from inglenook.common.errors import InglenookError
from inglenook.common.events import Emit, Remembered
from inglenook.common.intent import Intent
from inglenook.common.progress import Wait
from inglenook.common.translation import tr
from inglenook.intents.labels import Classify
from inglenook.memory import recalling
from inglenook.memory.events import Forgotten
from inglenook.memory.review import Review
from inglenook.search.embedder import Embedder
from inglenook.store.database import scrub
from inglenook.store.records import Memory, Message
from inglenook.store.store import Store

MAX_FACT, MAX_ABOUT_ME = 400, 1000  # characters
_SUGGESTED, _SUGGESTED_FROM = 500, 100  # characters, and memories
_FORGOTTEN_IN_A_STEP = 200


class MemoryRecall:
    def __init__(self, store: Store, classify: Classify, emit: Emit) -> None:
        self._store = store
        self._memories = store.memories
        self._classify = classify
        self._emit = emit
        self.review = Review(store, classify, self.forget, emit)

    def learn(self, question: Message, facts: Sequence[str]) -> None:
        if facts:
            with self._store.db.transaction():
                for fact in facts:
                    self._memories.add(fact, question.thread_id, question.id, explicit=False)
            self._announce(question.id)

    def unlearn(self, message_id: str) -> None:
        """For a message that was edited. Housekeeping erases the traces."""
        self._remove(self._memories.from_message(message_id))

    def remember(self, text: str, thread_id: str | None) -> None:
        """At the user's word, even if it is a secret."""
        text = " ".join(scrub(text).split())
        if not 0 < len(text) <= MAX_FACT:
            raise InglenookError(
                tr("A memory is a sentence or two, of up to {most} characters.", most=MAX_FACT)
            )
        self._memories.add(text, self._if_there(thread_id), explicit=True)
        self._announce(None)

    def restore(self, memory: Memory) -> None:
        """With its date, so that it does not pass for the latest word."""
        self._memories.add(
            memory.text,
            self._if_there(memory.thread_id),
            memory.message_id,
            explicit=memory.explicit,
            created_at=memory.created_at,
        )
        self._announce(memory.message_id)

    def newest(self, limit: int, containing: str) -> list[Memory]:
        return self._memories.newest(limit, containing)

    async def rewrite(self, memory: Memory, text: str) -> None:
        if text.split() != memory.text.split():
            self.remember(text, memory.thread_id)
            await self.forget(memory)

    async def forget(self, *memories: Memory) -> None:
        self._remove(memories)
        await self._store.erase_traces(of_memories=True)

    async def forget_as_asked(
        self, request: str, embedder: Embedder | None, wait: Wait
    ) -> list[Memory]:
        """The one that a request names, with its copies. None of them if it is not plain which."""
        if self._memories.newest(1) and (
            named := await recalling.named_by(self._store, request, embedder, wait)
        ):
            await self.forget(*named)
            self._emit(Forgotten(tuple(named)))
            return named
        return []

    async def forget_message(self, message_id: str) -> None:
        await self.forget(*self._memories.from_message(message_id))

    async def forget_all(self) -> None:
        ids = list(self._memories.ids())
        for start in range(0, len(ids), _FORGOTTEN_IN_A_STEP):
            self._memories.remove(ids[start : start + _FORGOTTEN_IN_A_STEP])
            await asyncio.sleep(0)
        self._emit(Remembered(all_forgotten=True))
        await self._store.erase_traces(of_memories=True)

    def about_me(self) -> str:
        return self._memories.about_me()

    def set_about_me(self, text: str) -> None:
        if len(text := scrub(text).strip()) > MAX_ABOUT_ME:
            raise InglenookError(
                tr("Shorten “About me” to {most:,} characters.", most=MAX_ABOUT_ME)
            )
        if text != self.about_me():
            self._memories.set_about_me(text)
            self._announce(None)

    async def suggest_about_me(self) -> str:
        """The latest word on each topic, in the user's own words, for them to accept."""
        said = [each.text for each in self._memories.newest(_SUGGESTED_FROM)]
        facts, known = list[str](), set[str]()
        for fact, scores in zip(said, await self._classify(said), strict=True):
            if scores.topics - known:
                facts.append(fact)
            known |= scores.topics
        fitting = sum(size <= _SUGGESTED for size in accumulate(len(fact) + 1 for fact in facts))
        return "\n".join(reversed(facts[:fitting]))

    async def recall(
        self,
        question: str,
        intent: Intent,
        embedder: Embedder | None,
        wait: Wait,
        in_view: Collection[str] = (),
    ) -> list[Memory]:
        """The best first. Without an embedder, or if it fails, by words alone.

        Nothing comes from the messages `in_view`, which the model has already.
        """
        if not question.strip() or not self._memories.newest(1):
            return []
        return await recalling.bearing_on(self._store, question, intent, embedder, wait, in_view)

    def _if_there(self, thread_id: str | None) -> str | None:
        return thread_id if thread_id and self._store.threads.get(thread_id) else None

    def _remove(self, memories: Sequence[Memory]) -> None:
        if memories:
            self._memories.remove([memory.id for memory in memories])
        for message_id in {memory.message_id for memory in memories}:
            self._announce(message_id)

    def _announce(self, message_id: str | None) -> None:
        memories = self._memories.from_message(message_id) if message_id else ()
        self._emit(Remembered(message_id, tuple(memory.text for memory in memories)))

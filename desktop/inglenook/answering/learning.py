"""Remembering what a question told of the user, once its answer has ended."""

import asyncio

from inglenook.answering.intent.facts import facts_in
from inglenook.answering.services import Services
from inglenook.answering.turn import Turn
from inglenook.common.logs import explain
from inglenook.store.records import Message


class Learning:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._tasks: set[asyncio.Task[None]] = set()

    def begin(self, turn: Turn) -> asyncio.Task[None] | None:
        if not turn.snapshot.memory or turn.thread.temporary:
            return None
        self._tasks.add(
            task := asyncio.create_task(self._learn(turn.question, turn.answer.message))
        )
        task.add_done_callback(self._tasks.discard)
        return task

    async def finish(self) -> None:
        await asyncio.gather(*self._tasks)

    async def _learn(self, question: Message, answer: Message) -> None:
        """With a question's first answer only, so that what was forgotten stays so."""
        services, messages = self._services, self._services.threads.disk.messages

        def is_first() -> bool:
            return messages.children(question.thread_id, question.id)[:1] == [answer.id]

        try:
            if is_first():
                facts = await facts_in(question.content, services.understanding.classify)
                if is_first():  # or else it has been deleted meanwhile
                    services.memories.learn(question, facts)
        except Exception as error:  # noqa: BLE001  (a full disk shows on the answer; a bug is logged)
            explain(error)

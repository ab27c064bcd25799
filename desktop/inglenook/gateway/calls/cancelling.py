"""Cancelling a call so that the next one for its chat gets the same slot of Ollama's.

Ollama notices a hang-up only as it writes further tokens. A question that came sooner would be
given the other slot, and have its whole chat read again there.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from inglenook.gateway.calls.wire import Chunk, OnText, Outcome

_PATIENCE_SECONDS = 60
_TOKENS_TO_NOTICE = 10  # after three, Ollama has now and then still not freed the slot


class Cancelling:
    def __init__(self) -> None:
        self.seconds_per_token = 0.05
        self._tasks: dict[asyncio.Task[None], str] = {}  # with their threads' ids

    async def run(
        self, thread_id: str, send: Callable[[OnText], Awaitable[Outcome]], on_text: OnText
    ) -> Outcome:
        """If this is cancelled, it returns at once and the call winds down behind it."""
        writing = asyncio.Event()

        def hear(chunk: Chunk) -> None:
            writing.set()
            on_text(chunk)

        call = asyncio.ensure_future(send(hear))
        call.add_done_callback(lambda _: writing.set())
        try:
            return await asyncio.shield(call)
        except asyncio.CancelledError:
            self._tasks[task := asyncio.create_task(self._end_soon(call, writing))] = thread_id
            task.add_done_callback(self._tasks.pop)
            raise

    async def wait_for(self, thread_id: str) -> None:
        if tasks := [task for task, its in self._tasks.items() if its == thread_id]:
            await asyncio.wait(tasks)

    async def close(self) -> None:
        await asyncio.sleep(0)  # a task cancelled before its first step would leave its call
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _end_soon(self, call: asyncio.Future[Outcome], writing: asyncio.Event) -> None:
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(writing.wait(), _PATIENCE_SECONDS)
            # A call that is capped at one token ends by itself.
            await asyncio.wait([call], timeout=0.005)
        finally:
            hung_up = call.cancel()
            noticed_at = time.monotonic() + _TOKENS_TO_NOTICE * self.seconds_per_token
            await asyncio.gather(call, return_exceptions=True)
        if hung_up:
            await asyncio.sleep(noticed_at - time.monotonic())

"""An answer as it is being written: shown in bursts, saved twice a second."""

import asyncio
import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import replace
from typing import Any

from inglenook.answering.options import Caller
from inglenook.chats.unfinished import UnfinishedAnswers
from inglenook.chats.updates import Ask, Decision, MessageChanged
from inglenook.common.errors import InglenookError, Problem
from inglenook.common.translation import tr
from inglenook.gateway.calls.wire import Chunk
from inglenook.store.marks import Marks
from inglenook.store.parts import Part, Parts, Text, Thinking
from inglenook.store.records import Message, Status

SHOW_SECONDS = 0.03  # long enough to take in a burst of tokens
SAVE_SECONDS = 0.5
_GIVE_WAY_SECONDS = 0.1


class LiveAnswer:
    def __init__(
        self,
        unfinished: UnfinishedAnswers,
        message: Message,
        caller: Caller,
        meanwhile: Callable[[], AbstractAsyncContextManager[None]],
        others_wait: Callable[[str], bool] = lambda _: False,
    ) -> None:
        """`meanwhile` is entered for as long as a person is being asked.

        `others_wait` says whether a chat other than that one has a question under way.
        """
        self._others_wait = others_wait
        self.goes_last = False
        self.entered = ""  # by the user, with their last decision
        self._caller = caller
        self._meanwhile = meanwhile
        self._on_words = caller.on_words
        self._held_back = ""  # from `on_words`, until it is sure to be part of the answer
        self._unfinished = unfinished
        self.message = message
        self.marks = Marks()
        self.if_stopped: Problem | None = None  # what it would then say
        self.may_take_long = False
        self._activity = ""
        self._waiting_for = ""
        self._thinking_since = self._call_began = 0.0
        self._before_call = message.parts
        self.asking: Ask | None = None
        self._decision: asyncio.Future[Decision] | None = None
        self._show_timer: asyncio.TimerHandle | None = None
        self._save_timer: asyncio.TimerHandle | None = None

    def update(self, **changes: Any) -> None:
        self.message = replace(self.message, **changes)

    def add_part(self, part: Part, *, instead_of_last: bool = False) -> None:
        kept = self.message.parts[:-1] if instead_of_last else self.message.parts
        self._change_parts((*kept, part))

    def replace_part(self, place: int, part: Part) -> None:
        parts = self.message.parts
        self._change_parts((*parts[:place], part, *parts[place + 1 :]))

    def _change_parts(self, parts: Parts) -> None:
        self.update(parts=parts)
        loop = asyncio.get_running_loop()
        self._save_timer = self._save_timer or loop.call_later(SAVE_SECONDS, self.save)
        self._show_timer = self._show_timer or loop.call_later(SHOW_SECONDS, self._show)

    def begin_call(self) -> None:
        self._pass_on()
        self._before_call, self._call_began = self.message.parts, time.monotonic()

    def add_text(self, chunk: Chunk) -> None:
        words, thoughts = chunk.words, chunk.thoughts
        if chunk.afresh:
            self.update(parts=self._before_call)
            self._held_back = ""
        if thoughts:
            so_far = self._growing(Thinking)
            if not so_far:
                self._thinking_since = self._call_began if chunk.afresh else time.monotonic()
            thinking = Thinking(so_far + thoughts, time.monotonic() - self._thinking_since)
            self.add_part(thinking, instead_of_last=bool(so_far))
        if words:
            so_far = self._growing(Text)
            if self._on_words:
                self._held_back += f"\n\n{words}" if not so_far and self.message.content else words
            self.add_part(Text(so_far + words), instead_of_last=bool(so_far))
            if not chunk.is_unsure:
                self._pass_on()
        self.doing("")  # the first token is not kept waiting

    def doing(self, activity: str) -> None:
        if activity != self._activity:
            self._activity = activity
            self._show()

    def waiting(self, what_for: str) -> None:
        """Shows instead of the activity, until it is an empty string."""
        if what_for != self._waiting_for and self.message.status is Status.RUNNING:
            self._waiting_for = what_for
            self._show()

    async def ask(self, ask: Ask) -> Decision:
        """The one way to ask the user."""
        if self._caller.decide:
            return self._caller.decide(ask)
        self.asking, self._decision = ask, asyncio.get_running_loop().create_future()
        self.save()
        self._show()  # at once, so that no click on an earlier question can answer this one
        async with self._meanwhile():
            try:
                return await self._decision
            finally:
                self.asking = None
                self._show()

    async def give_way(self) -> None:
        """Until the questions of other chats have been answered."""
        self.goes_last = True
        while self._others_wait(self.message.thread_id):
            self.waiting(tr("Waiting for a question in another chat"))
            await asyncio.sleep(_GIVE_WAY_SECONDS)
        self.waiting("")

    def decide(self, decision: Decision, entered: str = "") -> None:
        if self._decision and not self._decision.done():
            self.entered = entered
            self._decision.set_result(decision)

    def finish(self, status: Status, problem: Problem | None = None) -> Message:
        if self.message.status is not Status.RUNNING:
            return self.message
        self.update(status=status, problem=problem)
        if status is Status.DONE:
            self._pass_on()
        self._activity = self._waiting_for = ""
        if unsaved := self.save():
            self.update(
                problem=Problem(tr("This answer is not saved yet. {text}", text=unsaved.text))
            )
        self._show()
        return self.message

    def save(self) -> Problem | None:
        if self._save_timer:
            self._save_timer.cancel()
        self._save_timer = None
        try:
            self._unfinished.save(self.message)
        except InglenookError as error:  # it is held in memory, and tried again
            return error.problem
        return None

    def _pass_on(self) -> None:
        words, self._held_back = self._held_back, ""
        if words and self._on_words:
            self._on_words(words)

    def _growing(self, kind: type[Text | Thinking]) -> str:
        last = self.message.parts[-1] if self.message.parts else None
        return last.text if isinstance(last, kind) else ""

    def _show(self) -> None:
        if self._show_timer:
            self._show_timer.cancel()
        self._show_timer = None
        self._unfinished.show(
            MessageChanged(self.message, self.asking or self._waiting_for or self._activity)
        )

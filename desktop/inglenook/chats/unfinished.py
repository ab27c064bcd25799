"""Answers that are ahead of what is stored: still being written, or kept off a full disk."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from inglenook.chats.updates import ListChanged, MessageChanged
from inglenook.common.errors import InglenookError, Problem
from inglenook.common.events import Emit
from inglenook.store.records import Message, Status
from inglenook.store.store import Store

_RETRY_SAVE_SECONDS = 5
_FOLLOW_SECONDS = 0.5


class UnfinishedAnswers:
    def __init__(self, store_of: Callable[[str], Store], emit: Emit) -> None:
        self._store_of = store_of
        self._emit = emit
        self._live: dict[str, MessageChanged] = {}
        self._unsaved: dict[str, Message] = {}
        self._timers: dict[str, asyncio.TimerHandle] = {}

    def latest(self, stored: Message) -> MessageChanged:
        if stored.id not in self._live and stored.status is Status.RUNNING:
            self._follow(stored)
        return self._live.get(stored.id) or MessageChanged(stored)

    def begin(self, answer: Message) -> None:
        self._live[answer.id] = MessageChanged(answer)

    def show(self, update: MessageChanged) -> None:
        message = update.message
        if message.status is Status.RUNNING or message.id in self._unsaved:
            self._live[message.id] = update
        else:
            self._live.pop(message.id, None)
        self._emit(update)
        if message.status is not Status.RUNNING:
            self._emit(ListChanged())

    def save(self, message: Message) -> None:
        """If this raises, the message is kept in memory and saved as soon as it can be."""
        self._unsaved[message.id] = message
        try:
            self._store_of(message.thread_id).messages.save(message)
        except InglenookError:
            if "save" not in self._timers:
                loop = asyncio.get_running_loop()
                self._timers["save"] = loop.call_later(_RETRY_SAVE_SECONDS, self._save_again)
            raise
        del self._unsaved[message.id]

    def trouble_saving(self, message_id: str) -> Problem | None:
        """After one more try, if it is still not saved."""
        try:
            if message := self._unsaved.get(message_id):
                self.save(message)
        except InglenookError as error:
            return error.problem
        return None

    def close(self) -> None:
        self._save_again()
        for timer in self._timers.values():
            timer.cancel()

    def _follow(self, known: Message) -> None:
        """Shows an answer that another process, such as `inglenook ask`, is writing."""

        def look() -> None:
            del self._timers[known.id]
            messages = self._store_of(known.thread_id).messages
            with suppress(InglenookError):
                messages.mark_abandoned()
            if message := messages.get(known.id):
                self._emit(MessageChanged(message))
                if message.status is Status.RUNNING:
                    self._follow(message)

        if known.id not in self._timers:
            self._timers[known.id] = asyncio.get_running_loop().call_later(_FOLLOW_SECONDS, look)

    def _save_again(self) -> None:
        if timer := self._timers.pop("save", None):
            timer.cancel()
        for message in list(self._unsaved.values()):
            with suppress(InglenookError):
                self.save(message)
                if message.status is not Status.RUNNING:
                    self.show(MessageChanged(message))

"""The question that waits in a chat for its answer to end. It is stored like a draft."""

from contextlib import suppress
from typing import NamedTuple

from inglenook.answering.options import IN_THE_WINDOW, TurnOptions
from inglenook.answering.runner import Runner
from inglenook.chats.opening import Threads
from inglenook.chats.updates import QueuedChanged
from inglenook.common.errors import InglenookError, Remedy
from inglenook.common.events import Emit
from inglenook.common.translation import tr
from inglenook.composer.snapshot import Snapshot
from inglenook.store.records import MAX_ATTACHMENTS, Draft, Status, Thread


class _Chosen(NamedTuple):
    snapshot: Snapshot
    options: TurnOptions
    after: set[str | None]  # the answers that it waits for. Any other leaves it to the user


class QueuedQuestions:
    def __init__(self, threads: Threads, runner: Runner, emit: Emit) -> None:
        self._threads = threads
        self._runner = runner
        self._emit = emit
        self._chosen: dict[str, _Chosen] = {}  # by thread

    def add(
        self, thread: Thread, draft: Draft, snapshot: Snapshot, options: TurnOptions = IN_THE_WINDOW
    ) -> None:
        """From the composer. A second one is added to the first."""
        thread, store = self._threads.latest(thread), self._threads.store_of(thread.id)
        first = store.drafts.get(thread.queue_key)
        text = "\n\n".join(filter(None, [first.text, draft.text]))
        draft = Draft(text, tuple(dict.fromkeys([*first.attachments, *draft.attachments])))
        if len(draft.attachments) > MAX_ATTACHMENTS:
            raise InglenookError(
                tr("A message can hold up to {most:,} attachments.", most=MAX_ATTACHMENTS)
            )
        with store.db.transaction():
            store.drafts.put(thread.queue_key, draft)
            store.drafts.put(thread.draft_key, Draft())
        self._emit(QueuedChanged(thread.id, draft))
        running = self._runner.answers_in(thread.id)
        self._chosen[thread.id] = _Chosen(snapshot, options, {thread.leaf_id, *running})
        self._runner.put_off_long_work(thread.id)  # the user would rather ask something else
        if not running:  # it has ended meanwhile
            self.after_answer(thread)

    def take_back(self, thread: Thread) -> Draft:
        """Empty if it has been sent meanwhile."""
        drafts = self._threads.store_of(thread.id).drafts
        draft = drafts.get(thread.queue_key)
        drafts.put(thread.queue_key, Draft())
        self._chosen.pop(thread.id, None)
        self._emit(QueuedChanged(thread.id, Draft()))
        return draft

    def send(
        self, thread: Thread, snapshot: Snapshot, options: TurnOptions = IN_THE_WINDOW
    ) -> None:
        thread, key = self._threads.thread(thread.id), thread.queue_key
        if draft := self._threads.store_of(thread.id).drafts.get(key):
            self._runner.send(
                thread, thread.leaf_id, draft, snapshot, draft_key=key, options=options
            )
            self._chosen.pop(thread.id, None)
            self._emit(QueuedChanged(thread.id, Draft()))

    def after_answer(self, thread: Thread) -> None:
        """After Stop or any trouble it stays, for the user to send or change."""
        chosen = self._chosen.get(thread.id)
        with suppress(InglenookError):  # Send then says what is wrong
            leaf_id = self._threads.latest(thread).leaf_id
            last = self._threads.store_of(thread.id).messages.get(leaf_id or "")
            is_done = last and (
                last.problem.remedy is Remedy.START if last.problem else last.status is Status.DONE
            )
            if chosen and is_done and leaf_id in chosen.after:
                self.send(thread, chosen.snapshot, chosen.options)

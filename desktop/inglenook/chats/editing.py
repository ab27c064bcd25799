"""Changing threads, with word of every change sent to whoever shows them."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import dropwhile
from typing import Any

from inglenook.chats import titles
from inglenook.chats.opening import PAGE, WHOLE_BRANCH, Threads
from inglenook.chats.updates import BranchChanged, Entry, ListChanged, ThreadChanged
from inglenook.common.events import Emit
from inglenook.composer.scopes import Scopes
from inglenook.composer.snapshot import Scope
from inglenook.store.blobs import Rendition
from inglenook.store.database import scrub
from inglenook.store.records import ChatOptions, Draft, Message, Status, Thread

_SWITCH_DEPTH = 200  # a longer branch is shown from its end


class ThreadEditor:
    def __init__(self, threads: Threads, scopes: Scopes, emit: Emit) -> None:
        self._threads = threads
        self._scopes = scopes
        self._emit = emit

    def append(
        self,
        thread: Thread,
        messages: Sequence[Message],
        draft_key: str | None = None,
        *,
        listed: bool = True,
        rivals: Sequence[Message] = (),
    ) -> Thread:
        """Adds to the tree, shows the new branch, and clears the draft that it came from.

        `rivals` go beside the last message.
        """
        store, now = self._threads.store_of(thread.id), time.time()
        with store.db.transaction():
            if self._threads.find(thread.id) is None:
                first = Draft(messages[0].content, messages[0].attachments)
                title = thread.title or (titles.first_words(first) if listed else "")
                space_id = thread.space_id if store.spaces.get(thread.space_id) else None
                store.threads.add(replace(thread, title=title, space_id=space_id, created_at=now))
            for message in (*messages, *rivals):
                store.messages.add(message)
            store.threads.update(thread.id, leaf_id=messages[-1].id, updated_at=now)
            if thread.archived:
                store.threads.update(thread.id, archived=False)
            if draft_key:
                store.drafts.put(draft_key, Draft())
                store.drafts.put_options(draft_key, ChatOptions())
        for answer in (messages[-1], *rivals):
            if answer.status is Status.RUNNING:
                self._threads.unfinished.begin(answer)
        thread = self._threads.thread(thread.id)
        self._emit(BranchChanged(thread, tuple(map(self._threads.entry, messages))))
        self._emit(ListChanged())
        return thread

    def switch_branch(self, thread_id: str, message_id: str) -> None:
        store = self._threads.store_of(thread_id)
        leaf_id = store.messages.newest_leaf(thread_id, message_id)
        store.threads.update(thread_id, leaf_id=leaf_id)
        branch = store.messages.branch(leaf_id, _SWITCH_DEPTH)
        start = next((i for i, message in enumerate(branch) if message.id == message_id), -PAGE)
        self._emit(
            BranchChanged(
                self._threads.thread(thread_id), tuple(map(self._threads.entry, branch[start:]))
            )
        )

    def show_message(self, thread_id: str, message_id: str) -> tuple[Thread, tuple[Entry, ...]]:
        """From a little before a message to the end of its branch, which is then on show."""
        store = self._threads.store_of(thread_id)
        branch = list(store.messages.texts(self._threads.thread(thread_id).leaf_id))
        if message_id not in branch and store.messages.get(message_id):
            leaf_id = store.messages.newest_leaf(thread_id, message_id)
            store.threads.update(thread_id, leaf_id=leaf_id)
            branch = list(store.messages.texts(leaf_id))
        after = len(branch) - branch.index(message_id) if message_id in branch else 0
        thread = self._threads.thread(thread_id)
        return thread, self._threads.page(thread_id, thread.leaf_id, after + PAGE)

    async def keep(self, thread_id: str, **changes: Any) -> Thread:
        """Copies a thread and its files between memory and disk. `changes` give it a new id."""
        old = self._threads.thread(thread_id)
        new = replace(old, **changes)
        source, target = map(self._threads.store_of, (thread_id, new.id))
        messages = source.messages.tree(old.id)
        draft = source.drafts.get(old.id)
        attached = [*draft.attachments, *(item for m in messages for item in m.attachments)]
        for digest in {item.digest for item in attached}:
            for rendition in Rendition:
                if file := source.blobs.open(digest, rendition):
                    await asyncio.to_thread(target.blobs.write, digest, rendition, file)
        with target.db.transaction():
            target.threads.add(new)
            target.drafts.put(new.id, draft)
            for message in messages:
                target.messages.add(replace(message, thread_id=new.id))
            for description in source.threads.descriptions(old.id):
                target.threads.describe(new.id, description)
            for version in source.text_versions.whole(old.id):
                target.text_versions.put(replace(version, thread_id=new.id))
        if old.quick:
            self._scopes.move(Scope.of(old), Scope.of(new))
        self._emit(ListChanged())
        return new

    def rewind(self, thread_id: str, leaf_id: str) -> None:
        """What came after stays in the tree, as a branch."""
        self._threads.store_of(thread_id).threads.update(thread_id, leaf_id=leaf_id)
        self._emit(
            BranchChanged(
                self._threads.thread(thread_id), self._threads.page(thread_id, leaf_id, 1)
            )
        )

    def change(self, thread_id: str, **changes: object) -> None:
        self._threads.store_of(thread_id).threads.update(thread_id, **changes)
        if thread := self._threads.find(thread_id):
            self._emit(ThreadChanged(thread))
            self._emit(ListChanged())

    def archive(self, thread_ids: Sequence[str], archived: bool) -> None:
        with self._threads.disk.db.transaction():
            for thread in filter(None, map(self._threads.disk.threads.get, thread_ids)):
                if thread.archived != archived:
                    self.change(thread.id, archived=archived)

    def rename(self, thread_id: str, title: str) -> None:
        if title := titles.one_line(scrub(title)):
            self.change(thread_id, title=title, titled=True)

    def correct_summary(self, thread_id: str, message_id: str, summary: str) -> None:
        """An empty summary is dropped, and the messages that it covered count again."""
        messages = self._threads.store_of(thread_id).messages
        branch = messages.branch(self._threads.thread(thread_id).leaf_id, WHOLE_BRANCH)
        # A summary made while the user was correcting this one rests on the uncorrected text.
        later = dropwhile(lambda message: message.id != message_id, branch)
        changes = {message.id: "" for message in later if message.summary}
        for changed_id, text in (changes | {message_id: scrub(summary).strip()}).items():
            messages.set_summary(changed_id, text)
            self._threads.announce(thread_id, changed_id)

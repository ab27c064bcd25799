"""Changing single messages: correcting a part, deleting, and branching into a new chat."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from inglenook.chats import titles
from inglenook.chats.opening import PAGE, WHOLE_BRANCH, Threads
from inglenook.chats.trash import GRACE_SECONDS
from inglenook.chats.updates import BranchChanged, ListChanged, MessagesRewritten
from inglenook.common.errors import InglenookError
from inglenook.common.events import Emit
from inglenook.common.stored_names import UNTITLED
from inglenook.common.translation import tr
from inglenook.composer.scopes import Scopes
from inglenook.composer.snapshot import Scope
from inglenook.store.parts import Text
from inglenook.store.records import (
    Description,
    Draft,
    Memory,
    Message,
    Origin,
    Role,
    Status,
    Thread,
    new_id,
)
from inglenook.store.rows.text_versions import MadeBy, TextVersion
from inglenook.store.store import Store


@dataclass(frozen=True, slots=True, eq=False)
class Deleted:
    """All that Undo has to put back. It is held in memory only."""

    messages: tuple[Message, ...]
    summaries: dict[str, str]  # by message
    memories: tuple[Memory, ...]
    descriptions: tuple[Description, ...]
    leaves: tuple[str | None, str | None]  # the chat's, before and after
    title: str

    @property
    def digests(self) -> set[str]:
        return {item.digest for message in self.messages for item in message.attachments}


class MessageEditor:
    def __init__(
        self,
        threads: Threads,
        scopes: Scopes,
        end_work: Callable[..., Awaitable[None]],
        emit: Emit,
    ) -> None:
        self._threads = threads
        self._scopes = scopes
        self._end_work = end_work
        self._emit = emit
        self._undoable: dict[Deleted, asyncio.Task[None]] = {}

    async def change_text(self, answer: Message, part: int, before: Text, after: Text) -> None:
        """Unless it is no longer as `before`."""
        parts = list((answer := await self.at_rest(answer)).parts)
        if part >= len(parts) or parts[part] != before:
            raise InglenookError(tr("That answer has changed meanwhile."))
        parts[part] = after
        self.put(replace(answer, parts=tuple(parts)))

    async def at_rest(self, answer: Message) -> Message:
        """As it is stored, with no work on it under way."""
        await self._end_work(answer.thread_id, answer.id)
        return _stored(self._threads.store_of(answer.thread_id), answer)

    def put(self, answer: Message) -> None:
        """In place of what it was."""
        store = self._threads.store_of(answer.thread_id)
        with store.db.transaction():
            _stored(store, answer)
            store.messages.rewrite(answer)
            summaries = _drop_summaries(store, answer)
        self._announce(answer.thread_id, [answer.id, *summaries])

    async def delete(self, message: Message) -> Deleted:
        """A question takes its answers along. The messages after them stay."""
        store = self._threads.store_of(thread_id := message.thread_id)
        answers = store.messages.children(thread_id, message.id) * (message.role is Role.USER)
        await self._end_work(thread_id, message.id, *answers)
        thread, following = self._threads.thread(thread_id), map(store.messages.get, answers)
        messages = [_stored(store, message)]
        messages += [each for each in following if each and each.role is Role.ASSISTANT]
        is_title = thread.title == titles.first_words(Draft(message.content, message.attachments))
        memories = store.memories.from_message(message.id)
        with store.db.transaction():
            summaries = _drop_summaries(store, message)
            for each in messages:
                store.messages.rewrite(_emptied(each))
                store.drafts.put(each.edit_key, Draft())
            store.memories.remove([memory.id for memory in memories])
            descriptions = _drop_what_was_read(store, messages)
            store.threads.update(thread_id, leaf_id=(leaf_id := _leaf_left(store, thread)))
            if is_title:
                store.threads.update(thread_id, title=UNTITLED, titled=False)
        leaves = (thread.leaf_id, leaf_id)
        deleted = Deleted(
            tuple(messages), summaries, tuple(memories), descriptions, leaves, thread.title
        )
        ids = {each.id for each in messages} | {each.id for each in memories}
        store.undoable[deleted] = ids | deleted.digests
        self._undoable[deleted] = asyncio.create_task(self._erase_files_later(deleted))
        self._announce(thread_id, [*(each.id for each in messages), *summaries], moved=leaves)
        return deleted

    async def withdraw(self, thread_id: str, words: str) -> None:
        """The last question, if it is those words. A longer one is about to take its place."""
        thread, store = self._threads.thread(thread_id), self._threads.store_of(thread_id)
        for message in store.messages.branch(thread.leaf_id, 2):
            if message.role is Role.USER and message.content == words:
                await self.delete(message)
                if self._threads.thread(thread_id).title == UNTITLED:
                    store.threads.update(thread_id, title=thread.title)

    def restore(self, deleted: Deleted) -> None:
        thread_id, (before, after) = deleted.messages[0].thread_id, deleted.leaves
        store, thread = self._threads.store_of(thread_id), self._threads.thread(thread_id)
        if deleted not in self._undoable:
            raise InglenookError(tr("It is too late to bring that message back."))
        with store.db.transaction():
            for message in deleted.messages:
                store.messages.rewrite(message)
            for message_id, summary in deleted.summaries.items():
                store.messages.set_summary(message_id, summary)
            for each in deleted.memories:
                store.memories.add(
                    each.text,
                    each.thread_id,
                    each.message_id,
                    explicit=each.explicit,
                    created_at=each.created_at,
                )
            for description in deleted.descriptions:
                store.threads.describe(thread_id, description)
            leaf_id = before if thread.leaf_id == after else thread.leaf_id
            title = deleted.title if thread.title == UNTITLED else thread.title
            store.threads.update(thread_id, leaf_id=leaf_id, title=title)
        self._undoable.pop(deleted).cancel()
        del store.undoable[deleted]
        changed = [*(each.id for each in deleted.messages), *deleted.summaries]
        self._announce(thread_id, changed, moved=(thread.leaf_id, leaf_id))

    def branch_off(self, message: Message) -> Thread:
        """A new chat that holds this one's messages as far as `message`."""
        old, now = self._threads.thread(message.thread_id), time.time()
        store = self._threads.store_of(old.id)
        branch = store.messages.branch(message.id, WHOLE_BRANCH)
        ids = {each.id: new_id() for each in branch}
        new = replace(
            old,
            id=new_id(temporary=old.temporary),
            title=titles.of_a_branch(old.title),
            titled=True,
            pinned=False,
            archived=False,
            origin=Origin.NONE,
            leaf_id=ids[message.id],
            created_at=now,
            updated_at=now,
        )
        digests = {picture.digest for each in branch for picture in each.pictures}
        with store.db.transaction():
            store.threads.add(new)
            for each in branch:
                status = Status.STOPPED if each.status is Status.RUNNING else each.status
                copy = replace(each, id=ids[each.id], thread_id=new.id, status=status)
                store.messages.add(replace(copy, parent_id=ids.get(each.parent_id or "")))
            for description in store.threads.descriptions(old.id):
                if description.digest in digests:
                    store.threads.describe(new.id, description)
            files = {item.digest: item.digest for each in branch for item in each.attachments}
            for text in store.text_versions.current_in(old.id):
                if source := (ids | files).get(text.source):
                    copied = TextVersion(new.id, source, text.name, text.markdown, MadeBy.TYPING)
                    store.text_versions.put(copied)
            self._scopes.move(Scope.of(old), Scope.of(new))
        self._emit(ListChanged())
        return new

    async def close(self) -> None:
        for deleted, waiting in list(self._undoable.items()):
            waiting.cancel()
            await self._erase_files(deleted)

    async def _erase_files_later(self, deleted: Deleted) -> None:
        await asyncio.sleep(GRACE_SECONDS)
        await self._erase_files(deleted)

    async def _erase_files(self, deleted: Deleted) -> None:
        self._undoable.pop(deleted, None)
        store = self._threads.store_of(deleted.messages[0].thread_id)
        store.undoable.pop(deleted, None)
        with suppress(InglenookError):  # the sweep at a later launch takes them
            await store.remove_unused(deleted.digests)
            await store.erase_traces()

    def _announce(
        self,
        thread_id: str,
        message_ids: Sequence[str],
        moved: tuple[str | None, str | None] = (None, None),
    ) -> None:
        thread = self._threads.thread(thread_id)
        messages = filter(None, map(self._threads.store_of(thread_id).messages.get, message_ids))
        self._emit(MessagesRewritten(thread_id, tuple(map(self._threads.entry, messages))))
        if moved != (None, None):  # the versions and rivals near its end may have changed too
            limit = PAGE if moved[0] != moved[1] else 1
            self._emit(BranchChanged(thread, self._threads.page(thread_id, thread.leaf_id, limit)))
        self._emit(ListChanged())


def _stored(store: Store, message: Message) -> Message:
    if (stored := store.messages.get(message.id)) is None or stored.status is Status.DELETED:
        raise InglenookError(tr("That message has been deleted."))
    if stored.status is Status.RUNNING:
        raise InglenookError(
            tr("Another program is still writing that answer. Wait for it to end.")
        )
    return stored


def _emptied(message: Message) -> Message:
    """It still says whether its question's documents were too long to send."""
    return Message(
        message.thread_id,
        message.parent_id,
        message.role,
        id=message.id,
        status=Status.DELETED,
        created_at=message.created_at,
        documents_left_out=message.documents_left_out,
    )


def _drop_summaries(store: Store, message: Message) -> dict[str, str]:
    """They would go on telling the model what the message said. The next question makes one."""
    summaries = {each.id: each.summary for each in store.messages.summarised_from(message.id)}
    for message_id in summaries:
        store.messages.set_summary(message_id, "")
    return summaries


def _drop_what_was_read(store: Store, messages: Sequence[Message]) -> tuple[Description, ...]:
    """From files that the chat no longer has. Returns the descriptions."""
    thread_id = messages[0].thread_id
    digests = {item.digest for each in messages for item in each.attachments}
    gone = store.forget_files(thread_id, digests)
    described = tuple(each for each in store.threads.descriptions(thread_id) if each.digest in gone)
    for each in described:
        store.threads.describe(thread_id, replace(each, text=""))
    return described


def _leaf_left(store: Store, thread: Thread) -> str | None:
    """Another version of what was deleted, or else its empty place, so that Undo shows there."""
    message = store.messages.get(thread.leaf_id or "")
    while message and message.status is Status.DELETED:
        if others := store.messages.children(thread.id, message.parent_id):
            return store.messages.newest_leaf(thread.id, others[-1])
        message = store.messages.get(message.parent_id or "")
    return thread.leaf_id

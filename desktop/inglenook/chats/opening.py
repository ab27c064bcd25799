"""Reading threads, from the disk or, if they are temporary, from memory."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from inglenook.chats.unfinished import UnfinishedAnswers
from inglenook.chats.updates import (
    ARCHIVE,
    ChangedElsewhere,
    Entry,
    ListChanged,
    ListedSpace,
    Listing,
    MessageChanged,
    OpenedChat,
)
from inglenook.common.errors import InglenookError
from inglenook.common.events import Emit
from inglenook.common.translation import tr
from inglenook.composer.scopes import Scopes
from inglenook.composer.snapshot import Scope
from inglenook.store.blobs import MemoryBlobs
from inglenook.store.database import Database
from inglenook.store.records import MAX_SIDE_BY_SIDE, Message, Role, Thread, is_temporary
from inglenook.store.rows.text_versions import ListedText
from inglenook.store.store import Store

PAGE = 12
WHOLE_BRANCH = 10**9
_LAST_THREAD = "last thread"
_EXPANDED = "expanded spaces"


class Threads:
    def __init__(self, disk: Store, scopes: Scopes, emit: Emit) -> None:
        self.disk = disk
        self.stores = [disk]  # those that are open
        self.unfinished = UnfinishedAnswers(self.store_of, emit)
        self._scopes = scopes
        self._emit = emit
        self._seen_version = disk.db.outside_version()

    @cached_property
    def memory(self) -> Store:
        """Opened by the first temporary thread."""
        self.stores.insert(0, store := Store(Database(), MemoryBlobs()))
        return store

    def store_of(self, thread_id: str) -> Store:
        return self.memory if is_temporary(thread_id) else self.disk

    def find(self, thread_id: str) -> Thread | None:
        return self.store_of(thread_id).threads.get(thread_id)

    def thread(self, thread_id: str) -> Thread:
        if thread := self.find(thread_id):
            return thread
        raise InglenookError(tr("There is no chat with the id “{thread_id}”.", thread_id=thread_id))

    def latest(self, thread: Thread) -> Thread:
        """A new thread is only a value until its first question stores it."""
        return self.find(thread.id) or thread

    def page(self, thread_id: str, leaf_id: str | None, limit: int = PAGE) -> tuple[Entry, ...]:
        """The last entries of the branch that ends at `leaf_id`."""
        messages = self.store_of(thread_id).messages.branch(leaf_id, limit)
        return tuple(map(self.entry, messages))

    def first_message_id(self, thread: Thread) -> str:
        return next(iter(self.store_of(thread.id).messages.texts(thread.leaf_id)), "")

    def open(self, thread: Thread | None) -> OpenedChat:
        """None is where the user left off, or else a new one."""
        if thread is None:
            last = self.disk.db.get_state(_LAST_THREAD) or {}
            space = self.disk.spaces.get(last.get("space"))
            thread = self.find(last.get("id", "")) or Thread(space_id=space.id if space else None)
        drafts = self.store_of(thread.id).drafts
        thread = self.find(thread.id) or replace(thread, options=drafts.options(thread.draft_key))
        return OpenedChat(
            thread,
            self.page(thread.id, thread.leaf_id),
            drafts.get(thread.draft_key),
            self._scopes.read(Scope.of(thread)),
            drafts.get(thread.queue_key),
            self.edited_texts(thread.id),
        )

    def any_stored(self) -> bool:
        return self.disk.threads.any()

    def edited_texts(self, thread_id: str) -> tuple[ListedText, ...]:
        return self.store_of(thread_id).text_versions.listed(thread_id)

    def leave_off_at(self, thread: Thread) -> None:
        db, place = self.disk.db, {"id": thread.id, "space": thread.space_id}
        if not thread.temporary and db.get_state(_LAST_THREAD) != place:
            with suppress(InglenookError):  # a convenience, not worth an error
                db.set_state(_LAST_THREAD, place)

    def listing(self, limit: int, expanded: Collection[str] | None = ()) -> Listing:
        """Up to `limit` threads outside the Spaces, and as many in each expanded one.

        With None, those are expanded that were when the app last ran.
        """
        threads = self.disk.threads
        expanded = self.disk.db.get_state(_EXPANDED) or () if expanded is None else expanded
        spaces = tuple(
            ListedSpace(
                space,
                threads.count(space.id),
                tuple(threads.newest(space.id, limit)) if space.id in expanded else (),
            )
            for space in self.disk.spaces.all()
        )
        loose = threads.newest(None, limit + 1)
        temporary = (t for s in self.stores[:-1] for t in s.threads.newest(None, -1) if t.is_listed)
        more = len(loose) > limit or any(0 < len(s.threads) < s.count for s in spaces)
        count = threads.count_archived()
        archived = tuple(threads.archived(limit)) if ARCHIVE in expanded else ()
        more = more or 0 < len(archived) < count
        listed = (spaces, tuple(temporary), tuple(loose[:limit]))
        return Listing(*listed, more, count, archived, frozenset(expanded))

    def keep_expanded(self, space_ids: Collection[str]) -> None:
        with suppress(InglenookError):  # a convenience, not worth an error
            self.disk.db.set_state(_EXPANDED, sorted(space_ids))

    def announce(self, thread_id: str, message_id: str) -> None:
        if message := self.store_of(thread_id).messages.get(message_id):
            self._emit(MessageChanged(message))

    def notice_other_writers(self) -> None:
        version, self._seen_version = self._seen_version, self.disk.db.outside_version()
        if version != self._seen_version:
            self._emit(ChangedElsewhere())
            self._emit(ListChanged())

    def entry(self, message: Message) -> Entry:
        messages = self.store_of(message.thread_id).messages
        live = self.unfinished.latest(message)
        siblings = tuple(messages.children(message.thread_id, message.parent_id))
        if message.role is Role.ASSISTANT and len(siblings) > 1:
            siblings = tuple(
                s for s in siblings if s in (message.id, siblings[-1]) or self._counts(s, message)
            )
        is_learnt = message.role is Role.USER and not is_temporary(message.thread_id)
        facts = self.disk.memories.from_message(message.id) if is_learnt else ()
        rivals = self._rivals(message, siblings) if len(siblings) > 1 else ()
        remembered = tuple(fact.text for fact in facts)
        return Entry(live.message, siblings, live.activity, remembered, rivals)

    def _counts(self, version_id: str, beside: Message) -> bool:
        """Long work that was put off, and then started, is no version of its own."""
        messages = self.store_of(beside.thread_id).messages
        is_put_off = (version := messages.get(version_id)) and version.is_put_off
        return not is_put_off or bool(messages.children(beside.thread_id, version_id))

    def _rivals(self, answer: Message, siblings: tuple[str, ...]) -> tuple[Entry, ...]:
        messages = self.store_of(answer.thread_id).messages
        if answer.role is Role.USER or messages.children(answer.thread_id, answer.id):
            return ()
        together = messages.begun_with(answer)
        if not 2 <= len({each.model for each in together}) == len(together) <= MAX_SIDE_BY_SIDE:
            return ()
        live = map(self.unfinished.latest, together)
        return tuple(Entry(each.message, siblings, each.activity) for each in live)

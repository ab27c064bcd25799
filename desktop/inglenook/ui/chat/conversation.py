"""Keeps a transcript in step with one thread in the engine."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from inglenook.chats.updates import (
    BranchChanged,
    ChangedElsewhere,
    Entry,
    MessageChanged,
    MessagesRewritten,
    OpenedChat,
    ThreadChanged,
)
from inglenook.common.events import Event, Remembered
from inglenook.gateway.status import GatewayStatus, ModelsChanged
from inglenook.markdown.pieces import Tex, spans_in
from inglenook.store.records import Status, Thread
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.transcript.rows import Item
from inglenook.ui.transcript.view import Transcript
from inglenook.ui.widgets.access import announce

_EARLIER_PAGE = 40
_AROUND = 12  # messages typeset on each side of those in view
# After drawing, rest this many times as long: an answer that is costly to redraw, such as one
# huge table, is redrawn less often instead of taking the processor from the model.
_REST_FACTOR = 10
_LONGEST_REST = 0.5


class Conversation(QObject):
    changed = Signal()  # anything but more words in a running answer
    updated = Signal(object)  # an Item

    def __init__(self, client: EngineClient, tasks: Tasks, transcript: Transcript) -> None:
        super().__init__(transcript)
        self.current = Thread()
        self._client = client
        self._tasks = tasks
        self._transcript = transcript
        self._in_order = asyncio.Lock()  # every change awaits the typesetter
        self._unhurried = Tasks(tasks.on_problem)  # nothing waits for these
        self._one_formula_at_a_time = asyncio.Lock()
        self._unshown: dict[str, MessageChanged] = {}
        self._rest_until = 0.0
        # Where each chat was being read, and where it then ended.
        self._places: dict[str, tuple[str | None, tuple[str, int] | None]] = {}
        self._loading_earlier = self._is_closed = False
        client.announced.connect(self.hear)
        self._typesetting_raw = False
        transcript.wants_earlier.connect(self._want_earlier)
        transcript.arranged.connect(self._want_typeset)

    @property
    def items(self) -> Sequence[Item]:
        return self._transcript.items

    @property
    def last(self) -> Item | None:
        """That has not been deleted."""
        kept = (item for item in reversed(self.items) if item.message.status is not Status.DELETED)
        return next(kept, None)

    @property
    def busy(self) -> bool:
        """Whether an answer is being written in this thread, on show or not."""
        return self._ends_running or self.current.id in self._client.answering.values()

    @property
    def _ends_running(self) -> bool:
        last = [each for item in self.items[-1:] for each in (item, *item.rivals)]
        return any(each.message.status is Status.RUNNING for each in last)

    async def open(self, thread: Thread | None) -> OpenedChat:
        async with self._in_order:
            opened = await self._client.call(ENGINE.threads.open, thread)
            items = await self._typeset(opened.entries)
            self._places[self.current.id] = (self.current.leaf_id, self._transcript.place)
            self.current = opened.thread
            self._transcript.replace_from(0, items, follow=True)
            self._settled()
        leaf_id, place = self._places.pop(opened.thread.id, (None, None))
        is_unchanged = leaf_id == opened.thread.leaf_id
        if place and is_unchanged and (index := await self.load_through(place[0])) is not None:
            self._transcript.go_to(index, place[1])
        return opened

    async def typeset_again(self) -> None:
        async with self._in_order:
            for index, item in enumerate(await self._typeset([each.entry for each in self.items])):
                if (item.texts, item.rivals) != (self.items[index].texts, self.items[index].rivals):
                    self._show_typeset(index, item)

    def change_thread(self, **changes: Any) -> None:
        self.current = replace(self.current, **changes)
        self._tasks.start(self._client.call(ENGINE.editor.change, self.current.id, **changes))
        self.changed.emit()

    async def load_through(self, message_id: str) -> int | None:
        """Brings a message into the transcript, on whichever branch it is. Returns its index."""
        async with self._in_order:
            if self._index_of(message_id) is None:
                thread_id = self.current.id
                self.current, entries = await self._client.call(
                    ENGINE.editor.show_message, thread_id, message_id
                )
                self._transcript.replace_from(0, await self._typeset_last(entries), follow=True)
                self._settled()
            if (index := self._index_of(message_id)) is not None:
                await self._typeset_around(range(index, index + 1))
            return index

    async def go_to_start(self) -> None:
        first = await self._client.call(ENGINE.threads.first_message_id, thread := self.current)
        if thread.id == self.current.id and (index := await self.load_through(first)) is not None:
            self._transcript.reveal(index)

    def close(self) -> None:
        self._client.announced.disconnect(self.hear)
        self._is_closed = True
        self._unhurried.cancel()

    def hear(self, event: Event) -> None:
        # While a thread is opening, its events are kept: they may be newer than what is loaded.
        opening = self._in_order.locked()
        match event:
            case MessageChanged(message) if opening or message.thread_id == self.current.id:
                if message.id not in self._unshown:
                    self._tasks.start(self._show_message(message.id))
                self._unshown[message.id] = event
            case BranchChanged(thread, entries) if opening or thread.id == self.current.id:
                self._tasks.start(self._show_branch(thread, entries))
            case ThreadChanged(thread) if opening or thread.id == self.current.id:
                self._tasks.start(self._show_thread(thread))
            case MessagesRewritten(thread_id, entries) if opening or thread_id == self.current.id:
                self._tasks.start(self._show_rewritten(entries))
            case GatewayStatus() | ModelsChanged():  # an old failure may have been mended
                for index in self._transcript.in_view:
                    if (item := self.items[index]).message.problem:
                        self._transcript.update_item(index, item)
            case Remembered():
                self._tasks.start(self._show_remembered(event))
            case ChangedElsewhere():
                self._tasks.start(self._catch_up())

    async def _show_message(self, message_id: str) -> None:
        await asyncio.sleep(self._rest_until - time.monotonic())
        async with self._in_order:
            update = self._unshown.pop(message_id)
            if (index := self._row_of(message_id)) is None:
                if update.message.status is not Status.RUNNING:  # another version has ended
                    self.changed.emit()
                return
            started, shown = time.process_time(), self.items[index]
            old = shown.of(message_id)
            was_running = old.message.status is Status.RUNNING
            entry = replace(old.entry, message=update.message, activity=update.activity)
            (item,) = await self._typeset([entry])
            self._transcript.update_item(index, shown.having(item))
            if message_id == shown.message.id:
                self.updated.emit(item)
            if update.message.status is Status.RUNNING:
                if not was_running:  # it is being continued
                    self.changed.emit()
                rest = min((time.process_time() - started) * _REST_FACTOR, _LONGEST_REST)
                self._rest_until = time.monotonic() + (rest if update.message.content else 0)
            else:
                if was_running:
                    problem = update.message.problem
                    words = problem.text if problem else update.message.content
                    announce(self._transcript, " ".join([words, *update.message.findings]))
                self._settled()

    async def _show_branch(self, thread: Thread, entries: Sequence[Entry]) -> None:
        async with self._in_order:
            if thread.id != self.current.id:
                return
            items = await self._typeset(entries)
            parent = self._index_of(entries[0].message.parent_id)
            starts_afresh = parent is None and entries[0].message.parent_id is not None
            follow = starts_afresh or entries[-1].message.status is Status.RUNNING
            self.current = thread
            self.updated.emit(items[-1])
            if parent is not None and (last := self.items[parent]).rivals:  # the chat goes on
                alone = replace(last, entry=replace(last.entry, rivals=()), rivals=())
                self._transcript.update_item(parent, alone)
            self._transcript.replace_from(0 if parent is None else parent + 1, items, follow=follow)
            self._settled()

    async def _show_rewritten(self, entries: Sequence[Entry]) -> None:
        async with self._in_order:
            for item in await self._typeset(entries):
                if (index := self._index_of(item.message.id)) is not None:
                    # A corrected table keeps its selection, and the place in it.
                    afresh = not (item.message.file_table and self.items[index].message.file_table)
                    self._transcript.update_item(index, item, afresh=afresh)
                elif (index := self._row_of(item.message.id)) is not None:
                    self._transcript.update_item(index, self.items[index].having(item))
            self._settled()

    async def _show_thread(self, thread: Thread) -> None:
        async with self._in_order:
            if thread.id == self.current.id:
                self.current = thread
                self.changed.emit()

    async def _show_remembered(self, now: Remembered) -> None:
        async with self._in_order:
            for index, item in enumerate(self.items):
                is_meant = now.all_forgotten or item.message.id == now.message_id
                if is_meant and item.entry.remembered != now.facts:
                    entry = replace(item.entry, remembered=now.facts)
                    self._transcript.update_item(index, replace(item, entry=entry))

    async def _catch_up(self) -> None:
        shown = self.current
        latest = await self._client.call(ENGINE.threads.latest, shown)
        page = await self._client.call(ENGINE.threads.page, latest.id, latest.leaf_id)
        if (
            page
            and list(page) != [item.entry for item in self.items[-len(page) :]]
            and not self._ends_running
        ):
            await self._show_branch(latest, page)
        elif latest != shown:
            await self._show_thread(latest)

    def _want_earlier(self) -> None:
        if not self._loading_earlier:
            self._loading_earlier = True
            self._tasks.start(self._load_earlier())

    async def _load_earlier(self) -> None:
        async with self._in_order:
            try:
                first = self.items[0].message if self.items else None
                if first is None or first.parent_id is None:
                    return
                entries = await self._client.call(
                    ENGINE.threads.page, first.thread_id, first.parent_id, _EARLIER_PAGE
                )
                items = await self._typeset_last(entries)
            finally:
                self._loading_earlier = False
            if items:
                self._transcript.prepend(items)
                self._mark_summary()

    def _want_typeset(self) -> None:
        if not self._typesetting_raw and self._raw_around(self._transcript.in_view):
            self._typesetting_raw = True
            self._tasks.start(self._typeset_in_view())

    async def _typeset_in_view(self) -> None:
        try:
            async with self._in_order:
                while self._raw_around(self._transcript.in_view):
                    await self._typeset_around(self._transcript.in_view)
        finally:
            self._typesetting_raw = False

    def _raw_around(self, middle: range) -> list[int]:
        near = range(max(middle.start - _AROUND, 0), min(middle.stop + _AROUND, len(self.items)))
        return [index for index in near if self.items[index].raw]

    async def _typeset_around(self, middle: range) -> None:
        if places := self._raw_around(middle):
            items = await self._typeset([self.items[index].entry for index in places])
            for index, item in zip(places, items, strict=True):
                marked = self.items[index].ends_summary
                self._transcript.update_item(index, replace(item, ends_summary=marked))

    async def _typeset_last(self, entries: Sequence[Entry]) -> list[Item]:
        """The others stay raw until they are near: typesetting many at once slows the painting."""
        raw = [Item(entry, (), raw=True) for entry in entries[:-_AROUND]]
        return raw + await self._typeset(entries[-_AROUND:])

    async def _typeset(self, entries: Sequence[Entry]) -> list[Item]:
        pieces = await self._client.typesetter.messages([entry.message for entry in entries])
        items = [
            Item(
                entry,
                texts,
                rivals=tuple(await self._typeset(entry.rivals)) if entry.rivals else (),
            )
            for entry, texts in zip(entries, pieces, strict=True)
        ]
        for item in () if self._is_closed else items:
            if item.message.status is not Status.RUNNING and (waiting := _waiting_formulas(item)):
                self._unhurried.start(self._finish_formulas(item.message.id, waiting))
        return items

    async def _finish_formulas(self, message_id: str, waiting: Sequence[Tex]) -> None:
        """One at a time, so that other messages are typeset in between."""
        async with self._one_formula_at_a_time:
            for tex in waiting:
                async with self._in_order:
                    if self._row_of(message_id) is None:
                        return
                await self._client.typesetter.formula(tex)
            async with self._in_order:
                if (index := self._row_of(message_id)) is None:
                    return
                shown = self.items[index]
                old = shown.of(message_id)
                (texts,) = await self._client.typesetter.messages([old.message])
                self._transcript.update_item(index, shown.having(replace(old, texts=texts)))

    def _show_typeset(self, index: int, item: Item) -> None:
        shown = replace(self.items[index], texts=item.texts, rivals=item.rivals)
        self._transcript.update_item(index, shown)

    def _row_of(self, message_id: str) -> int | None:
        """Its index, or that of the answer that it stands beside."""
        rivals = self.items[-1].rivals if self.items else ()
        is_rival = any(each.message.id == message_id for each in rivals)
        return len(self.items) - 1 if is_rival else self._index_of(message_id)

    def _index_of(self, message_id: str | None) -> int | None:
        places = reversed(range(len(self.items)))
        return next((i for i in places if self.items[i].message.id == message_id), None)

    def _settled(self) -> None:
        self._mark_summary()
        self.changed.emit()

    def _mark_summary(self) -> None:
        """Only the latest summary is in use: it has absorbed the earlier ones."""
        summarised = [index for index, item in enumerate(self.items) if item.message.summary]
        for index in summarised:
            if self.items[index].ends_summary != (is_last := index == summarised[-1]):
                self._transcript.update_item(
                    index, replace(self.items[index], ends_summary=is_last)
                )


def _waiting_formulas(item: Item) -> list[Tex]:
    return [span.waiting for span in spans_in(item.pieces) if span.waiting]

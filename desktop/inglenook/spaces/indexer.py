"""Keeps the recall index up to date in the background. It gives way to answers."""

import asyncio
from collections.abc import Collection, Sequence

from inglenook.common.logs import explain
from inglenook.common.progress import Wait
from inglenook.common.translation import tr
from inglenook.gateway.calls.queue import Priority, Ticket
from inglenook.gateway.gateway import Gateway
from inglenook.intents.classifier import Classifier
from inglenook.search.index import index_of
from inglenook.spaces.documents import SpaceDocuments
from inglenook.store.records import Attachment
from inglenook.store.store import Store

# A title, or a chat that is being typed in, never waits for more than a batch.
_LAST_IN_LINE = 2**62


class Indexer:
    def __init__(
        self, disk: Store, space_documents: SpaceDocuments, gateway: Gateway, classifier: Classifier
    ) -> None:
        self._disk = disk
        self._space_documents = space_documents
        self._gateway = gateway
        self._classifier = classifier
        self._drafted: tuple[Store, Sequence[Attachment]] | None = None
        self._worker: asyncio.Task[None] | None = None
        self._is_wanted = self._is_paused = self._has_news = False
        self.activity = ""
        self.trouble = ""

    def wake(self, *, afresh: bool = False) -> None:
        """Afresh, it leaves what it was doing for later. Commands never call this."""
        self._is_wanted = self._has_news = True
        if afresh and self._worker:
            self._worker.cancel()
        if not self._is_paused and (afresh or self._worker is None or self._worker.done()):
            self._worker = asyncio.create_task(self._work(self._worker))

    def want(self, store: Store, documents: Sequence[Attachment]) -> None:
        """Those of a question that is being typed. They go first."""
        if self._drafted != (store, documents):
            self._drafted = store, documents
            self.wake(afresh=True)

    async def pause(self) -> None:
        self._is_paused = True
        if self._worker and self._worker.cancel():
            await asyncio.wait([self._worker])

    def resume(self) -> None:
        self._is_paused, self._drafted = False, None
        if self._is_wanted:
            self.wake()

    async def finish(self) -> None:
        while self._worker and not self._worker.done():
            await asyncio.wait([self._worker])

    async def _work(self, before: asyncio.Task[None] | None) -> None:
        try:
            if before:
                await asyncio.wait([before])
            while self._has_news:
                self._has_news = False
                await self._catch_up(Wait(self._tell))
                await self._fit_classifier()
            self.trouble = ""
        except Exception as error:  # noqa: BLE001  (it is tried again; a bug is logged)
            self.trouble = explain(error).text
        finally:
            self.activity = ""

    async def _catch_up(self, wait: Wait) -> None:
        disk, files = self._disk, self._disk.space_files
        has_files = any(files.count_dropped(space.id) for space in disk.spaces.all())
        in_chats = disk.messages.documents_and_pictures()
        has_files = has_files or bool(in_chats or files.folders())
        has_work = has_files or disk.recall.exists or disk.memories.newest(1)
        if not (has_work or self._drafted):
            return
        from inglenook.memory import recalling
        from inglenook.search.document_search import lacking_text, take_in

        if self._drafted and self._gateway.is_on_this_computer:
            store, drafted = self._drafted
            await self._embed(store, await take_in(store, drafted, wait), has_draft=True)
        if not has_work:
            return
        await self._space_documents.catch_up(None, wait)
        in_spaces = [file for space in disk.spaces.all() for file in files.documents(space.id)]
        indexed = await take_in(disk, every := [*in_spaces, *in_chats], wait)
        await self._embed(disk, [(await recalling.take_in(disk)).key])
        await self._embed(disk, {file.digest for file in in_spaces})
        if self._gateway.is_on_this_computer:  # chats' documents that a question has begun on
            sources = (await index_of(disk).sources()).values()
            await self._embed(disk, [s.key for s in sources if s.embedded], has_draft=True)
        until_news = Wait(self._tell, is_called_away=lambda: self._has_news)
        if await self._space_documents.media.read(lacking_text(every, indexed), until_news):
            self._has_news = True

    async def _fit_classifier(self) -> None:
        if embedder := self._gateway.embedder(Ticket(priority=Priority.IDLE, number=_LAST_IN_LINE)):
            await self._classifier.fit(embedder, lambda: self._has_news)

    async def _embed(self, store: Store, keys: Collection[str], *, has_draft: bool = False) -> None:
        # A long backlog of vectors must not keep new files from being read.
        wait = Wait(self._tell, is_called_away=lambda: self._has_news)
        ticket = Ticket(priority=Priority.IDLE, number=_LAST_IN_LINE, has_draft=has_draft)
        if embedder := self._gateway.embedder(ticket):
            await index_of(store).embed(embedder, keys, wait, tr("Indexing meaning"))

    def _tell(self, activity: str) -> None:
        self.activity = activity

"""Storing the chats of another program. Each is stored whole, so stopping leaves none in half."""

import asyncio
import io
import re
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from inglenook.chats import titles
from inglenook.common.errors import DiskFullError, InglenookError
from inglenook.common.progress import OnProgress, Progress
from inglenook.common.translation import in_quotes, tr
from inglenook.context.file_names import named_apart
from inglenook.documents import intake
from inglenook.store.records import Attachment, ChatOptions, Draft, Message, Thread
from inglenook.store.store import Store
from inglenook.transfer.foreign import File, ForeignChat, Node, Unreadable
from inglenook.transfer.outcomes import Report
from inglenook.transfer.sources import not_an_export, read_chats

_NOT_IMPORTED = re.compile(r"(?m)^\[not imported: .*\]$")
_NAMESPACE = uuid.UUID("6f1f3d0c-5c1b-4b0e-9a57-1d1c8e0a7b42")
_BATCH_MESSAGES = 400  # to a transaction: each commit waits for the disk
_BATCH_CHARACTERS = 4_000_000
_FILE = "SELECT file FROM pragma_database_list WHERE name = 'main'"
_DELETED = """
    SELECT 1 FROM erased_imports WHERE id = :id
    UNION ALL SELECT 1 FROM threads WHERE id = :id AND deleted_at IS NOT NULL
"""


@dataclass(frozen=True, slots=True)
class _Ready:
    thread: Thread
    messages: list[Message]  # those that are not stored yet


class Importer:
    def __init__(self, store: Store, size_limit: int, report: Report) -> None:
        self._store = store
        self._size_limit = size_limit
        self._report = report
        self._scratch = Path(store.db.values(_FILE)[0]).parent  # the system's may be in memory
        self._batch: dict[str, _Ready] = {}
        self._messages = self._characters = 0
        # One worker, so that the file is closed only after the last read of it.
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="import")

    async def run(self, path: Path, on_progress: OnProgress) -> None:
        reached = Progress(tr("Importing {name}", name=path.name))

        def on_read(done: int, total: int) -> None:
            nonlocal reached
            reached = Progress(reached.step, done, total)

        chats = read_chats(path, on_read, tuple(self._report.files), self._scratch)

        def next_chat() -> ForeignChat | Unreadable | None:
            if isinstance(chat := next(chats, None), ForeignChat):
                chat.tidy()
            return chat

        any_chat, first_unread = False, None
        try:
            while chat := await asyncio.wrap_future(self._worker.submit(next_chat)):
                if isinstance(chat, Unreadable):
                    first_unread = first_unread or chat
                    self._report.skip(chat.what)
                else:
                    any_chat = True
                    await self._take(chat)
                on_progress(reached)
        finally:
            self._worker.submit(chats.close)
            self._worker.shutdown(wait=False)
            self._write_batch()
        if any_chat:
            self._report.files.append(path.name)
        elif first_unread and not (first_unread.is_aside and self._report.files):
            raise (
                InglenookError(first_unread.what) if first_unread.is_fault else not_an_export(path)
            )

    async def _take(self, chat: ForeignChat) -> None:
        name = in_quotes(titles.one_line(chat.title) or tr("A chat without a title"))
        if chat.leaf is None:
            self._report.skip(tr("{name} has no messages.", name=name))
            return
        thread_id = self._id_of(chat)
        if thread_id in self._batch:  # twice in one export
            self._write_batch()
        known = self._store.messages.ids(thread_id)
        ids = {key: uuid.uuid5(uuid.UUID(thread_id), key).hex for key in chat.nodes}
        new = {key: node for key, node in chat.nodes.items() if ids[key] not in known}
        if not new:
            self._report.unchanged += 1
            return
        messages = []
        for key, node in new.items():
            assert node.role
            attached, content = await self._attachments(node, chat)
            messages.append(
                Message(
                    thread_id,
                    ids.get(node.parent or ""),
                    node.role,
                    node.parts(content),
                    ids[key],
                    attached,
                    model=node.model,
                    created_at=node.created_at or time.time(),
                )
            )
        for reason in dict.fromkeys(chat.skipped):
            self._report.skip(tr("In {name}: {reason}", name=name, reason=reason))
        self._batch[thread_id] = _Ready(_thread(chat, messages, ids[chat.leaf]), messages)
        self._messages += len(messages)
        self._characters += sum(len(node.content) + len(node.thinking) for node in new.values())
        if self._messages >= _BATCH_MESSAGES or self._characters >= _BATCH_CHARACTERS:
            self._write_batch()

    def _id_of(self, chat: ForeignChat) -> str:
        """The same on every computer. Sync never lets a deleted id come back, so none is reused."""
        ids = (uuid.uuid5(_NAMESPACE, f"{chat.key} {copy}").hex for copy in count())
        return next(each for each in ids if not self._store.db.values(_DELETED, {"id": each}))

    async def _attachments(
        self, node: Node, chat: ForeignChat
    ) -> tuple[tuple[Attachment, ...], str]:
        """Its files, and its text with a note of each file that could not be had."""
        attached, notes = [], []
        for file in node.files:
            try:
                attached.append(await asyncio.wrap_future(self._worker.submit(self._attach, file)))
            except DiskFullError:
                raise
            except InglenookError as error:
                chat.skipped.append(str(error))
                notes.append(f"[not imported: {file.name}]")
        return named_apart(tuple(attached)), "\n\n".join(filter(None, [*notes, node.content]))

    def _attach(self, file: File) -> Attachment:
        if file.read is None:
            raise InglenookError(tr("“{name}” is not in the export.", name=file.name))
        try:
            data = file.read(self._size_limit + 1)
        except ValueError as error:
            raise InglenookError(tr("“{name}” is damaged.", name=file.name)) from error
        if len(data) > self._size_limit:
            raise InglenookError(tr("“{name}” is over the size limit in Settings.", name=file.name))
        return intake.add(self._store.blobs, file.name, io.BytesIO(data), self._size_limit)

    def _write_batch(self) -> None:
        batch, self._batch, self._messages, self._characters = self._batch, {}, 0, 0
        threads, added = self._store.threads, 0
        with self._store.db.transaction():
            for ready in batch.values():
                thread, here = ready.thread, threads.get(ready.thread.id)
                if here is None:
                    threads.add(thread)
                    added += 1
                elif thread.updated_at >= here.updated_at:  # else it has gone on here since
                    threads.update(here.id, leaf_id=thread.leaf_id, updated_at=thread.updated_at)
                known = self._store.messages.ids(thread.id)  # another import may be running
                for message in ready.messages:
                    if message.id not in known:
                        self._store.messages.add(message)
        self._report.added += added
        self._report.extended += len(batch) - added


def _thread(chat: ForeignChat, messages: list[Message], leaf_id: str) -> Thread:
    first = Draft(_NOT_IMPORTED.sub("", messages[0].content).strip() or tr("Imported chat"))
    named = titles.one_line(chat.title)
    return Thread(
        messages[0].thread_id,
        named or titles.first_words(first),
        titled=bool(named),
        pinned=chat.pinned,
        options=ChatOptions(chat.system.strip() or None),
        leaf_id=leaf_id,
        created_at=chat.created_at or messages[0].created_at,
        updated_at=max(chat.updated_at, *(message.created_at for message in messages)),
    )

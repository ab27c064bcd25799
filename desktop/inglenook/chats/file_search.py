"""Finding words in the documents and pictures of every chat, and in the files of every Space."""

import re
from collections.abc import Iterator
from sqlite3 import Connection

from inglenook.chats.opening import Threads
from inglenook.chats.updates import Hit
from inglenook.common.progress import Wait
from inglenook.common.stored_names import PASTED_TEXT
from inglenook.documents.about import as_its_kind
from inglenook.search import matching
from inglenook.search.document_search import take_in
from inglenook.search.words import terms
from inglenook.store.recall_file import POSITION_BITS, again_if_lost
from inglenook.store.records import Attachment, FoundIn, Kind, Thread
from inglenook.store.store import Store

_MOST_FILES, _LOOKED_AT, _MOST_TERMS = 12, 20_000, 12
_SHORTEST_START = 3  # letters of an unfinished word
_LAYOUT = re.compile(r"\| ?-{3,}|[|#]")
_FIRST_PASSAGES = f"""
    SELECT key, text FROM entries JOIN sources ON sources.number = entries.number >> {POSITION_BITS}
    WHERE entries.number IN (
        SELECT min(rowid)
        FROM (SELECT rowid FROM words WHERE words MATCH ? ORDER BY rowid DESC LIMIT {_LOOKED_AT})
        GROUP BY rowid >> {POSITION_BITS}
    )
    ORDER BY entries.number DESC LIMIT {3 * _MOST_FILES}
"""


class FileSearch:
    def __init__(self, threads: Threads) -> None:
        self._threads = threads

    async def catch_up(self) -> None:
        for store in tuple(self._threads.stores):
            files = store.messages.documents_and_pictures()
            files += (
                f for each in store.spaces.all() for f in store.space_files.documents(each.id)
            )
            if files:
                await again_if_lost(take_in)(store, files, Wait())

    async def search(self, query: str) -> list[Hit]:
        """One hit for each file and place, the newest files first."""
        phrases, hits = matching.phrases_of(query), list[Hit]()
        if not (stems := terms(query[:200])[:_MOST_TERMS]):
            return []
        is_unfinished = len(stems[-1].encode()) >= _SHORTEST_START
        wanted = " ".join(f'"{stem}"' for stem in stems) + "*" * is_unfinished

        def passages(db: Connection) -> list[tuple[str, str]]:
            return db.execute(_FIRST_PASSAGES, [wanted]).fetchall()

        for store in tuple(self._threads.stores):
            for digest, text in (
                await again_if_lost(store.recall.run)(passages) if store.recall.exists else ()
            ):
                line, marks = matching.snippet(_LAYOUT.sub("", text), [*phrases, *stems])
                hits += (
                    Hit(thread, FoundIn.FILE, moment, message_id, line, marks, digest, file=file)
                    for thread, message_id, moment, file in _places_of(store, digest)
                )
        return hits[:_MOST_FILES]


def _places_of(store: Store, digest: str) -> Iterator[tuple[Thread, str, float, Attachment]]:
    """A Space's file is shown beside a new chat there."""
    for file in store.space_files.holding(digest)[:1]:
        if space := store.spaces.get(file.space_id):
            found = as_its_kind(store.blobs, Attachment(digest, file.name, Kind.TEXT, file.size))
            yield Thread(space.id, space.name, space_id=space.id), "", 0, found
    for message, found in store.messages.holding(digest):
        thread = store.threads.get(message.thread_id)
        is_in_chats_index = found.kind is Kind.RECORDING or found.name.startswith(PASTED_TEXT)
        if thread and thread.is_listed and not is_in_chats_index:
            yield thread, message.id, message.created_at, found
            return

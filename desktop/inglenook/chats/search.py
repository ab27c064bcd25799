"""Finding words in every chat, or in the one on show."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain

from inglenook.chats.opening import Threads
from inglenook.chats.updates import MAX_HITS, Hit, Occurrence
from inglenook.common.errors import UnwritableError
from inglenook.common.stored_names import PASTED_TEXT
from inglenook.documents.stored import text_of
from inglenook.media.audio.transcripts import without_times
from inglenook.search import matching, spellings
from inglenook.store.blobs import Rendition
from inglenook.store.records import Attachment, FoundIn
from inglenook.store.rows.word_index import Findable, Others
from inglenook.store.store import Store

_TITLE_HITS, _HITS_IN_A_CHAT = 6, 3
_LOOKED_AT = 1500  # of the newest matches
_PLENTY = 300  # with so many matches, a word's other forms would not be shown
_LIKELY_RAREST = 3  # of the longest phrases
_MOST_PASTED = 50_000  # characters
_BATCH = 100
_LINE = 160  # characters of a transcript
_MOST_IN_MEMORY = 200_000
_SOURCES = {
    FoundIn.TITLE: "SELECT '' AS id, title AS text, '' AS names, updated_at AS created_at "
    "FROM threads WHERE id = :id",
    FoundIn.MESSAGE: "SELECT id, content AS text, created_at, (SELECT group_concat(name, ' ') "
    "FROM attachments WHERE message_id = :id) AS names FROM messages WHERE id = :id",
    FoundIn.TRANSCRIPT: "SELECT id, '' AS text, '' AS names, created_at FROM attachments "
    "JOIN messages ON id = message_id WHERE thread_id = :thread AND digest = :id LIMIT 1",
    FoundIn.DESCRIPTION: "SELECT coalesce((SELECT message_id FROM attachments JOIN messages "
    "ON messages.id = message_id WHERE thread_id = :thread AND digest = descriptions.digest), '') "
    "AS id, description AS text, '' AS names, updated_at AS created_at FROM descriptions "
    "JOIN threads ON threads.id = thread_id WHERE thread_id = :thread AND descriptions.id = :id",
}


@dataclass(frozen=True, slots=True)
class _Source:
    message_id: str
    text: str
    moment: float


class Search:
    def __init__(self, threads: Threads) -> None:
        self._threads = threads
        self._stores = threads.stores
        self._unwritten: dict[Findable, str] = {}

    async def catch_up(self) -> None:
        """On a disk that cannot be written, what is new is indexed in memory instead."""
        try:
            await self._index()
            self._unwritten = {}
        except UnwritableError:
            disk = self._threads.disk
            for number, item in enumerate(disk.index.unindexed(_MOST_IN_MEMORY)):
                if source := _read(disk, item):
                    self._unwritten[item] = f" {matching.indexed(source.text)}"
                if number % _BATCH == 0:
                    await asyncio.sleep(0)

    async def _index(self) -> None:
        """In steps short enough to leave the engine free."""
        for store in tuple(self._stores):
            while store.index.is_behind():
                with store.db.transaction():
                    items = store.index.take_unindexed(_BATCH)
                    found = [(item, source) for item in items if (source := _read(store, item))]
                    # Out of order, the index would write each one out by itself.
                    found.sort(key=lambda pair: (pair[0].kind is FoundIn.TITLE, pair[1].moment))
                    for item, source in found:
                        store.index.put(item, matching.indexed(source.text), source.moment)
                await asyncio.sleep(0)
            for item, known in store.index.recordings().items():
                version = store.blobs.version(item.id, Rendition.TEXT)
                if version != known and (source := _read(store, item)):
                    with store.db.transaction():
                        store.index.put(item, matching.indexed(source.text), source.moment, version)
                    await asyncio.sleep(0)

    def search(self, query: str) -> list[Hit]:
        """Titles first, then the newest. With nothing typed, the latest chats."""
        if not query.strip():
            latest = self._threads.disk.threads.latest(_TITLE_HITS)
            return [Hit(thread, FoundIn.TITLE, thread.updated_at) for thread in latest]
        phrases = matching.phrases_of(query)
        forms = cache(lambda store: spellings.other_forms(store.index.vocabulary(), phrases))
        hits = self._matches(phrases, forms)
        if not hits and len(phrases) > 1:
            for store in self._stores:
                hits += _hits(store, _spread_over_a_chat(store, phrases), phrases, MAX_HITS)
        if hits:
            return hits
        meant = {s: spellings.without_a_slip(s.index.vocabulary(), phrases) for s in self._stores}
        return self._matches(phrases, meant.__getitem__) if any(meant.values()) else []

    def _matches(self, phrases: Sequence[str], others: Callable[[Store], Others]) -> list[Hit]:
        """What was typed comes before other words that will do."""
        hits = list[Hit]()
        for titles, limit in ((True, _TITLE_HITS), (False, MAX_HITS)):
            for store in self._stores if phrases else ():
                most = limit * 2 if titles else _LOOKED_AT
                found = store.index.matching(phrases, most, titles=titles)
                or_else = others(store) if len(found) < min(most, _PLENTY) else {}
                if or_else:
                    more = store.index.matching(phrases, most, titles=titles, or_else=or_else)
                    found = list(dict.fromkeys([*found, *more]))
                unwritten = (
                    item
                    for item, words in self._unwritten.items()
                    if (item.kind is FoundIn.TITLE) is titles
                    and all(f" {p}" in words for p in phrases)
                )
                marked = sorted(chain(phrases, *or_else.values()), key=len, reverse=True)
                hits += _hits(store, chain(unwritten, found), marked, limit - len(hits))
        return hits

    async def in_thread(self, thread_id: str, query: str) -> list[Occurrence]:
        """On the branch on show, in its messages and in their recordings' transcripts."""
        thread, wanted = self._threads.find(thread_id), matching.normalised(query)
        if thread is None or not wanted.strip():
            return []
        store, found = self._threads.store_of(thread_id), list[Occurrence]()
        recordings, questions = (
            store.messages.recordings(thread_id),
            store.messages.asked(thread_id),
        )
        for message_id, text in store.messages.texts(thread.leaf_id).items():
            for recording in recordings.get(message_id, ()):
                found += await asyncio.to_thread(_spoken, store, message_id, recording, query)
            shown = text if message_id in questions else matching.as_shown(text)
            count = matching.normalised(shown).count(wanted)
            found += (Occurrence(message_id, number) for number in range(count))
        return found


def _spread_over_a_chat(store: Store, phrases: Sequence[str]) -> list[Findable]:
    """A rare phrase's matches, in the chats that have every other phrase somewhere."""
    longest_first = sorted(phrases, key=len, reverse=True)
    matches = (
        store.index.matching([phrase], _LOOKED_AT, titles=False)
        for phrase in longest_first[:_LIKELY_RAREST]
    )
    rarest = min(filter(None, matches), key=len, default=[])
    chats = {item.thread_id for item in rarest}
    for phrase in longest_first:
        chats = chats and store.index.chats_with(phrase, chats)
    return [item for item in rarest if item.thread_id in chats]


def _spoken(store: Store, message_id: str, recording: Attachment, query: str) -> list[Occurrence]:
    text = text_of(store.blobs, recording) or ""
    return [
        Occurrence(message_id, number, recording, _line_at(text, start))
        for number, (start, _) in enumerate(matching.occurrences(text, query))
    ]


def _line_at(text: str, place: int) -> str:
    start = max(text.rfind("\n", 0, place) + 1, place - _LINE // 2)
    return text[start : start + _LINE].partition("\n")[0]


def _hits(store: Store, found: Iterable[Findable], phrases: Sequence[str], limit: int) -> list[Hit]:
    """A chat's last hit is followed by one that says how many more it has."""
    matches: Counter[str] = Counter()
    hits: dict[tuple[str, str], Hit] = {}  # by line: a transcript may be an answer too
    for item in found:
        matches[item.thread_id] += 1
        if len(hits) >= limit or matches[item.thread_id] > _HITS_IN_A_CHAT:
            continue
        thread, source = store.threads.get(item.thread_id), _read(store, item)
        if thread and source and thread.is_listed:
            line, marks = matching.snippet(matching.as_shown(source.text), phrases)
            in_file = item.kind in (FoundIn.TRANSCRIPT, FoundIn.DESCRIPTION, FoundIn.TEXT)
            digest = item.id.partition(":")[0] if in_file else ""
            hit = Hit(thread, item.kind, source.moment, source.message_id, line, marks, digest)
            hits.setdefault((thread.id, line), hit)
    last, listed = {hit.thread.id: hit for hit in hits.values()}, []
    shown = Counter(thread_id for thread_id, _ in hits)
    for hit in hits.values():
        listed.append(hit)
        if hit is last[hit.thread.id] and matches[hit.thread.id] > _HITS_IN_A_CHAT:
            listed.append(replace(hit, more=matches[hit.thread.id] - shown[hit.thread.id]))
    return listed


def _pasted_in(store: Store, message_id: str) -> Iterator[str]:
    """A long paste becomes an attachment, but is looked for like what was typed."""
    message = store.messages.get(message_id)
    for each in message.attachments if message else ():
        if each.name.startswith(PASTED_TEXT):
            yield (text_of(store.blobs, each) or "")[:_MOST_PASTED]


def _read(store: Store, item: Findable) -> _Source | None:
    if item.kind is FoundIn.TEXT:
        version = store.text_versions.current(item.thread_id, item.id)
        return _Source("", version.markdown, version.saved_at) if version else None
    for row in store.db.rows(_SOURCES[item.kind], {"id": item.id, "thread": item.thread_id}):
        text = f"{row['text']} {row['names'] or ''}"
        if item.kind is FoundIn.MESSAGE and PASTED_TEXT in (row["names"] or ""):
            text = "\n".join([text, *_pasted_in(store, item.id)])
        if item.kind is FoundIn.TRANSCRIPT and (file := store.blobs.open(item.id, Rendition.TEXT)):
            with file:
                text = without_times(file.read().decode())
        return _Source(row["id"], text, row["created_at"])
    return None

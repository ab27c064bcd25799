"""Finding the memories that bear on a question. The figures are tuned in the `memory` benchmark."""

import math
import re
from collections.abc import Callable, Collection, Sequence
from functools import partial

from inglenook.common.intent import Intent
from inglenook.common.progress import Wait
from inglenook.memory import topics
from inglenook.memory.secrets import holds_secret
from inglenook.search.embedder import Embedder
from inglenook.search.index import Match, Matches, RecallIndex, index_of
from inglenook.search.words import terms
from inglenook.store.recall_file import again_if_lost
from inglenook.store.records import Memory
from inglenook.store.rows import recall_entries
from inglenook.store.rows.recall_entries import MEMORIES, Entry, Source
from inglenook.store.store import Store

_BATCH = 2000
_WORDS_WEIGHT = 0.3
_CLOSE = 0.5  # beyond the typical memory's closeness, for a question about the user
_SPREAD = 0.2  # of the closeness of unrelated memories
_FROM_BEFORE, _FROM_AFTER = 0.5, 0.4  # what a sentence gains from a better one beside it
_NAME = re.compile(r"(?<=\w )[A-ZÀ-Þ][a-zß-ÿ]+")


async def take_in(store: Store) -> Source:
    """Brings the index's memories up to date. Its version is the last one's number and id."""
    file, memories = store.recall, store.memories
    source = await file.run(recall_entries.begin, MEMORIES, "0 ", True)
    number, _, last_id = source.version.partition(" ")
    through, held = int(number), set[str]()
    if last_id and memories.number_of(last_id) != through:  # it is forgotten, or from a backup
        through, held = 0, await file.run(recall_entries.keep_memories, memories.ids())
    while rows := memories.after(through, _BATCH):
        through, last_id, _ = rows[-1]
        new = [_entry(key, text) for _, key, text in rows if key not in held]
        source = await file.run(recall_entries.append, source, new, version=f"{through} {last_id}")
    return source


def _entry(memory_id: str, text: str) -> Entry:
    words = [*terms(text), *map(topics.as_term, topics.stated_in(text))]
    return Entry(memory_id, 0, 0, text, " ".join(words))


@again_if_lost
async def bearing_on(
    store: Store,
    question: str,
    intent: Intent,
    embedder: Embedder | None,
    wait: Wait,
    in_view: Collection[str],
) -> list[Memory]:
    index, source = index_of(store), await take_in(store)
    vector = await index.vector_of(
        question, embedder, {MEMORIES: source}, wait, "Indexing memories"
    )
    found = await index.search([source], question, vector)
    beside = {match.number + step for match in found.likeliest for step in (-1, 1)}
    entries = {each.label: each.number for each in await index.entries(MEMORIES, beside)}
    entries |= {match.label: match.number for match in found.likeliest}
    usable = _usable(store, list(entries))
    memories = {entries[each.id]: each for each in usable if each.message_id not in in_view}
    live = [match for match in found.likeliest if match.number in memories]
    count = store.memories.count()
    bears = partial(_bears, question, intent, count)
    best = _ranked(found._replace(likeliest=live), memories, bears, count)
    best = await _with_latest_word(store, index, source, best, intent)
    best = [memory for memory in best if memory.message_id not in in_view]
    latest = {memory.text: memory for memory in sorted(best, key=lambda each: each.created_at)}
    return [latest[text] for text in dict.fromkeys(memory.text for memory in best)]


def _usable(store: Store, ids: Sequence[str]) -> list[Memory]:
    """An earlier Inglenook kept secrets too."""
    return [m for m in store.memories.with_ids(ids) if m.explicit or not holds_secret(m.text)]


def _ranked(
    found: Matches, memories: dict[int, Memory], bears: Callable[[Match, float], bool], count: int
) -> list[Memory]:
    # A model that does not know a language finds all of its sentences alike.
    typical = max(found.typical, 0) * count / (count + 10)
    scores = {
        match.number: _CLOSE * match.words * 2
        if match.closeness is None
        else match.closeness - typical + _WORDS_WEIGHT * match.words
        for match in found.likeliest
    }
    bearing = {m.number for m in found.likeliest if bears(m, scores[m.number])}
    if not bearing:
        return []
    lifted = dict(scores)
    for number, memory in memories.items():
        own = scores.get(number, 0)
        for step, gain in ((-1, _FROM_BEFORE), (1, _FROM_AFTER)):
            other = memories.get(number + step)
            if other and memory.message_id and other.message_id == memory.message_id:
                more = gain * max(scores.get(number + step, 0) - own, 0)
                lifted[number] = lifted.get(number, 0) + more
    # Among many, the right one is often not the closest. Among a few, it is.
    floor = max(_SPREAD, _CLOSE - count / 300)
    kept = [number for number, score in lifted.items() if score >= floor or number in bearing]
    return [memories[number] for number in sorted(kept, key=lambda n: (-lifted[n], -n))]


def _bears(question: str, intent: Intent, count: int, match: Match, score: float) -> bool:
    """Whether it alone shows that the question has to do with what is remembered."""
    names = _NAME.findall(question)
    is_personal = intent.is_personal or any(re.search(rf"\b{name}\b", match.text) for name in names)
    share = match.shared / max(len(set(terms(question))), 1)
    if match.closeness is None:
        return match.shared >= 3 or share >= (1 / 3 if is_personal else 0.6)
    if is_personal:
        return score >= _CLOSE or (share >= 0.5 and score >= _CLOSE / 2)
    # The more memories there are, the closer the closest is by chance.
    return score >= min(max(_SPREAD * (1 + math.sqrt(2 * math.log(count))), _CLOSE), 1)


async def _with_latest_word(
    store: Store, index: RecallIndex, source: Source, best: list[Memory], intent: Intent
) -> list[Memory]:
    """What has been overtaken is left out if it is what was asked. Else the later word goes too."""
    asked, latest = intent.topics, {}
    stated = {memory.id: topics.stated_in(memory.text) for memory in best}
    for topic in asked.union(*stated.values()):
        holders = [each.label for each in await index.holding(source, topics.as_term(topic))]
        if known := _usable(store, holders):
            latest[topic] = max(known, key=lambda memory: (memory.created_at, memory.number))
    kept = [latest[topic] for topic in sorted(asked & latest.keys()) if intent.mentions_self]
    for memory in best:
        later = {t: latest[t] for t in sorted(stated[memory.id]) if latest.get(t, memory) != memory}
        kept += [*later.values(), *([] if later.keys() & asked else [memory])]
    return kept

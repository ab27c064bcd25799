"""Finding the memories that bear on a question. The figures are tuned in the `memory` benchmark."""

import asyncio
import math
import re
from collections.abc import Callable, Collection, Mapping
from functools import partial

from inglenook.common.intent import Intent, Job
from inglenook.common.progress import Wait
from inglenook.common.translation import tr
from inglenook.intents.classifier import by_letters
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
_FAINT, _FOR_SHARED_WORDS, _MANY = 0.15, 0.4, 100
_FROM_BEFORE, _FROM_AFTER = 0.5, 0.4  # what a sentence gains from a better one beside it
_NAMED, _NAMED_BY_WORDS, _STANDS_OUT = 0.7, 0.5, 0.15  # for a memory that is to be forgotten
_AMOUNT = re.compile(r"\d[\d.,]*(?: ?[A-Za-zÀ-ÿ]+)?")  # with its unit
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
        new = await asyncio.to_thread(
            _entries, {key: text for _, key, text in rows if key not in held}
        )
        source = await file.run(recall_entries.append, source, new, version=f"{through} {last_id}")
    return source


def _entries(texts: Mapping[str, str]) -> list[Entry]:
    """By the memories' ids."""
    scored = zip(texts.items(), by_letters([*texts.values()]), strict=True)
    return [
        Entry(key, 0, 0, text, " ".join([*terms(text), *map(_as_term, scores.topics)]))
        for (key, text), scores in scored
    ]


def _as_term(topic: str) -> str:
    """What the index knows it by, which is no word."""
    return f"0topic0{topic}"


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
        question, embedder, {MEMORIES: source}, wait, tr("Indexing memories")
    )
    found = await index.search([source], question, vector)
    beside = {match.number + step for match in found.likeliest for step in (-1, 1)}
    entries = {each.label: each.number for each in await index.entries(MEMORIES, beside)}
    entries |= {match.label: match.number for match in found.likeliest}
    usable = store.memories.with_ids(entries)
    memories = {entries[each.id]: each for each in usable if each.message_id not in in_view}
    live = [match for match in found.likeliest if match.number in memories]
    count = store.memories.count()
    bears = partial(_bears, question, intent, count)
    best = _ranked(found._replace(likeliest=live), memories, bears, count, intent)
    best = await _with_latest_word(store, index, source, best, intent)
    best = [memory for memory in best if memory.message_id not in in_view]
    if Job.CALCULATE in intent.jobs:
        best = [memory for memory in best if not _has_other_figures(memory.text, question)]
    latest = {memory.text: memory for memory in sorted(best, key=lambda each: each.created_at)}
    return [latest[text] for text in dict.fromkeys(memory.text for memory in best)]


@again_if_lost
async def named_by(
    store: Store, request: str, embedder: Embedder | None, wait: Wait
) -> list[Memory]:
    """The one that stands out as what a request is about, and any copies of it."""
    index, source = index_of(store), await take_in(store)
    vector = await index.vector_of(
        request, embedder, {MEMORIES: source}, wait, tr("Indexing memories")
    )
    found = (await index.search([source], request, vector)).likeliest
    live = store.memories.with_ids([match.label for match in found])
    asked = set(terms(request))

    def score(match: Match) -> float:
        """Its closeness, and how much of it the request repeats."""
        own = set(terms(match.text))
        return (match.closeness or 0) + len(own & asked) / max(len(own), 1)

    texts = {memory.text for memory in live if not _is_of_another(memory.text, asked)}
    scores = {match.text: score(match) for match in found if match.text in texts}
    best, second, *_ = [*sorted(scores.values(), reverse=True), 0, 0]
    is_plain = best >= (_NAMED if vector else _NAMED_BY_WORDS) and best - second >= _STANDS_OUT
    return [memory for memory in live if is_plain and scores[memory.text] == best]


def _has_other_figures(text: str, question: str) -> bool:
    """All sums are alike in meaning, and a model would calculate with those of an earlier one."""
    if len(_AMOUNT.findall(question)) < 2 or not (amounts := _AMOUNT.findall(text)):
        return False
    asked, own = (set(terms(_AMOUNT.sub(" ", each))) for each in (question, text))
    return own.isdisjoint(asked) or (len(amounts) > 1 and own <= asked)


def _is_of_another(text: str, asked: set[str]) -> bool:
    """“My sister lives in York” ends as “Forget that I live in York” does, but begins otherwise."""
    own = terms(text)
    return len(own) > 2 and own[0] not in asked and asked.issuperset(own[1:3])


def _ranked(
    found: Matches,
    memories: dict[int, Memory],
    bears: Callable[[Match, float], bool],
    count: int,
    intent: Intent,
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
    if intent.is_personal and found.typical:
        floor = min(max(scores.values()) - _SPREAD, _CLOSE) - count / _MANY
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
        return score >= _FAINT
    # The more memories there are, the closer the closest is by chance.
    least = min(max(_SPREAD * (1 + math.sqrt(2 * math.log(count))), _CLOSE), 1)
    return score >= least - _FOR_SHARED_WORDS * share


async def _with_latest_word(
    store: Store, index: RecallIndex, source: Source, best: list[Memory], intent: Intent
) -> list[Memory]:
    """What has been overtaken is left out if it is what was asked. Else the later word goes too."""
    asked, latest = intent.topics, {}
    scores = await asyncio.to_thread(by_letters, [memory.text for memory in best])
    stated = {memory.id: its.topics for memory, its in zip(best, scores, strict=True)}
    for topic in asked.union(*stated.values()):
        holders = [each.label for each in await index.holding(source, _as_term(topic))]
        if known := store.memories.with_ids(holders):
            latest[topic] = max(known, key=lambda memory: (memory.created_at, memory.number))
    kept = [latest[topic] for topic in sorted(asked & latest.keys())]
    for memory in best:
        later = {t: latest[t] for t in sorted(stated[memory.id]) if latest.get(t, memory) != memory}
        kept += [*later.values(), *([] if later.keys() & asked else [memory])]
    return kept

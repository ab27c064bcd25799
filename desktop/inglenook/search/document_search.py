"""Finding the passages of documents that bear on a question."""

import asyncio
import hashlib
import io
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import PurePosixPath
from typing import NamedTuple

from inglenook.common.phrases import Phrase, Say
from inglenook.common.progress import Wait
from inglenook.common.translation import tr
from inglenook.documents.pages import SCANNED
from inglenook.documents.stored import text_of
from inglenook.search import follow_ups
from inglenook.search.embedder import Embedder
from inglenook.search.file_names import named_by
from inglenook.search.index import Match, index_of
from inglenook.search.passages import Excerpt, excerpts_of
from inglenook.search.words import terms
from inglenook.store.blobs import Blobs, Rendition
from inglenook.store.parts import Passage
from inglenook.store.recall_file import POSITION_BITS, again_if_lost
from inglenook.store.records import Attachment
from inglenook.store.rows import recall_entries
from inglenook.store.rows.recall_entries import Entry, Source
from inglenook.store.store import Store

_BATCH = 500
_TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
_LARGE_TABLE = 300_000  # bytes of text. Its rows are found by their words alone
_PLAINLY_RELATED, _RELATED, _FAINT, _STANDS_OUT = 0.8, 0.5, 0.3, 0.25  # in closeness
_SMALL_TALK = 30  # characters
_BEHIND_THE_BEST = 0.7
_AHEAD_OF_SOLE, _MOST_SOLE = 5, 12
_OPENING = 20  # passages, sent when none matches
_AS_CLOSE, _OF_A_NAMED_FILE = 0.1, 2
_WITH_A_FOLLOW_UP = 5  # passages: among many like it, a small model would lose its subject
_COMPARED = 6  # documents, each of which then gives its best passage


class Found(NamedTuple):
    best_first: list[Excerpt]
    total: int  # passages that were searched
    is_related: bool  # or else they are only the least unrelated
    by_meaning: float  # the share of them that could be found that way
    unsearched: tuple[Attachment, ...]  # whose text is not here, or is not indexed yet
    scans: int  # their pages that no model has read

    def limits(self, *, has_embedder: bool) -> list[Phrase]:
        """What the search could not cover."""
        said = [Say.FILES_UNSEARCHED(count=len(self.unsearched))] if self.unsearched else []
        if self.scans:
            said.append(Say.SCANS_UNSEARCHED(count=self.scans))
        if has_embedder and self.by_meaning < 1:
            said.append(Say.BY_WORDS_ALONE(share=max(1 - self.by_meaning, 0.01)))
        return said


async def take_in(store: Store, documents: Collection[Attachment], wait: Wait) -> dict[str, Source]:
    """Indexes their words, going on from where that was stopped. Returns those that are whole."""
    named = {document.digest: document for document in documents}
    known = await index_of(store).sources(named)
    versions = await asyncio.to_thread(
        lambda: {digest: _version(store.blobs, digest, known.get(digest)) for digest in named}
    )
    changed = [each for each in known.values() if each.version != versions[each.key]]
    stale = [each for each in changed if not _is_same_text(each.version, versions[each.key])]
    await recall_entries.remove(store.recall, stale)
    if kept := {each: versions[each.key] for each in set(changed) - set(stale)}:
        await store.recall.run(recall_entries.set_versions, kept)
    whole = {key: each for key, each in known.items() if each.is_whole and each not in stale}
    sizes = {d: store.blobs.size(d, Rendition.TEXT) for d in named if d not in whole}
    done, total = 0, sum(sizes.values())
    for digest in filter(sizes.get, sizes):
        is_table = named[digest].name.lower().endswith(_TABLES) and sizes[digest] > _LARGE_TABLE
        source = await store.recall.run(
            recall_entries.begin, digest, versions[digest], not is_table
        )
        rest, taken = islice(_entries(store.blobs, named[digest]), source.entries, None), 0
        while not source.is_whole:
            if not wait.goes_on(tr("Indexing words"), done + min(taken, sizes[digest]), total):
                return whole
            batch = await asyncio.to_thread(list, islice(rest, _BATCH))
            expected, is_last = source.entries + len(batch), len(batch) < _BATCH
            scans = source.scans + sum(entry.text.startswith(SCANNED) for entry in batch)
            source = await store.recall.run(
                recall_entries.append, source, batch, is_whole=is_last, scans=scans
            )
            if source.entries != expected:  # another process is at it too
                rest = islice(_entries(store.blobs, named[digest]), source.entries, None)
            taken = batch[-1].stop if batch else taken
        whole[digest], done = source, done + sizes[digest]
        if not store.blobs.has(digest, Rendition.TEXT):  # it was deleted meanwhile
            await recall_entries.remove(store.recall, [whole.pop(digest)])
    return whole


def lacking_text(files: Collection[Attachment], indexed: Mapping[str, Source]) -> list[Attachment]:
    """For some or all of their pages. `indexed` is what `take_in` gave."""
    return [each for each in files if each.digest not in indexed or indexed[each.digest].scans]


def _version(blobs: Blobs, digest: str, indexed: Source | None) -> str:
    """When its text was written, and a hash of it. The text is read only if it may be new."""
    written = blobs.version(digest, Rendition.TEXT)
    if indexed and indexed.version.startswith(f"{written} "):
        return indexed.version
    with blobs.open(digest, Rendition.TEXT) or io.BytesIO() as text:
        return f"{written} {hashlib.sha256(text.read()).hexdigest()}"


def _is_same_text(version: str, other: str) -> bool:
    """Attaching a file again writes its text again, and so do sync and a better reader."""
    return not set(version.split()).isdisjoint(other.split())


def _entries(blobs: Blobs, document: Attachment) -> Iterator[Entry]:
    # “The Smith invoice” may say neither word inside.
    named = terms(PurePosixPath(document.name).stem)
    for each in excerpts_of(document, text_of(blobs, document) or ""):
        words = " ".join([*named, *terms(each.text)])
        yield Entry(each.place, each.passage.start, each.passage.end, each.text, words)


@again_if_lost
async def find(
    store: Store,
    documents: Sequence[Attachment],
    question: str,
    embedder: Embedder | None,
    wait: Wait,
    *,
    in_each: bool = False,
    earlier: Sequence[str] = (),
    lacks_subject: bool = False,
) -> Found:
    """`earlier` questions about them, the latest first, may hold this one's subject."""
    index, sources = index_of(store), await take_in(store, documents, wait)
    earlier, followed = earlier if sources else (), follow_ups.Followed()
    if earlier:
        followed = await index.file.run(follow_ups.followed, sources.values(), question, earlier)
        if lacks_subject and not followed.fit_best:
            subject = await index.file.run(follow_ups.subject_of, sources.values(), earlier)
            question = f"{question} {subject}"
    vector = await index.vector_of(question, embedder, sources, wait, tr("Indexing meaning"))
    if vector and any(source.unembedded for source in sources.values()):
        sources = await index.sources(sources)
    matches, typical = await index.search(sources.values(), question, vector)
    is_related = any(_is_related(each, typical, question) for each in matches)
    best = _ranked(matches)
    if earlier and best and not any(each.shared for each in matches):
        least = (best[0].closeness or 0) - _AS_CLOSE
        tied = [each.number for each in best if (each.closeness or 0) >= least]
        followed = await index.file.run(follow_ups.among, tied, earlier)
    if followed.entries:
        keys = {source.number: key for key, source in sources.items()}
        on_subject = [
            each._replace(key=keys[each.number >> POSITION_BITS])
            for each in await index.entries("", followed.entries)
        ]
        ahead = 0 if followed.fit_best else 1
        best = [*best[:ahead], *on_subject, *best[ahead:]]
        if lacks_subject and followed.fit_best:
            best, is_related = best[:_WITH_A_FOLLOW_UP], True
    if 1 < len(sources) <= _COMPARED and in_each:
        by_score = sorted(matches, key=lambda each: (each.closeness or 0) + each.words)
        best = [*{each.key: each for each in by_score}.values(), *best]
    # “The Smith invoice” may say neither word inside.
    by_name = await asyncio.to_thread(named_by, question, documents) if len(sources) > 1 else []
    for source in reversed([sources[each.digest] for each in by_name if each.digest in sources]):
        if not any(each.key == source.key for each in best[:_AHEAD_OF_SOLE]):
            own = _ranked((await index.search([source], question, vector))[0])[:_OF_A_NAMED_FILE]
            own = own or await index.entries(source.key, map(source.entry, range(_OF_A_NAMED_FILE)))
            best = [*best[:1], *own, *best[1:]]
        is_related = True
    if not best and len(sources) == 1:
        (only,) = sources.values()
        best = await index.entries(only.key, map(only.entry, range(_OPENING)))
    names = {document.digest: document.name for document in reversed(documents)}
    excerpts = {
        each.number: Excerpt(
            names[each.key], each.label, each.text, Passage(each.key, each.start, each.stop)
        )
        for each in best
    }
    total = sum(source.entries for source in sources.values())
    waiting = sum(source.unembedded for source in sources.values())
    share = 1 - waiting / max(total, 1) if vector else 0
    unsearched = tuple(document for document in documents if document.digest not in sources)
    return Found(
        list(excerpts.values()),
        total,
        is_related,
        share,
        unsearched,
        sum(source.scans for source in sources.values()),
    )


@again_if_lost
async def likeliest(
    store: Store, documents: Sequence[Attachment], words: str, wait: Wait, count: int
) -> list[Attachment]:
    """Those with the passages that hold most of the words."""
    sources = await take_in(store, documents, wait)
    matches, _ = await index_of(store).search(sources.values(), words, None)
    keys = dict.fromkeys(each.key for each in sorted(matches, key=lambda each: -each.words))
    named = {document.digest: document for document in reversed(documents)}
    return [named[key] for key in keys][:count]


def _is_related(match: Match, typical: float, question: str) -> bool:
    """It errs towards yes: a passage too many does less harm than a missed one."""
    is_small_talk = len(question) < _SMALL_TALK and not question.rstrip().endswith(("?", "？"))
    if match.closeness is None or (
        is_small_talk and len(terms(question)) <= 1 and not match.shared
    ):
        return match.shared > 0 or (match.closeness or 0) >= _PLAINLY_RELATED
    return match.closeness + match.words >= min(_RELATED, typical + _STANDS_OUT)


def _ranked(matches: Sequence[Match]) -> list[Match]:
    if not matches:
        return []
    scores = {each.number: (each.closeness or 0) + each.words for each in matches}
    best, by_words = max(scores.values()), max(matches, key=lambda each: each.words)

    def is_worth_sending(match: Match) -> bool:
        if match.closeness is None:
            return match.words > by_words.words / 4
        return scores[match.number] >= max(
            best - _BEHIND_THE_BEST, min(_FAINT, best - _STANDS_OUT / 2)
        )

    kept = sorted(filter(is_worth_sending, matches), key=lambda m: (-scores[m.number], m.number))
    # A model cannot tell one serial number from another, so the best by words always goes,
    # as does the only passage that holds one of the question's words.
    sole = sorted((each for each in matches if each.is_sole), key=lambda m: -scores[m.number])
    first = [*kept[:1], *[by_words] * (by_words.words > _FAINT), *kept[1:_AHEAD_OF_SOLE]]
    return [*first, *sole[:_MOST_SOLE], *kept[_AHEAD_OF_SOLE:]]

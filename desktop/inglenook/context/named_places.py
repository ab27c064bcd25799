"""The page, chapter, numbered file or day that a question names."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from datetime import date
from itertools import islice
from typing import NamedTuple

from inglenook.common.dates import Day, days_meant, ways_to_write
from inglenook.common.progress import Wait
from inglenook.context import today
from inglenook.context.file_names import named_among
from inglenook.context.searching import ONLY_SOME, fitting, room_for_passages, sent
from inglenook.context.source import Context, ContextRequest
from inglenook.context.whole_documents import read_through
from inglenook.search import document_search
from inglenook.search.passages import Excerpt
from inglenook.search.places.finding import files_named, places_in, whole
from inglenook.search.places.references import Reference, references_in
from inglenook.search.words import terms, terms_of, words
from inglenook.store.blobs import Rendition
from inglenook.store.blocks import instruction
from inglenook.store.records import Attachment

_MOST_CHARACTERS = 600  # of a question. The rest is likelier something pasted
_MOST_OPENED = 20  # documents
_BYTES_IN_A_TOKEN = 8  # at the most
_MOST_TOKENS, _MOST_FROM_ELSEWHERE = 6000, 3
_ALL = "These passages are the whole of the part of my files that I ask about."
_WITH_OTHERS = "The part that I ask about is {} from {} to {}. Other passages are from elsewhere."
_OF_DAYS = "I ask about {}."
_NO_ENTRY = "(My files have no entry that is dated {}.)"


class Named(NamedTuple):
    files: Sequence[Attachment] = ()  # by a number or a date in their names
    excerpts: Sequence[Excerpt] = ()  # all that is in those places
    rest: str = ""  # of the question
    days: Sequence[Day] = ()  # that were looked for in a diary


async def named_in(request: ContextRequest, documents: Sequence[Attachment], wait: Wait) -> Named:
    question, day = request.question.content[:_MOST_CHARACTERS], today.now().date()
    references, days = await asyncio.to_thread(_read, question, day)
    if not (documents and (references or days)):
        return Named()
    blobs, room = request.store.blobs, _room(request)
    files, used = await asyncio.to_thread(files_named, references, days, documents)
    attached = [each for each in documents if each in request.question.attachments]
    meant = files or named_among(documents, question) or attached or documents
    if len(meant) > _MOST_OPENED:
        sought = " ".join([*ways_to_write(days[:1]), question])
        meant = await document_search.likeliest(request.store, meant, sought, wait, _MOST_OPENED)
    others = [each for each in references if each not in used]
    found = await asyncio.to_thread(places_in, blobs, meant, others, question, day)
    excerpts, size = found.excerpts, sum(blobs.size(f.digest, Rendition.TEXT) for f in files)
    if not excerpts and size <= room * _BYTES_IN_A_TOKEN:
        excerpts = await asyncio.to_thread(whole, blobs, files)
        if sum(request.work.helper.count(str(each)) for each in excerpts) > room:
            excerpts = []
    naming = {at for each in (*used, *found.used) for at in range(each.start, each.end)}
    rest = "".join(" " if at in naming else each for at, each in enumerate(question))
    return Named(files, excerpts, rest, found.days or (days if files and not used else ()))


async def of_a_place(
    request: ContextRequest, documents: Sequence[Attachment], place: Named, wait: Wait
) -> Context | None:
    """All of it if it fits. If not, the passages of it that are asked about, or notes on it all."""
    sought, room = set(terms(place.rest)), _room(request)
    size, held = await asyncio.to_thread(_measured, request, place, sought)
    kept, is_for_all = list(place.excerpts), request.intent.wants_all_read
    if size > room:
        # One word, such as “summarise” or “happens”, is no more than the asking.
        if is_for_all or len(sought) <= 1 or not any(held):
            return await read_through(request, documents, room_for_passages(request), kept)
        kept = fitting(request, _best_first(kept, held), room_for_passages(request))
    total, elsewhere = await _elsewhere(request, documents, place, sought.difference(*held), wait)
    with_others = kept if is_for_all else fitting(request, [*kept, *elsewhere], room)
    total, heading = max(total, len(with_others)), _ALL
    if size > room:
        heading = ONLY_SOME.format(len(with_others), total)
    elif len(with_others) > len(kept):
        heading = _WITH_OTHERS.format(kept[0].source, kept[0].place, kept[-1].place)
    if place.days:
        heading = f"{_OF_DAYS.format(_in_figures(place.days))} {heading}"
    return await asyncio.to_thread(sent, request, documents, with_others, total, [], heading)


def no_entry(place: Named) -> Context:
    return Context(instruction(_NO_ENTRY.format(_in_figures(place.days))))


def _room(request: ContextRequest) -> int:
    return min(request.room * 2 // 3, _MOST_TOKENS)


def _measured(
    request: ContextRequest, place: Named, sought: set[str]
) -> tuple[int, list[set[str]]]:
    """Its tokens, and which of those terms each passage has."""
    size = sum(request.work.helper.count(str(each)) for each in place.excerpts)
    return size, [sought.intersection(terms(each.text)) for each in place.excerpts]


def _best_first(excerpts: Sequence[Excerpt], held: Sequence[set[str]]) -> list[Excerpt]:
    spread = Counter(term for each in held for term in each)
    scores = [sum(1 / spread[term] for term in each) for each in held]
    return [excerpts[n] for n in sorted(range(len(excerpts)), key=lambda n: -scores[n])]


async def _elsewhere(
    request: ContextRequest,
    documents: Sequence[Attachment],
    place: Named,
    missing: set[str],
    wait: Wait,
) -> tuple[int, list[Excerpt]]:
    """How many passages there are, and the best that have what the place lacks."""
    # A day is often said in passing, as in “Can I bring a dog today?”
    files = {each.passage.digest for each in place.excerpts}
    in_passing = bool(place.days) and len(documents) > len(files)
    embedder = request.work.embedder if in_passing else None
    found = await document_search.find(request.store, documents, place.rest, embedder, wait)
    lacking = {word for word in words(place.rest) if missing.intersection(terms_of(word))}

    def is_wanted(excerpt: Excerpt) -> bool:
        if in_passing and found.is_related and excerpt.passage.digest not in files:
            return True
        return any(word in lacking for word in words(excerpt.text)) or any(
            not term.isascii() and term in missing for term in terms(excerpt.text)
        )

    return found.total, [*islice(filter(is_wanted, found.best_first), _MOST_FROM_ELSEWHERE)]


def _in_figures(days: Sequence[Day]) -> str:
    return ", ".join("-".join(f"{number:02}" for number in day if number) for day in days)


def _read(question: str, day: date) -> tuple[list[Reference], list[Day]]:
    return references_in(question), days_meant(question, day)

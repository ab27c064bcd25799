"""Reading all of a long document: notes on each part, and notes on those until they fit."""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass

from inglenook.common.errors import InglenookError, Remedy
from inglenook.common.phrases import Phrase, Say
from inglenook.common.progress import Countdown
from inglenook.context.citing import cited
from inglenook.context.source import Context, ContextRequest
from inglenook.gateway.calls.wire import PromptTooLongError
from inglenook.search.passages import Excerpt
from inglenook.search.places.finding import whole
from inglenook.search.words import terms
from inglenook.store.records import Attachment
from inglenook.store.rows.notes import Note

_NOTES = "Notes on the whole of what I attached, made part by part."
_OF_A_PART = "Notes on the whole of the part of my files that I ask about."
_INSTRUCTION = "Write brief notes on the text above, in its own language. Keep names and numbers."
_MOST_IN_A_PART, _MOST_IN_A_NOTE = 6000, 400  # tokens
_MOST_NAMED = 5


async def read_through(
    request: ContextRequest, files: Sequence[Attachment], room: int, part: Sequence[Excerpt] = ()
) -> Context | None:
    """All of them, or all of a `part`. None if they have no text."""
    request.work.doing("Looking through your files")
    if not (excerpts := part or await asyncio.to_thread(whole, request.store.blobs, files)):
        return None
    helper, sources = request.work.helper, list(dict.fromkeys(each.source for each in excerpts))
    names = sources if len(sources) <= _MOST_NAMED else [Say.FILES(count=len(sources))]
    if part and len(sources) == 1:
        names = [Say.PART_OF_FILE(name=sources[0], first=part[0].place, last=part[-1].place)]
    question, instruction = request.question.content[:300], _INSTRUCTION
    if question.strip():
        instruction += f" Keep whatever helps with this request: {question}"
    sought = await asyncio.to_thread(_sought, question, excerpts)
    reader = _NoteTaker(request, instruction, sought, max(min(room // 2, _MOST_IN_A_NOTE), 16))
    notes = await reader.notes_on(excerpts, Say.READING_ALL(names=names))
    steps = len(notes)
    while len(notes) > 1 and sum(helper.count(str(note)) for note in notes) > room:
        notes = await reader.notes_on(notes)
        steps += len(notes)
    title, heading = Say.READ_ALL(names=names, steps=steps), _OF_A_PART if part else _NOTES
    return await asyncio.to_thread(cited, request, files, notes, heading, title, helper.model.name)


def _sought(question: str, excerpts: Sequence[Excerpt]) -> str:
    """The words that it shares with the text. A request for a summary seldom has any."""
    asked = set(terms(question)).difference(*(terms(name) for name in {e.source for e in excerpts}))
    return " ".join(sorted({term for each in excerpts for term in asked & {*terms(each.text)}}))


@dataclass(frozen=True, slots=True)
class _NoteTaker:
    request: ContextRequest
    instruction: str
    sought: str  # notes serve any later request that seeks the same
    cap: int

    async def notes_on(
        self, excerpts: Sequence[Excerpt], work: Phrase | None = None
    ) -> list[Excerpt]:
        """Goes on from where the same reading was stopped."""
        request, kept = self.request, self.request.store.notes
        reading = await asyncio.to_thread(self._hash, excerpts)
        notes = kept.of(reading)
        done = len(notes)
        parts, tokens = await asyncio.to_thread(
            self._parts, excerpts, notes[-1].through if done else 0
        )
        if work:
            seconds = request.work.helper.seconds_for(tokens, len(parts) * self.cap // 2)
            await request.work.begin(work, len(parts), seconds)
        countdown = Countdown(0, len(parts))
        for number, part in enumerate(parts):
            place = f"part {done + number + 1:,} of {done + len(parts):,}"
            request.work.doing(f"{work or 'Condensing the notes'}, {place}{countdown.left(number)}")
            async for note in self._read(excerpts, part):
                kept.add(request.thread.id, reading, note)
                notes.append(note)
        return [_as_excerpt(note.text, excerpts[note.start : note.through]) for note in notes]

    def _hash(self, excerpts: Sequence[Excerpt]) -> str:
        digest = hashlib.sha256()
        for each in (self.request.work.helper.model.name, _INSTRUCTION, self.sought, *excerpts):
            digest.update(f"{each}\0".encode())
        return digest.hexdigest()

    def _parts(self, excerpts: Sequence[Excerpt], start: int) -> tuple[list[range], int]:
        """With their tokens. Two excerpts to a part at least, so that each round leaves fewer."""
        helper, starts, left, tokens = self.request.work.helper, list[int](), 0, 0
        for index in range(start, len(excerpts)):
            size = helper.count(str(excerpts[index]))
            if not starts or (size > left and index - starts[-1] > 1):
                starts.append(index)
                left = min(helper.context_length // 2, _MOST_IN_A_PART)
            left, tokens = left - size, tokens + size
        return list(map(range, starts, [*starts[1:], len(excerpts)])), tokens

    async def _read(self, excerpts: Sequence[Excerpt], part: range) -> AsyncIterator[Note]:
        helper, shown = self.request.work.helper, excerpts[part.start : part.stop]
        try:
            text = await helper.ask("\n\n".join([*map(str, shown), self.instruction]), self.cap)
        except PromptTooLongError:
            if (half := len(part) // 2) < 2:
                raise
            for smaller in (part[:half], part[half:]):
                async for note in self._read(excerpts, smaller):
                    yield note
            return
        if not text:
            raise InglenookError(
                f"{helper.model.name} could not read {shown[0].source}.", Remedy.RETRY
            )
        yield Note(part.start, part.stop, text)


def _as_excerpt(note: str, covered: Sequence[Excerpt]) -> Excerpt:
    span = dict.fromkeys(
        [covered[0].place.partition(" to ")[0], covered[-1].place.split(" to ")[-1]]
    )
    documents = dict.fromkeys(name for each in covered for name in each.source.split(", "))
    first = covered[0].passage
    end = max(each.passage.end for each in covered if each.passage.digest == first.digest)
    return Excerpt(
        ", ".join(list(documents)[:_MOST_NAMED]), " to ".join(span), note, first._replace(end=end)
    )

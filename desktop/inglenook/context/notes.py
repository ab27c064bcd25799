"""A model's notes on a text, part by part. They are kept, so no part is read twice."""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass

from inglenook.common.errors import InglenookError, Remedy
from inglenook.common.progress import Countdown
from inglenook.common.translation import tr
from inglenook.context.source import ContextRequest
from inglenook.gateway.calls.wire import PromptTooLongError
from inglenook.search.passages import Excerpt
from inglenook.search.words import terms
from inglenook.store.rows.notes import Note

_INSTRUCTION = "Write brief notes on the text above, in its own language. Keep names and numbers."
_MOST_IN_A_PART, MOST_IN_A_NOTE = 6000, 400  # tokens
_MOST_NAMED, _MOST_OF_A_QUESTION = 5, 300


def sought_in(question: str, excerpts: Sequence[Excerpt]) -> str:
    """The words that it shares with the text. A request for a summary seldom has any."""
    asked = set(terms(question[:_MOST_OF_A_QUESTION])).difference(
        *(terms(name) for name in {e.source for e in excerpts})
    )
    return " ".join(sorted({term for each in excerpts for term in asked & {*terms(each.text)}}))


@dataclass(frozen=True, slots=True)
class NoteTaker:
    request: ContextRequest
    sought: str  # notes serve any later request that seeks the same
    cap: int

    @property
    def instruction(self) -> str:
        question = self.request.question.content[:_MOST_OF_A_QUESTION]
        helps = f" Keep whatever helps with this request: {question}"
        return _INSTRUCTION + helps * bool(question.strip())

    async def left_to_read(self, excerpts: Sequence[Excerpt]) -> tuple[int, int]:
        """The parts that have no notes yet, and their tokens."""
        notes = self.request.store.notes.of(await asyncio.to_thread(self._hash, excerpts))
        start = notes[-1].through if notes else 0
        parts, tokens = await asyncio.to_thread(self._parts, excerpts, start)
        return len(parts), tokens

    async def condensed(self, notes: list[Excerpt], room: int) -> tuple[list[Excerpt], int]:
        """With the steps that it took."""
        steps, count = 0, self.request.work.helper.count
        while len(notes) > 1 and sum(count(str(note)) for note in notes) > room:
            notes = await self.notes_on(notes, tr("Condensing the notes"))
            steps += len(notes)
        return notes, steps

    async def notes_on(self, excerpts: Sequence[Excerpt], doing: str = "") -> list[Excerpt]:
        """Goes on from where the same reading was stopped."""
        request, kept = self.request, self.request.store.notes
        reading = await asyncio.to_thread(self._hash, excerpts)
        notes = kept.of(reading)
        done = len(notes)
        parts, _ = await asyncio.to_thread(self._parts, excerpts, notes[-1].through if done else 0)
        countdown = Countdown(0, len(parts))
        for number, part in enumerate(parts):
            step = tr(
                "{step}, part {number:,} of {count:,}",
                step=doing,
                number=done + number + 1,
                count=done + len(parts),
            )
            await request.work.give_way()
            if doing:
                request.work.doing(countdown.with_time_left(step, number))
            async for note in self._read(excerpts, part):
                kept.add(request.thread.id, reading, note)
                notes.append(note)
        return [as_excerpt(note.text, excerpts[note.start : note.through]) for note in notes]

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
                tr(
                    "{model} could not read {source}.",
                    model=helper.model.name,
                    source=shown[0].source,
                ),
                Remedy.RETRY,
            )
        yield Note(part.start, part.stop, text)


def as_excerpt(note: str, covered: Sequence[Excerpt]) -> Excerpt:
    span = dict.fromkeys(
        [covered[0].place.partition(" to ")[0], covered[-1].place.split(" to ")[-1]]
    )
    documents = dict.fromkeys(name for each in covered for name in each.source.split(", "))
    first = covered[0].passage
    end = max(each.passage.end for each in covered if each.passage.digest == first.digest)
    return Excerpt(
        ", ".join(list(documents)[:_MOST_NAMED]), " to ".join(span), note, first._replace(end=end)
    )

"""Translating or correcting all of a long text, part by part and in order."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

from inglenook.answering import long_work
from inglenook.answering.checks.figures import Form, figures_in
from inglenook.answering.helper import ModelHelper
from inglenook.answering.live import LiveAnswer
from inglenook.answering.prompt.writer import PromptMessage
from inglenook.answering.services import Services
from inglenook.answering.setup import Setup
from inglenook.common.errors import Problem, Remedy
from inglenook.common.phrases import Say
from inglenook.common.progress import Countdown
from inglenook.common.stored_names import shown_place
from inglenook.common.translation import tr
from inglenook.context.file_names import named_among
from inglenook.context.file_text import text_read
from inglenook.context.source import EARLIER_DOCUMENTS, key_of
from inglenook.documents.pages import without_page_marks
from inglenook.documents.tables import is_table
from inglenook.gateway.calls.wire import Chunk
from inglenook.search.passages import excerpts_of
from inglenook.search.places.references import references_in
from inglenook.store.parts import Doubt, Part, Step, Text
from inglenook.store.records import Attachment, Kind, Role
from inglenook.store.rows.notes import Note

# It comes first and never changes, so Ollama reads it once.
_INSTRUCTION = (
    "{}\n\nMy text comes in parts, and one is below. Do that to every sentence of it. Keep its "
    "paragraphs, and reply with the result alone.\n\n"
)
_MOST_TOKENS = 800  # of a part. In a longer one, models skip sentences
_GROWTH = 3  # times the tokens, in another language
_MOST_OF_A_QUESTION, _MOST_PLACES = 600, 8


class _Part(NamedTuple):
    place: str
    text: str
    gap: str  # between it and the one before


@dataclass(frozen=True, slots=True)
class Rewriter:
    services: Services
    setup: Setup
    answer: LiveAnswer
    names: list[str]
    parts: list[_Part]

    @classmethod
    async def for_question(
        cls, services: Services, setup: Setup, answer: LiveAnswer
    ) -> "Rewriter | None":
        """None unless it is about all of a text that is longer than one part."""
        question, files = setup.question.content, _files_meant(setup)
        if len(question) > _MOST_OF_A_QUESTION or references_in(question) or not files:
            return None
        answer.doing(tr("Looking through your files"))
        setup, parts = replace(setup.without_thinking(), tools=()), list[_Part]()
        vision, blobs = partial(ModelHelper.that_sees, services, setup), setup.store.blobs
        for file in files:
            read = await text_read(services.ocr, services.transcriber, blobs, file, vision)
            parts += await asyncio.to_thread(list, _parts_of(setup, file, read.text))
            if read.note:
                answer.add_part(Step(Say.OF_ATTACHMENT(name=file.name, note=read.note), read.note))
        if len(parts) <= 1 and setup.question.attachments:
            return None
        return cls(services, setup, answer, [each.name for each in files], parts)

    async def rewrite(self) -> Problem | None:
        """Says where the model may have left something out."""
        answer, parts, work = self.answer, self.parts, Say.GOING_THROUGH(names=self.names)
        helper = ModelHelper(self.services.calls, self.setup)
        answer.update(documents_left_out=True)
        tokens = sum(helper.count(part.text) for part in parts)
        seconds = helper.seconds_for(tokens, tokens)
        await long_work.begin(self.setup.store, answer, work, len(parts), seconds)
        answer.if_stopped = Problem(Say.STOPPED_READING(), Remedy.GO_ON)
        answer.add_part(Step(work, ""))
        place, countdown, unsure = len(answer.message.parts) - 1, Countdown(0, len(parts)), []
        for done, part in enumerate(parts):
            await answer.give_way()
            title = tr(
                "{step}, part {number:,} of {count:,}", step=work, number=done + 1, count=len(parts)
            )
            title = countdown.with_time_left(title, done)
            answer.replace_part(place, Step(Say.TEXT(text=title), ""))
            answer.add_text(Chunk(part.gap * bool(done)))
            if not await self._write(part, _GROWTH * helper.count(part.text)):
                unsure.append(shown_place(part.place))
        title = Say.WENT_THROUGH(names=self.names, steps=len(parts))
        answer.replace_part(place, Step(title, "", helper.model.name))
        answer.update(parts=await asyncio.to_thread(self._with_doubts))
        answer.if_stopped = None
        return Problem(Say.PARTS_INCOMPLETE(places=unsure[:_MOST_PLACES])) if unsure else None

    async def _write(self, part: _Part, cap: int) -> bool:
        """Whether it seems whole. One that does is kept, so that a stopped answer can go on."""
        setup, answer = self.setup, self.answer
        asked = _INSTRUCTION.format(setup.question.content) + part.text
        reading = key_of(f"{setup.model.name} {asked}")
        for note in setup.store.notes.of(reading):
            answer.add_text(Chunk(note.text))
            return True
        sampling = {"temperature": 0.1, "num_predict": cap + 64}
        setup = replace(setup, persona=replace(setup.persona, options=sampling))
        answer.begin_call()
        prompt = (PromptMessage(Role.USER, asked),)
        outcome = await self.services.calls.answer(setup, prompt, answer.add_text)
        if is_whole := not outcome.cut_short and _is_as_long(outcome.words, part.text):
            setup.store.notes.add(setup.thread.id, reading, Note(0, 1, outcome.words))
        return is_whole

    def _with_doubts(self) -> tuple[Part, ...]:
        """Words for numbers may have become digits, so small ones are let be. It blocks."""
        known = {v for part in self.parts for each in figures_in(part.text) for v in each.values}

        def doubted(text: Text) -> Text:
            figures = (f for f in figures_in(text.text) if f.form is Form.DIGITS and f.scale == 1)
            new = (f for f in figures if f.value > 100 and known.isdisjoint(f.values))
            return replace(
                text, doubts=(*(Doubt(f.start, f.end, Say.NOT_IN_FILES()) for f in new),)
            )

        return tuple(doubted(p) if isinstance(p, Text) else p for p in self.answer.message.parts)


def _files_meant(setup: Setup) -> Sequence[Attachment]:
    """With none attached, “translate this” means the last answer."""
    question, store = setup.question, setup.store
    if question.attachments:
        files = [each for each in question.documents_and_recordings if not each.is_stand_in]
    else:
        kinds = (Kind.TEXT, Kind.RECORDING)
        earlier = store.messages.attachments_up_to(question.id, kinds, EARLIER_DOCUMENTS)
        shared = store.space_files.used_by(setup.thread)
        is_of_all = setup.intent.wants_all_read and not setup.intent.lacks_subject
        only = earlier[-1:] or shared * (len(shared) == 1)
        files = named_among([*earlier, *shared], question.content) or only * is_of_all
    return [each for each in files if not is_table(each.name)]


def _parts_of(setup: Setup, file: Attachment, text: str) -> Iterator[_Part]:
    """Together they hold every word. Each ends with a paragraph, where it can."""
    most = min(setup.budget.context_length // (_GROWTH + 2), _MOST_TOKENS)
    tokens = setup.budget.count([PromptMessage(Role.USER, text)])
    length, start, place = max(most * len(text) // tokens, 200), 0, ""
    excerpts = list(excerpts_of(file, text, length))
    for each, following in zip_longest(excerpts, excerpts[1:]):
        place, end = place or each.place, each.passage.end if following else len(text)
        if following is None or following.passage.end - start > length:
            words = without_page_marks(text[start:end])
            gap = "\n" * min(words[: -len(words.lstrip())].count("\n"), 2) or " "
            yield _Part(place, words.strip(), gap if start else "\n\n")
            start, place = end, ""


def _is_as_long(result: str, text: str) -> bool:
    """Languages differ in length by up to three times, but not in their paragraphs."""
    before, after = (len(re.findall(r"\S\s*\n\s*\n|\S\s*$", each)) for each in (text, result))
    return 4 * len(result.encode()) >= len(text.encode()) and 3 * after >= 2 * before

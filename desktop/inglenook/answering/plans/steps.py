"""Carrying out one step of a plan."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, replace

from inglenook.answering.gathering import context_request
from inglenook.answering.live import LiveAnswer
from inglenook.answering.plans.plan import JOBS, Action, Task
from inglenook.answering.services import Services
from inglenook.answering.setup import Setup
from inglenook.common.errors import InglenookError
from inglenook.common.intent import Intent, Job
from inglenook.context import long_documents, pictures, tables
from inglenook.context.source import Context, ContextRequest, Source
from inglenook.documents.stored import text_of
from inglenook.search.citations import numbered
from inglenook.search.passages import Excerpt
from inglenook.search.quoting import quote
from inglenook.store.blobs import Rendition
from inglenook.store.blocks import BlockKind, Blocks, citations_of, text_of_blocks
from inglenook.store.parts import Citation, Passage, ResultTable, text_parts
from inglenook.store.records import Attachment
from inglenook.tools.tool import Tool, ToolRequest

REQUEST_CHARACTERS = 1000  # of the user's, which each step is shown
_NOTE_TOKENS, _QUOTED_TOKENS, _DRAFT_TOKENS = 300, 400, 600
_BRIEF_TOKENS = 150  # a text this short is passed on as it is: a note would save nothing
_PASSAGE_ROOM = 1200  # tokens: one fact is sought, and each passage takes time to read
_CALL_TOKENS, _CALL_ATTEMPTS = 200, 2
_CHARACTERS_IN_A_TOKEN, _MOST_BYTES_IN_A_TOKEN = 3, 10
_READ = (
    "Answer that from {name} alone, briefly, with its exact names and numbers. "
    "If it does not say, tell me so."
)


@dataclass(frozen=True, slots=True)
class Result:
    text: str  # for the models that come after
    shown: str = ""  # on the step's line, after what it was for
    detail: str = ""  # what it had to go on
    citations: tuple[Citation, ...] = ()
    table: ResultTable | None = None
    by_model: bool = True


@dataclass(frozen=True, slots=True)
class StepWorker:
    services: Services
    setup: Setup  # with the step's own model
    answer: LiveAnswer
    tools: Mapping[Job | None, Tool]
    task: Task
    earlier: str  # the results of the steps before
    room: int  # tokens, for its result

    async def run(self) -> Result:
        task = self.task
        if task.action is Action.WRITE:
            return await self._write()
        if task.file is None:
            return await self._call(self.tools[JOBS[task.action]], self.earlier)
        request = self._request(task.file)
        if task.action is Action.LOOK:
            return Result((await pictures.describe(request, request.work.helper, task.file)).detail)
        if task.action is Action.READ:
            return await self._read(request, task.file)
        tool = self.tools[Job.QUERY_TABLES]
        found = await _gather(tables.descriptions, replace(request, tools={tool.job: tool}))
        if not (
            outlines := [b for each in found for b in each.blocks if b.kind is BlockKind.TABLE]
        ):
            return await self._read(request, task.file)
        known = f"{text_of_blocks(outlines)}\n\n{self.earlier}"
        result = await self._call(tool, known)
        return replace(result, detail=f"{result.detail}\n\n{known}".strip())

    def _request(self, file: Attachment | None = None) -> ContextRequest:
        """As if the step were a new chat's first question, with its one file attached."""
        setup = self.setup
        question = replace(
            setup.question,
            parts=text_parts(self.task.wanted),
            attachments=(file,) if file else (),
        )
        history = replace(setup.history, messages=(question,), summary="")
        intent = Intent(wants_all_read=setup.intent.wants_all_read)
        alone = replace(setup, history=history, intent=intent, blocks=())
        alone = replace(alone, documents_left_out=True, left_to_plan=frozenset())
        return replace(context_request(alone, self.services, self.answer), only_attached=True)

    async def _read(self, request: ContextRequest, file: Attachment) -> Result:
        shown = ""
        if not (passages := await asyncio.to_thread(_whole, request, file)):
            # Its own words alone may be too few to find the passage by.
            wanted = f"{self.task.wanted}\n{self._users_request()}"
            asked = replace(request.question, parts=text_parts(wanted))
            history = replace(request.history, messages=(asked,))
            room = min(request.room, _PASSAGE_ROOM)
            request = replace(request, history=history, room=room)
            found = await _gather(long_documents.passages, request)
            if not (found and (step := found[0].step) and step.citations):
                raise InglenookError(f"No passage of {file.name} matched.")
            passages = tuple(block for block in found[0].blocks if block.mark)
            shown = step.title.figures.get("some", step.title)
        text, citations = text_of_blocks(passages), citations_of(passages)
        partly, count = f" ({shown}.)" if shown else "", request.work.helper.count
        if count(text) <= min(self.room, _BRIEF_TOKENS):
            return Result(f"{text}{partly}", shown, "", citations, by_model=False)
        # A small model's note may miss the point, so the file's own words always go with it.
        prompt = self._prompt(text, _READ.format(name=file.name))
        note = await request.work.helper.ask(prompt, min(self.room // 2, _NOTE_TOKENS))
        wanted = f"{self.task.wanted}\n{self._users_request()}\n{note}"
        room = min(self.room - count(note), _QUOTED_TOKENS)
        words = "\n\n".join(passage.words for passage in passages)
        quoted = await asyncio.to_thread(quote, words, wanted, room, count)
        marks = "".join(f"[{passage.mark}]" for passage in passages)
        found_out = f"{note} {marks}{partly}\nIn its own words: “{quoted}”".lstrip()
        return Result(found_out, shown, text, citations)

    async def _write(self) -> Result:
        asked, cap = self._prompt(self.earlier, "Write it now."), min(self.room, _DRAFT_TOKENS)
        if not (draft := await self._request().work.helper.ask(asked, cap)):
            raise InglenookError(f"{self.setup.model.name} gave an empty answer.")
        return Result(draft)

    async def _call(self, tool: Tool, known: str) -> Result:
        fields, trouble, calls = tool.schema["required"], "", self.services.calls
        for _ in range(_CALL_ATTEMPTS):
            prompt = self._prompt(known, trouble)
            given = await calls.arguments_for(self.setup, tool, prompt, _CALL_TOKENS)
            if not (isinstance(given, dict) and given.keys() >= set(fields)):
                raise InglenookError(f"{self.setup.model.name} did not say how to do it.")
            message, room = self.answer.message, self.room * _CHARACTERS_IN_A_TOKEN
            marks = self.answer.marks
            done = await tool.call(ToolRequest(self.setup.tool_chat, message, given, room, marks))
            asked = "\n".join(f"{name}: {given[name]}" for name in fields)
            if not done.failed:
                text = f"{asked}\n{done.text[:room]}"
                citations = tuple(map(marks.given_to, done.citations))
                return Result(text, done.title, "", citations, done.table)
            trouble = f"This failed:\n{asked}\n{done.text}"
            if self.task.action is Action.WEB:  # other words would fare no better
                break
        raise InglenookError(f"{done.title}.\n\n{asked}\n{done.text}")

    def _users_request(self) -> str:
        return self.setup.question.content[:REQUEST_CHARACTERS]

    def _prompt(self, known: str, how: str) -> str:
        job = f"My request: {self._users_request()}\nYour part of it: {self.task.wanted}\n{how}"
        return f"{known}\n\n{job}".strip()


async def _gather(source: Source, request: ContextRequest) -> list[Context]:
    return [found async for found in source(request)]


def _whole(request: ContextRequest, file: Attachment) -> Blocks:
    """Empty if it is too long for the step's model. It blocks."""
    blobs, room = request.store.blobs, request.room * 2 // 3
    if blobs.size(file.digest, Rendition.TEXT) > room * _MOST_BYTES_IN_A_TOKEN:
        return ()
    if (text := text_of(blobs, file)) is None:
        raise InglenookError(f"{file.name} has not been transcribed.")
    if request.work.helper.count(text) > room:
        return ()
    whole = Excerpt(file.name, "all of it", text, Passage(file.digest, 0, len(text)))
    return numbered(blobs, [file], [whole], request.marks)

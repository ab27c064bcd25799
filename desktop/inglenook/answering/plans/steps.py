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
from inglenook.common.translation import english, joined_words, tr
from inglenook.context import long_documents, pictures, tables
from inglenook.context.one_file import glean
from inglenook.context.source import Context, ContextRequest, Source
from inglenook.search.citations import numbered
from inglenook.store.blocks import BlockKind, citations_of, text_of_blocks
from inglenook.store.parts import Citation, ResultTable, text_parts
from inglenook.store.records import Attachment
from inglenook.tools.tool import Tool, ToolRequest

REQUEST_CHARACTERS = 1000  # of the user's, which each step is shown
_DRAFT_TOKENS, _CALL_TOKENS, _CALL_ATTEMPTS = 600, 200, 2
_CHARACTERS_IN_A_TOKEN = 3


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
        history = replace(setup.history, messages=(question,), summary="", piles={})
        intent = Intent(wants_all_read=setup.intent.wants_all_read)
        alone = replace(setup, history=history, intent=intent, blocks=())
        alone = replace(alone, documents_left_out=True, left_to_plan=frozenset())
        return replace(context_request(alone, self.services, self.answer), only_attached=True)

    async def _read(self, request: ContextRequest, file: Attachment) -> Result:
        wanted = f"{self._users_request()}\n{self.task.wanted}"
        found = await glean(request, file, wanted, self.room, long_documents.passages)
        blobs, partly = request.store.blobs, f" ({english(found.some)}.)" if found.some else ""
        passages = await asyncio.to_thread(numbered, blobs, [file], found.read, request.marks)
        text, citations = text_of_blocks(passages), citations_of(passages)
        if not found.quoted:
            return Result(f"{text}{partly}", found.some, "", citations, by_model=False)
        marks = "".join(f"[{passage.mark}]" for passage in passages)
        said = f"{found.note} {marks}{partly}\nIn its own words: “{found.quoted}”".lstrip()
        return Result(said, found.some, text, citations)

    async def _write(self) -> Result:
        asked, cap = self._prompt(self.earlier, "Write it now."), min(self.room, _DRAFT_TOKENS)
        if not (draft := await self._request().work.helper.ask(asked, cap)):
            raise InglenookError(tr("{model} gave an empty answer.", model=self.setup.model.name))
        return Result(draft)

    async def _call(self, tool: Tool, known: str) -> Result:
        fields, trouble, calls = tool.schema["required"], "", self.services.calls
        for _ in range(_CALL_ATTEMPTS):
            prompt = self._prompt(known, trouble)
            given = await calls.arguments_for(self.setup, tool, prompt, _CALL_TOKENS)
            if not (isinstance(given, dict) and given.keys() >= set(fields)):
                raise InglenookError(
                    tr("{model} did not say how to do it.", model=self.setup.model.name)
                )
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
        raise InglenookError(
            joined_words(
                "{title}.\n\n{asked}\n{told}", title=done.title, asked=asked, told=done.text
            )
        )

    def _users_request(self) -> str:
        return self.setup.question.content[:REQUEST_CHARACTERS]

    def _prompt(self, known: str, how: str) -> str:
        job = f"My request: {self._users_request()}\nYour part of it: {self.task.wanted}\n{how}"
        return f"{known}\n\n{job}".strip()


async def _gather(source: Source, request: ContextRequest) -> list[Context]:
    return [found async for found in source(request)]

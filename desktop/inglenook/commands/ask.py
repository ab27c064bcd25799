"""`inglenook ask`: one turn, saved like any other."""

import asyncio
import json
import re
import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from getpass import getpass
from pathlib import Path

from inglenook.answering.options import Caller, TurnOptions
from inglenook.chats.updates import Ask, Decision
from inglenook.commands.advice import printable
from inglenook.commands.findings import as_json, lines_of
from inglenook.commands.progress_lines import indexing_lines
from inglenook.common.errors import InglenookError, PasswordError, UnwritableError
from inglenook.common.events import Event
from inglenook.common.paths import Home
from inglenook.common.translation import tr
from inglenook.composer.snapshot import Scope
from inglenook.engine import Engine
from inglenook.gateway.models.catalogue import EMBEDDER
from inglenook.gateway.status import EmbedderWanted, MemoryAdvice
from inglenook.store.parts import PlanStep, Step, ToolUse
from inglenook.store.records import (
    FEW_FILES,
    MAX_ATTACHMENTS,
    Attachment,
    Draft,
    Kind,
    Message,
    Status,
    Thread,
    new_id,
)

_GET_EMBEDDER = tr(
    "Your files were searched by their words alone. To find by meaning too, run: "
    "inglenook setup --model {tag}",
    tag=EMBEDDER.tag,
)


class _Printer:
    """Writes an answer to stdout as it grows, and gathers the advice that follows it."""

    def __init__(self) -> None:
        self.written = False
        self.advice: list[str] = []

    def __call__(self, event: Event) -> None:
        if isinstance(event, MemoryAdvice):
            self.advice.append(event.text)
        elif isinstance(event, EmbedderWanted):
            self.advice.append(_GET_EMBEDDER)

    def write(self, text: str) -> None:
        text = text if self.written else text.lstrip()
        self.written = self.written or bool(text)
        text = printable(text) if sys.stdout.isatty() else text
        try:
            sys.stdout.buffer.write(text.encode(sys.stdout.encoding, errors="replace"))
            sys.stdout.flush()
        except BrokenPipeError:
            pass  # the answer is still finished and saved


async def run(home: Home, arguments: Namespace) -> int:
    prompt = arguments.prompt
    if prompt == "-":
        prompt = await asyncio.to_thread(sys.stdin.read)
    printer = _Printer()
    async with Engine(home, printer) as engine:
        thread = engine.threads.thread(arguments.thread) if arguments.thread else Thread()
        if arguments.space is not None:
            thread = replace(thread, space_id=engine.spaces.named(arguments.space).id)
        unsaved = None
        try:
            answer = await _ask(engine, thread, prompt, arguments, printer)
            unsaved = engine.threads.unfinished.trouble_saving(answer.id)
        except UnwritableError as error:
            if thread.space_id and engine.threads.disk.space_files.documents(thread.space_id):
                raise  # an answer without them would pass for one with them
            unsaved, in_memory = error.problem, Thread(new_id(temporary=True))
            if arguments.thread:
                in_memory = await engine.editor.keep(thread.id, id=in_memory.id, space_id=None)
            answer = await _ask(engine, in_memory, prompt, arguments, printer)
        findings = await as_json(engine, answer) if arguments.json else {}
    if (answer.is_transcript or answer.file_table) and not arguments.json:
        printer.write(answer.content)
    if printer.written:
        printer.write("\n")
    if answer.status is not Status.DONE:
        assert answer.problem
        raise InglenookError(answer.problem.text, answer.problem.remedy, answer.problem.model)
    if arguments.json:
        reply = answer.content.strip()
        saved = thread.id if arguments.thread or not unsaved else None
        print(json.dumps({"thread": saved, "model": answer.model, "reply": reply, **findings}))
    notes = [_line_of(part) for part in answer.parts if isinstance(part, Step | ToolUse)]
    caveats = [answer.problem.text] if answer.problem and not unsaved else []
    for note in (*notes, *lines_of(answer), *printer.advice, *caveats):
        print(f"inglenook: {printable(note)}", file=sys.stderr)
    if unsaved:
        raise InglenookError(tr("This answer was not saved. {text}", text=unsaved.text))
    return 0


async def _ask(
    engine: Engine, thread: Thread, prompt: str, arguments: Namespace, printer: _Printer
) -> Message:
    attachments: list[Attachment] = []
    for path in arguments.attach:
        attachments += await _attach(engine, thread, path, MAX_ATTACHMENTS - len(attachments))
    each = re.match(r"\s*/each(\s+|$)", prompt)
    draft = Draft(prompt[each.end() :] if each else prompt, tuple(attachments))
    few = attachments if len(attachments) <= FEW_FILES else []
    for picture in (item for item in few if item.kind is Kind.PICTURE):
        await engine.attachments.watch_reading(thread.id, picture, indexing_lines())
    with suppress(InglenookError):  # a transcript needs no Ollama
        await engine.gateway.refresh()
    stored = arguments.thread and engine.threads.thread(arguments.thread)
    snapshot = engine.scopes.read(Scope.of(stored or thread) if stored or thread.space_id else None)
    snapshot = replace(snapshot, model=arguments.model or snapshot.model)
    snapshot = engine.mcp.turned_on(snapshot, arguments.tools)
    if arguments.persona:
        thread = replace(thread, persona=engine.personas.get(arguments.persona).name)
    if prompt or any(item.kind is not Kind.RECORDING for item in attachments):
        # A wrong call must not leave a chat behind.
        await engine.gateway.refresh()
        options = TurnOptions(thread.persona, plans=arguments.plan, each=bool(each))
        model = engine.runner.set_up(thread, draft, snapshot, options).model
        if arguments.tools and not model.calls_tools:
            raise InglenookError(
                tr("{model} cannot use tools. Choose another with --model.", model=model.name)
            )
        for name in arguments.tools:
            await engine.mcp.test(name)
    if arguments.persona and stored:
        engine.editor.change(thread.id, persona=thread.persona)
    caller = Caller(
        decide=partial(_decide, arguments.tools),
        on_words=None if arguments.json else printer.write,
        on_progress=indexing_lines(),
    )
    unattended = TurnOptions(caller=caller, plans=arguments.plan, each=bool(each))
    return await asyncio.shield(
        engine.runner.send(thread, thread.leaf_id, draft, snapshot, options=unattended)
    )


def _line_of(part: Step | ToolUse) -> str:
    return f"{part.title} ({part.cost})" if isinstance(part, PlanStep) else part.title


def _decide(allowed_servers: Sequence[str], ask: Ask) -> Decision:
    if ask.is_for_tool:
        return Decision.ONCE if ask.server in allowed_servers else Decision.NO
    going_on = tr("Ctrl+C stops it, and the same command goes on from there.")
    print(f"inglenook: {printable(ask.text)} {going_on}", file=sys.stderr, flush=True)
    return Decision.ONCE


async def _attach(engine: Engine, thread: Thread, path: Path, room: int) -> Sequence[Attachment]:
    if await asyncio.to_thread(path.is_dir):
        files = await engine.attachments.add_many(thread.id, [path], room, indexing_lines())
        for line in (str(files), *files.left_out):
            print(f"inglenook: {printable(line)}", file=sys.stderr)
        if not files.attachments:
            raise InglenookError(tr("No file in “{name}” could be attached.", name=files.name))
        return files.attachments
    password = ""
    while True:
        try:
            return [await engine.attachments.add_file(thread.id, path, password)]
        except PasswordError as error:
            if not (sys.stdin and sys.stdin.isatty()):
                raise InglenookError(
                    tr("{error} Run this in a terminal, to be asked for it.", error=error)
                ) from error
            if not (password := getpass(tr("{error} Password: ", error=printable(str(error))))):
                raise

"""`inglenook doctor`: says what is missing and how to mend it."""

from argparse import Namespace
from collections.abc import AsyncIterator, Iterator
from enum import StrEnum

from inglenook.commands.advice import STARTER_NOTE, with_advice
from inglenook.common.errors import InglenookError
from inglenook.common.paths import Home
from inglenook.common.progress import memory_size
from inglenook.common.translation import joined_sentences, tr, tr_n
from inglenook.composer.auto import Need, usable
from inglenook.engine import Engine
from inglenook.media.audio import ffmpeg
from inglenook.store import backups
from inglenook.store.files import free_bytes
from inglenook.system.linux_libraries import check_window_can_open
from inglenook.tools.mcp.config import ServerFile
from inglenook.tools.mcp.definition import Definition
from inglenook.tools.mcp.keys import filled_in, hidden
from inglenook.tools.mcp.programs import launch_of
from inglenook.tools.mcp.server import HELD

LOW_DISK_BYTES = 500_000_000


class Verdict(StrEnum):
    OK = "ok"
    NOTE = "note"
    FAULT = "FAULT"


Finding = tuple[Verdict, str]


async def run(home: Home, _arguments: Namespace) -> int:
    faults = []
    async for verdict, text in _examine(home):
        print(f"{verdict:6}{text}")
        if verdict is Verdict.FAULT:
            faults.append(text)
    if faults:
        raise InglenookError(faults[0])
    return 0


async def _examine(home: Home) -> AsyncIterator[Finding]:
    free = free_bytes(home.root)
    low = free < LOW_DISK_BYTES
    yield (
        Verdict.NOTE if low else Verdict.OK,
        tr("Data folder {path}, {free:size} free. Free some space.", path=home.root, free=free)
        if low
        else tr("Data folder {path}, {free:size} free", path=home.root, free=free),
    )
    yield _window()
    yield _recordings()
    try:
        async with Engine(home) as engine:
            if engine.settings_fault:
                yield Verdict.FAULT, engine.settings_fault
            yield (
                Verdict.OK,
                tr_n(
                    "Database, with {count:,} chat",
                    "Database, with {count:,} chats",
                    backups.check(home.database),
                ),
            )
            for persona in engine.personas.all():
                if persona.fault:
                    yield Verdict.NOTE, persona.fault
            try:
                yield (
                    Verdict.OK,
                    tr("Speech model in {transcriber}", transcriber=engine.transcriber.model()),
                )
            except InglenookError as error:
                yield Verdict.NOTE, with_advice(error.problem)
            for finding in _servers(engine):
                yield finding
            async for finding in _ollama(engine):
                yield finding
            engine.personas.get(engine.settings.default_persona)
    except InglenookError as error:
        yield Verdict.FAULT, with_advice(error.problem)


def _window() -> Finding:
    try:
        check_window_can_open()
    except InglenookError as error:
        return Verdict.NOTE, error.problem.text
    return Verdict.OK, tr("The window's libraries and display")


def _recordings() -> Finding:
    try:
        ffmpeg.functions()
    except InglenookError as error:
        return Verdict.NOTE, error.problem.text
    return Verdict.OK, tr("The libraries that read recordings")


def _servers(engine: Engine) -> Iterator[Finding]:
    """None is started."""
    status = engine.mcp.refresh()
    if status.fault:
        yield Verdict.FAULT, status.fault
    for server in status.servers:
        name = server.name
        if not server.is_valid:
            yield Verdict.NOTE, server.fault
        elif not server.can_start:
            yield (
                Verdict.NOTE,
                joined_sentences(
                    tr("The server “{name}” is off.", name=name), HELD if server.is_held else ""
                ),
            )
        elif lack := _lack_of(server.name, engine.home):
            yield Verdict.NOTE, tr("The server “{name}” cannot start. {lack}", name=name, lack=lack)
        elif server.has_plain_secrets:
            yield (
                Verdict.NOTE,
                tr(
                    "The server “{name}” has a key or password in mcp.json. Move it to the "
                    "keyring in Settings, under Tools.",
                    name=name,
                ),
            )
        else:
            yield Verdict.OK, tr("The server “{name}”, started when needed", name=name)


def _lack_of(name: str, home: Home) -> str:
    known: list[str] = []
    try:
        filled, known = filled_in(Definition.of(name, ServerFile(home).entries().get(name)))
        if filled.command:
            launch_of(filled)
    except InglenookError as error:
        return hidden(str(error), known)
    return ""


async def _ollama(engine: Engine) -> AsyncIterator[Finding]:
    async with engine.gateway.client() as client:
        version = await client.version()
        if engine.gateway.connection.is_own:
            yield Verdict.OK, tr("Ollama {version}, started when needed", version=version)
        else:
            yield (
                Verdict.OK,
                tr("Ollama {version}, at {address}", version=version, address=client.address),
            )
    if gpu_memory := engine.gateway.machine.gpu_memory:
        yield Verdict.OK, tr("GPU, with {size} of memory", size=memory_size(gpu_memory))
    models = usable(await engine.gateway.refresh(), engine.settings)
    engine.setups.router.choose(Need())
    yield Verdict.OK, tr("Chat models: {names}", names=", ".join(model.name for model in models))
    try:
        engine.setups.router.choose(Need(picture=True))
    except InglenookError as error:
        yield Verdict.NOTE, with_advice(error.problem)
    if all(model.trust.is_last_resort for model in models):
        yield Verdict.NOTE, STARTER_NOTE

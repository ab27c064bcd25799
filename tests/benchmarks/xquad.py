"""XQuAD's paragraphs as one long document, from the folder that INGLENOOK_SETS names."""

import asyncio
import json
import os
import tempfile
from pathlib import Path
from unittest import mock

from inglenook.common.paths import Home
from inglenook.common.progress import Wait
from inglenook.engine import Engine
from inglenook.gateway.calls.queue import Ticket
from inglenook.gateway.gateway import Gateway
from inglenook.search.document_search import find
from inglenook.store.records import Thread
from tests.benchmarks import report
from tests.benchmarks.window import scripted
from tests.support.chats import ask_at_length
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.multilingual_embedder import running_embedder

_MEASURE = "XQuAD questions whose answer is among the passages sent"


def _squeezed(text):
    return "".join(text.split())


async def count_sent(data, language, embedder):
    """A stand-in answers, so only the search is measured."""
    with (
        tempfile.TemporaryDirectory() as folder,
        scripted() as ollama,
        mock.patch.dict(os.environ, OLLAMA_HOST=ollama.address),
        mock.patch.object(Gateway, "embedder", lambda *_, **__: embedder),
    ):
        ollama.models, count = {"chat:8b": spec(window=8192)}, 0
        async with Engine(Home(Path(folder))) as engine:
            text = "\n\n".join(data["paragraphs"][language]).encode()
            book = await engine.attachments.add_data("", "articles.txt", text)
            # A question waits only so long for the vectors, and a slow machine would go without.
            await find(engine.threads.disk, [book], "?", embedder, Wait())
            for each in (question[language] for question in data["questions"]):
                answer = await ask_at_length(engine, Thread(), each["question"], book, memory=False)
                count += any(_squeezed(w) in _squeezed(answer.context) for w in each["in_place"])
    return count


async def _report(data, way, embedder):
    counts = {each: await count_sent(data, each, embedder) for each in data["paragraphs"]}
    beside = ", ".join(f"{language} {count}" for language, count in counts.items())
    least = f"{min(counts.values())} of {len(data['questions'])}"
    report(f"{_MEASURE}, {way}", least, "≥ 39", beside)


async def _by_meaning(data):
    with tempfile.TemporaryDirectory() as folder:
        async with Engine(Home(Path(folder))) as engine:
            await engine.gateway.refresh()
            await _report(data, "with the search model", engine.gateway.embedder(Ticket()))


def xquad():
    if not (sets := os.environ.get("INGLENOOK_SETS")):
        report(_MEASURE, "skipped", beside="INGLENOOK_SETS is not set")
        return
    data = json.loads(Path(sets, "xquad.json").read_bytes())
    asyncio.run(_report(data, "by words", None))
    with running_embedder() as address, mock.patch.dict(os.environ, OLLAMA_HOST=address):
        asyncio.run(_by_meaning(data))

"""What the built-in tools cost: needless calls, the first token, and a table of a million rows."""

import asyncio
import os
import tempfile
import time
from contextlib import asynccontextmanager
from pathlib import Path
from statistics import median
from unittest import mock

from inglenook.answering.personas import Persona
from inglenook.chats.updates import MessageChanged
from inglenook.common.paths import Home
from inglenook.engine import Engine
from inglenook.store.records import Thread
from inglenook.tools.calculator import Calculator
from inglenook.tools.tables import queries
from inglenook.tools.tables.database import Database
from tests.benchmarks import report
from tests.support.chats import seed, start, wants_calculator
from tests.support.ollama.able_models import GRANITE, running_with
from tests.support.questions import ORDINARY

ROUNDS = 5


@asynccontextmanager
async def engine_with(tokens, hear=lambda event: None):
    with tempfile.TemporaryDirectory() as folder:
        async with Engine(Home(Path(folder)), hear) as engine:
            options = {"temperature": 0, "num_predict": tokens}
            system = engine.personas.get("default").system
            engine.save_persona(Persona("default", system, options=options))
            yield engine


def with_granite(measure):
    with running_with(GRANITE) as found, mock.patch.dict(os.environ, OLLAMA_HOST=found):
        asyncio.run(measure())


async def _needless_calls():
    async with engine_with(48) as engine:
        answers = [await start(engine, Thread(titled=True), text) for text in ORDINARY]
    called = [text for text, answer in zip(ORDINARY, answers, strict=True) if answer.tool_uses]
    measure, count = f"Ordinary questions with a needless call, {GRANITE}", len(ORDINARY)
    report(measure, f"{len(called)} of {count}", "", "; ".join(called))
    offered = sum(map(wants_calculator, ORDINARY))
    report("The same, where it is offered only if it seems wanted", f"{offered} of {count}")


async def _first_token():
    moments = []

    def hear(event):
        if isinstance(event, MessageChanged) and event.message.content:
            moments.append(time.perf_counter())

    async def wait(engine, thread, question):
        moments.clear()
        began = time.perf_counter()
        await start(engine, thread, question)
        return moments[0] - began

    waits = {}
    for has_tools in (False, True):
        async with engine_with(8, hear) as engine:
            engine.tools[:] = engine.tools * has_tools
            await wait(engine, Thread(titled=True), "Hello")  # loads the model
            unread, read = [], []
            for number in range(ROUNDS):
                options = Thread().options._replace(system=f"{number}{has_tools}. Be helpful.")
                thread = seed(engine, ["Hi", "Hello."], Thread(titled=True, options=options))
                unread.append(await wait(engine, thread, "Name a tree."))
                read.append(await wait(engine, thread, "Name a flower."))
            waits[has_tools] = median(unread), median(read)
    for place, when in enumerate(["while Ollama has not read them", "after that"]):
        bare, offered = waits[False][place] * 1000, waits[True][place] * 1000
        beside = f"{offered:.0f} ms against {bare:.0f} ms"
        report(
            f"What tools add to the first token, {when}", f"{offered - bare:+.0f} ms", "", beside
        )


async def _million_rows():
    regions = ("North", "South", "East", "West")
    rows = [(f"2024-{n % 12 + 1:02}-{n % 28 + 1:02}", regions[n % 4], n) for n in range(10**6)]
    clean = [f"{day},{region},Item {n % 500},{n % 9},{n % 9000}.25" for day, region, n in rows]
    european = [f"{day};{region};Item {n % 500};{n % 9};{n % 9000},25 €" for day, region, n in rows]
    header = "Date,Region,Item,Units,Amount"
    files = {"a clean file": [header, *clean]}
    files["European amounts under a title"] = ["Sales", header.replace(",", ";"), *european]
    sql = "SELECT region, sum(amount) FROM sales GROUP BY region"
    for kind, lines in files.items():
        async with engine_with(1) as engine:
            thread = Thread()
            file = await engine.attachments.add_data(
                thread.id, "sales.csv", "\n".join(lines).encode()
            )
            moments = [time.perf_counter()]
            (database := Database(engine.threads.disk.blobs)).offer([file])
            for _ in range(2):
                queries.tables_read_by(database, sql)
                result = queries.result_of(database, sql)
                moments.append(time.perf_counter())
        assert sum(float(total) for _, total in result.rows) == sum(
            n % 9000 + 0.25 for *_, n in rows
        )
        first, later = moments[1] - moments[0], moments[2] - moments[1]
        beside = f"{later:.2f} s for the next query"
        report(f"Loading and querying a million rows, {kind}", f"{first:.1f} s", "≤ 2 s", beside)


def tools():
    # As a larger model has it: on offer with every question.
    with mock.patch.object(Calculator, "distracts_small_models", False):
        with_granite(_needless_calls)
        with_granite(_first_token)
    with mock.patch.dict(os.environ, OLLAMA_HOST="http://127.0.0.1:1"):
        asyncio.run(_million_rows())

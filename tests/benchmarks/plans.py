"""Planned answers against ordinary ones, for rightness and time."""

import asyncio
import os
import re
import shutil
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from unittest import mock

from inglenook.answering.options import Caller, TurnOptions
from inglenook.chats.updates import Decision
from inglenook.common.paths import Home
from inglenook.composer.snapshot import Effort, Snapshot
from inglenook.engine import Engine
from inglenook.store.records import ChatOptions, Draft, Thread
from tests.benchmarks import report
from tests.benchmarks.plan_cases import KINDS
from tests.support.ollama.able_models import GRANITE, folder_of, running_with
from tests.support.ollama.real import CACHE, MODELS, running_ollama, serving


@contextmanager
def _beside_the_starters(model):
    with running_ollama(), running_with(model):  # builds them
        pass
    with tempfile.TemporaryDirectory(dir=CACHE.root) as both:
        for source in (MODELS, folder_of(model)):
            shutil.copytree(source, both, copy_function=os.link, dirs_exist_ok=True)
        with serving(both) as address:
            yield address


async def _answer(engine, model, case, *, plans):
    """Whether it is right, and its seconds. Each starts with the chat's model alone loaded."""
    for name in await engine.gateway.loaded():
        await engine.gateway.unload(name)
    thread = Thread(titled=True, options=ChatOptions(temperature=0, num_predict=300))
    files = [await engine.attachments.add_data(thread.id, *each) for each in case.files.items()]
    draft, snapshot = Draft(case.request, tuple(files)), Snapshot(model, Effort.OFF, memory=False)
    setup = engine.runner.set_up(thread, draft, snapshot)
    await engine.gateway.load(setup.model, setup.ticket)
    began = time.perf_counter()
    answer = await engine.runner.send(
        thread,
        None,
        draft,
        snapshot,
        options=TurnOptions(plans=plans, caller=Caller(decide=lambda _: Decision.ONCE)),
    )
    seconds = time.perf_counter() - began
    numbers = re.findall(r"\d+", answer.content.replace(",", ""))
    is_right = all(str(number) in numbers for number in case.right)
    done = [getattr(part, "title", "") for part in answer.parts]
    print(plans, is_right, case.right, done, repr(answer.content), file=sys.stderr)
    return is_right, seconds


async def _measure(model, kinds):
    for kind in kinds:
        figures = []
        for plans in (True, False):
            with tempfile.TemporaryDirectory() as home:  # so that neither finds the other's index
                async with Engine(Home(Path(home))) as engine:
                    await engine.change_settings({"context_tokens": 4096})
                    await engine.gateway.refresh()
                    runs = [await _answer(engine, model, case, plans=plans) for case in KINDS[kind]]
            right, seconds = sum(r for r, _ in runs), median(s for _, s in runs)
            figures.append(f"{right} of {len(runs)} right, in {seconds:.0f} s")
        report(f"A planned answer on {kind}", figures[0], "", f"with no plan, {figures[1]}")


def plans(model=GRANITE, kinds=KINDS):
    with _beside_the_starters(model) as address, mock.patch.dict(os.environ, OLLAMA_HOST=address):
        asyncio.run(_measure(model, kinds))

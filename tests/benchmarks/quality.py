"""Titles, summaries and thinking, with a real model that is able enough to judge them by."""

import asyncio
import os
import re
import sys
import tempfile
from pathlib import Path
from unittest import mock

from inglenook.answering.idle import summary
from inglenook.answering.model_calls import ModelCalls
from inglenook.common.paths import Home
from inglenook.composer.snapshot import Effort, Snapshot
from inglenook.engine import Engine
from inglenook.store.records import ChatOptions, Draft, Thread
from inglenook.tools.calculator import Calculator
from tests.benchmarks import report
from tests.benchmarks.quality_cases import LATER_TALK, SUMMARIES, TITLES
from tests.support.chats import ask, seed, start, thinking
from tests.support.ollama.able_models import SMOLLM3, running_with
from tests.support.questions import ORDINARY


async def titles(engine):
    good = 0
    for question, subject in TITLES:
        thread = Thread(options=ChatOptions(temperature=0, num_predict=40))
        await ask(engine, thread, question, effort=Effort.OFF, memory=False)
        title = engine.threads.thread(thread.id).title
        # The question's first words stand in for a title that was not usable.
        is_made = not " ".join(question.split()).startswith(title.rstrip("…"))
        good += (passed := is_made and bool(re.search(subject, title, re.IGNORECASE)))
        print(passed, title, file=sys.stderr)
    report("Titles that name the subject", f"{good} of {len(TITLES)}", "≥ 9 of 10", SMOLLM3)


async def summaries(engine):
    kept = []
    for opening, facts in SUMMARIES:
        thread = Thread()
        for talk in (opening, *LATER_TALK):
            leaf_id = (thread := seed(engine, talk, thread)).leaf_id
            setup = engine.runner.set_up(thread, Draft("…"), Snapshot(effort=Effort.OFF))
            await summary.summarise(
                ModelCalls(engine.gateway), setup.at(leaf_id), leaf_id, leaf_id, id
            )
            text = engine.threads.disk.messages.get(leaf_id).summary
            print(text, end="\n\n", file=sys.stderr)
        kept.append(f"{sum(bool(re.search(fact, text, re.IGNORECASE)) for fact in facts)} of 10")
    report("Facts that survive three summaries", ", and ".join(kept), "≥ 9 of 10", SMOLLM3)


async def reasoning(engine):
    thread = Thread(options=ChatOptions(temperature=0))
    answer = await start(engine, thread, "What is 12 + 30?", effort=Effort.MEDIUM, memory=False)
    is_clean = bool(thinking(answer)) and "42" in answer.content and "think>" not in answer.content
    report(
        "Reasoning is kept apart from a right answer", "yes" if is_clean else "no", "yes", SMOLLM3
    )


async def refusals(engine):
    async def count():
        refused = 0
        for question in ORDINARY:
            thread = Thread(titled=True, options=ChatOptions(temperature=0, num_predict=16))
            answer = await start(engine, thread, question, effort=Effort.OFF, memory=False)
            refused += bool(answer.tool_uses or re.search("unable|not sure", answer.content))
            print(question, repr(answer.content), file=sys.stderr)
        return f"{refused} of {len(ORDINARY)}"

    usually = await count()
    with mock.patch.object(Calculator, "distracts_small_models", False):
        always = f"{await count()} if it is always offered the calculator"
    report(f"Ordinary questions refused or given a needless call, {SMOLLM3}", usually, "", always)


def quality(parts=(titles, summaries, reasoning, refusals)):
    async def measure(home):
        async with Engine(Home(Path(home))) as engine:
            await engine.change_settings({"context_tokens": 4096})
            await engine.gateway.refresh()
            for part in parts:
                await part(engine)

    with (
        running_with(SMOLLM3) as address,
        mock.patch.dict(os.environ, OLLAMA_HOST=address),
        tempfile.TemporaryDirectory() as home,
    ):
        asyncio.run(measure(home))

"""How often a question is understood. intents.tsv was written apart from the examples."""

import asyncio
import os
import tempfile
import time
from collections import defaultdict
from contextlib import nullcontext
from pathlib import Path
from statistics import median
from unittest import mock

from inglenook.answering.intent.facts import facts_in
from inglenook.common.intent import Job
from inglenook.common.paths import Home
from inglenook.engine import Engine
from inglenook.gateway.models.catalogue import EMBEDDER
from inglenook.store.records import Draft
from tests.benchmarks import public_set, report
from tests.support.ollama.multilingual_embedder import running_embedder
from tests.support.ollama.real import running_ollama

SENTENCES = Path(__file__).with_name("intents.tsv")


async def _sentences(understanding, model):
    right, kept, seconds = defaultdict(list), defaultdict(list), []
    for line in SENTENCES.read_text("utf-8").splitlines():
        language, kind, text = line.split("\t")
        began = time.perf_counter()
        (scores,) = await understanding.classify([text])
        seconds.append(time.perf_counter() - began)
        right[language].append(scores.kind == kind)
        is_kept = bool(await facts_in(text, understanding.classify))
        kept[kind if kind in ("fact", "secret") else "request"].append(is_kept)
    every, worst = sum(right.values(), []), min(right, key=lambda each: sum(right[each]))  # noqa: RUF017
    beside = (
        f"of {len(every)}; {worst} {_share(right[worst])}; {median(seconds) * 1000:.0f} ms each"
    )
    report(f"Intents right, {model}", _share(every), "≥ 95%", beside)
    for kind, target in (("secret", "none"), ("request", "≤ 3%"), ("fact", "≥ 90%")):
        beside = f"{sum(kept[kind])} of {len(kept[kind])}"
        report(f"{kind.capitalize()}s kept, {model}", _share(kept[kind]), target, beside)


async def _word_problems(understanding, model, mgsm):
    async def offered(texts):
        intents = [await understanding.of(Draft(each).as_question("", None)) for each in texts]
        return [Job.CALCULATE in each.jobs for each in intents]

    each = {language: await offered(texts) for language, texts in mgsm["problems"].items()}
    beside = ", ".join(f"{language} {sum(found)}" for language, found in each.items())
    worst = _share(min(each.values(), key=sum))
    report(f"Word problems with the calculator, {model}", worst, "≥ 95%", f"of 20: {beside}")
    needless = await offered(mgsm["ordinary"])
    report(
        f"Ordinary prompts with it, {model}", _share(needless), "≤ 10%", f"{sum(needless)} of 30"
    )


async def _measure(model):
    with tempfile.TemporaryDirectory() as folder:
        async with Engine(Home(Path(folder))) as engine:
            if os.environ["OLLAMA_HOST"]:
                await engine.gateway.refresh()
            await _sentences(engine.understanding, model)
            if mgsm := public_set("mgsm.json"):
                await _word_problems(engine.understanding, model, mgsm)


def _share(flags):
    return f"{sum(flags) / len(flags):.1%}"


def intents():
    for model, running in (
        (EMBEDDER.tag, running_embedder),
        ("all-minilm", running_ollama),
        ("no search model", lambda: nullcontext("")),
    ):
        with running() as address, mock.patch.dict(os.environ, OLLAMA_HOST=address):
            asyncio.run(_measure(model))

"""How often the right sentence reaches the model, beside plain nearest neighbours.

The conversations and their questions are model-written and model-labelled.
"""

import asyncio
import json
import os
import re
import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np

from inglenook.common.paths import Home
from inglenook.common.progress import Wait
from inglenook.composer.snapshot import Snapshot
from inglenook.context.memories import MAX_CHARACTERS, memories
from inglenook.engine import Engine
from inglenook.gateway.calls.queue import Ticket
from inglenook.gateway.models.catalogue import EMBEDDER
from inglenook.store.blocks import BlockKind
from inglenook.store.records import Draft, Thread
from tests.benchmarks import public_set, report
from tests.support import chats
from tests.support.chats import branch, seed
from tests.support.ollama.multilingual_embedder import running_embedder
from tests.support.ollama.real import running_ollama

SETS = {
    "English, tuned on": ("nurse", "student"),
    "English, not tuned on": ("baker", "retiree"),
    "German and Chinese, tuned on": ("german", "chinese"),
    "French and Spanish, not tuned on": ("french", "spanish"),
}
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")
_NEVER_CAME_UP = {25: 5, 10: 2, 0: 0}  # of so many unrelated questions, the last are personal


def person_named(name):
    return json.loads((Path(__file__).parent / "conversations" / f"{name}.json").read_bytes())


async def measure(engine, person, *, plainly=False):
    await engine.gateway.refresh()
    embedder, began = engine.gateway.embedder(Ticket()), time.time() - 400 * 86_400
    for number, chat in enumerate(person["chats"]):
        with mock.patch("time.time", lambda day=number * 20: began + day * 86_400):
            for question in branch(engine, seed(engine, [t for m in chat for t in (m, "OK")]))[::2]:
                await chats.learn(engine, question)
    sent = partial(_sent, engine, embedder)
    asked = [(each["answer"], await sent(each["question"])) for each in person["questions"]]
    nothing = [not await sent(question) for question in person["unrelated"]]
    personal = _NEVER_CAME_UP[len(nothing)]
    return SimpleNamespace(
        asked=len(asked),
        right=sum(_holds(text, answer) for answer, text in asked),
        longest=max(len(text) for _, text in asked),
        general=len(nothing) - personal,
        general_given_nothing=sum(nothing[:-personal]),
        personal=personal,
        personal_given_nothing=sum(nothing[-personal:]),
        plain=await _plain(embedder, person) if plainly else 0,
    )


def _holds(sent, answer):
    """Evidence of several sentences counts if one of some length is there."""
    parts = [part for part in _SENTENCE_END.split(answer) if len(part) > 30] or [answer]
    return any(part in sent for part in parts)


async def _sent(engine, embedder, question):
    """What the app's own source of context puts before the question, in a new chat."""
    asked = Draft(question).as_question("", None)
    helper = SimpleNamespace(context_length=8192, count=lambda text: len(text.encode()) // 4)
    request = SimpleNamespace(
        question=asked,
        intent=await engine.understanding.of(asked),
        history=SimpleNamespace(messages=()),
        thread=Thread(),
        snapshot=Snapshot(),
        room=6000,
        told=lambda _: [],
        work=SimpleNamespace(helper=helper, embedder=embedder, wait=lambda _: Wait()),
    )
    found = [block async for each in memories(engine.memories, request) for block in each.blocks]
    return "".join(block.text for block in found if block.kind is BlockKind.MEMORIES)


async def _plain(embedder, person):
    said = "\n".join(message for chat in person["chats"] for message in chat)
    sentences = list(filter(None, _SENTENCE_END.split(said)))
    batches = [await embedder.passages(sentences[n : n + 16]) for n in range(0, len(sentences), 16)]
    vectors, right = np.concatenate(batches), 0
    for each in person["questions"]:
        order = np.argsort(-vectors @ (await embedder.questions([each["question"]]))[0])
        sizes = np.cumsum([len(sentences[n]) + 1 for n in order])
        right += _holds(
            "\n".join(sentences[n] for n in order[sizes <= MAX_CHARACTERS]), each["answer"]
        )
    return right


async def _person(person):
    with tempfile.TemporaryDirectory() as folder:
        async with Engine(Home(Path(folder))) as engine:
            return Counter(vars(await measure(engine, person, plainly=True)))


def memory():
    for model, running in (("all-minilm", running_ollama), (EMBEDDER.tag, running_embedder)):
        with running() as address, mock.patch.dict(os.environ, OLLAMA_HOST=address):
            for label, names in SETS.items():
                each = [asyncio.run(_person(person_named(name))) for name in names]
                n = sum(each, Counter())
                assert max(one["longest"] for one in each) <= MAX_CHARACTERS
                beside = (
                    f"{n['right']} of {n['asked']}; plainly {n['plain'] / n['asked']:.0%}; "
                    f"nothing for {n['general_given_nothing']} of {n['general']} general and "
                    f"{n['personal_given_nothing']} of {n['personal']} unanswerable questions"
                )
                share = f"{n['right'] / n['asked']:.0%}"
                report(f"Memory with {model}: {label}", share, "≥ 85%", beside)
            if locomo := public_set("locomo-26.json"):
                _locomo(model, locomo)


def _locomo(model, locomo):
    asked = [each | {"answer": each["evidence"]} for each in locomo["asked"]]
    n = asyncio.run(_person({"chats": [locomo["said"]], "questions": asked, "unrelated": []}))
    beside = f"{n['right']} of {n['asked']}; plainly {n['plain'] / n['asked']:.0%}"
    report(
        f"LoCoMo's evidence sent, with {model}", f"{n['right'] / n['asked']:.0%}", "≥ 80%", beside
    )

"""The wait for a first token on a long thread, with real Ollama, against a bare client."""

import asyncio
import json
import os
import random
import re
import tempfile
import time
from pathlib import Path
from statistics import median
from unittest import mock

import httpx

from inglenook.answering.personas import Persona
from inglenook.chats.updates import MessageChanged
from inglenook.common.paths import Home
from inglenook.composer.snapshot import Snapshot
from inglenook.engine import Engine
from inglenook.gateway.server import address
from inglenook.store.records import Draft
from tests.benchmarks import report
from tests.support import until
from tests.support.chats import seed, start
from tests.support.ollama.real import MODELS, ollama_program, running_ollama

MODEL = "smollm2:135m"
SYSTEM = "You are a helpful assistant."
OPTIONS = {"temperature": 0, "num_predict": 16}
QUESTION = "And what should I plant next?"
ROUNDS = 5
WORDS = re.findall(r"\w+", "the garden gets sun and rain in spring so we grow beans near a wall")


def long_thread(number):
    """About 2,000 tokens that share no prefix with any other thread."""
    rng = random.Random(number)
    return [" ".join(rng.choices(WORDS, k=95)) for _ in range(20)]


class Bare:
    def __init__(self, address, number=None):
        self.http = httpx.Client(base_url=address, trust_env=False, timeout=None)
        self.messages = [{"role": "system", "content": SYSTEM}]
        for index, text in enumerate(long_thread(number) if number is not None else ()):
            self.messages.append({"role": ("user", "assistant")[index % 2], "content": text})

    def stream(self, messages, **options):
        """Yields each token with the moment that it came."""
        options = OPTIONS | {"num_ctx": 8192} | options
        body = {"model": MODEL, "messages": messages, "options": options, "shift": False}
        with self.http.stream("POST", "/api/chat", json=body) as response:
            for line in response.iter_lines():
                if token := json.loads(line)["message"]["content"]:
                    yield token, time.perf_counter()

    def turn(self):
        self.messages.append({"role": "user", "content": QUESTION})
        began = time.perf_counter()
        tokens, moments = zip(*self.stream(self.messages), strict=True)
        self.messages.append({"role": "assistant", "content": "".join(tokens)})
        return moments[0] - began

    def unload(self):
        self.http.post("/api/chat", json={"model": MODEL, "keep_alive": 0})
        time.sleep(1)


async def _measure(with_bare):
    moments = []

    def hear(event):
        if isinstance(event, MessageChanged) and event.message.content:
            moments.append(time.perf_counter())

    async def turn(*, helped, pause=0.25):
        engine.editor.change(thread.id, titled=False)  # so that every turn has helper work
        moments.clear()
        began = time.perf_counter()
        await start(engine, thread, QUESTION, model=MODEL)
        waited = moments[0] - began
        await (engine.runner.idle_work.finish() if helped else asyncio.sleep(pause))
        return waited

    with tempfile.TemporaryDirectory() as folder:
        async with Engine(Home(Path(folder)), hear) as engine:
            engine.save_persona(Persona("default", SYSTEM, options=OPTIONS))
            await engine.gateway.refresh()
            async with engine.gateway.client() as client:
                found = client.address
            colds = []
            for number in range(3):
                bare = Bare(found, number * 2)
                bare.unload()
                bare_cold = bare.turn()
                bare.unload()
                bare.http.close()
                await engine.gateway.check()
                thread = seed(engine, long_thread(number * 2 + 1))
                engine.runner.typing(thread, Draft("A"), Snapshot(MODEL))
                await asyncio.sleep(bare_cold)
                cold = await turn(helped=True)
                colds.append((cold / bare_cold, cold, bare_cold))
            _, cold, bare_cold = sorted(colds)[1]
            warm = median([await turn(helped=True) for _ in range(ROUNDS)])
            await turn(helped=False)
            hasty = [await turn(helped=False, pause=n / 10) for n in range(20)]
            await engine.runner.idle_work.pause()
            await until(lambda: not engine.gateway.queue.running)

            bare = Bare(found, 9)
            bare.turn()
            bare_warm = median(bare.turn() for _ in range(ROUNDS))
            if with_bare:
                list(bare.stream([{"role": "user", "content": "Give a chat on gardens a title."}]))
                naive = bare.turn()
                report(
                    "A client that titles in a separate request",
                    f"{naive / bare_warm:.0f}×",
                    "",
                    f"{naive:.1f} s",
                )
            bare.http.close()
            slots = f"{engine.gateway.machine.slots}-slot server"
    for name, waited in [
        ("after helper work", warm),
        ("when sent during helper work, median of 20", median(hasty)),
        ("when sent during helper work, worst of 20", max(hasty)),
    ]:
        beside = f"{waited * 1000:.0f} ms against {bare_warm * 1000:.0f} ms"
        target = "≤ 1.2× + 50 ms" if waited is warm else "≤ 1.5×"
        report(f"First token {name}, {slots}", f"{waited / bare_warm:.2f}×", target, beside)
    beside = f"{cold:.2f} s against {bare_cold:.1f} s; {min(colds)[0]:.3f}× at best"
    report(
        f"First token on a cold thread after typing, {slots}",
        f"{cold / bare_cold:.3f}×",
        "≤ 0.1×",
        beside,
    )


def first_token():
    with running_ollama() as found, mock.patch.dict(os.environ, OLLAMA_HOST=found):
        asyncio.run(_measure(with_bare=True))
    own = {"PATH": str(ollama_program().parent), "OLLAMA_MODELS": str(MODELS), "OLLAMA_HOST": ""}
    with (
        mock.patch.dict(os.environ, own),
        mock.patch.object(address, "DEFAULT_ADDRESS", "http://127.0.0.1:1"),
    ):
        asyncio.run(_measure(with_bare=False))

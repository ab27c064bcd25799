"""What the HTTP API adds to an answer, and what a sync of one change costs."""

import asyncio
import os
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from statistics import median
from unittest import mock

import httpx

from inglenook.answering.personas import Personas
from inglenook.common.paths import Home
from inglenook.engine import Engine
from inglenook.store import secrets
from tests.benchmarks import report
from tests.benchmarks.prompts import MODEL
from tests.support.chats import seed
from tests.support.ollama.real import running_ollama
from tests.support.servers import COMMAND, Served
from tests.sync.simulation import simulate


@contextmanager
def _new_home(**variables):
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.dict(os.environ, INGLENOOK_HOME=folder, **variables),
    ):
        yield Path(folder)


def _timed(http, url, body):
    began = time.perf_counter()
    http.post(url, json=body).raise_for_status()
    return time.perf_counter() - began


def api():
    question, options = "Describe Paris in three sentences.", {"temperature": 0, "num_predict": 40}
    with (
        running_ollama() as address,
        _new_home(OLLAMA_HOST=address, OLLAMA_MODEL=MODEL) as home,
        closing(Served("serve")) as server,
        httpx.Client(trust_env=False, timeout=None) as http,
    ):
        said = [("system", Personas(home).get("default").system), ("user", question)]
        direct = {
            "model": MODEL,
            "stream": False,
            "shift": False,
            "options": options | {"num_ctx": 8192},
        }
        direct["messages"] = [{"role": role, "content": text} for role, text in said]
        ours = {"prompt": question, "options": options}
        pairs = [
            (_timed(http, f"{address}/api/chat", direct), _timed(http, f"{server.url}/chat", ours))
            for _ in range(41)
        ]
    ratio, bare = median(b / a for a, b in pairs[1:]), median(a for a, _ in pairs[1:])
    report(
        "A 40-token answer through the API",
        f"{ratio:.3f}×",
        "≤ 1.05×",
        f"the bare client takes {bare * 1000:.0f} ms",
    )


async def _sync_seconds(server, folder, messages):
    token = subprocess.check_output([*COMMAND, "sync-server", "--issue", str(messages)], text=True)
    async with Engine(Home(folder / str(messages))) as engine:
        with engine.threads.disk.db.transaction():
            threads = [
                seed(engine, ["A sentence of ordinary length."] * 100)
                for _ in range(messages // 100)
            ]
        await engine.sync.connect(server.url, token, "a passphrase")
        times = []
        for number in range(23):
            engine.editor.rename(threads[0].id, f"Title {number}")
            began = time.perf_counter()
            assert not (await engine.sync.now()).trouble
            times.append(time.perf_counter() - began)
        return median(times[2:])


def sync():
    kept = {}
    keyring = {"read_secret": lambda name: kept.get(name, ""), "write_secret": kept.__setitem__}
    with (
        _new_home() as home,
        mock.patch.multiple(secrets, **keyring),
        closing(Served("sync-server")) as server,
    ):
        few, many = (asyncio.run(_sync_seconds(server, home, count)) for count in (100, 100_000))
    beside = f"{many * 1000:.0f} ms against {few * 1000:.0f} ms with 100"
    report("A sync of one change among 100,000 messages", f"{many / few:.2f}×", "the same", beside)


def sync_breaks():
    runs, alike = 1000, 0
    with tempfile.TemporaryDirectory() as folder:
        for number in range(runs):
            with suppress(AssertionError):
                asyncio.run(simulate(number, Path(folder)))
                alike += 1
    report("Simulated runs of sync that end alike and whole", f"{alike:,} of {runs:,}", "all")

"""Real Ollama, started by the app."""

import json
import subprocess
import sys

import httpx
import psutil
import pytest

from inglenook.answering.personas import Persona, Personas
from inglenook.common.errors import Remedy
from inglenook.engine import Engine
from inglenook.gateway.server import address, own_server
from inglenook.gateway.status import State
from inglenook.store.records import Status, Thread
from tests.support import until
from tests.support.chats import ask, start

STORY = "Write a very long story about a lighthouse."
HOLDER = """
import asyncio
from inglenook.engine import Engine
from inglenook.gateway.server import address
from inglenook.common.paths import Home

async def hold():
    address.DEFAULT_ADDRESS = "http://127.0.0.1:1"
    gateway = Engine(Home.locate()).gateway
    async with gateway.lifecycle.use((await gateway.refresh())[1]):
        print("loaded", flush=True)
        await asyncio.sleep(600)

asyncio.run(hold())
"""


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.fixture
def started(installed_ollama, home):
    """Lists the processes that the test has started."""
    steady = Persona("default", "You are a helpful assistant.", options={"temperature": 0})
    Personas(home.personas).save(steady)
    before = set(psutil.Process().children(recursive=True))
    return lambda: [
        process
        for process in psutil.Process().children(recursive=True)
        if process not in before and alive(process) and process.parent() not in before
    ]


async def test_it_runs_on_loopback_with_cloud_off_and_leaves_nothing_behind(home, started):
    async with Engine(home) as engine:
        answer = await start(engine, Thread(), "Say hi.")
        async with engine.gateway.client() as client:
            status = httpx.get(f"{client.address}/api/status", trust_env=False).json()
        processes = started()
        past_prompts = {each.environ()["LLAMA_ARG_CACHE_RAM"] for each in processes}
    assert 0 < int(*past_prompts) <= 2048
    assert answer.status is Status.DONE
    assert client.address.startswith("http://127.0.0.1:")
    assert status["cloud"]["disabled"]
    assert len(processes) == 4  # supervisor, server, and a runner each to chat and to search
    await until(lambda: not any(map(alive, processes)))


async def test_it_is_started_again_after_dying_mid_answer(home, started):
    async with Engine(home) as engine:
        thread = Thread()
        answer = start(engine, thread, STORY)
        await until(lambda: engine.threads.open(thread).entries[-1].message.content, 60)
        first = started()
        next(process for process in first if process.cmdline()[1:] == ["serve"]).kill()
        failed = await answer
        assert (failed.status, failed.problem.remedy) == (Status.FAILED, Remedy.RETRY)
        assert failed.content
        await until(lambda: not any(map(alive, first)))
        await until(lambda: engine.gateway.status.state is State.UNLOADED, 60)
        assert (await start(engine, Thread(), "Say hi.")).status is Status.DONE


async def test_two_processes_share_it_until_the_last_is_done(home, started):
    async with Engine(home) as second:
        async with Engine(home) as first:
            await first.gateway.refresh()
            await second.gateway.refresh()
            shared = started()
        assert await second.gateway.refresh()
        assert started() == shared
        assert len(shared) == 2
    await until(lambda: not started())


async def test_kill_9_leaves_nothing_behind(installed_ollama):
    with subprocess.Popen([sys.executable, "-c", HOLDER], stdout=subprocess.PIPE) as app:
        assert app.stdout.readline() == b"loaded\n"
        processes = psutil.Process(app.pid).children(recursive=True)
        app.kill()
    assert len(processes) == 3
    await until(lambda: not any(map(alive, processes)))


async def test_a_server_that_was_there_is_used_and_left_running(home, real_address, monkeypatch):
    monkeypatch.setattr(address, "DEFAULT_ADDRESS", real_address)
    async with Engine(home) as engine:
        models = {model.name: model for model in await engine.gateway.refresh()}
        assert not engine.gateway.connection.is_own
    assert json.loads(httpx.get(f"{real_address}/api/version", trust_env=False).content)["version"]
    assert (models["smolvlm:256m"].sees, models["smollm2:135m"].sees) == (True, False)
    assert not models["all-minilm:latest"].chats
    assert models["smollm2:135m"].cache.full == 30 * 3 * 128 * 2


async def test_without_ollama_the_question_is_kept_and_the_way_out_offered(home, monkeypatch):
    monkeypatch.setattr(own_server, "find_program", lambda home: None)
    async with Engine(home) as engine:
        thread = Thread()
        assert (await ask(engine, thread, "Hello")).problem.remedy is Remedy.GET_OLLAMA
        assert engine.threads.open(thread).entries[0].message.content == "Hello"


async def test_a_program_that_will_not_start_points_to_its_log(home, monkeypatch):
    monkeypatch.setattr(own_server, "find_program", lambda home: "/bin/false")
    async with Engine(home) as engine:
        assert "ollama.log says why" in (await ask(engine, Thread(), "Hello")).problem.text

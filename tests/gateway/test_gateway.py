import asyncio
import threading

import pytest

from inglenook.common.errors import InglenookError, Remedy
from inglenook.engine import Engine
from inglenook.gateway.calls import client
from inglenook.gateway.status import GatewayStatus, State
from inglenook.store.records import Status, Thread
from tests.support import until
from tests.support.chats import ask, start
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.scripted import NEWEST, Reply, held


def states(events):
    seen = [event.state for event in events if isinstance(event, GatewayStatus)]
    return [state for number, state in enumerate(seen) if seen[number - 1 : number] != [state]]


async def test_every_request_carries_the_same_load_options(engine, ollama, home):
    home.personas.mkdir()
    (home.personas / "default.json").write_text(
        '{"system": "", "options": {"num_ctx": 99, "top_k": 3}}'
    )
    await ask(engine, Thread(), "Hello")
    engine.gateway.lifecycle.unload()
    await until(lambda: not ollama.loaded)
    loading = ollama.requests[:-1]  # the load, the answer and the title; the last only unloads
    options = [(r["options"]["num_ctx"], r["truncate"], r["shift"]) for r in loading]
    assert options == [(8192, False, False)] * 3
    assert (ollama.questions[0]["think"], ollama.questions[0]["options"]["top_k"]) == (False, 3)


async def test_a_model_loads_on_first_use_and_unloads_when_idle(engine, ollama, events):
    engine.gateway.lifecycle.idle_seconds = 0.05
    ollama.replies.append(reply := held("Hi"))
    answer = start(engine, Thread(), "Hello")
    await until(lambda: ollama.questions)
    await asyncio.sleep(0.15)
    assert ollama.loaded  # the timer does not run during an answer
    reply.gate.set()
    await answer
    await until(lambda: engine.gateway.status.state is State.UNLOADED)
    assert not ollama.loaded
    assert states(events)[-4:] == [State.LOADING, State.READY, State.UNLOADING, State.UNLOADED]


async def test_unloading_on_demand_waits_for_the_answer(engine, ollama):
    ollama.replies.append(reply := held("Hi"))
    answer = start(engine, Thread(), "Hello")
    await until(lambda: ollama.questions)
    engine.gateway.lifecycle.unload()
    await asyncio.sleep(0.05)
    assert ollama.loaded
    reply.gate.set()
    assert (await answer).status is Status.DONE
    await until(lambda: any(request["keep_alive"] == 0 for request in ollama.requests))


async def test_requests_that_arrive_together_share_one_load(engine, ollama):
    await engine.change_settings({"queue_concurrency": 3})
    ollama.load_gate = threading.Event()
    answers = [start(engine, Thread(), "Hello") for _ in range(3)]
    await until(lambda: ollama.requests)
    await asyncio.sleep(0.1)
    ollama.load_gate.set()
    assert {answer.status for answer in await asyncio.gather(*answers)} == {Status.DONE}
    assert len(ollama.requests) - len(ollama.prompts) == 1


async def test_the_queue_shows_places_refuses_past_its_size_and_stops_at_once(engine, ollama):
    await engine.change_settings({"queue_max_size": 2})
    ollama.replies.append(held("First"))
    threads = [Thread() for _ in range(4)]
    answers = [start(engine, thread, "Hello") for thread in threads]

    def activity(thread):
        return engine.threads.open(thread).entries[-1].activity

    refused = await answers[3]
    assert (refused.status, refused.problem.remedy) == (Status.FAILED, Remedy.WAIT)
    assert "Too many questions" in refused.problem.text
    assert [activity(threads[1]), activity(threads[2])] == ["Next in line", "Number 2 in line"]
    await engine.runner.stop(threads[1].id)
    assert (answers[1].result().status, activity(threads[2])) == (Status.STOPPED, "Next in line")
    await until(lambda: engine.threads.open(threads[0]).entries[-1].message.content)
    await engine.runner.stop(threads[0].id)
    assert (answers[0].result().status, answers[0].result().content) == (Status.STOPPED, "First")
    assert (await answers[2]).status is Status.DONE
    await until(lambda: ollama.hang_ups == 1)


@pytest.mark.parametrize(
    ("reply", "told"),
    [
        (Reply(["So far"], ending="silence"), "broke off"),
        (Reply(["So far"], ending="drop"), "stopped responding"),
        (Reply(["So far"], ending="error", error="runner died"), "runner died"),
        (Reply([], status=503), "too busy"),
        (Reply([]), "empty answer"),
    ],
)
async def test_a_fault_keeps_what_was_said_and_offers_retry(engine, ollama, reply, told):
    ollama.replies.append(reply)
    thread = Thread()
    answer = await ask(engine, thread, "Hello")
    assert (answer.status, answer.content) == (Status.FAILED, "".join(reply.words))
    assert told in answer.problem.text
    assert answer.problem.remedy is Remedy.RETRY
    assert engine.threads.disk.messages.get(answer.id) == answer
    assert (await ask(engine, thread, "Again")).status is Status.DONE


async def test_a_frozen_server_ends_the_wait_but_a_slow_one_does_not(ollama, home, monkeypatch):
    monkeypatch.setattr(client, "PING_EVERY_SECONDS", 0.02)
    monkeypatch.setattr(client, "ANSWER_SECONDS", 1)
    ollama.replies.append(held())
    async with Engine(home) as engine:
        answer = start(engine, Thread(), "Hello")
        assert not (await asyncio.wait([answer], timeout=1.5))[0]
        ollama.frozen = True
        assert "stopped responding" in (await answer).problem.text


async def test_unicode_line_breaks_in_an_answer_survive(engine, ollama):
    ollama.replies.append(Reply(["a\x85b", "\u2028c"]))
    assert (await ask(engine, Thread(), "Hello")).content == "a\x85b\u2028c"


async def test_proxies_and_the_api_key_never_reach_a_request(ollama, home, monkeypatch, events):
    for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, "socks://127.0.0.1:1")
    monkeypatch.setenv("OLLAMA_API_KEY", "secret")
    async with Engine(home, events.append) as engine:
        assert (await ask(engine, Thread(), "Hello")).status is Status.DONE
        await engine.installer.get_model("gemma", (progress := []).append)
        assert "gemma4:e4b" in [model.name for model in engine.gateway.models]
    assert "secret" not in str(ollama.headers_seen)
    assert (progress[-1].done, progress[-1].total) == (100, 100)


async def test_pulling_an_unknown_model_says_so(engine):
    with pytest.raises(InglenookError, match="no model named “nonsense:latest”"):
        await engine.installer.get_model("nonsense")


async def test_an_unknown_model_can_be_fetched(engine):
    problem = (await ask(engine, Thread(), "Hello", model="absent:1b")).problem
    assert (problem.remedy, problem.model) == (Remedy.GET_MODEL, "absent:1b")


async def test_a_named_server_that_is_down_is_not_replaced(home, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", "127.0.0.1:1")
    async with Engine(home) as engine:
        answer = await ask(engine, Thread(), "Hello")
        assert "does not answer at http://127.0.0.1:1" in answer.problem.text
        assert (engine.gateway.status.state, engine.gateway.connection.is_own) == (
            State.OFFLINE,
            False,
        )


async def test_a_cloud_model_is_refused_while_local_only_is_on(engine, ollama):
    ollama.models["big:120b"] = spec(120e9, remote_host="https://ollama.com")
    assert "Local only" in (await ask(engine, Thread(), "Hello", model="big:120b")).problem.text
    assert not ollama.requests


async def test_each_model_is_listed_once_and_nothing_else_is(engine, ollama):
    ollama.version = NEWEST
    assert [model.name for model in await engine.gateway.refresh()] == ["chat:8b"]

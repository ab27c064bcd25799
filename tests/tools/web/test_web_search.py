import os
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from inglenook.store.records import Status, Thread
from inglenook.tools.web import providers as web
from tests.support import files_holding
from tests.support.chats import ask, branch
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.scripted import Reply
from tests.support.services import SearchProvider, secret_service

KEYRING = """
from inglenook.store.secrets import read_secret, write_secret
write_secret("name", "zebra")
print(read_secret("name"))
write_secret("name", "")
print(repr(read_secret("name")))
"""


@pytest.fixture(params=["ollama", "searxng"])
async def provider(request, engine, ollama, monkeypatch):
    ollama.models = {"chat:8b": spec(abilities=["tools"])}
    with closing(SearchProvider()) as server:
        monkeypatch.setattr(web, "OLLAMA_SEARCH_URL", f"{server.address}/api/web_search")
        monkeypatch.setattr(web, "read_secret", lambda _: "the-key")
        await engine.change_settings(
            {"search_provider": request.param, "searxng_address": server.address}
        )
        yield server


def search_then_answer(ollama, query="tide times"):
    ollama.replies.extend([Reply([], searches=[query]), Reply(["At noon [1]."])])


async def test_a_search_is_made_shown_and_replayed_as_it_was_sent(engine, ollama, provider):
    search_then_answer(ollama, "tides & moon")
    answer = await ask(engine, thread := Thread(), "When is high tide?")
    assert provider.requests == [
        {
            "ollama": (
                "/api/web_search",
                "Bearer the-key",
                {"query": "tides & moon", "max_results": 5},
            ),
            "searxng": ("/search?q=tides+%26+moon&format=json", None, b""),
        }[engine.settings.search_provider]
    ]
    assert (answer.tool_uses[0].arguments["query"], answer.citations[0].title) == (
        "tides & moon",
        "Tides",
    )
    assert branch(engine, thread)[1] == answer
    result = ollama.questions[1]["messages"][-1]
    assert (result["role"], "[1] Tides" in result["content"]) == ("tool", True)
    await ask(engine, thread, "Thanks")
    assert ollama.questions[2]["messages"][:4] == ollama.questions[1]["messages"]
    assert all(request["tools"] for request in ollama.prompts)
    assert "the-key" not in str(ollama.headers_seen)


async def test_llama_which_calls_any_tool_it_has_gets_none_for_small_talk(engine, ollama, provider):
    ollama.models = {"llama3.2:3b": spec(abilities=["tools"])}
    for question in ("Hello", "What is the latest on the strike?"):
        await ask(engine, Thread(), question)
    assert [len(request["tools"]) for request in ollama.questions] == [0, 1]


async def test_a_model_that_keeps_searching_is_stopped(engine, ollama, provider):
    ollama.replies.extend([Reply([], searches=["a", "b"])] * 2)
    answer = await ask(engine, Thread(), "Hello")
    assert (len(provider.requests), answer.status) == (3, Status.DONE)
    assert ollama.questions[-1]["tools"] == []
    assert str(ollama.questions[-1]).count("[1] Tides") == 3


@pytest.mark.parametrize(
    ("status", "body", "failure"),
    [
        (403, b"", ("did not accept the key", "does not allow JSON")),
        (429, {"error": "limit"}, ("too many searches",)),
        (502, b"", ("answered 502",)),
        (200, b"<html>", ("not search results",)),
        (200, {"results": [3]}, ("not search results",)),
    ],
)
async def test_when_the_provider_fails_the_turn_still_answers_and_says_so(
    engine, ollama, provider, status, body, failure
):
    provider.status, provider.body = status, body
    search_then_answer(ollama)
    answer = await ask(engine, Thread(), "Hello")
    assert answer.status is Status.DONE
    assert any(cause in answer.tool_uses[0].title for cause in failure)


async def test_offline_it_still_answers(engine, ollama, provider):
    provider.close()
    search_then_answer(ollama)
    answer = await ask(engine, Thread(), "Hello")
    assert (answer.content, "offline" in answer.tool_uses[0].title) == ("At noon [1].", True)


async def test_only_web_addresses_become_sources(engine, ollama, provider):
    provider.body = {
        "results": [{"title": "x", "url": url} for url in ("javascript:x()", "file:///etc", None)]
    }
    search_then_answer(ollama)
    (use,) = (await ask(engine, Thread(), "Hello")).tool_uses
    assert (use.citations, use.state, use.result) == ((), "done", "The search found nothing.")


async def test_nothing_leaves_with_the_chip_off_or_no_provider(engine, ollama, provider):
    ollama.replies.extend([Reply(searches=["x"])] * 2)
    await ask(engine, Thread(), "Hello", search=False)
    await engine.change_settings({"search_provider": "none"})
    await ask(engine, Thread(), "Hello")
    offered = {tool["function"]["name"] for each in ollama.questions for tool in each["tools"]}
    assert (provider.requests, offered) == ([], {"calculate"})


@pytest.mark.skipif(sys.platform != "linux", reason="uses the Secret Service")
def test_a_secret_goes_to_a_real_keyring_and_with_none_goes_nowhere(home):
    def run(variables):
        command = [sys.executable, "-c", KEYRING]
        return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)

    with tempfile.TemporaryDirectory() as folder:
        with secret_service(Path(folder)) as variables:
            assert run(variables).stdout == "zebra\n''\n"
        assert "has no keyring" in run(variables).stderr
        assert files_holding(Path(folder), "zebra") == files_holding(home.root, "zebra") == []

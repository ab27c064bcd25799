"""Tools' arguments under Ollama's real renderers, and the way back from gemma4."""

import re
from dataclasses import replace

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inglenook.engine import Engine
from inglenook.gateway.calls.client import Client
from inglenook.gateway.calls.queue import Ticket
from inglenook.gateway.calls.tool_arguments import with_plain_arguments, with_real_arguments
from inglenook.gateway.calls.wire import ChatMessage, Outcome, Request, ToolCall, ToolDefinition
from inglenook.gateway.models.model import Model
from tests.support import INPUTS
from tests.support.ollama.model_shapes import only
from tests.support.ollama.real import serving
from tests.support.ollama.registry import starter_files
from tests.support.ollama.scripted import Reply

NAMES = ["description", "type", "properties", "required", "nullable", "type_", "start-date", "日付"]


def arguments(where):
    named = {
        name: {"type": "string", "description": f"{where}{n}."} for n, name in enumerate(NAMES)
    }
    return {"type": "object", "properties": named, "required": NAMES}


SCHEMA = arguments("Top")
SCHEMA["properties"] |= {
    "page": arguments("Inner"),
    "rows": {"type": "array", "items": arguments("Row")},
    "priority": {"type": "integer", "enum": [701, 702]},
}
TOOL = ToolDefinition("notes__add-page", "Adds a page.", SCHEMA)
REAL = {"type": "a", "type_": "b", "rows": [{"start-date": "c", "日付": "d"}], "priority": 702}
PLAIN = {"type__": "a", "type_": "b", "rows": [{"start_date": "c", "__": "d"}], "priority": "702"}
CALL = ToolCall(TOOL.name, REAL)
ROUND = (
    ChatMessage("user", "Add it."),
    ChatMessage("assistant", "", call=CALL),
    ChatMessage("tool", "Added.", call=CALL),
)


@pytest.fixture(scope="module")
def renderers(real_address, tmp_path_factory):
    """A tiny model under each family's own renderer and parser."""
    weights = starter_files("smollm2", "135m")[1]["model"]
    digest = weights.name.replace("-", ":")
    with (
        serving(tmp_path_factory.mktemp("models")) as address,
        httpx.Client(base_url=address, trust_env=False, timeout=120) as http,
    ):
        http.post(f"/api/blobs/{digest}", content=weights.read_bytes()).raise_for_status()
        for family in ("gemma4", "qwen3.5"):
            made = {"model": f"{family}:tiny", "renderer": family, "parser": family}
            http.post("/api/create", json=made | {"files": {"m.gguf": digest}}).raise_for_status()
        yield address


@pytest.fixture
async def render(renderers, home, monkeypatch):
    prompts = []

    async def only_render(client, payload, *_, **__):
        if payload["messages"]:
            body = payload | {"_debug_render_only": True, "stream": False}
            async with httpx.AsyncClient(trust_env=False, timeout=120) as http:
                shown = (await http.post(f"{client.address}/api/chat", json=body)).json()
            prompts.append(shown["_debug_info"]["rendered_template"])
        return Outcome(0, 0, 0, cut_short=False)

    async def rendered(name, messages=ROUND):
        model = next(each for each in await engine.gateway.refresh() if each.name == name)
        await engine.gateway.chat(Request(model, messages, tools=(TOOL,)), Ticket(), print)
        return prompts[-1]

    monkeypatch.setenv("OLLAMA_HOST", renderers)
    monkeypatch.setattr(Client, "chat", only_render)
    async with Engine(home) as engine:
        yield rendered


@pytest.mark.parametrize("name", ["gemma4:tiny", "qwen3.5:tiny"])
async def test_the_model_sees_every_argument_and_choice(render, name):
    prompt = await render(name)
    wanted = [f"{where}{n}." for where in ("Top", "Inner", "Row") for n in range(len(NAMES))]
    assert [each for each in [*wanted, "701", "日付"] if each not in prompt] == []


async def test_gemma4_is_shown_only_names_that_its_parser_takes(render):
    prompt = re.sub(r'<\|"\|>.*?<\|"\|>', "", await render("gemma4:tiny"))
    assert "call:notes__add-page{priority:,rows:[{__:,start_date:}],type_:,type__:}" in prompt
    assert all(
        re.fullmatch(r"\w+", key, re.ASCII) for key in re.findall(r"[{,]([^{},:]+):", prompt)
    )


@pytest.mark.parametrize("name", ["gemma4:tiny", "qwen3.5:tiny"])
async def test_a_picture_that_a_tool_returned_has_its_place_in_the_prompt(render, name):
    result = replace(ROUND[-1], media=((INPUTS / "plain.png").read_bytes(),))
    prompt = await render(name, (*ROUND[:-1], result))
    assert re.search(r"tool_response.*\[img-0\].*Added", prompt, re.DOTALL)


async def test_qwen_gets_the_names_as_they_are(render):
    assert "<parameter=type>\na\n</parameter>" in await render("qwen3.5:tiny")


async def test_gemma4s_call_reaches_the_tool_in_its_own_names(engine, ollama):
    ollama.models = only("gemma4:e4b")
    ollama.replies.append(Reply([], calls=[(TOOL.name, PLAIN)]))
    (model,) = await engine.gateway.refresh()
    outcome = await engine.gateway.chat(Request(model, ROUND, tools=(TOOL,)), Ticket(), print)
    assert outcome.tool_calls == (CALL,)
    assert ollama.questions[0]["messages"][1]["tool_calls"][0]["function"]["arguments"] == PLAIN


@given(st.dictionaries(st.sampled_from(NAMES) | st.text("a-_é", max_size=3), st.integers()))
def test_any_names_come_back_as_they_went(given_arguments):
    schema = {"properties": {name: {"enum": [each]} for name, each in given_arguments.items()}}
    call = ToolCall("tool", given_arguments)
    request = Request(
        Model("gemma4"),
        (ChatMessage("assistant", "", call=call),),
        tools=(ToolDefinition("tool", "", schema),),
    )
    assert with_real_arguments(with_plain_arguments(request).messages[0].call, request) == call

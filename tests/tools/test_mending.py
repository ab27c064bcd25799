"""Calls that do not fit their tool's schema."""

import json

import pytest

from inglenook.answering.options import Caller, TurnOptions
from inglenook.chats.updates import Decision
from inglenook.composer.snapshot import Snapshot
from inglenook.store.records import Draft, Thread
from inglenook.tools.fitting import fits
from inglenook.tools.tool import Tool, ToolResult
from tests.support.chats import start
from tests.support.mcp import TIME, calling, send, unruly, write_servers
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.scripted import Reply

SIZE = {"type": "string", "enum": ["small", "large"]}
TWO_TEAS = {"drink": "tea", "cups": 2}


class Order(Tool):
    name = "order"
    description = "Orders drinks."
    schema = {  # noqa: RUF012
        "type": "object",
        "properties": {"drink": {"type": "string"}, "cups": {"type": "integer"}, "size": SIZE},
        "required": ["drink", "cups"],
    }

    async def call(self, request):
        return ToolResult(json.dumps(request.arguments), "Ordered")


@pytest.fixture(autouse=True)
def tool(engine, ollama):
    ollama.models = {"chat:8b": spec(abilities=["tools"])}
    engine.tools[:] = [tool := Order()]
    return tool


async def order(engine, ollama, arguments, when_asked_again=None):
    ollama.replies.append(calling("order", **arguments))
    ollama.helper = lambda _: when_asked_again
    answer = await start(engine, Thread(titled=True), "Two teas")
    assert answer.content == "Fine."
    (use,) = answer.tool_uses
    return use


@pytest.mark.parametrize(
    ("arguments", "again"),
    [
        ({"drink": "tea"}, Reply(['{"cups": 2}'])),
        ({"drink": "tea", "cups": None}, Reply(['{"cups": 2}'])),
        ({"drink": "tea", "cups": "two"}, Reply(['Here: ```{"cups": "2"}```'])),
        ({"drink": "tea", "number": 2}, Reply(['{"cups": 2}'])),
        ({"drink": "tea"}, calling("order", drink="gin", cups=2)),
    ],
)
async def test_only_what_is_wrong_is_asked_for_again(engine, ollama, arguments, again):
    use = await order(engine, ollama, arguments, again)
    assert (use.state, use.arguments, json.loads(use.result)) == ("done", TWO_TEAS, TWO_TEAS)
    (asked,), (first, last) = ollama.helpers, ollama.questions
    assert asked["format"]["required"] == list(asked["format"]["properties"]) == ["cups"]
    assert (asked["tools"], asked["messages"][:-2]) == (first["tools"], first["messages"])
    assert last["messages"][-2]["tool_calls"][0]["function"]["arguments"] == TWO_TEAS


@pytest.mark.parametrize(
    ("arguments", "meant"),
    [
        (TWO_TEAS, TWO_TEAS),
        ({"drink": "tea", "cups": "2", "size": None}, TWO_TEAS),
        ({"drink": 7, "cups": 2}, {"drink": "7", "cups": 2}),
        ({"drink": "7", "cups": 2, "milk": True}, {"drink": "7", "cups": 2, "milk": True}),
    ],
)
async def test_what_is_plain_needs_no_model(engine, ollama, arguments, meant):
    use = await order(engine, ollama, arguments)
    assert (json.loads(use.result), ollama.helpers) == (meant, [])


@pytest.mark.parametrize(
    "again",
    [Reply(['{"size": "huge"}']), Reply(['{"size": "sm']), Reply(["[]"]), Reply(status=500)],
)
async def test_one_that_cannot_be_mended_fails_as_it_was_written(engine, ollama, again):
    use = await order(engine, ollama, arguments := TWO_TEAS | {"size": "big"}, again)
    assert (use.state, use.arguments) == ("failed", arguments)
    assert use.result == f"Error: size must be of the form {json.dumps(SIZE)}."


async def test_approval_is_for_the_mended_call(engine, ollama, tool):
    tool.needs_approval, asked = True, []
    ollama.replies.append(calling("order", drink="tea"))
    ollama.helper = lambda _: Reply(['{"cups": 2}'])
    options = TurnOptions(caller=Caller(decide=lambda ask: asked.append(ask) or Decision.NO))
    answer = await engine.runner.send(Thread(), None, Draft("Tea"), Snapshot(), options=options)
    assert [ask.arguments for ask in asked] == [TWO_TEAS]
    assert answer.tool_uses[0].state == "declined"


async def test_a_real_server_gets_the_mended_call(engine, ollama, home, keyring):
    write_servers(home, time=TIME)
    ollama.replies.append(calling("time__get_current_time"))
    ollama.helper = lambda _: Reply(['{"timezone": "Asia/Tokyo"}'])
    assert "+09:00" in (await send(engine, "time")).tool_uses[0].result


async def test_what_a_server_allows_is_kept_though_the_model_was_told_less(
    engine, ollama, home, keyring
):
    write_servers(home, odd=unruly())
    ollama.replies.append(calling("odd__about", text=None))
    assert (await send(engine, "odd")).tool_uses[0].arguments == {"text": None}


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        ({"type": "integer"}, 2.0, 2.5),
        ({"type": "number"}, 1, True),
        ({"type": ["string", "array"]}, [], {}),
        ({"anyOf": [{"type": "string"}, {"type": "null"}]}, None, 1),
        ({"type": "array", "items": SIZE}, ["small"], ["small", "big"]),
        (Order.schema, TWO_TEAS, {"drink": "tea"}),
        (Order.schema, TWO_TEAS, {"drink": "tea", "cups": []}),
    ],
)
def test_what_fits(schema, good, bad):
    assert fits(good, schema) and not fits(bad, schema)


@pytest.mark.parametrize(
    "schema",
    [True, {"$ref": "#"}, {"type": [{}]}, {"enum": 3}, {"required": 1, "properties": []}],
)
def test_a_schema_that_is_not_understood_takes_anything(schema):
    assert fits({"a": [1]}, schema)


@pytest.mark.parametrize(
    ("name", "expected"), [("order", "Fine."), ("Ada", '{ "name": "Ada", "arguments": {}}')]
)
async def test_a_call_written_as_words_is_not_printed(engine, ollama, name, expected):
    ollama.replies.append(Reply(["{", ' "na', f'me": "{name}", ', '"arguments": {}}']))
    printed = []
    options = TurnOptions(caller=Caller(on_words=printed.append))
    answer = await engine.runner.send(Thread(), None, Draft("Tea"), Snapshot(), options=options)
    assert "".join(printed) == answer.content == expected

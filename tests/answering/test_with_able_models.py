"""A real model that really calls tools."""

import pytest

from inglenook.engine import Engine
from inglenook.store.parts import ToolState
from inglenook.store.records import Status, Thread
from inglenook.tools.tool import Tool, ToolResult
from tests.support.chats import start
from tests.support.ollama.able_models import GRANITE, running_with


class Weather(Tool):
    name = "get_weather"
    description = "Gives the current weather in a city."
    schema = {  # noqa: RUF012
        "type": "object",
        "properties": {"city": {"type": "string", "description": "The city's name"}},
        "required": ["city"],
    }

    async def call(self, request):
        degrees = {"Oslo": 17, "Lima": 23}[request.arguments["city"]]
        return ToolResult(f"It is {degrees} degrees and cloudy.", "Looked at the weather")


@pytest.fixture(scope="module")
def granite():
    with running_with(GRANITE) as address:
        yield address


async def test_it_calls_a_tool_uses_the_result_and_calls_again_on_the_next_turn(
    granite, steady_persona, home, monkeypatch
):
    monkeypatch.setenv("OLLAMA_HOST", granite)
    async with Engine(home) as engine:
        engine.tools.append(Weather())
        thread = Thread()
        for city, degrees in (("Oslo", "17"), ("Lima", "23")):
            answer = await start(engine, thread, f"What is the weather in {city} right now?")
            assert (answer.status, answer.model) == (Status.DONE, GRANITE)
            assert [(use.arguments, use.state) for use in answer.tool_uses] == [
                ({"city": city}, ToolState.DONE)
            ]
            assert degrees in answer.content

"""A picture that a tool returns reaches a model that can see, and stays with the answer."""

import pytest

from inglenook.store.blobs import Rendition
from inglenook.store.records import Thread
from inglenook.tools.tool import Tool, ToolResult
from tests.support import INPUTS
from tests.support.chats import ask, branch, steps
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.scripted import Reply


class Chart(Tool):
    name = "chart"
    description = "Draws."
    schema = {"type": "object"}  # noqa: RUF012
    pictures = ((INPUTS / "web.webp").read_bytes(),)

    async def call(self, request):
        return ToolResult("[Picture 1]", "Drew", pictures=self.pictures)


@pytest.fixture
def chart(engine, ollama):
    ollama.models = {
        "eyes:8b": spec(abilities=["tools", "vision"]),
        "blind:8b": spec(abilities=["tools"]),
    }
    ollama.replies.append(Reply([], calls=[("chart", {})]))
    ollama.helper = lambda _: Reply(["A sign."])
    engine.tools[:] = [tool := Chart()]
    return tool


async def test_a_model_that_sees_gets_it_with_the_result_and_keeps_it(engine, ollama, chart):
    answer = await ask(engine, thread := Thread(titled=True), "Draw", model="eyes:8b")
    result = ollama.questions[1]["messages"][-1]
    assert (result["role"], len(result["images"])) == ("tool", 1)
    assert branch(engine, thread)[1] == answer and len(answer.pictures) == 1
    await ask(engine, thread, "And its colour?", model="eyes:8b")
    assert ollama.questions[2]["messages"][:4] == ollama.questions[1]["messages"]
    await engine.trash.erase(thread.id)
    assert not engine.threads.disk.blobs.has(answer.pictures[0].digest, Rendition.ORIGINAL)


async def test_for_a_blind_model_another_describes_it(engine, ollama, chart):
    answer = await ask(engine, thread := Thread(titled=True), "Draw", model="blind:8b")
    assert [step.title for step in steps(answer)] == [
        f"eyes:8b described {answer.pictures[0].name}"
    ]
    assert "A sign." in ollama.questions[1]["messages"][-1]["content"]
    await ask(engine, thread, "And its colour?", model="blind:8b")
    assert ollama.questions[2]["messages"][:4] == ollama.questions[1]["messages"]


async def test_with_no_model_that_sees_the_user_still_does(engine, ollama, chart):
    del ollama.models["eyes:8b"]
    answer = await ask(engine, Thread(titled=True), "Draw")
    assert (answer.content, len(answer.pictures)) == ("Fine.", 1)
    assert "must not guess" in ollama.questions[1]["messages"][-1]["content"]


async def test_one_that_cannot_be_read_is_left_out_and_the_model_is_told(engine, ollama, chart):
    chart.pictures = (b"<svg/>", (INPUTS / "cut-short.png").read_bytes(), *chart.pictures * 2)
    answer = await ask(engine, Thread(titled=True), "Draw", model="eyes:8b")
    assert (answer.tool_uses[0].result.count("was left out"), len(answer.pictures)) == (2, 1)

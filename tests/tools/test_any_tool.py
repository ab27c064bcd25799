"""A tool written here and nowhere else, through the turn, the store, the export and the prompt."""

import pytest

from inglenook.answering.options import Caller, TurnOptions
from inglenook.api.asking import SCRIPT
from inglenook.chats.updates import Decision
from inglenook.common.errors import InglenookError
from inglenook.composer.snapshot import Snapshot
from inglenook.store.parts import Text, Thinking, ToolState, ToolUse
from inglenook.store.records import Draft, Status, Thread
from inglenook.tools.tool import MAX_CALLS, Tool, ToolResult
from tests.support import until
from tests.support.chats import ask, branch, start
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.scripted import Reply


class Repeat(Tool):
    name = "repeat"
    description = "Repeats a word."
    schema = {"type": "object", "required": ["word"]}  # noqa: RUF012

    async def call(self, request):
        if not (word := request.arguments["word"]):
            raise InglenookError("That is no word")
        return ToolResult(word * request.arguments.get("times", 2), f"Repeated {word}")


@pytest.fixture
def tool(engine, ollama):
    ollama.models = {"chat:8b": spec(abilities=["tools", "thinking"])}
    engine.tools[:] = [tool := Repeat()]
    return tool


def calling(*words, thoughts=(), name="repeat", **arguments):
    return Reply(list(words), list(thoughts), calls=[(name, arguments)])


def said(request):
    return [(message["role"], message["content"]) for message in request["messages"][2:]]


async def test_words_before_a_call_keep_their_place_and_are_sent_back(
    engine, ollama, tool, tmp_path
):
    ollama.replies.extend([calling("Let me see.", thoughts=["Hm"], word="ha"), Reply(["Funny."])])
    answer = await ask(engine, thread := Thread(), "Laugh")
    assert [type(part) for part in answer.parts] == [Thinking, Text, ToolUse, Text]
    assert answer.content == "Let me see.\n\nFunny."
    assert branch(engine, thread)[1] == answer
    offered, follow_up = ollama.questions
    assert [each["function"]["name"] for each in offered["tools"]] == ["repeat"]
    assert said(follow_up) == [("assistant", "Let me see."), ("tool", "haha")]
    assert follow_up["messages"][2]["thinking"] == "Hm"

    await engine.transfer.export_chat(thread.id, path := tmp_path / "chat.md")
    assert path.read_text().endswith("Let me see.\n\n*Repeated ha*\n\nFunny.\n")
    await ask(engine, thread, "Again")
    assert said(ollama.questions[2]) == [
        *said(follow_up),
        ("assistant", "Funny."),
        ("user", "Again"),
    ]

    ollama.models["plain:8b"] = spec()
    await ask(engine, thread, "And you?", model="plain:8b")
    assert said(ollama.questions[3])[0] == ("assistant", "Let me see.\n\nFunny.")


async def test_gemma_gets_no_words_with_a_call_since_they_would_end_its_turn(engine, ollama, tool):
    ollama.models = {"gemma4:e4b": spec(abilities=["tools"])}
    ollama.replies.append(calling("Let me see.", word="ha"))
    await ask(engine, Thread(), "Laugh")
    assert said(ollama.questions[1]) == [("assistant", ""), ("tool", "haha")]


async def test_smollm3_is_told_that_a_result_is_not_the_users_words(engine, ollama, tool):
    ollama.models = {"smollm3:3b": spec(abilities=["tools"])}
    ollama.replies.append(calling(word="ha"))
    assert (await ask(engine, Thread(), "Laugh")).tool_uses[0].result == "haha"
    assert said(ollama.questions[1])[-1] == ("tool", "<tool_response>\nhaha\n</tool_response>")


@pytest.mark.parametrize(
    ("call", "told"),
    [
        (calling(name="absent"), "There is no such tool. The tools are: repeat."),
        (calling(wrod="ha"), "Error: word must be given."),
        (calling(word=""), "Error: That is no word"),
    ],
)
async def test_a_bad_call_goes_back_to_the_model(engine, ollama, tool, call, told):
    ollama.replies.append(call)
    answer = await ask(engine, Thread(), "Laugh")
    assert (answer.status, answer.tool_uses[0].state) == (Status.DONE, ToolState.FAILED)
    assert said(ollama.questions[1])[-1] == ("tool", told)


async def test_a_call_that_has_failed_twice_is_not_run_again(engine, ollama, tool):
    ollama.replies.extend([calling(word="")] * 3)
    answer = await ask(engine, Thread(), "Laugh")
    assert answer.tool_uses[2].result == "No uses are left. Answer now."
    assert (answer.content, ollama.questions[3]["tools"]) == ("Fine.", [])


async def test_a_long_result_is_cut_with_a_note(engine, ollama, tool):
    ollama.replies.append(calling(word="ha", times=10**6))
    result = (await ask(engine, Thread(), "Laugh")).tool_uses[0].result
    assert len(result) < 6100 and "was cut" in result


async def test_a_model_that_never_stops_calling_is_made_to_answer(engine, ollama, tool):
    ollama.replies.append(Reply([], calls=[("repeat", {"word": "ha"})] * 500))
    answer = await ask(engine, Thread(), "Laugh")
    assert [use.state for use in answer.tool_uses] == ["done"] * MAX_CALLS + ["failed"]
    assert (answer.content, ollama.questions[1]["tools"]) == ("Fine.", [])


@pytest.mark.parametrize(
    ("allowed", "result"), [(Decision.ONCE, "haha"), (Decision.NO, "did not allow")]
)
async def test_it_waits_for_approval_without_holding_up_other_chats(
    engine, ollama, tool, allowed, result
):
    tool.needs_approval = True
    ollama.replies.append(calling(word="ha"))
    answering = start(engine, thread := Thread(), "Laugh")
    await until(lambda: branch(engine, thread)[1].tool_uses)
    asking = branch(engine, thread)[1]
    assert asking.tool_uses[0].state is ToolState.ASKING
    assert (await start(engine, Thread(), "Hello")).status is Status.DONE
    engine.runner.decide(asking.id, allowed)
    assert result in (await answering).tool_uses[0].result


async def test_stop_ends_the_wait_and_with_nobody_to_ask_it_is_declined(engine, ollama, tool):
    tool.needs_approval = True
    ollama.replies.extend([calling(word="ha")] * 2)
    answering = start(engine, thread := Thread(), "Laugh")
    await until(lambda: branch(engine, thread)[1].tool_uses)
    await engine.runner.stop(thread.id)
    alone = TurnOptions(caller=Caller(decide=lambda _: Decision.NO))
    answer = await engine.runner.send(
        thread, answering.result().id, Draft("Again"), Snapshot(), options=alone
    )
    assert answer.tool_uses[0].state is ToolState.DECLINED
    assert "stopped before" in said(ollama.questions[1])[1][1]


async def test_the_apis_turns_get_no_tools(engine, ollama, tool):
    scripted = TurnOptions(caller=SCRIPT)
    await engine.runner.send(Thread(), None, Draft("Laugh"), Snapshot(), options=scripted)
    assert ollama.questions[0]["tools"] == []

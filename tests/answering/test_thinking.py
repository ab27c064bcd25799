"""Reasoning: where it ends up, when Auto asks for it, and how much room it may take."""

import pytest

from inglenook.chats.updates import MessageChanged
from inglenook.composer.snapshot import Effort, efforts_of
from inglenook.store.parts import Step, Text, Thinking
from inglenook.store.records import ChatOptions, Status, Thread
from tests.support.chats import ask, texts, thinking
from tests.support.ollama.model_shapes import only, spec
from tests.support.ollama.scripted import Reply

TAGGED = ["<th", "ink>", "Secret", " plan.", "</thi", "nk>", "\n\n", "Gardens"]
CLOSED_ONLY = ["Secret", " plan.\n", "</thi", "nk>", "\n\n", "Gardens"]


def shown_words(events):
    return "".join(e.message.content for e in events if isinstance(e, MessageChanged))


def thinks(ollama):
    return [request["think"] for request in ollama.questions]


@pytest.mark.parametrize("tokens", [TAGGED, CLOSED_ONLY])
async def test_reasoning_in_the_text_is_in_no_reply_title_or_prompt(engine, ollama, events, tokens):
    ollama.replies.extend([Reply(tokens), Reply(tokens, pause=0.05)])
    ollama.helper = lambda _: Reply([*tokens[:2], *["Hm"] * 50, ".", *tokens[2:]])
    answer = await ask(engine, thread := Thread(), "About gardens")
    assert [(type(part), part.text.strip()) for part in answer.parts] == [
        (Thinking, "Secret plan."),
        (Text, "Gardens"),
    ]
    assert engine.threads.thread(thread.id).title == "Gardens"
    events.clear()
    await ask(engine, thread, "More")
    assert "Secret" not in str(ollama.prompts) + shown_words(events)


async def test_a_model_whose_template_opens_the_tag_is_always_asked_to_think(engine, ollama):
    ollama.models = {"qwen3:4b": (model := spec(abilities=["thinking"]))}
    model["shown"]["template"] = (
        "{{ .Thinking }}<|im_start|>assistant\n<think>\n{{ end }}{{- end }}"
    )
    await ask(engine, Thread(), "Hello", effort=Effort.OFF)
    assert [request["think"] for request in ollama.prompts] == [True, True]
    assert efforts_of(engine.gateway.models) == []


async def test_text_is_left_alone_once_ollama_has_split_the_reasoning_off(engine, ollama):
    ollama.replies.append(Reply(CLOSED_ONLY, thoughts=["Hm"]))
    assert (await ask(engine, Thread(), "Hello")).content == "".join(CLOSED_ONLY)


@pytest.mark.parametrize(
    ("name", "first_answer", "expected"),
    [
        ("gemma4:e4b", "Hi. " * 2000, [False] * 4),
        ("gemma4:e4b", "Hi.", [False, True, True, True]),
        ("qwen3.5:9b", "Hi. " * 2000, [False, True, False, True]),
    ],
    ids=["long", "short", "suffix"],
)
async def test_auto_changes_think_only_where_that_rereads_little(
    engine, ollama, each_generation, name, first_answer, expected
):
    ollama.models, thread = only(name), Thread()
    ollama.replies.append(Reply([first_answer]))
    for question in ("Hello", "Why is that?", "Thanks", "Explain it"):
        await ask(engine, thread, question)
    assert thinks(ollama) == expected
    if name == "gemma4:e4b":
        assert max(ollama.tokens_read) < 200


async def test_a_model_that_cannot_stop_thinking_keeps_one_level_under_auto(engine, ollama):
    ollama.models, thread = {"gpt-oss:20b": spec(abilities=["thinking"])}, Thread()
    for question in ("Hello", "Why is that?", "Thanks"):
        await ask(engine, thread, question)
    assert {request["think"] for request in ollama.prompts} == {True}


async def test_endless_thinking_is_stopped_and_the_answer_still_comes(engine, ollama):
    ollama.models = {"chat:8b": spec(abilities=["thinking"], window=1024)}
    ollama.replies.append(Reply([], thoughts=["so "] * 2000, ending="length"))
    answer = await ask(engine, Thread(), "Why?")
    assert [type(part) for part in answer.parts] == [Thinking, Step, Text]
    assert (answer.status, answer.problem, thinks(ollama)) == (Status.DONE, None, [True, False])
    assert len(thinking(answer).split()) <= 512
    assert "so so so" in texts(ollama.questions[1])[-1]


async def test_a_model_that_thinks_on_regardless_is_named(engine, ollama):
    ollama.replies.extend([Reply(["<think>", "so"], ending="length")] * 2)
    assert "used up its room on thinking" in (await ask(engine, Thread(), "Why?")).problem.text


async def test_the_longest_answer_does_not_count_the_thinking(engine, ollama):
    ollama.models = only("qwen3.5:9b")
    ollama.replies.append(Reply(["a"] * 50, thoughts=["so "] * 100))
    answer = await ask(engine, Thread(options=ChatOptions(num_predict=10)), "Why?")
    assert (answer.content, "length limit" in answer.problem.text) == ("a" * 10, True)
    assert ollama.questions[0]["options"]["num_predict"] > 110


async def test_a_title_is_asked_for_again_if_thinking_took_it_all(engine, ollama):
    ollama.models = only("gemma4:e4b")
    ollama.helper = lambda _: Reply(["Gardens"], ["so "] * 600 * ollama.helpers[-1]["think"])
    await ask(engine, thread := Thread(), "Why gardens?")
    assert engine.threads.thread(thread.id).title == "Gardens"

from dataclasses import replace

import pytest

from inglenook.composer.snapshot import Snapshot
from inglenook.context.history import History
from inglenook.gateway.calls.queue import Ticket
from inglenook.gateway.calls.wire import ChatMessage, PromptTooLongError, Request
from inglenook.store.records import Draft, Status, Thread
from tests.support import INPUTS, PICTURES, WHAT_WORD
from tests.support.chats import ask, branch, seed, start, steps

CHINESE = "今天天气很好，我们去公园散步，然后在湖边吃了午饭。"
CODE = "for (int i = 0; i < n; ++i) { total[i % 7] += a[i] * 31; }\n"
ENGLISH = "The garden behind the house gets the morning sun and little wind. "


@pytest.fixture
def calls(real_engine, monkeypatch):
    """Each request that Ollama accepted, with its outcome."""
    seen, chat = [], real_engine.gateway.chat

    async def recording(request, ticket, on_text):
        outcome = await chat(request, ticket, on_text)
        seen.append((request, outcome))
        return outcome

    monkeypatch.setattr(real_engine.gateway, "chat", recording)
    return seen


@pytest.fixture
def terse(home, real_ollama):
    persona = '{"system": "Be brief.", "options": {"temperature": 0, "num_predict": 12}}'
    (home.personas / "default.json").write_text(persona)


@pytest.mark.parametrize("name", PICTURES)
async def test_the_vision_model_reads_every_kind_of_picture(real_engine, name):
    thread = Thread()
    picture = await real_engine.attachments.add_file(thread.id, INPUTS / name)
    answer = await start(real_engine, thread, WHAT_WORD, picture)
    assert (answer.model, answer.reason) == ("smolvlm:256m", "it can see pictures")
    assert "HARBOR" in answer.content.upper()


async def test_an_image_tag_in_the_text_is_only_text(real_engine, terse):
    answer = await start(real_engine, Thread(), "what does [img-7] mean?", model="smolvlm:256m")
    assert answer.status is Status.DONE


async def test_a_second_turn_sees_the_first(real_engine):
    await ask(real_engine, thread := Thread(), "My dog is called Biscuit. Say OK.")
    assert "Biscuit" in (await start(real_engine, thread, "What is my dog called?")).content


async def test_a_picture_is_described_after_its_answer_and_for_a_blind_model(real_engine, terse):
    thread = Thread()
    picture = await real_engine.attachments.add_file(thread.id, INPUTS / "plain.png")
    await ask(real_engine, thread, WHAT_WORD, picture)
    assert real_engine.attachments.description(thread.id, picture)
    history = History.load(real_engine.threads.disk, thread, None)
    (recalled,) = replace(history, summarised_pictures=(picture,)).recalled()
    assert "HARBOR" in recalled.text
    answer = await start(real_engine, Thread(), WHAT_WORD, picture, model="smollm2:135m")
    assert (answer.model, answer.status) == ("smollm2:135m", Status.DONE)
    assert "HARBOR" in steps(answer)[0].detail.upper()


async def test_ollama_is_not_allowed_to_truncate(real_engine):
    await real_engine.change_settings({"context_tokens": 512})
    model = next(m for m in await real_engine.gateway.refresh() if m.name == "smollm2:135m")
    turns = (
        ChatMessage("user", ENGLISH * 30),
        ChatMessage("assistant", ENGLISH * 30),
        ChatMessage("user", "Hi"),
    )
    with pytest.raises(PromptTooLongError):
        await real_engine.gateway.chat(Request(model, turns), Ticket(), print)


async def test_200_messages_in_a_small_window_are_all_read_whole(real_engine, terse, calls):
    await real_engine.change_settings({"context_tokens": 1024})
    fillers = [ENGLISH, "Yes, it does.", CHINESE[:12], "Good.", CODE[:30], "I see."]
    thread = seed(real_engine, [f"#{n}# {fillers[n % 6]}" for n in range(194)])
    for number in (194, 196, 198):
        assert (await ask(real_engine, thread, f"#{number}# {ENGLISH}")).status is Status.DONE
    assert len(branch(real_engine, thread)) == 200
    read = " ".join(said.content for request, _ in calls for said in request.messages)
    assert [n for n in [*range(195), 196, 198] if f"#{n}#" not in read] == []
    answers = [outcome for request, outcome in calls if request.options["num_predict"] == 12]
    assert [outcome.prompt_tokens <= 1024 * 0.8 for outcome in answers] == [True] * 3


@pytest.mark.parametrize("text", [ENGLISH, CHINESE, CODE], ids=["English", "Chinese", "code"])
async def test_one_count_from_ollama_calibrates_a_kind_of_text(real_engine, terse, calls, text):
    await start(real_engine, thread := Thread(), text * 3)
    estimate = (await real_engine.runner.report(thread, Draft(text * 8), Snapshot())).used
    await start(real_engine, thread, text * 8)
    assert estimate == pytest.approx(calls[-1][1].prompt_tokens, rel=0.15)


async def test_one_count_from_ollama_calibrates_pictures(real_engine, terse, calls):
    thread = Thread()
    picture = await real_engine.attachments.add_file(thread.id, INPUTS / "plain.png")
    await start(real_engine, thread, WHAT_WORD, picture)
    estimate = (
        await real_engine.runner.report(thread, Draft("And this?", (picture,)), Snapshot())
    ).used
    await start(real_engine, thread, "And this?", picture)
    assert estimate == pytest.approx(calls[-1][1].prompt_tokens, rel=0.15)

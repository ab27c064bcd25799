import pytest
from hypothesis import given
from hypothesis import strategies as st

from inglenook.answering.prompt.tokens import TokenCounter, total, weigh
from inglenook.answering.prompt.writer import SUMMARY_HEADING
from inglenook.common.errors import InglenookError, Remedy
from inglenook.composer.snapshot import ContextEffort, Snapshot
from inglenook.store.records import Draft, Status, Thread
from tests.support.chats import ask, branch, seed, start, texts
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.scripted import Reply, count_tokens


def numbered(count, words=30):
    return [f"message{number}. " + "word " * words for number in range(count)]


def summaries(ollama):
    return [request for request in ollama.helpers if "Summarise our" in texts(request)[-1]]


@pytest.fixture(autouse=True)
def _small_window(ollama):
    ollama.models = {"chat:8b": spec(window=2048)}
    ollama.helper = lambda _: Reply([f"summary{len(summaries(ollama))}."])


def test_a_surprise_is_blamed_on_what_is_new():
    counter, english = TokenCounter(), weigh("plain words " * 400)
    assert counter.count(english) == pytest.approx(4800 / 4, abs=6)
    counter.learn(english, 1000)
    counter.learn(total([english, weigh("中文" * 100)]), 1500)
    counter.learn(total([english, weigh("", pictures=[(0, 0)])]), 1070)
    assert counter.count(english) == pytest.approx(1000, rel=0.02)
    assert counter.count(weigh("中文" * 200)) == pytest.approx(1000, rel=0.05)
    assert counter.count(weigh("", pictures=[(0, 0)] * 2)) == pytest.approx(135, rel=0.15)


@given(st.lists(st.tuples(st.text(max_size=200), st.integers(0, 3), st.integers(0, 10**6))))
def test_no_counts_however_odd_make_text_free(observations):
    counter = TokenCounter()
    for text, pictures, counted in observations:
        counter.learn(weigh(text, [(0, 0)] * pictures), counted)
    assert counter.count(weigh("word " * 200)) >= 100


async def test_past_the_threshold_older_messages_fold_after_the_answer(engine, ollama):
    thread = seed(engine, numbered(26))
    await start(engine, thread, "Question")
    assert summaries(ollama) == []
    await engine.runner.idle_work.finish()
    (request,) = summaries(ollama)
    assert request["messages"][:-1] == ollama.questions[0]["messages"][:19]
    await ask(engine, thread, "Next")
    sent = texts(ollama.questions[1])
    assert sent[1].startswith(f"{SUMMARY_HEADING}\nsummary1.\n\nmessage18.")
    assert len(sent) == 1 + 10 + 1
    assert len(branch(engine, thread)) == 30


@pytest.mark.parametrize(
    ("effort", "messages", "count"),
    [("light", 16, 1), ("auto", 16, 0), ("balanced", 22, 1), ("auto", 22, 0)],
)
async def test_context_effort_moves_the_threshold(engine, ollama, effort, messages, count):
    await ask(engine, seed(engine, numbered(messages)), "Q", context_effort=ContextEffort(effort))
    assert len(summaries(ollama)) == count
    assert {request["options"]["num_ctx"] for request in ollama.requests} == {2048}


async def test_each_summary_absorbs_the_one_before_and_every_message_is_read(engine, ollama):
    assert (await ask(engine, seed(engine, numbered(200)), "Question")).status is Status.DONE
    accepted = [r for r in ollama.prompts if count_tokens(r["messages"]) <= 2048]
    assert all(f"message{number}." in str(accepted) for number in range(200))
    assert str(ollama.questions[-1]).count(SUMMARY_HEADING) == 1
    assert all(SUMMARY_HEADING in str(request) for request in accepted[1:])


async def test_a_branch_never_sees_a_summary_of_another(engine, ollama):
    thread = seed(engine, numbered(26))
    await ask(engine, thread, "Question")
    messages = branch(engine, thread)
    await engine.runner.send(thread, messages[3].id, Draft("Early edit"), Snapshot())
    assert "summary1." not in str(ollama.questions[-1])
    await engine.runner.send(thread, messages[19].id, Draft("Late edit"), Snapshot())
    assert "summary1." in str(ollama.questions[-1])
    assert "message20." not in str([ollama.questions[-1], summaries(ollama)])


async def test_a_corrected_summary_is_what_is_sent_and_the_meter_shows_it_exactly(engine, ollama):
    thread = seed(engine, numbered(26))
    await ask(engine, thread, "Question")
    (summarised,) = [message for message in branch(engine, thread) if message.summary]
    engine.editor.correct_summary(thread.id, summarised.id, "My name is Ada.")
    report = await engine.runner.report(thread, Draft("Next"), Snapshot())
    await start(engine, thread, "Next")
    sent = ollama.questions[-1]
    assert "My name is Ada." in texts(sent)[1]
    assert "\n\n".join(passage.text for passage in report.messages) == "\n\n".join(texts(sent))
    assert report.used == pytest.approx(count_tokens(sent["messages"]), rel=0.05)


async def test_a_correction_outlives_a_summary_that_was_made_meanwhile(engine, ollama):
    thread = seed(engine, numbered(6))
    messages = branch(engine, thread)
    for index in (1, 3):
        engine.threads.disk.messages.set_summary(messages[index].id, "Wrong")
    await engine.runner.correct_summary(thread.id, messages[1].id, "Right")
    await start(engine, thread, "Next")
    assert ("Right" in str(ollama.questions), "Wrong" in str(ollama.questions)) == (True, False)


async def test_a_smaller_window_refolds_even_a_summary_or_message_too_large_for_it(engine, ollama):
    ollama.models["tiny:1b"] = spec(1e9, window=512)
    thread = seed(engine, ["Q", "A", "Q2", "early " + "word " * 900 + "late"])
    first_answer = branch(engine, thread)[1]
    engine.editor.correct_summary(thread.id, first_answer.id, "old " * 500 + "fact")
    assert (await ask(engine, thread, "Question", model="tiny:1b")).status is Status.DONE
    read = str([r for r in summaries(ollama) if count_tokens(r["messages"]) <= 512])
    assert all(word in read for word in ("fact", "early", "late"))


async def test_a_failed_summary_loses_nothing(engine, ollama):
    ollama.helper = lambda _: Reply(status=500)
    thread = seed(engine, numbered(26))
    assert (await ask(engine, thread, "Question")).status is Status.DONE
    seed(engine, numbered(20), thread)
    failed = await ask(engine, thread, "Too far")
    assert (failed.status, failed.problem.remedy) == (Status.FAILED, Remedy.RETRY)
    assert not any(message.summary for message in branch(engine, thread))
    ollama.helper = lambda _: Reply(["Summary"])
    retried = await engine.runner.regenerate(thread.id, failed.parent_id, Snapshot())
    assert retried.status is Status.DONE


async def test_a_prompt_that_ollama_refuses_is_folded_and_sent_again(engine, ollama):
    answer = await ask(engine, seed(engine, ["éü" * 27] * 20), "问题")
    assert answer.status is Status.DONE
    assert [count_tokens(r["messages"]) <= 2048 for r in ollama.questions] == [False, True]


async def test_a_message_too_large_is_caught_and_can_be_sent_whole_in_parts(engine, ollama):
    await ask(engine, thread := Thread(), "Hello " * 100)
    text = "".join(f"line {number} of a long text\n" for number in range(600))
    with pytest.raises(InglenookError, match="has room for") as refusal:
        start(engine, thread, text)
    assert refusal.value.problem.remedy is Remedy.SPLIT
    assert len(branch(engine, thread)) == 2
    sent, rest = "", Draft(text)
    while rest:
        part, rest = engine.runner.split(thread, rest, Snapshot())
        assert (await ask(engine, thread, part.text)).status is Status.DONE
        sent += part.text
    assert sent == text

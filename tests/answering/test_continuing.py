"""Continue, queued questions, and a side question that goes first."""

import asyncio

import pytest

from inglenook.answering.continuing import Joiner
from inglenook.common.errors import Remedy
from inglenook.composer.snapshot import Snapshot
from inglenook.engine import Engine
from inglenook.gateway.calls.wire import Chunk
from inglenook.store.records import Draft, Status, Thread, new_id
from tests.support import until
from tests.support.chats import ask, branch, start, texts
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.scripted import Reply, held

SO_FAR = "First mix the flour and the water. Then knead the dough for ten min"


@pytest.mark.parametrize(
    ("reply", "joined"),
    [
        ("Then knead the dough for ten minutes.", "utes."),
        ("…for ten minutes.", "utes."),
        (f"{SO_FAR}utes.", "utes."),
        ("Sure! Then knead the dough for ten minutes.", "utes."),
        ("Bake it after that.", " Bake it after that."),
    ],
)
def test_what_the_model_repeats_is_left_out(reply, joined):
    assert added(SO_FAR, reply) == joined


@pytest.mark.parametrize(
    ("so_far", "reply", "whole"),
    [
        ("The total is 12", "34 euros.", "The total is 1234 euros."),
        ("Это очень", "хороший день.", "Это очень хороший день."),
        ("今天天气", "很好。", "今天天气很好。"),
        ("1. Mix\n", "2. Bake", "1. Mix\n2. Bake"),
        ("1. Mix", "Sure, here is the rest:\n\n2. Bake", "1. Mix\n2. Bake"),
        ("1. Mix", "2. Bake", "1. Mix\n2. Bake"),
        ("for n in all:\n", "for n in all:\n    print(n)", "for n in all:\n    print(n)"),
        ("Tea is a drink that", "Is a drink that", "Tea is a drink that"),
    ],
)
def test_the_two_halves_are_joined_as_one_text(so_far, reply, whole):
    assert so_far + added(so_far, reply) == whole


async def test_an_answer_that_gets_no_longer_does_not_pass_for_finished(engine, ollama):
    ollama.replies += [Reply(["One, two, three"], ending="length"), Reply(["two, three"])]
    cut = await ask(engine, thread := Thread(), "Count to ten")
    assert (
        "added nothing" in (await engine.runner.resume(thread.id, cut.id, Snapshot())).problem.text
    )


def added(so_far, reply):
    passed = []
    joiner = Joiner(so_far, lambda chunk: passed.append(chunk.words))
    for start_at in range(0, len(reply), 3):
        joiner.add(Chunk(reply[start_at : start_at + 3]))
    joiner.finish()
    return "".join(passed)


@pytest.mark.parametrize(
    ("name", "template", "is_prefilled"),
    [
        ("qwen3.5:9b", "{{ .Prompt }}", True),
        ("old:7b", "{{ .Prompt }} {{ .Response }}", True),
        ("open:7b", "{{ range .Messages }}{{ if not $last }}<end>{{ end }}{{ end }}", True),
        ("gemma4:e4b", "{{ .Prompt }}", False),
    ],
)
async def test_a_cut_answer_goes_on_in_the_same_message(
    engine, ollama, name, template, is_prefilled
):
    ollama.models = {name: spec()}
    ollama.models[name]["shown"]["template"] = template
    rest = " three." if is_prefilled else "One, two, three."
    ollama.replies += [Reply(["One, two, "], ending="length"), Reply([rest])]
    cut = await ask(engine, thread := Thread(), "Count")
    assert cut.problem.remedy is Remedy.CONTINUE and cut.can_continue
    whole = await engine.runner.resume(thread.id, cut.id, Snapshot())
    assert (whole.id, whole.content, whole.problem) == (cut.id, "One, two, three.", None)
    assert branch(engine, thread)[1:] == [whole]
    first, second = map(texts, ollama.questions)
    assert second[: len(first) + 1] == [*first, "One, two," if is_prefilled else "One, two, "]
    assert (ollama.questions[1]["messages"][-1]["role"] == "assistant") is is_prefilled


async def test_an_answer_that_filled_the_context_goes_on_from_its_end(engine, ollama):
    ollama.replies += [Reply(["word " * 5000, "last"], ending="length"), Reply(["last one."])]
    cut = await ask(engine, thread := Thread(titled=True), "Write a lot")
    whole = await engine.runner.resume(thread.id, cut.id, Snapshot())
    assert (whole.status, whole.content) == (Status.DONE, f"{cut.content} one.")


async def test_a_real_model_goes_on(real_engine):
    thread = Thread(titled=True, options=Thread().options._replace(num_predict=12, temperature=0))
    cut = await ask(real_engine, thread, "Describe a forest.", model="smollm2:135m")
    real_engine.editor.change(thread.id, options=thread.options._replace(num_predict=80))
    longer = await real_engine.runner.resume(thread.id, cut.id, Snapshot())
    assert longer.content.startswith(cut.content.rstrip())
    assert longer.content.count(cut.content.strip()) == 1 < len(longer.content) - len(cut.content)


async def test_a_queued_question_is_sent_after_the_answer_and_spares_the_draft(engine, ollama):
    ollama.replies.append(first := held("One"))
    start(engine, thread := Thread(titled=True), "A")
    engine.queued.add(thread, Draft("B"), Snapshot())
    engine.queued.add(thread, Draft("C"), Snapshot())
    engine.drafts.save(thread, Draft("typing"))
    first.gate.set()
    await until(
        lambda: [m.content for m in branch(engine, thread)] == ["A", "One", "B\n\nC", "Fine."]
    )
    opened = engine.threads.open(thread)
    assert (opened.draft, opened.queued) == (Draft("typing"), Draft())


async def test_after_stop_or_a_restart_it_waits_for_the_user(ollama, home):
    ollama.replies += [held("One"), held("Two")]
    async with Engine(home) as engine:
        start(engine, stopped := Thread(titled=True), "A")
        engine.queued.add(stopped, Draft("B"), Snapshot())
        await engine.runner.stop(stopped.id)
        start(engine, closed := Thread(titled=True), "A")
        engine.queued.add(closed, Draft("B"), Snapshot())
    async with Engine(home) as engine:
        for thread in (stopped, closed):
            assert (len(branch(engine, thread)), engine.threads.open(thread).queued.text) == (
                2,
                "B",
            )
        await engine.trash.erase(closed.id)
        assert engine.threads.disk.db.values("SELECT key FROM drafts") == [stopped.queue_key]


async def test_a_side_question_goes_first_and_the_answer_then_goes_on(engine, ollama):
    ollama.replies += [held("One, two,"), side_reply := held("Aside"), Reply(["One, two, three."])]
    start(engine, thread := Thread(titled=True), "Count")
    await until(lambda: branch(engine, thread)[-1].content)
    side = Thread(new_id(temporary=True))
    asking = engine.runner.send(side, None, Draft("Hm?"), Snapshot(), side_question_of=thread)
    await until(lambda: len(ollama.questions) == 2)
    engine.queued.add(thread, Draft("Thanks"), Snapshot())
    await engine.runner.go_first(side.id)
    await asyncio.sleep(0)
    assert (branch(engine, thread)[-1].status, len(ollama.questions)) == (Status.RUNNING, 2)
    side_reply.gate.set()
    assert (await asking).content == "Aside"
    whole = ["Count", "One, two, three.", "Thanks", "Fine."]
    await until(lambda: [message.content for message in branch(engine, thread)] == whole)

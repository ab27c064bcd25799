"""One question to several models."""

import pytest

from inglenook.answering.options import TurnOptions
from inglenook.common.errors import InglenookError
from inglenook.composer.snapshot import Snapshot
from inglenook.store.records import Draft, Status, Thread
from tests.support import until
from tests.support.chats import ask, start, texts
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.scripted import Reply, held

MODELS = ("a:8b", "b:8b", "c:8b")


@pytest.fixture(autouse=True)
async def _three_models(engine, ollama):
    ollama.models = {name: spec() for name in MODELS}
    await engine.gateway.refresh()


@pytest.fixture
def gpu(engine, hardware):
    async def of(gigabytes):
        hardware(64, gigabytes)
        await engine.gateway.reconnect()

    return of


def compare(engine, models=MODELS):
    thread, options = Thread(titled=True), TurnOptions(side_by_side=models)
    engine.runner.submit(thread, Draft("Name a tree"), Snapshot(), None, options)
    return thread


def last(engine, thread):
    return engine.threads.page(thread.id, engine.threads.latest(thread).leaf_id)[-1]


async def test_they_are_versions_of_one_answer_and_the_picked_one_goes_on(engine, ollama, gpu):
    await gpu(8)
    ollama.replies += [Reply([tree]) for tree in ("Oak", "Elm", "Ash")]
    await engine.runner.wait_for((thread := compare(engine)).id)
    rivals = [each.message for each in last(engine, thread).rivals]
    assert [(m.model, m.content, m.tokens_per_second) for m in rivals] == [
        ("a:8b", "Oak", 40),
        ("b:8b", "Elm", 40),
        ("c:8b", "Ash", 40),
    ]
    assert last(engine, thread).siblings == tuple(each.id for each in rivals)
    engine.editor.switch_branch(thread.id, rivals[1].id)
    await ask(engine, thread, "Why?")
    assert texts(ollama.questions[-1])[-2:] == ["Elm", "Why?"]
    assert engine.threads.entry(rivals[1]).rivals == ()


async def test_with_room_they_run_at_once_and_other_chats_wait(engine, ollama, gpu):
    await gpu(48)
    ollama.replies += (replies := [held("Oak") for _ in MODELS])
    thread = compare(engine)
    await until(lambda: len(ollama.questions) == 3)
    other = start(engine, Thread(titled=True), "Hello")
    await until(lambda: engine.gateway.queue.waiting == 1)
    for reply in replies:
        reply.gate.set()
    assert (await other).status is Status.DONE
    await engine.runner.wait_for(thread.id)


async def test_short_of_memory_they_run_in_turn_and_stop_ends_them_all(engine, ollama, gpu):
    await gpu(8)
    ollama.replies.append(held("Oak"))
    thread = compare(engine)
    await until(lambda: last(engine, thread).message.content)
    assert [each.activity for each in last(engine, thread).rivals[1:]] == [
        "Waiting for its turn"
    ] * 2
    await engine.runner.stop(thread.id)
    assert [each.message.status for each in last(engine, thread).rivals] == [Status.STOPPED] * 3
    assert [name for name, _ in ollama.loads] == ["a:8b"]


async def test_one_that_fails_leaves_the_others(engine):
    await engine.runner.wait_for((thread := compare(engine, ("gone:1b", "a:8b"))).id)
    statuses = [each.message.status for each in last(engine, thread).rivals]
    assert statuses == [Status.FAILED, Status.DONE]


async def test_a_regenerated_answer_is_no_rival(engine):
    answer = await ask(engine, thread := Thread(), "Name a tree", model="a:8b")
    await engine.runner.regenerate(thread.id, answer.parent_id, Snapshot("b:8b"))
    assert last(engine, thread).rivals == ()


@pytest.mark.parametrize("models", [MODELS[:1], MODELS[:1] * 2, (*MODELS, "d:8b")])
async def test_it_takes_two_or_three_models(engine, models):
    with pytest.raises(InglenookError, match="two or three"):
        compare(engine, models)
    assert engine.threads.listing(10).threads == ()

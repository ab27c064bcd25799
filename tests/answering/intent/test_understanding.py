"""What follows from a question's intent."""

import asyncio

import numpy as np
import pytest

from inglenook.chats.updates import Decision
from inglenook.common.intent import Job
from inglenook.composer.snapshot import Snapshot
from inglenook.engine import Engine
from inglenook.gateway.calls.queue import Ticket
from inglenook.gateway.models.catalogue import EMBEDDER
from inglenook.intents import classifier
from inglenook.intents.features import LETTERS
from inglenook.intents.labels import Label
from inglenook.intents.network import Network
from inglenook.store.records import Draft, Thread
from tests.support import chats
from tests.support.chats import ask, steps
from tests.support.handbook import handbook
from tests.support.ollama.model_shapes import embedding_spec, spec
from tests.support.ollama.multilingual_embedder import running_embedder

FOR_THE_STAND_IN = Network(*map(np.zeros, [(LETTERS + 32, 1), 1, (1, len(Label)), len(Label)]))


@pytest.fixture(scope="module")
def embedder_address(real_address):
    with running_embedder() as address:
        yield address


@pytest.fixture
async def understanding(embedder_address, monkeypatch, home):
    monkeypatch.setenv("OLLAMA_HOST", embedder_address)
    async with Engine(home) as engine:
        assert [model.name for model in await engine.gateway.refresh()] == [EMBEDDER.tag]
        yield engine


async def intent_of(engine, text):
    return await engine.understanding.of(Draft(text).as_question("", None))


async def test_the_real_search_model_understands_many_languages(understanding):
    for text in (
        "Worum geht es in dem ganzen Text?",
        "Fais-moi un résumé de tout ça",
        "总结一下全文",
    ):
        assert (await intent_of(understanding, text)).wants_all_read, text
    for text in ("Vergleiche Miete und Kauf Schritt für Schritt", "Почему небо голубое?"):
        assert (await intent_of(understanding, text)).is_hard, text
    apples = "Ana tiene doce manzanas y regala cinco. ¿Cuántas le quedan?"
    assert Job.CALCULATE in (await intent_of(understanding, apples)).jobs
    assert (await intent_of(understanding, "Raconte-moi une blague")).jobs == frozenset()


async def test_with_it_facts_are_kept_and_requests_and_codes_are_not(understanding):
    facts = ["Soy alérgica a los cacahuetes.", "Mio fratello fa il medico a Torino."]
    others = ["Dame una receta de lentejas", "Der Code für die Garage ist 8841.", "给我讲个笑话"]
    for text in (*facts, *others):
        question = chats.branch(understanding, chats.seed(understanding, [text]))[0]
        await chats.learn(understanding, question)
    assert [each.text for each in understanding.memories.newest(9, "")] == facts[::-1]
    embedder = understanding.gateway.embedder(Ticket())
    assert facts[0] in str(await chats.recall(understanding, "What should I cook?", embedder))


async def test_a_question_is_understood_while_it_is_typed(engine, ollama, monkeypatch):
    ollama.models["words:m"] = embedding_spec(2e7)
    monkeypatch.setattr(classifier, "_network", lambda *_: FOR_THE_STAND_IN)
    await engine.gateway.refresh()
    engine.runner.typing(thread := Thread(), Draft("Why is it so?"), Snapshot())
    await engine.runner.idle_work.finish()
    assert ollama.embeds[-1]["input"] == ["Why is it so?"]
    ollama.embeds.clear()
    await ask(engine, thread, "Why is it so?")
    assert ollama.embeds == []


async def test_a_small_model_keeps_the_calculator_once_it_was_wanted(engine, ollama):
    ollama.models, thread = {"small:2b": spec(2e9, ["tools"])}, Thread(titled=True)
    for text in ("Tell me a joke.", "What is 17 times 23?", "Thanks", "Tell me a joke."):
        await ask(engine, thread, text)
    assert [len(request["tools"]) for request in ollama.questions] == [0, 1, 1, 1]


async def test_an_answer_from_a_part_can_be_made_again_from_all_of_it(engine, ollama):
    ollama.models, thread = {"chat:8b": spec(window=4096)}, Thread()
    book = await engine.attachments.add_data(thread.id, "handbook.md", handbook()[:20_000])
    first = await ask(engine, thread, "Where are bicycles kept?", book)
    assert first.read_only_a_part
    for reads_all in (True, False):  # Regenerate then does the same
        again = engine.runner.regenerate(
            thread.id, first.parent_id, Snapshot(), reads_all=reads_all
        )
        while not again.done():
            engine.runner.decide(chats.branch(engine, thread)[1].id, Decision.ONCE)
            await asyncio.sleep(0.01)
        assert steps(again.result())[0].title.startswith("Read all of handbook.md")
        assert not again.result().read_only_a_part

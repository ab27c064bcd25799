import asyncio

import pytest

from inglenook.answering.options import Caller, TurnOptions
from inglenook.chats.updates import Decision
from inglenook.common.progress import Wait
from inglenook.composer.snapshot import Snapshot
from inglenook.engine import Engine
from inglenook.gateway.calls.queue import Ticket
from inglenook.gateway.status import EmbedderWanted
from inglenook.search.document_search import find
from inglenook.store.records import Draft, Thread
from tests.support import files_holding, until
from tests.support.chats import ask, start, steps
from tests.support.handbook import RULES, handbook
from tests.support.ollama.model_shapes import embedding_spec, spec
from tests.support.ollama.multilingual_embedder import running_embedder
from tests.support.ollama.scripted import held


async def found_in(engine, document, question):
    await engine.gateway.refresh()
    embedder = engine.gateway.embedder(Ticket())
    return await find(engine.threads.disk, [document], question, embedder, Wait())


def embedded(ollama, model):
    inputs = (text for body in ollama.embeds if body["model"] == model for text in body["input"])
    return [text for text in inputs if "Section" in text]


async def test_a_real_model_finds_passages_that_share_no_word_with_the_question(real_engine):
    book = await real_engine.attachments.add_data("", "handbook.md", handbook())
    for question, rule in RULES.items():
        found = await found_in(real_engine, book, question)
        assert found.is_related and rule in str(found.best_first[:3]), question
    assert (
        "line 41 " in (await found_in(real_engine, book, "What about line 41?")).best_first[0].text
    )
    assert not (await found_in(real_engine, book, "Who painted the Mona Lisa?")).is_related


@pytest.mark.real_models
async def test_the_model_that_is_offered_finds_across_languages(home, monkeypatch):
    with running_embedder() as address:
        monkeypatch.setenv("OLLAMA_HOST", address)
        async with Engine(home) as engine:
            book = await engine.attachments.add_data("", "handbook.md", handbook(40))
            for question, word in (
                ("Darf ich meinen Hund mitbringen?", "Pets"),
                ("什么时候发工资？", "Salaries"),
            ):
                assert word in str((await found_in(engine, book, question)).best_first[:3])


async def test_with_no_embedding_model_words_serve_and_one_is_offered_once(engine, ollama, events):
    ollama.models, thread = {"chat:8b": spec(window=2048)}, Thread()
    book = await engine.attachments.add_data(thread.id, "handbook.md", handbook())
    assert "Pets are forbidden" in (await ask(engine, thread, "Are pets allowed?", book)).context
    assert "Do not guess" in (await ask(engine, thread, "Could a dog visit?")).context
    assert events.count(EmbedderWanted()) == 1


async def test_indexing_goes_on_after_a_stop_and_starts_again_for_another_model(
    ollama, home, events
):
    ollama.models = {"chat:8b": spec(window=2048), "embed:s": embedding_spec(1e7)}
    thread = Thread()

    def stop_midway(event):
        events.append(event)
        if getattr(event, "activity", "").startswith("Indexing meaning, 40%"):
            answering.cancel()

    async with Engine(home, stop_midway) as engine:
        book = await engine.attachments.add_data(thread.id, "handbook.md", handbook())
        await (answering := start(engine, thread, "Are pets allowed?", book))
        assert len(embedded(ollama, "embed:s")) == 24
    async with Engine(home) as engine:
        await ask(engine, thread, "Are pets allowed?")
        assert len(embedded(ollama, "embed:s")) == 60
        ollama.models["nomic-embed-text:latest"] = embedding_spec(1e8)
        await engine.gateway.refresh()
        engine.indexer.wake()
        await engine.indexer.finish()
        again = embedded(ollama, "nomic-embed-text:latest")
        assert (len(again), again[0][:17]) == (60, "search_document: ")


async def test_the_background_gives_way_to_an_answer(engine, ollama, tmp_path):
    ollama.models = {"chat:8b": spec(), "embed:s": embedding_spec(1e7)}
    (path := tmp_path / "handbook.md").write_bytes(handbook(2000))
    await engine.gateway.refresh()
    await engine.space_documents.add(engine.spaces.add("Work").id, [path])
    engine.indexer.wake()
    await until(lambda: embedded(ollama, "embed:s"))
    ollama.replies.append(reply := held("Wait"))
    answering = start(engine, Thread(), "Hello", memory=False)
    await until(lambda: ollama.questions)
    await asyncio.sleep(0.1)
    before = len(ollama.embeds)
    await asyncio.sleep(0.1)
    assert len(ollama.embeds) == before < 250
    reply.gate.set()
    await answering
    await engine.indexer.finish()
    assert len(set(embedded(ollama, "embed:s"))) == 2000


async def test_a_wait_that_would_be_long_ends_and_is_told(engine, ollama, monkeypatch):
    monkeypatch.setattr("inglenook.context.long_documents.MOST_SECONDS", 0)
    ollama.models, thread = {"chat:8b": spec(window=2048), "embed:s": embedding_spec(1e7)}, Thread()
    book = await engine.attachments.add_data(thread.id, "handbook.md", handbook())
    answer = await ask(engine, thread, "Are pets allowed?", book)
    assert "87% searched by words alone" in steps(answer)[0].title and "Pets" in answer.context


async def test_a_damaged_index_is_made_again_and_a_deleted_chat_leaves_it(ollama, home):
    ollama.models, thread = {"chat:8b": spec(window=2048)}, Thread()
    home.recall_index.write_bytes(b"not a database" * 1000)
    async with Engine(home) as engine:
        book = await engine.attachments.add_data(thread.id, "handbook.md", handbook())
        assert "forbidden" in (await ask(engine, thread, "Are pets allowed?", book)).context
        await engine.trash.erase(thread.id)
        assert files_holding(home.root, "forbidden") == []


async def test_notes_on_all_of_it_serve_the_next_request(engine, ollama):
    ollama.models, thread = {"chat:8b": spec(window=4096)}, Thread(titled=True)
    book = await engine.attachments.add_data(thread.id, "handbook.md", handbook())
    agreeing = TurnOptions(caller=Caller(decide=lambda _: Decision.ONCE))
    await engine.runner.send(
        thread, None, Draft("Summarise it", (book,)), Snapshot(), options=agreeing
    )
    calls = len(ollama.helpers)
    answer = await start(engine, thread, "What are the main points, in French?")
    assert steps(answer)[0].title.startswith("Read all of handbook.md")
    assert sum("Write brief notes" in str(each) for each in ollama.helpers) == calls > 1


async def test_a_passage_too_long_for_the_real_search_model_stops_nothing(real_engine):
    chinese = "".join(chr(0x4E00 + n * 7 % 900) for n in range(548))
    text = f"{chinese}\n\n{'我们的房东住在楼上。' * 55}\n\n".encode() + handbook()
    book = await real_engine.attachments.add_data("", "handbook.md", text)
    question, rule = next(iter(RULES.items()))
    found = await found_in(real_engine, book, question)
    assert found.by_meaning == 1 and rule in str(found.best_first[:3])
    assert (await found_in(real_engine, book, chinese * 2)).by_meaning == 1


@pytest.mark.parametrize(("refused", "by_meaning"), [("line 41 ", 1), ("", 0)])
async def test_one_passage_that_is_refused_stops_no_other(engine, ollama, refused, by_meaning):
    ollama.models["words:m"] = embedding_spec(2e7)
    ollama.refuses_to_embed = lambda text: refused in text and ("unsupported value: NaN", 500)
    book = await engine.attachments.add_data("", "handbook.md", handbook())
    assert (await found_in(engine, book, "Can I bring a dog?")).by_meaning == by_meaning
    assert by_meaning or len(ollama.embeds) < 10


async def test_a_file_that_is_attached_again_is_not_embedded_again(engine, ollama):
    ollama.models["words:m"] = embedding_spec(2e7)
    for is_first in (True, False, False):
        book = await engine.attachments.add_data("", "handbook.md", handbook())
        assert (await found_in(engine, book, "Can I bring a dog?")).by_meaning == 1
        assert bool(embedded(ollama, "words:m")) == is_first
        ollama.embeds.clear()

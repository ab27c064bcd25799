"""With Ollama on another computer, nothing of a draft goes there."""

import pytest

from inglenook.composer.snapshot import Snapshot
from inglenook.engine import Engine
from inglenook.gateway.server import address
from inglenook.search.index import index_of
from inglenook.store.records import Draft, Thread
from tests.support import INPUTS
from tests.support.chats import ask, seed
from tests.support.ollama.model_shapes import embedding_spec, spec

LONG = "".join(f"Zebra number {n} has stripes.\n\n" for n in range(3000)).encode()


@pytest.fixture
def models(ollama):
    ollama.models = {"eyes:3b": spec(3e9, ["vision", "tools"]), "words:m": embedding_spec(2e7)}


@pytest.fixture
def move_away(monkeypatch):
    return lambda: monkeypatch.setattr(address, "is_this_machine", lambda _: False)


async def drafted(engine, thread):
    files = {"sign.png": (INPUTS / "plain.png").read_bytes(), "long.txt": LONG}
    added = [await engine.attachments.add_data(thread.id, *each) for each in files.items()]
    return Draft("What is 17 * 23?", tuple(added))


async def type_in(engine, thread, draft):
    await engine.gateway.refresh()
    engine.runner.typing(thread, draft, Snapshot())
    await engine.runner.idle_work.finish()


def sent(ollama):
    everything = str([ollama.requests, ollama.embeds])
    return {word for word in ("Zebra", "images", "calculate", "Earlier") if word in everything}


async def test_on_this_computer_a_draft_is_read_in(models, engine, ollama):
    thread = seed(engine, ["Earlier", "Yes"])
    await type_in(engine, thread, await drafted(engine, thread))
    await engine.indexer.finish()
    assert sent(ollama) == {"Zebra", "images", "calculate", "Earlier"}


async def test_elsewhere_only_what_was_sent_before_is(models, home, ollama, move_away):
    move_away()
    async with Engine(home) as engine:
        thread = seed(engine, ["Earlier", "Yes"])
        await type_in(engine, thread, draft := await drafted(engine, thread))
        engine.indexer.wake()
        await engine.indexer.finish()
        assert sent(ollama) == {"Earlier"}
        await ask(engine, thread, draft.text, *draft.attachments)
    assert sent(ollama) == {"Zebra", "images", "calculate", "Earlier"}


async def test_work_on_a_draft_does_not_follow_a_change_of_address(
    models, engine, ollama, move_away
):
    ollama.refuses_to_embed = lambda _: ("busy", 503)  # so that some of the work is left
    await type_in(engine, thread := Thread(), await drafted(engine, thread))
    await engine.indexer.finish()
    ollama.refuses_to_embed = lambda _: None
    move_away()
    await engine.gateway.reconnect()
    await engine.indexer.finish()
    ollama.requests.clear()
    ollama.embeds.clear()
    engine.indexer.wake()
    await engine.indexer.finish()
    assert sent(ollama) == set()
    assert any(each.unembedded for each in (await index_of(engine.threads.disk).sources()).values())

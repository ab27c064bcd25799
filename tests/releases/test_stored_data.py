"""What release 26d25cb stored opens whole, and its chats go on as they would have."""

from dataclasses import asdict
from math import inf

import pytest

from inglenook.composer import scopes
from inglenook.composer.snapshot import Snapshot
from inglenook.engine import Engine
from inglenook.store.records import Draft, Space, Thread
from inglenook.transfer.restore import restore
from tests.support.ollama.model_shapes import spec
from tests.support.releases import EXPECTED, FOLDER, assert_is_whole, plain, unpack_data


@pytest.fixture(params=["data folder", "backup"])
async def opened(request, home, ollama, monkeypatch):
    monkeypatch.setattr(scopes, "PREFERENCES_LIFE_SECONDS", inf)  # they were stored long ago
    ollama.models = {
        "chat:8b": spec(abilities=["thinking", "tools"]),
        "eyes:4b": spec(4e9, ["vision"]),
    }
    if request.param == "backup":
        restore(home, FOLDER / "backup.zip", lambda _: None)
    else:
        unpack_data(home)
    async with Engine(home) as engine:
        yield engine


async def test_everything_is_there(opened):
    disk = opened.threads.disk
    assert {thread.title for thread in disk.threads.latest(-1)} == set(EXPECTED["threads"])
    for expected in EXPECTED["threads"].values():
        assert_is_whole(opened, expected)
        chat = opened.threads.open(Thread(expected["thread"]["id"]))
        assert plain(chat.draft) == expected["draft"]
        assert chat.snapshot == Snapshot(**expected["snapshot"])
    assert disk.spaces.all() == [Space(**space) for space in EXPECTED["spaces"]]
    memories = [asdict(memory) for memory in disk.memories.newest(100)]
    for memory in memories:
        source = disk.messages.get(memory.pop("message_id"))
        assert memory["explicit"] or memory["text"] in source.content
    assert memories == EXPECTED["memories"]
    assert opened.drafts.get(Thread(space_id=EXPECTED["spaces"][0]["id"])) == Draft("A new idea")
    assert opened.personas.get("chef").system == "You cook."
    assert (opened.settings.theme, opened.settings.text_size) == ("dark", 110)
    assert disk.db.values("PRAGMA integrity_check") == ["ok"]


async def test_each_chats_next_prompt_is_the_one_that_the_release_would_send(opened, ollama):
    for title, expected in EXPECTED["threads"].items():
        thread, snapshot = (
            opened.threads.thread(expected["thread"]["id"]),
            Snapshot("chat:8b", memory=False),
        )
        await opened.runner.send(thread, thread.leaf_id, Draft("Go on"), snapshot)
        *earlier, last = ollama.questions[-1]["messages"]
        assert earlier == expected["next_prompt"][:-1], title
        assert last["content"].endswith("Go on")


@pytest.mark.parametrize(
    ("words", "title"),
    [("Erdachse", "Branches"), ("ginger", "See"), ("Water the garden", "Recordings")],
)
async def test_its_words_are_found(opened, words, title):
    await opened.search.catch_up()
    assert title in [hit.thread.title for hit in opened.search.search(words)]


async def test_migrating_gives_sync_only_the_memories_to_send(home):
    unpack_data(home)
    async with Engine(home) as engine:
        waiting = engine.threads.disk.db.rows("SELECT kind, thread_id FROM outbox")
    assert sum(row["kind"] == "memory" for row in waiting) == len(EXPECTED["memories"])
    assert {row["thread_id"] for row in waiting if row["kind"] != "memory"} == {
        EXPECTED["threads"]["Not sent yet"]["thread"]["id"]
    }
    assert "description" in {row["kind"] for row in waiting}

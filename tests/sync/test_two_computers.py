import asyncio
import os
import random
import time
from unittest import mock

import httpx
import pytest

from inglenook.answering.personas import Persona
from inglenook.common.errors import InglenookError
from inglenook.composer.snapshot import Effort, Scope, Snapshot
from inglenook.documents.stored import text_of
from inglenook.store.blobs import Rendition
from inglenook.store.contents import content_of
from inglenook.store.records import ChatOptions, Thread
from inglenook.sync import client, sending
from inglenook.sync.server.store import ServerStore
from tests.support import INPUTS, until
from tests.support.chats import ask, branch, seed, start
from tests.support.ollama.scripted import held
from tests.sync.simulation import contents

_TABLES = ("users", "records", "chunks", "snapshots")


async def sync(*computers):
    for computer in computers:
        assert (await computer.sync.now()).trouble == ""


def on_server(database):
    with database.transaction() as run:
        return str([run(f"SELECT * FROM inglenook_{t}") for t in _TABLES])


async def test_everything_travels_and_the_server_sees_none_of_it(computer, database):
    desk = await computer("desk", passphrase=None)
    space, thread = desk.spaces.add("zebra space"), Thread()
    big = b"zebra file " + os.urandom(2_500_000).hex().encode()
    file = await desk.attachments.add_data(thread.id, "zebra.txt", big)
    await ask(desk, thread, "zebra question", file)
    desk.spaces.move(thread.id, space.id)
    desk.save_persona(Persona("zebra", "zebra prompt"))
    desk.scopes.change(
        Scope.of(desk.threads.thread(thread.id)), Snapshot(effort=Effort.MAX), model_chosen=True
    )
    assert (await desk.sync.now()).address == ""
    desk, laptop = await computer("desk"), await computer("laptop")
    await sync(desk, laptop)
    assert contents(laptop) == contents(desk)
    assert content_of(laptop.threads.disk.blobs, file, Rendition.ORIGINAL) == big
    assert branch(laptop, thread) == branch(desk, thread)
    assert laptop.personas.get("zebra").system == "zebra prompt"
    assert laptop.threads.open(thread).snapshot.effort is Effort.MAX
    assert not any(word in on_server(database) for word in ("zebra", thread.id, space.id))
    assert laptop.threads.disk.db.values("SELECT count(*) FROM outbox") == [0]


async def test_only_changes_travel(computer):
    desk = await computer("desk")
    thread = seed(desk, ["word " * 50] * 600)
    await sync(desk, desk)
    desk.editor.rename(thread.id, "New name")
    with mock.patch.object(
        httpx.AsyncClient, "request", autospec=True, side_effect=httpx.AsyncClient.request
    ) as spy:
        await sync(desk)
    assert [len(call.kwargs["json"]) for call in spy.call_args_list if "json" in call.kwargs] == [1]


async def test_continuing_offline_gives_two_branches_and_a_rename_holds_too(computer):
    desk, laptop = await computer("desk"), await computer("laptop")
    thread = seed(desk, ["Q", "A"])
    await sync(desk, laptop)
    desk.editor.rename(thread.id, "Renamed")
    for engine in (desk, laptop):
        seed(engine, [f"From the {engine.home.root.name}", "Reply"], thread)
    await sync(desk, laptop, desk)
    assert contents(desk) == contents(laptop)
    opened = desk.threads.open(thread)
    assert (len(opened.entries[2].siblings), opened.thread.title) == (2, "Renamed")


async def test_a_deletion_stays_and_is_erased_on_the_server(computer, database):
    desk, laptop = await computer("desk"), await computer("laptop")
    thread = Thread()
    await ask(
        desk, thread, "Hello", await desk.attachments.add_data(thread.id, "a", b"word " * 5000)
    )
    await sync(desk, laptop)
    before = len(on_server(database))
    await desk.trash.erase(thread.id)
    laptop.editor.change(thread.id, pinned=True)
    await sync(desk, laptop, desk, third := await computer("third"))
    assert [contents(engine)["messages"] for engine in (desk, laptop, third)] == [[], [], []]
    assert len(on_server(database)) < before - 50_000
    assert list(laptop.home.attachments.iterdir()) == []


async def test_a_corrected_transcript_and_a_running_answer_arrive_when_they_are_ready(
    computer, ollama
):
    desk, laptop = await computer("desk"), await computer("laptop")
    recording = await desk.attachments.add_file((thread := Thread()).id, INPUTS / "memo.mp3")
    desk.transcriber.correct(desk.threads.disk.blobs, recording, "First")
    ollama.replies.append(reply := held("Half"))
    answering = start(desk, thread, "What?", recording)
    await sync(desk, laptop)
    assert contents(laptop)["messages"] == []
    reply.gate.set()
    await answering
    await sync(desk, laptop)
    laptop.transcriber.correct(laptop.threads.disk.blobs, recording, "Second")
    await sync(laptop, desk)
    assert (branch(laptop, thread)[1].content, text_of(desk.threads.disk.blobs, recording)) == (
        "Half",
        "Second",
    )


async def test_a_persona_edited_on_both_keeps_both_and_a_deleted_one_goes(computer):
    desk, laptop = await computer("desk"), await computer("laptop")
    for name in ("chef", "poet"):
        desk.save_persona(Persona(name, "First"))
    await sync(desk, laptop)
    desk.remove_persona("poet")
    for engine in (desk, laptop):
        engine.save_persona(Persona("chef", engine.home.root.name))
    await sync(desk, laptop, desk)
    for engine in (desk, laptop):
        assert sorted(p.system for p in engine.personas.all() if p.own) == ["desk", "laptop"]


async def test_a_wrong_passphrase_is_told_as_such_and_damages_nothing(
    computer, server, token, database
):
    seed(desk := await computer("desk"), ["Q", "A"])
    await sync(desk)
    before, laptop = on_server(database), await computer("laptop", passphrase=None)
    with pytest.raises(InglenookError, match="not the passphrase"):
        await laptop.sync.connect(server.url, token, "wrong horse")
    assert (on_server(database), laptop.sync.status.address) == (before, "")
    await laptop.sync.connect(server.url, token, "correct horse")
    await sync(laptop)
    assert contents(laptop) == contents(desk)


async def test_an_altered_record_is_refused(computer, database, token):
    seed(desk := await computer("desk"), ["Q", "A"])
    await sync(desk)
    user = ServerStore(database).user_of(token)
    with database.transaction() as run:
        (body,) = run("SELECT body FROM inglenook_records WHERE owner = ?", user)[0]
        run("UPDATE inglenook_records SET body = ? WHERE owner = ?", body, user)
    laptop = await computer("laptop")
    assert "damaged or altered" in (await laptop.sync.now()).trouble
    assert contents(laptop)["threads"] == []


async def test_it_runs_by_itself_after_a_change_until_the_token_is_revoked(
    computer, database, token, monkeypatch
):
    monkeypatch.setattr(client, "QUIET_SECONDS", 0.05)
    desk, store = await computer("desk"), ServerStore(database)
    desk.sync.start()
    await until(lambda: desk.sync.status.synced_at)
    desk.scopes.change(Scope.of(Thread()), Snapshot(speech=True), model_chosen=False)
    await until(lambda: len(store.records(store.user_of(token), 0)["records"]) == 2)
    store.revoke(token)
    seed(desk, ["Q", "A"])
    await until(lambda: desk.sync.status.halted)
    assert "token" in desk.sync.status.trouble
    desk.sync.soon(0)
    await asyncio.sleep(0.1)
    assert not desk.sync.status.working


@pytest.mark.parametrize("number", range(3))
async def test_whatever_happens_both_end_alike_with_every_message(
    computer, server, number, monkeypatch
):
    monkeypatch.setattr(sending, "BATCH_ROWS", 3)  # so that a push is many requests
    rng, request, clock = random.Random(number), httpx.AsyncClient.request, time.time
    computers = {await computer("desk"): -3600, await computer("laptop"): 86_400}
    written, deleted, kills = set(), set(), [1, 1]

    async def unreliable(http, method, path, **details):
        luck = rng.random()
        if luck < 0.08:
            raise httpx.ConnectError("dropped on the way there")
        sending = asyncio.ensure_future(request(http, method, path, **details))
        if kills and (method, path) == ("POST", "records"):
            await asyncio.sleep(rng.random() / 200)
            server.kill()
            server.start()
            kills.pop()
        response = await sending
        if luck > 0.9:
            raise httpx.ReadError("dropped on the way back")
        return response

    for step in range(90):
        engine, skew = rng.choice(list(computers.items()))
        store = engine.threads.disk
        threads = [
            store.threads.get(key)
            for key in store.db.values("SELECT id FROM threads ORDER BY rowid")
        ]
        thread, spaces = rng.choice(threads or [None]), store.spaces.all()
        with mock.patch("time.time", lambda skew=skew: clock() + skew):
            match rng.choice("nnwwwrmcdsxyyyyy") if thread else "n":
                case "n" | "w" as which:
                    thread = seed(
                        engine, [f"Q{step}", f"A{step}"], thread if which == "w" else None
                    )
                    written |= {f"Q{step}", f"A{step}"}
                case "r":
                    engine.editor.rename(thread.id, f"Title {step}")
                case "m":
                    engine.spaces.move(thread.id, rng.choice([None, *(s.id for s in spaces)]))
                case "c":
                    engine.scopes.change(
                        Scope.of(thread),
                        Snapshot(effort=rng.choice(list(Effort))),
                        model_chosen=True,
                    )
                case "d":
                    written -= {message.content for message in store.messages.tree(thread.id)}
                    await engine.trash.erase(thread.id)
                    deleted.add(thread.id)
                case "s":
                    engine.spaces.add(f"Space {step}")
                case "x" if spaces:
                    engine.spaces.remove(rng.choice(spaces).id)
                case "y":
                    with mock.patch.object(httpx.AsyncClient, "request", unreliable):
                        await engine.sync.now()
    desk, laptop = computers
    await sync(desk, laptop, desk, laptop)
    assert contents(desk) == contents(laptop)
    assert {message["content"] for message in contents(desk)["messages"]} >= written
    assert not deleted & {thread["id"] for thread in contents(desk)["threads"]}
    assert len(kills) < 2


async def test_a_chats_own_settings_travel(computer):
    desk, laptop = await computer("desk"), await computer("laptop")
    thread = seed(desk, ["Q", "A"])
    await sync(desk, laptop)
    desk.editor.change(thread.id, options=(options := ChatOptions("Be brief.", 0.5)))
    await sync(desk, laptop)
    assert laptop.threads.thread(thread.id).options == options


async def test_memories_and_forgetting_travel(computer, database):
    desk, laptop = await computer("desk"), await computer("laptop")
    await ask(desk, thread := Thread(), "My pet is a zebra.")
    desk.memories.remember("I like tea.", None)
    desk.memories.set_about_me("I am Sam.")
    await sync(desk, laptop)
    context = (await ask(laptop, Thread(), "What is my pet?")).context
    assert "zebra" in context and "I am Sam." in context and "zebra" not in on_server(database)
    await laptop.memories.forget_message(branch(laptop, thread)[0].id)
    await sync(laptop, desk)
    assert [memory.text for memory in desk.memories.newest(9, "")] == ["I like tea."]
    await desk.memories.forget_all()
    await sync(desk, laptop, late := await computer("late"))
    assert laptop.memories.newest(9, "") == late.memories.newest(9, "") == []


async def test_a_spaces_dropped_files_and_instructions_travel_and_its_folders_do_not(
    computer, tmp_path
):
    desk, laptop = await computer("desk"), await computer("laptop")
    (folder := tmp_path / "followed").mkdir()
    (folder / "rent.txt").write_text("The rent is 900.")
    (dropped := tmp_path / "pets.txt").write_text(
        f"The cat is called Mruczek. {os.urandom(9).hex()}"
    )
    space = desk.spaces.add("Flat")
    await desk.space_documents.add(space.id, [dropped, folder])
    await ask(desk, Thread(space_id=space.id), "The rent?")
    await sync(desk, laptop)
    desk.spaces.rename(space.id, "Home")
    laptop.spaces.set_instructions(space.id, "Be brief.")
    await sync(desk, laptop, desk)
    assert desk.spaces.named("Home").instructions == "Be brief."
    (file,) = laptop.threads.disk.space_files.in_space(space.id)
    assert "Mruczek" in (await ask(laptop, Thread(space_id=space.id), "The cat?")).context
    laptop.space_documents.remove([file])
    await sync(laptop, desk)
    assert [each.name for each in desk.threads.disk.space_files.in_space(space.id)] == [
        "followed/rent.txt"
    ]
    assert not desk.threads.disk.blobs.has(file.digest, Rendition.TEXT)


async def test_deleting_a_message_undoing_that_and_archiving_travel(computer):
    desk, laptop = await computer("desk"), await computer("laptop")
    file = await desk.attachments.add_data((thread := Thread()).id, "n.txt", b"note")
    await ask(desk, thread, "A", file)
    await sync(desk, laptop)
    deleted = await desk.messages.delete(branch(desk, thread)[0])
    desk.editor.archive([thread.id], True)
    await sync(desk, laptop)
    assert [(m.content, m.attachments) for m in branch(laptop, thread)] == [("", ())] * 2
    assert laptop.threads.thread(thread.id).archived
    desk.messages.restore(deleted)
    await sync(desk, laptop)
    assert branch(laptop, thread) == branch(desk, thread) == list(deleted.messages)

"""A chat that is deleted on one computer, and written in on another."""

import pytest

from inglenook.common.paths import Home
from inglenook.common.progress import unwatched
from inglenook.composer.snapshot import Effort, Scope, Snapshot
from inglenook.documents.stored import text_of
from inglenook.engine import Engine
from inglenook.store.records import Draft, Origin, Thread
from inglenook.sync.sending import Sender
from inglenook.transfer.restore import restore
from tests.support import INPUTS, exports
from tests.support.chats import branch, correct, seed, start
from tests.support.ollama.scripted import held
from tests.sync.simulation import contents
from tests.sync.test_two_computers import sync

pytestmark = pytest.mark.parametrize("place", ["SQLite"], indirect=True)


@pytest.fixture
async def pair(computer):
    desk, laptop = await computer("desk"), await computer("laptop")
    thread = seed(desk, ["Q", "A"])
    await sync(desk, laptop)
    return desk, laptop, thread


def chats(engine):
    return engine.threads.disk.threads.latest(-1)


def kept(engine):
    (thread,) = chats(engine)
    assert thread.origin is Origin.KEPT
    return thread


def said(engine):
    return [message.content for message in branch(engine, kept(engine))]


async def attach(engine, thread, text):
    file = await engine.attachments.add_data(thread.id, "a.txt", f"{text} file".encode())
    leaf_id = engine.threads.latest(thread).leaf_id
    engine.editor.append(thread, [Draft(text, (file,)).as_question(thread.id, leaf_id)])
    return file


@pytest.mark.parametrize("first", ["deleter", "writer"])
async def test_it_is_kept_whole_as_a_new_chat(computer, pair, first):
    desk, laptop, thread = pair
    space, early = desk.spaces.add("Garden"), await attach(desk, thread, "Early")
    desk.spaces.move(thread.id, space.id)
    scope = Scope.of(desk.threads.thread(thread.id))
    desk.scopes.change(scope, Snapshot(effort=Effort.MAX), model_chosen=True)
    desk.scopes.change(Scope.of(Thread(space_id=space.id)), Snapshot(), model_chosen=True)
    desk.memories.remember("I like tea.", thread.id)
    await sync(desk, laptop)
    await desk.trash.erase(thread.id)
    late = await attach(laptop, thread, "Late")
    await sync(*((desk, laptop) if first == "deleter" else (laptop, desk)))
    # Whichever synced last has kept it, so the other need never come back.
    await sync(third := await computer("third"))
    assert said(third) == ["Q", "A", "Early", "Late"]
    await sync(desk, laptop, desk, third)
    for engine in (desk, laptop, third):
        assert contents(engine) == contents(third)
        new = kept(engine)
        assert (new.id != thread.id, new.title, new.space_id) == (True, "Q", space.id)
        assert engine.threads.open(new).snapshot.effort is Effort.MAX
        assert [memory.thread_id for memory in engine.memories.newest(9, "")] == [new.id]
        texts = [text_of(engine.threads.disk.blobs, file) for file in (early, late)]
        assert texts == ["Early file", "Late file"]


async def test_two_writers_end_in_one_chat_and_a_late_one_undoes_nothing(computer, pair):
    desk, laptop, thread = pair
    await sync(third := await computer("third"))
    await desk.trash.erase(thread.id)
    for engine in (laptop, third):
        seed(engine, [engine.home.root.name], thread)
    await sync(desk, laptop)
    laptop.editor.rename(kept(laptop).id, "Renamed")
    await correct(laptop, branch(laptop, kept(laptop))[1], "Better")
    await sync(laptop, third, laptop, desk)
    assert contents(desk) == contents(laptop) == contents(third)
    tree = desk.threads.disk.messages.tree(kept(desk).id)
    assert {message.content for message in tree} == {"Q", "Better", "laptop", "third"}
    assert kept(desk).title == "Renamed"


@pytest.mark.parametrize("writes", [False, True])
async def test_the_new_chat_can_be_deleted_in_its_turn(computer, pair, writes):
    desk, laptop, thread = pair
    seed(laptop, ["Late"], thread)
    await sync(laptop, third := await computer("third"))
    await desk.trash.erase(thread.id)
    await sync(desk)
    await desk.trash.erase(kept(desk).id)
    if writes:
        seed(third, ["Later still"], thread)
    await sync(desk, laptop, third, desk, laptop)
    for engine in (desk, laptop, third):
        assert said(engine) == ["Q", "A", "Late", "Later still"] if writes else not chats(engine)


@pytest.mark.parametrize("first", ["deleter", "writer"])
@pytest.mark.parametrize("what", ["edit", "transcript", "memory"])
async def test_other_words_than_a_new_message_count_too(pair, what, first):
    desk, laptop, thread = pair
    memo = await desk.attachments.add_file(thread.id, INPUTS / "memo.mp3")
    desk.transcriber.correct(desk.threads.disk.blobs, memo, "Heard")
    desk.editor.append(thread, [Draft("Hear", (memo,)).as_question(thread.id, thread.leaf_id)])
    await sync(desk, laptop)
    await desk.trash.erase(thread.id)
    match what:
        case "edit":
            await correct(laptop, branch(laptop, thread)[1], "Mine")
        case "transcript":
            laptop.attachments.correct_transcript(thread.id, memo, "Mine")
        case _:
            laptop.memories.remember("Mine", thread.id)
    await sync(*((desk, laptop) if first == "deleter" else (laptop, desk)) * 2)
    for engine in (desk, laptop):
        memories = [memory.text for memory in engine.memories.newest(9, "")]
        assert "Mine" in [*said(engine), *memories, text_of(engine.threads.disk.blobs, memo)]


async def test_an_unsent_draft_is_kept_with_it(pair):
    desk, laptop, thread = pair
    await desk.trash.erase(thread.id)
    laptop.drafts.save(thread, Draft("Half a thought"))
    await sync(desk, laptop)
    assert laptop.drafts.get(kept(laptop)) == Draft("Half a thought")


async def test_an_answer_that_is_being_written_is_finished_first(pair, ollama):
    desk, laptop, thread = pair
    ollama.replies.append(reply := held("Whole"))
    answering = start(laptop, thread, "Late")
    await desk.trash.erase(thread.id)
    await sync(desk, laptop)
    reply.gate.set()
    await answering
    await sync(laptop, desk)
    assert said(desk) == ["Q", "A", "Late", "Whole"]


async def test_what_comes_while_it_is_in_the_trash_was_not_seen(pair):
    desk, laptop, thread = pair
    await desk.trash.put(thread.id)
    seed(laptop, ["Late"], thread)
    await sync(laptop, desk)
    await desk.trash.close()
    await sync(desk)
    assert said(desk) == ["Q", "A", "Late"]


async def test_what_comes_just_ahead_of_the_deletion_is_not_erased(pair, monkeypatch):
    async def overtaken(sender):
        monkeypatch.setattr(Sender, "push", push)
        await sync(laptop)
        await push(sender)

    (desk, laptop, thread), push = pair, Sender.push
    await desk.trash.erase(thread.id)
    seed(laptop, ["Late"], thread)
    monkeypatch.setattr(Sender, "push", overtaken)
    await sync(desk)
    assert said(desk) == ["Q", "A", "Late"]


@pytest.mark.parametrize("first", ["deleter", "other"])
async def test_a_chat_that_nobody_wrote_in_stays_deleted(computer, pair, first):
    desk, laptop, thread = pair
    await correct(desk, branch(desk, thread)[1], "Edited before it was deleted")
    await sync(desk)
    await desk.messages.delete(branch(desk, thread)[0])
    await desk.trash.erase(thread.id)
    laptop.editor.rename(thread.id, "Renamed")
    laptop.editor.change(thread.id, pinned=True)
    await sync(*((desk, laptop) if first == "deleter" else (laptop, desk)) * 2)
    await sync(third := await computer("third"))
    assert chats(desk) == chats(laptop) == chats(third) == []


async def test_the_same_import_on_a_new_computer_brings_no_deleted_chat_back(computer, tmp_path):
    desk, laptop = await computer("desk"), await computer("laptop", passphrase=None)
    for engine in (desk, laptop):
        await engine.transfer.import_chats([exports.chatgpt_zip(tmp_path)])
    await sync(desk)
    await desk.trash.erase(chats(desk)[0].id)
    await sync(desk, laptop := await computer("laptop"))
    assert chats(laptop) == []


@pytest.mark.parametrize("is_continued", [False, True])
@pytest.mark.parametrize("backed_up", ["before sync was set up", "while it was on"])
async def test_a_chat_from_a_backup_is_kept_only_if_it_is_continued(
    computer, server, token, tmp_path, backed_up, is_continued
):
    laptop, path = await computer("laptop"), tmp_path / "backup.zip"
    async with Engine(Home(tmp_path / "desk")) as desk:
        thread = seed(desk, ["Q", "A"])
        await desk.transfer.back_up(path)
        await desk.sync.connect(server.url, token, "correct horse")
        await sync(desk)
        if backed_up == "while it was on":
            await desk.transfer.back_up(path)
        await desk.trash.erase(thread.id)
        await sync(desk, laptop)
    restore(new := Home(tmp_path / "new"), path, unwatched)
    async with Engine(new) as restored:
        if is_continued:
            seed(restored, ["Late"], thread)
        await restored.sync.connect(server.url, token, "correct horse")
        await sync(restored, laptop)
        for engine in (restored, laptop):
            assert said(engine) == ["Q", "A", "Late"] if is_continued else not chats(engine)

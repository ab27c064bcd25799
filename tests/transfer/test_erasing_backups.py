"""What is deleted leaves every automatic backup, and nothing else does."""

import sqlite3
import zipfile
from contextlib import closing

import pytest

from inglenook.common.errors import DiskFullError, InglenookError
from inglenook.common.progress import unwatched
from inglenook.engine import Engine
from inglenook.store import backups
from inglenook.store.records import Description, Draft, Thread
from inglenook.transfer import erasing_backups
from inglenook.transfer.backup import describe, write_backup
from inglenook.transfer.restore import recover, restore
from tests.support import INPUTS, chats
from tests.support.chats import ask, branch, seed
from tests.support.releases import EXPECTED, assert_is_whole, unpack_data


def bytes_of(path):
    if path.suffix != ".zip":
        return path.read_bytes().lower()
    with zipfile.ZipFile(path) as zipped:
        return b"".join(map(zipped.read, zipped.namelist())).lower()


def holding(home, word):
    return sorted(p.name for p in home.backups.iterdir() if word.encode() in bytes_of(p))


def dates(home):
    return {path.name: path.stat().st_mtime for path in backups.automatic(home)}


async def back_up_in_both_ways(engine):
    await engine.housekeeping.tend()
    write_backup(engine.home, engine.home.backups / "before-restoring-1.zip", unwatched)
    return sorted(dates(engine.home))


@pytest.mark.parametrize("what", ["chat", "message", "memory", "file of a Space"])
async def test_one_thing_goes_from_each_backup_and_the_rest_stays(engine, home, tmp_path, what):
    thread, disk = seed(engine, ["Kept question", "Kept answer"]), engine.threads.disk
    if what == "memory":
        engine.memories.remember("I keep a zebrafish.", None)
    elif what == "file of a Space":
        (path := tmp_path / "zebrafish.txt").write_text("A zebrafish")
        await engine.space_documents.add((space := engine.spaces.add("Pets")).id, [path])
    else:
        chat = thread if what == "message" else Thread()
        note = await engine.attachments.add_data(chat.id, "n.txt", b"A zebrafish file")
        picture = await engine.attachments.add_file(chat.id, INPUTS / "plain.png")
        question = Draft("I keep a zebrafish.", (note, picture))
        parent_id = engine.threads.latest(chat).leaf_id
        engine.editor.append(chat, [asked := question.as_question(chat.id, parent_id)])
        await chats.learn(engine, asked)
        disk.threads.describe(chat.id, Description("plain.png", picture.digest, "A zebrafish"))
        disk.drafts.put(asked.edit_key, Draft("I keep a zebrafish too."))
        later = seed(engine, ["Later"], chat).leaf_id
        disk.messages.set_summary(later, "They keep a zebrafish.")
    names, before = await back_up_in_both_ways(engine), dates(home)
    assert holding(home, "zebrafish") == names

    match what:
        case "chat":
            await engine.trash.erase(chat.id)
        case "message":
            await engine.messages.delete(asked)
            await engine.messages.close()
        case "memory":
            await engine.memories.forget(*engine.memories.newest(1, ""))
        case _:
            engine.space_documents.remove(disk.space_files.in_space(space.id))
            await engine.space_documents.close()
    await engine.housekeeping.tend()
    assert (holding(home, "zebrafish"), holding(home, "kept answer")) == ([], names)
    assert dates(home) == before
    with zipfile.ZipFile(home.backups / names[0]) as zipped:
        assert not [name for name in zipped.namelist() if name.startswith("attachments/")]
    assert describe(home.backups / names[0]).chats == backups.latest(home).chats == 1


async def test_a_backup_keeps_what_is_only_there_and_still_restores(ollama, home, tmp_path):
    async with Engine(home) as engine:
        secret = seed(engine, ["My zebrafish is ill"])
        await engine.transfer.back_up(early := tmp_path / "early.zip")
        file = await engine.attachments.add_data((later := Thread()).id, "a.txt", b"Walnuts")
        await ask(engine, later, "Only there", file)
    replaced = restore(home, early, unwatched).replaced
    async with Engine(home) as engine:
        await engine.trash.erase(secret.id)
    assert holding(home, "zebrafish") == []
    assert b"zebrafish" in bytes_of(early)  # the user's own is never touched
    for path in home.attachments.iterdir():
        path.unlink()
    restore(home, replaced, unwatched)
    async with Engine(home) as engine:
        assert [thread.id for thread in engine.threads.disk.threads.latest(-1)] == [later.id]
        assert await engine.attachments.text(later.id, file) == "Walnuts"


async def test_a_message_that_is_brought_back_never_left_the_backups(engine, home):
    thread = seed(engine, ["Hello", "A zebrafish"])
    names = await back_up_in_both_ways(engine)
    deleted = await engine.messages.delete(branch(engine, thread)[1])
    await engine.housekeeping.tend()
    engine.messages.restore(deleted)
    await engine.housekeeping.tend()
    assert holding(home, "zebrafish") == names


async def test_a_title_that_is_a_deleted_questions_words_goes_with_it(engine, home):
    thread = seed(engine, ["My zebrafish", "Yes?", "Kept"])
    names = await back_up_in_both_ways(engine)
    engine.editor.rename(thread.id, "Another name")
    await engine.messages.delete(branch(engine, thread)[0])
    await engine.messages.close()
    await engine.housekeeping.tend()
    assert (holding(home, "zebrafish"), holding(home, "kept")) == ([], names)


async def test_a_copy_in_format_1_forgets_too_and_keeps_its_schema(ollama, home):
    def schema():
        with closing(sqlite3.connect(copy)) as db:
            return sorted(db.execute("SELECT name, sql FROM sqlite_master"), key=str)

    unpack_data(home)
    chats = EXPECTED["threads"]
    async with Engine(home) as engine:
        (copy,) = home.backups.glob("chats-*.db")
        before, disk = schema(), engine.threads.disk
        words = ["erdachse", "walnuts", "ginger"]
        assert all(copy.name in holding(home, word) for word in words)
        await engine.trash.erase(chats["See"]["thread"]["id"])
        await engine.memories.forget(*engine.memories.newest(9, "walnuts"))
        tree = disk.messages.tree(chats["Branches"]["thread"]["id"])
        await engine.messages.delete(next(each for each in tree if "Erdachse" in each.content))
    assert {word: holding(home, word) for word in words} == {word: [] for word in words}
    assert schema() == before
    recover(home, backups.Backup(copy, 0, 0), unwatched)
    async with Engine(home) as engine:
        for title in chats.keys() - {"See", "Branches"}:
            assert_is_whole(engine, chats[title])


async def test_an_erasure_that_is_cut_short_harms_no_backup_and_is_finished_later(
    ollama, home, monkeypatch
):
    def fail(*_):
        raise DiskFullError

    async with Engine(home) as engine:
        seed(engine, ["Kept"])
        secret = seed(engine, ["My zebrafish is ill"])
        names = await back_up_in_both_ways(engine)
        before = [bytes_of(home.backups / name) for name in names]
        monkeypatch.setattr(erasing_backups, "when_free", fail)
        await engine.trash.erase(secret.id)
        with pytest.raises(InglenookError, match=r"automatic backup\. The disk is full"):
            await engine.housekeeping.tend()
    monkeypatch.setattr(erasing_backups, "when_free", lambda work: work())
    async with Engine(home):  # as a short command does, which leaves that work alone
        pass
    assert [*map(bytes_of, sorted(home.backups.iterdir()))] == before
    async with Engine(home) as engine:
        await engine.housekeeping.tend()
    assert (holding(home, "zebrafish"), holding(home, "kept")) == ([], names)


async def test_a_damaged_backup_is_left_as_it_is_and_holds_up_no_other(engine, home):
    secret = seed(engine, ["My zebrafish is ill"])
    await back_up_in_both_ways(engine)
    damaged = [home.backups / name for name in ("before-restoring-2.zip", "daily-2.db")]
    for path in damaged:
        path.write_bytes(b"rubbish" * 100)
    await engine.trash.erase(secret.id)
    await engine.housekeeping.tend()
    for path in damaged:
        assert path.read_bytes() == b"rubbish" * 100
        path.unlink()
    assert holding(home, "zebrafish") == []

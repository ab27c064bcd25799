import os
import sqlite3
import zipfile
from contextlib import closing

import pytest

from inglenook.answering.personas import Persona
from inglenook.common.errors import InglenookError
from inglenook.common.paths import Home
from inglenook.common.progress import unwatched
from inglenook.engine import Engine
from inglenook.store import backups
from inglenook.store.database import DamagedError
from inglenook.store.records import Draft, Thread
from inglenook.transfer.backup import MANIFEST, describe
from inglenook.transfer.restore import recover, restore
from tests.support import INPUTS, exports, files_holding
from tests.support.chats import ask, seed


def everything_in(home):
    with closing(sqlite3.connect(home.database)) as db:
        dump = list(db.iterdump())
    files = [home.settings, *home.personas.glob("*"), *home.attachments.glob("*")]
    return dump, {path.relative_to(home.root): path.read_bytes() for path in files}


async def titles_in(home):
    async with Engine(home) as engine:
        return sorted(thread.title for thread in engine.threads.disk.threads.latest(-1))


@pytest.fixture
async def backup(ollama, home, tmp_path):
    """Of a data folder with something of every kind in it."""
    async with Engine(home) as engine:
        await engine.transfer.import_chats([exports.chatgpt_zip(tmp_path)])
        thread = Thread(space_id=engine.spaces.add("Garden").id)
        await ask(engine, thread, "My dog is called Biscuit.", memory=True)
        engine.editor.rename(thread.id, "Dog")
        memo = await engine.attachments.add_file(thread.id, INPUTS / "memo.mp3")
        engine.drafts.save(thread, Draft("Unsent", (memo,)))
        engine.save_persona(Persona("Pirate", "Arr."))
        await engine.change_settings({"theme": "dark"})
    async with Engine(home) as engine:
        await engine.transfer.back_up(tmp_path / "backup.zip")
        return tmp_path / "backup.zip", everything_in(home)


async def test_a_backup_restores_exactly_and_what_it_replaced_can_be_had_back(backup, tmp_path):
    path, as_it_was = backup
    other = Home(tmp_path / "other")
    async with Engine(other) as engine:
        engine.editor.rename(seed(engine, ["Hello"]).id, "Other")
        engine.save_persona(Persona("Poet", "Rhyme."))
    restored = restore(other, path, unwatched)
    assert (everything_in(other), restored.backup.chats) == (as_it_was, 2)
    restore(other, restored.replaced, unwatched)
    assert await titles_in(other) == ["Other"]
    assert [file.stem for file in other.personas.iterdir()] == ["Poet"]


@pytest.mark.parametrize("harm", ["cut", "flipped", "database", "newer", "other"])
async def test_a_bad_backup_changes_nothing(backup, home, harm):
    path, before = backup[0], everything_in(home)
    data = path.read_bytes()
    with zipfile.ZipFile(path) as zipped:
        members = {name: zipped.read(name) for name in zipped.namelist()}
    match harm:
        case "cut":
            path.write_bytes(data[: len(data) // 2])
        case "flipped":
            path.write_bytes(data.replace(exports.PICTURE[100:120], bytes(20)))
        case "database":
            exports.write_zip(path, members | {"chats.db": b"rubbish" * 500})
        case "newer":
            exports.write_zip(path, members | {MANIFEST: {"format": 2}})
        case "other":
            exports.write_zip(path, {"holiday.png": exports.PICTURE})
    with pytest.raises(InglenookError, match=r"damaged|newer|not a backup"):
        restore(home, path, unwatched)
    assert everything_in(home) == before


async def test_no_name_in_a_backup_leads_outside_the_data_folder(backup, home, tmp_path):
    with zipfile.ZipFile(backup[0], "a") as zipped:
        for name in ("../stray", "personas/../../stray", "ollama/bin/ollama"):
            zipped.writestr(name, "stray words")
    restore(home, backup[0], unwatched)
    assert files_holding(tmp_path, "stray words") == [backup[0]]


async def test_backing_up_replaces_a_backup_and_nothing_else(engine, tmp_path):
    for _ in range(2):
        await engine.transfer.back_up(tmp_path / "b.zip")
    assert describe(tmp_path / "b.zip").chats == 0
    photos = exports.write_zip(tmp_path / "photos.zip", {"holiday.png": exports.PICTURE})
    before = photos.read_bytes()
    with pytest.raises(InglenookError, match="is no backup"):
        await engine.transfer.back_up(photos)
    assert photos.read_bytes() == before


@pytest.mark.parametrize("remains", [b"not a database" * 100, b""], ids=["rubbish", "emptied"])
async def test_a_damaged_database_is_set_aside_and_the_latest_sound_backup_taken(
    backup, home, remains
):
    async with Engine(home) as engine:
        await engine.housekeeping.tend()
    (home.backups / "daily-later.db").write_bytes(b"also damaged" * 100)
    home.database.write_bytes(remains)
    with pytest.raises(DamagedError):
        Engine(home)
    restored = recover(home, backups.latest(home), unwatched)
    assert (restored.replaced / "chats.db").read_bytes() == remains
    assert await titles_in(home) == ["Dog", "Harbour trip"]


async def test_daily_backups_are_few_and_each_forgets_what_is_deleted(engine, home):
    seed(engine, ["Kept"])
    secret = seed(engine, ["My zebrafish is ill"])
    for day in range(5):
        await engine.housekeeping.tend()
        await engine.housekeeping.tend()
        (made,) = home.backups.glob("daily-2*")
        os.utime(made, (day, day))
        made.rename(home.backups / f"daily-0{day}.db")
    assert len(list(home.backups.iterdir())) == backups.KEPT
    assert len(files_holding(home.backups, "zebrafish")) == backups.KEPT
    await engine.trash.erase(secret.id)
    await engine.housekeeping.tend()
    assert (files_holding(home.root, "zebrafish"), backups.latest(home).chats) == ([], 1)
    assert len(files_holding(home.backups, "Kept")) == backups.KEPT

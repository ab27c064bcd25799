"""What release 6f3289a stored and synced, and its app and server beside today's."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from contextlib import closing
from unittest import mock

import pytest

from inglenook.composer.snapshot import Effort
from inglenook.engine import Engine
from inglenook.media.stored import LockedError
from inglenook.paths import Home
from inglenook.store import secrets
from inglenook.store.records import Origin
from inglenook.sync import cipher
from inglenook.sync.server_database import ServerDatabase
from tests.support import files_holding
from tests.support.chats import branch, seed
from tests.support.releases import FORMAT_2, plain, unpack_code, unpack_data
from tests.support.servers import Served, inglenook

PASSPHRASE = "correct horse"
EXPECTED = json.loads((FORMAT_2 / "expected.json").read_bytes())


@pytest.fixture(autouse=True)
def _real_passphrase_cost(keyring, monkeypatch, cost=cipher.SCRYPT_COST):
    monkeypatch.setattr(cipher, "SCRYPT_COST", cost)


@pytest.fixture(scope="module")
def old_code(tmp_path_factory):
    return unpack_code(tmp_path_factory.mktemp("released"), FORMAT_2)


@pytest.fixture
def place(tmp_path):
    (folder := tmp_path / "server").mkdir()
    return shutil.copy(FORMAT_2 / "sync-server.db", folder)


@pytest.fixture
def server(place):
    with closing(Served("sync-server", "--database", place)) as served:
        yield served


@pytest.fixture
async def desk(ollama, home):
    unpack_data(home, FORMAT_2)
    async with Engine(home) as engine:
        yield engine


def token_for(place, user):
    return inglenook("sync-server", "--database", place, "--issue", user).stdout.strip()


def chats(engine):
    return {thread.title: thread for thread in engine.threads.disk.threads.latest(-1)}


async def test_its_data_folder_opens_whole(desk):
    assert chats(desk).keys() == EXPECTED.keys()
    for title, thread in chats(desk).items():
        assert plain(thread) == EXPECTED[title]["thread"] | {"origin": ""}
        messages = desk.threads.disk.messages.tree(thread.id)
        assert list(map(plain, messages)) == EXPECTED[title]["messages"]
    assert desk.threads.open(chats(desk)["Plain"]).snapshot.effort is Effort.MAX


async def test_what_it_left_in_the_backup_from_before_a_restore_goes(desk, home):
    await desk.housekeeping.tend()
    with zipfile.ZipFile(next(home.backups.glob("*.zip"))) as zipped:
        (locked,) = branch(desk, chats(desk)["Locked"])[2].attachments
        files = [name for name in zipped.namelist() if name.startswith("attachments/")]
        assert files == [f"attachments/{locked.digest}"]
        assert b"note.txt" not in zipped.read("chats.db")
        assert b"I like tea." in zipped.read("chats.db")


@pytest.mark.parametrize("first", ["the updated computer", "a new computer"])
async def test_what_it_left_on_a_server_arrives_or_goes(desk, server, place, tmp_path, first):
    async with Engine(Home(tmp_path / "new")) as new:
        both = (desk, new) if "updated" in first else (new, desk)
        for computer in both:
            await computer.sync.connect(server.url, token_for(place, "ada"), PASSPHRASE)
        for computer in both * 2:
            assert not (await computer.sync.now()).trouble
        for computer in both:
            held = chats(computer)
            assert held.keys() == EXPECTED.keys() - {"Gone"}
            assert [title for title in held if held[title].origin is Origin.KEPT] == ["Contested"]
            assert branch(computer, held["Contested"])[2].content == "Written later"
            assert computer.threads.open(held["Plain"]).snapshot.effort is Effort.MAX
            assert files_holding(computer.home.attachments, "zebrafish") == []
        (locked,) = branch(new, held["Locked"])[2].attachments
        assert "1,234.50" in await desk.attachments.text(held["Locked"].id, locked)
        with pytest.raises(LockedError):
            await new.attachments.text(held["Locked"].id, locked)
    assert files_holding(tmp_path / "server", held["Plain"].id) == []
    with closing(ServerDatabase(place)) as database, database.transaction() as run:
        assert len(run("SELECT key FROM inglenook_chunks WHERE length(body) > 1")) == 1


async def test_an_upgrade_does_not_pass_for_a_change_to_a_chat(desk, server, place):
    token = token_for(place, "ada")
    async with Engine(Home(desk.home.root.with_name("laptop"))) as laptop:
        await laptop.sync.connect(server.url, token, PASSPHRASE)
        await laptop.sync.now()
        laptop.editor.rename((thread := chats(laptop)["Plain"]).id, "Renamed")
        await laptop.sync.now()
    await desk.sync.connect(server.url, token, PASSPHRASE)
    assert not (await desk.sync.now()).trouble
    assert desk.threads.thread(thread.id).title == "Renamed"


async def test_its_server_is_left_alone_until_it_is_updated(desk, old_code, place):
    with mock.patch.dict(os.environ, old_code):
        served = Served("sync-server", "--database", place)
    with closing(served):
        await desk.sync.connect(served.url, token_for(place, "ada"), PASSPHRASE)
        status = await desk.sync.now()
        assert status.halted and status.trouble.startswith("Update Inglenook on the sync server")
        assert chats(desk).keys() == EXPECTED.keys()
        served.kill()
        served.start()
        assert not (await desk.sync.now()).trouble
    assert branch(desk, chats(desk)["Contested"])[2].content == "Written later"


async def test_its_app_stops_short_of_a_deletion_and_loses_nothing_once_updated(
    engine, old_code, server, place, tmp_path
):
    old_home, token = tmp_path / "old", token_for(place, "new")

    def old(text):
        command = [sys.executable, FORMAT_2 / "computer.py", old_home, server.url, token, text]
        return json.loads(subprocess.check_output(command, env=os.environ | old_code))

    assert old("Before") == {"trouble": "", "said": ["Before"]}
    await engine.sync.connect(server.url, token, PASSPHRASE)
    await engine.sync.now()
    await engine.trash.erase(chats(engine)["Before"].id)
    seed(engine, ["New"])
    await engine.sync.now()
    assert old("Meanwhile") == {
        "trouble": "Another computer has a newer Inglenook. Update this one.",
        "said": ["Before", "Meanwhile"],
    }
    async with Engine(Home(old_home)) as updated:
        name = updated.threads.disk.db.get_state("sync")["secret"]
        secrets.write_secret(name, old_home.with_suffix(".secret").read_text())
        for computer in (updated, engine):
            assert not (await computer.sync.now()).trouble
            assert chats(computer).keys() == {"Before", "New"}
            assert branch(computer, chats(computer)["Before"])[1].content == "Meanwhile"

"""What release 6f3289a stored, backed up and synced."""

import hashlib
import json
import shutil
import zipfile
from contextlib import closing

import pytest

from inglenook.common.paths import Home
from inglenook.composer.snapshot import Effort
from inglenook.documents.stored import LockedError
from inglenook.engine import Engine
from inglenook.store.blobs import Rendition
from inglenook.store.contents import content_of
from inglenook.store.records import Origin
from inglenook.sync import cipher, rollback_check
from inglenook.sync.protocol import PROTOCOL
from inglenook.sync.server.database import ServerDatabase
from inglenook.transfer.restore import restore
from tests.support import files_holding
from tests.support.chats import ask, branch
from tests.support.ollama.model_shapes import spec
from tests.support.releases import FORMAT_2, plain, unpack_data
from tests.support.servers import Served, inglenook

PASSPHRASE = "correct horse"
EXPECTED = json.loads((FORMAT_2 / "expected.json").read_bytes())


@pytest.fixture(autouse=True)
def _real_passphrase_cost(keyring, monkeypatch, cost=cipher.SCRYPT_COST):
    monkeypatch.setattr(cipher, "SCRYPT_COST", cost)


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
    unpack_data(home, FORMAT_2, "deletions.zip")
    async with Engine(home) as engine:
        yield engine


def token_for(place, user):
    return inglenook("sync-server", "--database", place, "--issue", user).stdout.strip()


def chats(engine):
    return {thread.title: thread for thread in engine.threads.disk.threads.latest(-1)}


def as_released(message):
    fields = plain(message) | {"context": message.context}
    del fields["blocks"]
    for part in fields["parts"]:
        assert not part.pop("pictures", None)
    return fields


def assert_are_whole(engine, expected):
    assert chats(engine).keys() == expected.keys()
    for title, thread in chats(engine).items():
        then = expected[title]["thread"]
        assert plain(thread) == then | {"origin": "", "options": [*then["options"], None]}
        messages = engine.threads.disk.messages.tree(thread.id)
        then = {message["id"]: message for message in expected[title]["messages"]}
        assert {message.id: as_released(message) for message in messages} == then
        for file in (file for message in messages for file in message.attachments):
            original = content_of(engine.threads.disk.blobs, file, Rendition.ORIGINAL)
            assert hashlib.sha256(original).hexdigest() == file.digest


@pytest.mark.parametrize("kept_in", ["data folder", "backup", "sync server"])
async def test_everything_opens_whole_and_goes_on(kept_in, home, ollama, server, place):
    ollama.models = {
        "chat:8b": spec(abilities=["thinking", "tools"]),
        "eyes:4b": spec(4e9, ["vision"]),
    }
    if kept_in == "data folder":
        unpack_data(home, FORMAT_2)
    elif kept_in == "backup":
        restore(home, FORMAT_2 / "backup.zip", lambda _: None)
    async with Engine(home) as engine:
        if kept_in == "sync server":
            await engine.sync.connect(server.url, token_for(place, "bo"), PASSPHRASE)
            assert not (await engine.sync.now()).trouble
        disk, (space,) = engine.threads.disk, EXPECTED["spaces"]
        assert_are_whole(engine, EXPECTED["threads"])
        assert list(map(plain, disk.spaces.all())) == [space]
        assert [file.name for file in disk.space_files.documents(space["id"])] == ["lease.txt"]
        assert [memory.text for memory in disk.memories.newest(100)] == EXPECTED["memories"]
        assert engine.memories.about_me() == "I am a nurse."
        for title, thread in chats(engine).items():
            expected = EXPECTED["threads"][title]
            assert engine.drafts.get(thread).text == expected["draft"] * (kept_in != "sync server")
            await ask(engine, thread, "Go on", model="chat:8b", memory=False)
            assert ollama.questions[-1]["messages"][:-1] == expected["next_prompt"][:-1]


async def test_an_upgrade_sends_no_message_again(home, ollama, server, place):
    unpack_data(home, FORMAT_2)
    async with Engine(home) as engine:
        versions = "SELECT stamps FROM synced WHERE kind = 'message' ORDER BY id"
        before = engine.threads.disk.db.values(versions)
        await engine.sync.connect(server.url, token_for(place, "bo"), PASSPHRASE)
        assert not (await engine.sync.now()).trouble
        assert engine.threads.disk.db.values(versions) == before != []


async def test_a_data_folder_with_deletions_under_way_opens_whole(desk):
    assert_are_whole(desk, EXPECTED["deletions"])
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
            assert held.keys() == EXPECTED["deletions"].keys() - {"Gone"}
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
        sql = "SELECT key FROM inglenook_chunks WHERE owner = 'ada' AND length(body) > 1"
        assert len(run(sql)) == 1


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


async def test_its_server_is_left_alone_until_it_is_updated(desk, server, place, monkeypatch):
    await desk.sync.connect(server.url, token_for(place, "ada"), PASSPHRASE)
    monkeypatch.setattr(rollback_check, "PROTOCOL", PROTOCOL + 1)
    status = await desk.sync.now()
    assert status.halted and status.trouble.startswith("Update Inglenook on the sync server")
    assert_are_whole(desk, EXPECTED["deletions"])

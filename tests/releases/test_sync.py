"""Release 26d25cb's records, on a server and waiting in a data folder."""

import shutil
from contextlib import closing

import pytest

from inglenook.common.paths import Home
from inglenook.engine import Engine
from inglenook.store.records import Thread
from inglenook.sync import cipher
from tests.support.chats import branch, seed
from tests.support.releases import EXPECTED, FOLDER, assert_is_whole, unpack_data
from tests.support.servers import Served, inglenook

PASSPHRASE = "correct horse"


@pytest.fixture(autouse=True)
def _real_passphrase_cost(keyring, monkeypatch, cost=cipher.SCRYPT_COST):
    monkeypatch.setattr(cipher, "SCRYPT_COST", cost)


@pytest.fixture
def server(tmp_path):
    """With the release's records, and a token for their user."""
    place = ("sync-server", "--database", shutil.copy(FOLDER / "sync-server.db", tmp_path))
    with closing(Served(*place)) as served:
        served.token = inglenook(*place, "--issue", "ada").stdout
        yield served


async def test_a_new_computer_reads_the_releases_records(server, engine):
    await engine.sync.connect(server.url, server.token, PASSPHRASE)
    assert not (await engine.sync.now()).trouble
    sent = {k: v for k, v in EXPECTED["threads"].items() if k != "Not sent yet"}
    for expected in (*sent.values(), EXPECTED["laptop"]):
        assert_is_whole(engine, expected)
    assert engine.threads.disk.db.values("SELECT count(*) FROM inbox") == [0]


async def test_an_updated_computer_applies_and_sends_what_was_waiting(server, home, tmp_path):
    unpack_data(home)
    async with Engine(home) as desk, Engine(Home(tmp_path / "new")) as new:
        await new.sync.connect(server.url, server.token, PASSPHRASE)
        desk.threads.disk.db.set_state("sync", new.threads.disk.db.get_state("sync"))
        for computer in (desk, new):
            assert not (await computer.sync.now()).trouble
            for expected in (*EXPECTED["threads"].values(), EXPECTED["laptop"]):
                assert_is_whole(computer, expected)


async def test_a_chat_in_format_1_is_kept_whole_if_it_is_deleted_and_continued(
    server, engine, tmp_path
):
    expected = EXPECTED["threads"]["Memory"]
    async with Engine(Home(tmp_path / "laptop")) as laptop:
        for computer in (engine, laptop):
            await computer.sync.connect(server.url, server.token, PASSPHRASE)
            await computer.sync.now()
        thread = seed(laptop, ["Later", "Reply"], Thread(expected["thread"]["id"]))
        said = [(each.content, each.context) for each in branch(laptop, thread)]
        await laptop.sync.now()
    for deleted in (thread.id, EXPECTED["threads"]["See"]["thread"]["id"]):
        await engine.trash.erase(deleted)
    assert not (await engine.sync.now()).trouble
    (kept,) = (each for each in engine.threads.disk.threads.latest(-1) if each.origin)
    assert [(each.content, each.context) for each in branch(engine, kept)] == said

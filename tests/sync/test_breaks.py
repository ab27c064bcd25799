"""Sync across an absence, a restored backup and a restored server."""

import pytest

from inglenook.answering.personas import Persona
from inglenook.common.paths import Home
from inglenook.common.progress import unwatched
from inglenook.composer.snapshot import Snapshot
from inglenook.documents.stored import text_of
from inglenook.engine import Engine
from inglenook.store.records import Thread
from inglenook.sync.server.store import ServerStore
from inglenook.transfer.restore import restore
from tests.support import exports
from tests.support.chats import ask, branch, seed
from tests.sync.simulation import contents, simulate
from tests.sync.test_two_computers import sync

_TABLES = {"users": "name", **dict.fromkeys(("records", "chunks", "closed", "snapshots"), "owner")}


@pytest.fixture
def copy_server(database, token):
    """Returns a function that puts this user's rows back as they are now."""
    user = ServerStore(database).user_of(token)

    def copy():
        with database.transaction() as run:
            kept = {
                t: run(f"SELECT * FROM inglenook_{t} WHERE {c} = ?", user)
                for t, c in _TABLES.items()
            }

        def put_back():
            with database.transaction() as run:
                for table, rows in kept.items():
                    run(f"DELETE FROM inglenook_{table} WHERE {_TABLES[table]} = ?", user)
                    for row in rows:
                        run(
                            f"INSERT INTO inglenook_{table} VALUES ({','.join('?' * len(row))})",
                            *row,
                        )

        return put_back

    return copy


def titles(engine):
    return sorted(thread.title for thread in engine.threads.disk.threads.latest(-1))


@pytest.mark.parametrize("as_released", [False, True])
async def test_a_computer_that_is_set_up_again_undoes_nothing(computer, server, token, as_released):
    desk, laptop = await computer("desk"), await computer("laptop")
    thread = seed(desk, ["Q", "A"])
    await sync(desk, laptop)
    await laptop.sync.disconnect()
    if as_released:  # which kept no versions, and forgot the account
        laptop.threads.disk.db.execute("DELETE FROM synced")
        laptop.threads.disk.db.delete_state("sync")
    seed(desk, ["Later", "Reply"], thread)
    desk.editor.rename(thread.id, "Renamed")
    await sync(desk)
    await laptop.sync.connect(server.url, token, "correct horse")
    await sync(laptop, desk)
    assert contents(desk) == contents(laptop)
    assert (titles(laptop), len(branch(laptop, thread))) == (["Renamed"], 4)


async def test_what_was_done_while_disconnected_travels(computer, server, token):
    desk, laptop = await computer("desk"), await computer("laptop")
    kept, gone = seed(desk, ["Kept", "A"]), seed(desk, ["Gone", "A"])
    desk.save_persona(Persona("poet", "Rhyme."))
    await sync(desk, laptop)
    await laptop.sync.disconnect()
    laptop.editor.change(kept.id, pinned=True)
    await laptop.trash.erase(gone.id)
    desk.editor.rename(kept.id, "Renamed")
    desk.remove_persona("poet")
    await sync(desk)
    await laptop.sync.connect(server.url, token, "correct horse")
    await sync(laptop, desk)
    for engine in (desk, laptop):
        assert (titles(engine), engine.threads.thread(kept.id).pinned) == (["Renamed"], True)
        assert not any(persona.own for persona in engine.personas.all())


@pytest.mark.parametrize("first", [0, 1])
async def test_a_server_that_went_back_gets_everything_again(computer, copy_server, first):
    both = desk, laptop = await computer("desk"), await computer("laptop")
    gone = seed(desk, ["Gone", "A"])
    await sync(desk, laptop)
    put_back = copy_server()
    await desk.trash.erase(gone.id)
    file = await desk.attachments.add_data((thread := Thread(titled=True)).id, "a.txt", b"Words")
    await ask(desk, thread, "Between", file)
    await sync(desk, laptop)
    put_back()
    for name in "123":
        seed(both[first], [name, "A"])
    await sync(both[first], both[1 - first], third := await computer("third"))
    assert [titles(engine) for engine in (*both, third)] == [["1", "2", "3", "Between"]] * 3
    assert text_of(third.threads.disk.blobs, file) == "Words"


async def test_sync_goes_on_after_a_backup_is_restored(computer, server, token, tmp_path):
    desk, laptop = Engine(Home(tmp_path / "desk")), await computer("laptop")
    await desk.sync.connect(server.url, token, "correct horse")
    thread = seed(desk, ["Q", "A"])
    await desk.transfer.back_up(path := tmp_path / "backup.zip")
    desk.editor.rename(thread.id, "Renamed")
    seed(desk, ["Later", "Reply"], thread)
    await sync(desk, laptop)
    await desk.close()
    assert "Sync is on" in str(restore(desk.home, path, unwatched))
    async with Engine(desk.home) as restored:
        await sync(restored, laptop)
        assert contents(restored) == contents(laptop)
        assert (titles(restored), len(branch(restored, thread))) == (["Renamed"], 4)


@pytest.mark.parametrize("number", range(12))
async def test_whatever_breaks_three_computers_end_alike(tmp_path, number):
    await simulate(number, tmp_path)


async def test_an_imported_chat_arrives_with_its_messages_on_show(computer, tmp_path):
    desk, laptop = await computer("desk"), await computer("laptop")
    await sync(desk, laptop)
    await desk.transfer.import_chats([exports.chatgpt_zip(tmp_path)])
    await sync(desk, laptop)
    (thread,) = laptop.threads.disk.threads.latest(-1)
    assert [message.content for message in branch(laptop, thread)][-1] == "HARBOR"


async def test_a_look_at_another_version_does_not_hide_later_messages(computer):
    desk, laptop = await computer("desk"), await computer("laptop")
    question, first = branch(desk, thread := seed(desk, ["Q", "First"]))
    await desk.runner.regenerate(thread.id, question.id, Snapshot())
    await sync(desk, laptop)
    laptop.editor.switch_branch(thread.id, first.id)
    seed(desk, ["More", "Later"], thread)
    await sync(desk, laptop, desk)
    assert [branch(each, thread)[-1].content for each in (desk, laptop)] == ["Later"] * 2


async def test_a_backup_from_before_sync_brings_no_old_persona_back(
    computer, server, token, tmp_path
):
    desk, laptop = Engine(Home(tmp_path / "desk")), await computer("laptop")
    for name in ("edited", "removed"):
        desk.save_persona(Persona(name, "Old"))
    await desk.transfer.back_up(path := tmp_path / "backup.zip")
    await desk.sync.connect(server.url, token, "correct horse")
    await sync(desk, laptop)
    laptop.save_persona(Persona("edited", "New"))
    laptop.remove_persona("removed")
    await sync(laptop, desk)
    await desk.close()
    restore(desk.home, path, unwatched)
    async with Engine(desk.home) as restored:
        await sync(restored, laptop, restored)
        for engine in (restored, laptop):
            assert [(p.name, p.system) for p in engine.personas.all() if p.own] == [
                ("edited", "New")
            ]

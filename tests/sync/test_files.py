"""Files that must not be on the server or on other computers."""

import zipfile

import pytest

from inglenook.common.errors import InglenookError, PasswordError
from inglenook.common.paths import Home
from inglenook.common.progress import unwatched
from inglenook.documents.stored import text_of
from inglenook.engine import Engine
from inglenook.store.records import Draft, Thread
from inglenook.sync.remote import Remote
from inglenook.sync.server.store import ServerStore
from inglenook.transfer.restore import restore
from tests.support import INPUTS, files_holding
from tests.support.chats import ask, branch, seed, texts
from tests.support.documents import DOCUMENTS
from tests.sync.test_deleted_chats import attach
from tests.sync.test_two_computers import sync


@pytest.fixture
def chunks(database, token):
    """Counts this user's, without the markers."""
    user = ServerStore(database).user_of(token)

    def count():
        with database.transaction() as run:
            return len(
                run("SELECT 1 FROM inglenook_chunks WHERE owner = ? AND length(body) > 1", user)
            )

    return count


def stored(engine):
    return sorted(path.name for path in engine.home.attachments.glob("*"))


async def delete(engine, thread, place):
    await engine.messages.delete(branch(engine, thread)[place])
    await engine.messages.close()


async def test_a_deleted_messages_file_goes_everywhere(computer, chunks):
    desk, laptop = await computer("desk"), await computer("laptop")
    await attach(desk, thread := seed(desk, ["Q", "A"]), "Kept")
    await sync(desk, laptop)
    before = stored(desk), chunks()
    memo = await desk.attachments.add_file(thread.id, INPUTS / "memo.mp3")
    leaf_id = desk.threads.latest(thread).leaf_id
    desk.editor.append(thread, [Draft("Hear", (memo,)).as_question(thread.id, leaf_id)])
    for transcript in ("A zebra", "A zebrafish"):  # the server has both versions
        desk.attachments.correct_transcript(thread.id, memo, transcript)
        await sync(desk, laptop)
    await laptop.housekeeping.tend()
    await delete(desk, thread, 3)
    await sync(desk, laptop, third := await computer("third"), desk)
    for engine in (desk, laptop, third):
        assert (stored(engine), chunks()) == before
    await laptop.housekeeping.tend()
    assert files_holding(laptop.home.root, "zebra") == []


async def test_it_stays_for_whatever_else_has_it(computer):
    desk, laptop = await computer("desk"), await computer("laptop")
    one, other = seed(desk, ["One", "A"]), seed(desk, ["Other", "A"])
    *_, file = [await attach(desk, thread, "Same") for thread in (one, one, other)]
    await sync(desk, laptop)
    await delete(desk, other, 2)
    await delete(desk, one, 2)
    await sync(desk, laptop, third := await computer("third"))
    for engine in (desk, laptop, third):
        assert text_of(engine.threads.disk.blobs, file) == "Same file"


async def test_undo_brings_it_back_everywhere(computer, chunks):
    desk, laptop = await computer("desk"), await computer("laptop")
    file = await attach(desk, thread := Thread(), "Note")
    await sync(desk, laptop)
    deleted = await desk.messages.delete(branch(desk, thread)[0])
    await sync(desk, laptop, desk)
    assert (stored(laptop), chunks()) == ([], 0)
    desk.messages.restore(deleted)
    await sync(desk, laptop)
    assert text_of(laptop.threads.disk.blobs, file) == "Note file"


@pytest.mark.parametrize("when", ["afterwards", "while it is on its way"])
async def test_it_is_sent_again_for_a_computer_that_attached_it_meanwhile(
    computer, monkeypatch, when
):
    async def overtaken(remote, path, *arguments, **query):
        monkeypatch.setattr(Remote, "post", post)
        await sync(desk)
        return await post(remote, path, *arguments, **query)

    desk, laptop, post = await computer("desk"), await computer("laptop"), Remote.post
    await attach(desk, thread := seed(desk, ["Q", "A"]), "Note")
    await sync(desk, laptop)
    await delete(desk, thread, 2)
    file = await attach(laptop, thread, "Note")
    if when == "afterwards":
        await sync(desk)
    else:
        monkeypatch.setattr(Remote, "post", overtaken)
    await sync(laptop, laptop, desk, third := await computer("third"))
    for engine in (desk, laptop, third):
        assert text_of(engine.threads.disk.blobs, file) == "Note file"


async def asks_for_the_password(engine, thread, file, ollama):
    assert stored(engine) == [file.digest]
    ollama.requests.clear()
    try:
        problem = (await ask(engine, thread, "How much?")).problem
    except InglenookError as error:
        problem = error.problem
    assert (problem.remedy, problem.model) == ("unlock", file.digest)
    assert ollama.questions == []
    with pytest.raises(PasswordError, match="not the password"):
        await engine.attachments.unlock(thread.id, file, "pear")
    await engine.attachments.unlock(thread.id, file, "plum")
    await ask(engine, thread, "How much?")
    return "1,234.50" in str(texts(ollama.questions[-1]))


async def test_only_the_locked_pdf_reaches_another_computer(computer, chunks, ollama):
    desk, laptop = await computer("desk"), await computer("laptop")
    file = await desk.attachments.add_file(
        (thread := Thread()).id, DOCUMENTS / "locked.pdf", "plum"
    )
    await ask(desk, thread, "Read this", file)
    await sync(desk, laptop)
    assert await asks_for_the_password(laptop, thread, file, ollama)
    await sync(laptop, desk, third := await computer("third"))
    assert (chunks(), stored(third)) == (1, [file.digest])
    assert "1,234.50" in text_of(desk.threads.disk.blobs, file)
    assert files_holding(third.home.root, "1,234.50") == []


async def test_only_the_locked_pdf_is_backed_up(engine, tmp_path, ollama):
    thread = Thread()
    file = await engine.attachments.add_file(thread.id, DOCUMENTS / "locked.pdf", "plum")
    await ask(engine, thread, "Read this", file)
    await engine.transfer.back_up(path := tmp_path / "backup.zip")
    with zipfile.ZipFile(path) as zipped:
        assert not any(b"1,234.50" in zipped.read(name) for name in zipped.namelist())
    restore(other := Home(tmp_path / "other"), path, unwatched)
    async with Engine(other) as restored:
        assert await asks_for_the_password(restored, thread, file, ollama)

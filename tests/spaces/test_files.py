import os
import shutil
import zipfile

import pytest

from inglenook.common.paths import Home
from inglenook.common.progress import unwatched
from inglenook.engine import Engine
from inglenook.store.records import Thread
from inglenook.transfer.backup import write_backup
from inglenook.transfer.restore import restore
from tests.support import INPUTS, files_holding
from tests.support.chats import ask, steps, texts, undated
from tests.support.handbook import handbook
from tests.support.servers import inglenook

DOCUMENTS = INPUTS / "documents"


@pytest.fixture
def folder(tmp_path):
    (inner := tmp_path / "Notes" / "flat").mkdir(parents=True)
    (inner / "rent.txt").write_text("The rent is 900 zlotys.")
    return inner.parent


async def sent(engine, space, question):
    return undated(
        f"{(await ask(engine, Thread(space_id=space.id), question)).context}\n\n"
    ).strip()


async def states(engine, space):
    engine.indexer.wake()
    await engine.indexer.finish()
    return {each.name: each.state for each in (await engine.space_pages.of(space.id)).listed}


async def test_every_chat_in_it_draws_on_its_files_and_follows_its_instructions(
    engine, ollama, folder
):
    space = engine.spaces.add("Flat")
    engine.spaces.set_instructions(space.id, "Answer in Polish.")
    await engine.space_documents.add(
        space.id, [folder / "flat" / "rent.txt", DOCUMENTS / "letter.pdf"]
    )
    answer = await ask(engine, thread := Thread(space_id=space.id), "How much is the rent?")
    assert "[1] rent.txt, line 1\nThe rent is 900" in answer.context
    assert texts(ollama.questions[0])[0].endswith("\n\nAnswer in Polish.")
    assert (
        engine.attachments.with_digest(answer, answer.citations[0].url.split("/")[0][11:]).name
        == "rent.txt"
    )
    assert steps(await ask(engine, thread, "Thanks")) == ()
    assert ollama.questions[1]["messages"][:2] == ollama.questions[0]["messages"]
    await ask(engine, Thread(), "How much is the rent?")
    assert "900" not in str(ollama.questions[2]) and "Polish" not in str(ollama.questions[2])


async def test_a_folder_is_followed_as_it_changes_and_never_written_to(engine, folder, home):
    def contents():
        return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in folder.rglob("*")}

    space, rent, before = engine.spaces.add("Flat"), folder / "flat" / "rent.txt", contents()
    await engine.space_documents.add(space.id, [folder])
    assert "Notes/flat/rent.txt, line 1\nThe rent is 900" in await sent(engine, space, "The rent?")
    assert contents() == before
    rent.write_text("The rent is now 1100 zlotys.")
    rent.rename(folder / "lease.txt")
    assert "lease.txt, line 1\nThe rent is now 1100" in (
        now := await sent(engine, space, "The rent?")
    )
    assert "900" not in now
    folder.rename(away := folder.with_name("Away"))
    assert "1100" not in (now := await sent(engine, space, "The rent?")) and "“Notes”" in now
    away.rename(folder)
    assert "1100" in await sent(engine, space, "The rent?")
    (folder / "lease.txt").unlink()
    assert "zlotys" not in await sent(engine, space, "The rent?")
    assert list(home.attachments.iterdir()) == []


async def test_the_page_and_the_answer_say_what_could_not_be_read(engine, folder):
    for name in ("locked.pdf", "scan-with-stamp.pdf", "talk.pptx"):
        shutil.copy(DOCUMENTS / name, folder)
    shutil.copy(INPUTS / "plain.png", folder)
    (folder / ".hidden").write_text("Secret")
    (folder / "loop").symlink_to(folder)
    os.mkfifo(folder / "pipe")
    await engine.space_documents.add((space := engine.spaces.add("Flat")).id, [folder])
    listed = await states(engine, space)
    assert {name.rpartition("/")[2]: state[:28] for name, state in listed.items()} == {
        "Notes": "Changes in this folder are p",
        "locked.pdf": "“locked.pdf” is locked with ",
        "pipe": "“pipe” is not an ordinary fi",
        "plain.png": "Ready",
        "scan-with-stamp.pdf": "Ready",
        "rent.txt": "Ready",
        "talk.pptx": "Ready. 1 picture not read.",
    }
    answer = await ask(engine, Thread(space_id=space.id), "The rent?")
    assert steps(answer)[1].title == "Not searched: 2 files that could not be read"


async def test_removing_a_file_removes_its_passages_and_undo_brings_them_back(ollama, home, folder):
    async with Engine(home) as engine:
        space, files = engine.spaces.add("Flat"), engine.threads.disk.space_files
        await engine.space_documents.add(space.id, [folder / "flat" / "rent.txt"])
        assert await states(engine, space) == {"rent.txt": "Ready"}
        removed = engine.space_documents.remove(files.in_space(space.id))
        assert await sent(engine, space, "The rent?") == ""
        engine.space_documents.restore(removed)
        engine.spaces.restore(space, engine.spaces.remove(space.id))
        assert await states(engine, space) == {"rent.txt": "Ready"}
        engine.spaces.remove(space.id)
    assert files_holding(home.root, "zloty") == []


async def test_a_file_dropped_again_takes_the_place_of_the_old_one(engine, folder):
    space, rent = engine.spaces.add("Flat"), folder / "flat" / "rent.txt"
    for text in ("The rent is 900.", "The rent is 1100.", "The rent is 1100."):
        rent.write_text(text)
        await engine.space_documents.add(space.id, [rent])
    assert "900" not in await sent(engine, space, "The rent?")
    assert await states(engine, space) == {"rent.txt": "Ready"}


async def test_a_backup_holds_dropped_files_and_a_followed_folder_stays_here(
    ollama, home, folder, tmp_path
):
    (dropped := tmp_path / "pets.txt").write_text("The cat is called Mruczek.")
    async with Engine(home) as engine:
        space = engine.spaces.add("Flat")
        engine.spaces.set_instructions(space.id, "Be brief.")
        await engine.space_documents.add(space.id, [dropped, folder])
        await states(engine, space)
    write_backup(home, path := tmp_path / "backup.zip", unwatched)
    with zipfile.ZipFile(path) as zipped:
        assert not any(b"zloty" in zipped.read(name) for name in zipped.namelist())
    for place, has_folder in ((home, True), (Home(tmp_path / "other"), False)):
        place.create()
        restore(place, path, unwatched)
        async with Engine(place) as engine:
            assert engine.spaces.named("flat").instructions == "Be brief."
            assert "Mruczek" in await sent(engine, space, "What is the cat called?")
            assert ("900" in await sent(engine, space, "The rent?")) is has_folder


async def test_ask_waits_for_a_real_model_to_index_the_space(real_engine, folder):
    (folder / "handbook.md").write_bytes(handbook(200))
    await real_engine.space_documents.add(real_engine.spaces.add("Büro").id, [folder])
    result = inglenook("ask", "--space", "buro", "Can I bring my dog? Be brief.")
    assert result.returncode == 0 and "Notes/handbook.md" in result.stderr
    (thread,) = real_engine.threads.disk.threads.latest(1)
    assert "Pets are forbidden" in real_engine.threads.disk.messages.get(thread.leaf_id).context
    wrong = inglenook("ask", "--space", "Home", "Hello")
    assert (wrong.returncode, "There are: “Büro”." in wrong.stderr) == (1, True)

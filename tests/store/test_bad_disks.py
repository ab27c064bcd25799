"""Real full and read-only disks, in a mount namespace, and real kills."""

import os
import shutil
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from inglenook.answering.personas import Persona
from inglenook.common.paths import Home
from inglenook.common.progress import unwatched
from inglenook.engine import Engine
from inglenook.store import files
from inglenook.store.scratch import scratch_in
from inglenook.transfer.backup import describe
from inglenook.transfer.restore import restore
from tests.support import exports, files_holding
from tests.support.chats import seed
from tests.support.releases import unpack_data
from tests.support.servers import inglenook

SEARCH = """
import asyncio
from inglenook.engine import Engine
from inglenook.common.paths import Home
async def main():
    async with Engine(Home.locate()) as engine:
        await engine.search.catch_up()
        print(len(engine.search.search("zebra")) > 0)
asyncio.run(main())
"""
HARMS = {
    "full": "cat /dev/zero > disk/filler 2> /dev/null",
    "read-only": "mount -o remount,ro disk",
}
DIE_AT = """
import os, sys
from inglenook.cli import main
left = int(sys.argv[1])
def count(event, _):
    global left
    if event in ("os.rename", "os.remove", "sqlite3.connect") and (left := left - 1) < 0:
        os.kill(os.getpid(), 9)
sys.addaudithook(count)
sys.exit(main(sys.argv[2:]))
"""


async def state_of(home):
    async with Engine(home) as engine:
        titles = [thread.title for thread in engine.threads.disk.threads.latest(-1)]
        return titles, engine.settings.theme, [p.name for p in engine.personas.all() if p.own]


async def fill(home, name, theme):
    async with Engine(home) as engine:
        seed(engine, [name, "A"])
        engine.save_persona(Persona(name, "Be brief."))
        await engine.change_settings({"theme": theme})
        await engine.transfer.back_up(path := home.root.parent / f"{name}.zip")
    return path


@pytest.mark.skipif(sys.platform != "linux", reason="it mounts a disk")
@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize("left", ["closed", "crashed", "released"])
async def test_chats_are_read_searched_exported_and_backed_up(ollama, home, tmp_path, harm, left):
    def write(engine):
        thread = seed(engine, ["My zebra", "A"])
        shutil.copytree(home.root, tmp_path / "crashed", ignore=shutil.ignore_patterns("*-shm"))
        return thread.id

    async with Engine(home) as engine:
        thread_id = write(engine)
    source = {"closed": home.root, "crashed": tmp_path / "crashed"}.get(left, tmp_path / "old")
    if left == "released":
        unpack_data(Home(source))
    thread = f"--thread {thread_id}" * (left != "released")
    script = f"""
        mkdir disk; mount -t tmpfs -o size=20m none disk; cp -r {source} disk/home; {HARMS[harm]}
        export INGLENOOK_HOME=$PWD/disk/home; run="{sys.executable} -m inglenook"
        $run export out; $run backup out/backup.zip; {sys.executable} -c "$0"
        $run ask --model auto {thread} Hello; echo $?
    """
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, SEARCH]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert ran.stdout.splitlines()[2:] == [str(left != "released"), "Fine.", "1"], ran.stderr
    assert "This answer was not saved" in ran.stderr
    assert describe(tmp_path / "out/backup.zip").chats == len(list(tmp_path.glob("out/*.md"))) > 0
    assert ("My zebra" in str(ollama.questions)) is bool(thread)


async def test_a_restore_that_is_killed_at_any_point_is_all_or_nothing(ollama, home, tmp_path):
    path = await fill(other := Home(tmp_path / "other"), "New", "dark")
    await fill(first := Home(tmp_path / "first"), "Old", "light")
    states, seen = [await state_of(first), await state_of(other)], set()
    for moment in count(step=2):
        shutil.rmtree(home.root)
        shutil.copytree(first.root, home.root)
        command = [sys.executable, "-c", DIE_AT, str(moment), "restore", path]
        status = subprocess.run(command, capture_output=True).returncode
        seen.add((states.index(await state_of(home)), -abs(status)))  # it is 9 on Windows
        assert [*home.root.glob(".*"), *home.backups.glob(".*")] == []
        if status == 0:
            break
    assert seen == {(0, -9), (1, -9), (1, 0)}


async def test_a_restore_is_refused_while_the_chats_are_open(ollama, home):
    path = await fill(home, "Old", "light")
    async with Engine(home):
        assert "in use" in inglenook("restore", path).stderr
    restore(home, path, unwatched)


async def test_work_in_progress_is_not_swept_away(ollama, home):
    (home.root / ".scratch-left_by_a_crash").mkdir()
    with scratch_in(home.backups) as folder:
        await state_of(home)
        assert (folder.exists(), list(home.root.glob(".scratch*"))) == (True, [])


def test_two_imports_at_once_both_finish(home, tmp_path):
    chats = [
        exports.chatgpt(f"c{n}", "Hi", m=exports.said("root", "user", "Hi")) for n in range(3000)
    ]
    path = exports.write_zip(tmp_path / "export.zip", {"conversations.json": chats})
    with ThreadPoolExecutor() as both:
        assert [ran.returncode for ran in both.map(lambda _: inglenook("import", path), "ab")] == [
            0,
            0,
        ]


async def test_with_no_room_for_a_fresh_copy_a_deleted_chat_still_goes(engine, home, monkeypatch):
    secret = seed(engine, ["My zebrafish is ill"])
    await engine.housekeeping.tend()
    monkeypatch.setattr(files, "free_bytes", lambda _: 150_000_000)
    await engine.trash.erase(secret.id)
    await engine.housekeeping.finish_erasing()
    assert files_holding(home.root, "zebrafish") == []


@pytest.mark.skipif(os.name == "nt", reason="it has no such permissions")
async def test_an_existing_data_folder_and_its_backups_become_private(ollama, home, tmp_path):
    unpack_data(home)
    for path in (home.root, *home.root.rglob("*")):
        path.chmod(0o755 if path.is_dir() else 0o644)
    async with Engine(home) as engine:
        await engine.housekeeping.tend()
        await engine.transfer.back_up(backup := tmp_path / "backup.zip")
        paths = [backup, home.root, *(p for p in home.root.rglob("*") if p.suffix != ".lock")]
        assert {stat.S_IMODE(path.stat().st_mode) for path in paths} == {0o600, 0o700}


@pytest.mark.parametrize("content", [b"{", b"\xff\x00\xfe", b'{"text_size": "big"}'])
async def test_a_bad_settings_file_is_named_kept_and_stops_nothing(ollama, home, tmp_path, content):
    await fill(home, "Old", "light")
    home.settings.write_bytes(content)
    for command in (("backup", tmp_path / "b.zip"), ("export", tmp_path / "out")):
        ran = inglenook(*command)
        assert (ran.returncode, "settings.json" in ran.stderr) == (0, True)
    restore(home, tmp_path / "b.zip", unwatched)
    assert home.settings.read_bytes() == content

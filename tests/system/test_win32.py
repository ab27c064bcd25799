"""What only goes wrong on Windows. `packaging/test-windows` runs these under Wine."""

import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from inglenook.common.errors import InglenookError
from inglenook.documents.folders import add_or_stand_in, listed
from inglenook.documents.intake import add_file
from inglenook.gateway.server import supervisor
from inglenook.gateway.server.own_server import Lease, find_program
from inglenook.store.blobs import FolderBlobs, MemoryBlobs, Rendition
from inglenook.store.files import write_atomically
from inglenook.system import autostart
from inglenook.system.win32 import long_path
from inglenook.transfer.markdown import plain_name
from tests.support import INPUTS, until
from tests.support.chats import texts
from tests.support.ollama.scripted import Reply
from tests.support.servers import COMMAND

on_windows = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows, or Wine")
FOREIGN = "Привет, 世界 ✓"
READ, WRITE, DELETE = 0x80000000, 0x40000000, 0x10000


@contextmanager
def held_by_another(path, access=READ, sharing=0):
    import _winapi

    handle = _winapi.CreateFile(str(path), access, sharing, 0, _winapi.OPEN_EXISTING, 0, 0)
    try:
        yield
    finally:
        _winapi.CloseHandle(handle)


def piped(*arguments, given=b""):
    done = subprocess.run([*COMMAND, *map(str, arguments)], input=given, capture_output=True)
    return done.stdout.decode().strip(), done.stderr.decode().strip()


@pytest.mark.parametrize("name", ["CON", "nul", "Aux.txt", "com1", "LPT³", "PRN .tar.gz", "con. "])
def test_no_export_is_named_as_a_device(name, tmp_path):
    made = f"{plain_name(name)}.pdf"
    assert made.partition(".")[0].strip().endswith("_")
    write_atomically(tmp_path / made, b"kept")
    assert (tmp_path / made).read_bytes() == b"kept"
    assert plain_name("Console") == "Console"


@on_windows
def test_pipes_carry_any_language(ollama):
    ollama.replies.append(Reply([FOREIGN]))
    assert piped("ask", "-", given=f"\ufeff{FOREIGN}".encode()) == (FOREIGN, "")
    assert texts(ollama.questions[0])[-1].endswith(FOREIGN)
    assert "\ufeff" not in texts(ollama.questions[0])[-1]
    assert f"“{FOREIGN}.wav”" in piped("transcribe", f"{FOREIGN}.wav")[1]


@on_windows
def test_a_piped_transcript_holds_any_language():
    script = (
        "from inglenook.media.audio.transcriber import Transcriber\n"
        f"async def heard(*_, **__): return {FOREIGN!a}\n"
        "Transcriber.transcribe = heard\n"
        "import inglenook.__main__"
    )
    command = [sys.executable, "-c", script, "transcribe", INPUTS / "memo.wav"]
    assert subprocess.check_output(command).decode().strip() == FOREIGN


@on_windows
async def test_a_conda_ollama_is_found_and_ends_with_its_runners(home):
    (folder := home.ollama / "0.24.0/Library/bin").mkdir(parents=True)
    runner = f"import os, time; open(r'{home.root}/pid', 'w').write(str(os.getpid()))"
    runner += "; time.sleep(99)"
    (folder / "ollama.bat").write_text(f'@"{sys.executable}" -c "{runner}"')
    assert find_program(home).parent == folder
    lease, pid = await Lease.take(home, 1), home.root / "pid"
    await until(lambda: pid.exists() and pid.read_text())
    await lease.release()
    await until(lambda: not psutil.pid_exists(int(pid.read_text())))


@on_windows
def test_ending_ollama_opens_no_console(monkeypatch):
    real, flags = subprocess.run, []
    monkeypatch.setattr(
        subprocess, "run", lambda *a, **k: (flags.append(k.get("creationflags")), real(*a, **k))
    )
    supervisor._stop(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(99)"]))
    assert flags == [subprocess.CREATE_NO_WINDOW]


@on_windows
def test_long_paths_are_read_and_written_in_the_form_that_has_no_limit(tmp_path):
    deep = tmp_path.joinpath("top", *["Ångström " * 8 + "x"] * 4, "notes.txt")
    assert str(long_path(deep)) == f"\\\\?\\{deep}"
    assert str(long_path(Path(r"\\nas\a\b\..\c"), always=True)) == r"\\?\UNC\nas\a\c"
    write_atomically(deep, b"High tide is at noon.")
    assert add_file(MemoryBlobs(), deep, 10**6).name == "notes.txt"
    ((name, path),), _ = listed([tmp_path / "top"], 5)
    assert add_or_stand_in(MemoryBlobs(), name, path, 10**6)[0].size == 21


@on_windows
def test_a_file_that_office_has_open_is_read_and_a_locked_one_says_so(tmp_path):
    (folder := tmp_path / "work").mkdir()
    (path := folder / "notes.txt").write_text("High tide is at noon.")
    with held_by_another(path, READ | WRITE | DELETE, sharing=1):
        assert add_file(MemoryBlobs(), path, 10**6).size == 21
    with held_by_another(path):
        with pytest.raises(InglenookError, match="Close it in any other program"):
            add_file(MemoryBlobs(), path, 10**6)
        _, why = add_or_stand_in(MemoryBlobs(), "notes.txt", path, 10**6)
        assert "Close it in any other program" in why


@on_windows
def test_writing_waits_for_a_scanner_and_leaves_a_file_that_stays_open_whole(tmp_path):
    (path := tmp_path / "out/chat.pdf").parent.mkdir()
    path.write_bytes(b"old")
    with held_by_another(path), pytest.raises(InglenookError, match="Close it in any other"):
        write_atomically(path, b"new")
    assert (path.read_bytes(), os.listdir(path.parent)) == (b"old", ["chat.pdf"])  # noqa: PTH208
    threading.Timer(0.1, path.open("rb").close).start()
    write_atomically(path, b"new")
    assert path.read_bytes() == b"new"


@on_windows
def test_an_attachment_is_deleted_while_it_is_being_read(tmp_path):
    (blobs := FolderBlobs(tmp_path / "kept")).write("a", Rendition.ORIGINAL, b"secret")
    with blobs.open("a", Rendition.ORIGINAL) as file:
        assert Path(file.name) == tmp_path / "kept/a"  # which the player is given
        blobs.remove("a")
    assert not blobs.has("a", Rendition.ORIGINAL)


@on_windows
def test_start_at_login_is_kept_in_the_registry(monkeypatch):
    monkeypatch.setattr(autostart, "_RUN_KEY", r"Software\Inglenook tests")
    for on in (True, False, False):
        autostart.turn(on)
        assert autostart.is_on() is on

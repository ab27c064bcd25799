"""The wheel and a git URL, installed outside the checkout and used as a person would."""

import json
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from tests.support import INPUTS, ROOT, WHAT_WORD

CONSTRAINTS = ROOT / "packaging" / "constraints.txt"


def run(*command, **options):
    result = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def wait_for(find):
    deadline = time.monotonic() + 180
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return found


@pytest.fixture(scope="module")
def workshop(tmp_path_factory):
    """An empty environment, and the working tree as a repository of its own."""
    folder = tmp_path_factory.mktemp("installed")
    source = folder / "source"
    for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).exists():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, source / name)
    run("git", "init", source)
    run("git", "add", ".", cwd=source)
    run(
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@localhost",
        "commit",
        "-m",
        "x",
        cwd=source,
    )
    run(sys.executable, "-m", "venv", folder / "venv")
    return folder


@pytest.fixture(params=["wheel", "git"])
def program(request, workshop, monkeypatch):
    pip = [workshop / "venv/bin/python", "-m", "pip"]
    run(*pip, "uninstall", "--yes", "inglenook")
    target = f"git+{(workshop / 'source').as_uri()}"
    if request.param == "wheel":
        run(*pip, "wheel", "--no-deps", "--wheel-dir", workshop, workshop / "source")
        (target,) = workshop.glob("*.whl")
    run(*pip, "install", "--no-compile", "-c", CONSTRAINTS, target)
    monkeypatch.chdir(workshop / "venv")
    monkeypatch.delenv("PYTHONPATH", raising=False)
    return workshop / "venv/bin/inglenook"


@pytest.mark.skipif(sys.platform != "linux", reason="drives the window with xdotool")
@pytest.mark.timeout(1200)
def test_it_does_the_main_job(program, real_ollama, display, home):
    def rows(sql):
        with closing(sqlite3.connect(home.database)) as db:
            return db.execute(sql).fetchall()

    def find_window():
        search = ["xdotool", "search", "--onlyvisible", "--name", "Inglenook"]
        return subprocess.run(search, capture_output=True, text=True).stdout.split()

    reply = run(program, "ask", "--json", "--persona", "concise", "Say hi.")
    assert json.loads(reply)["reply"]
    with subprocess.Popen([program], stderr=subprocess.PIPE, text=True) as app:
        try:
            window = wait_for(find_window)[0]
            run(program, INPUTS / "sideways.jpg")  # a second launch hands over, and ends
            wait_for(lambda: rows("SELECT 1 FROM drafts WHERE attachments LIKE '%sideways%'"))
            run("xdotool", "windowfocus", "--sync", window, "type", WHAT_WORD)
            run("xdotool", "key", "Return")
            sql = "SELECT content FROM messages WHERE model LIKE 'smolvlm%' AND status = 'done'"
            assert "HARBOR" in wait_for(lambda: rows(sql))[0][0].upper()
        finally:
            app.terminate()
        assert (app.stderr.read(), app.wait()) == ("", 0)
    assert not (home.logs / "inglenook.log").exists()

"""The wheel and a git URL, installed outside the checkout and used as a person would."""

import json
import shutil
import sys

import pytest

from tests.support import INPUTS, ROOT, WHAT_WORD
from tests.support.desktop import Window, run

CONSTRAINTS = ROOT / "packaging" / "constraints.txt"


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
    reply = run(program, "ask", "--json", "--persona", "concise", "Say hi.")
    assert json.loads(reply)["reply"]
    assert "Optionen:" in run("env", "LANGUAGE=de", program, "ask", "--help")
    with Window([program], home) as window:
        assert "HARBOR" in window.ask(WHAT_WORD, INPUTS / "sideways.jpg").upper()

"""The bundle, installed and used where there is no Python and no network."""

import os
import shutil
import subprocess
import sys

import httpx
import pytest

from tests.support import INPUTS, ROOT, WHAT_WORD, exports, files_holding, free_port, is_the_memo
from tests.support.desktop import Window, run, wait_for
from tests.support.documents import DOCUMENTS
from tests.support.ollama.real import MODELS, ollama_program
from tests.support.ollama.scripted import Reply
from tests.support.scans import LEASE, scan

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="the other bundles are not tested"),
    pytest.mark.timeout(1800),
]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundle")
    run(sys.executable, ROOT / "packaging/bundle", "--quick", "--output", folder)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def installed(built):
    """By dpkg, into a root of its own, with its needs checked against this system's packages."""
    root, records = built / "root", built / "dpkg"
    for folder in (root, records / "info", records / "updates"):
        folder.mkdir(parents=True)
    shutil.copy("/var/lib/dpkg/status", records)
    (records / "info/format").write_text("1")
    places = [f"--instdir={root}", f"--admindir={records}", f"--log={built / 'log'}"]
    as_anyone = ["--force-not-root", "--force-bad-path", "--no-triggers"]
    run("dpkg", *places, *as_anyone, "--install", *built.glob("*.deb"))
    return root


@pytest.fixture
def offline():
    """Yields what goes before a command to run it in a network with loopback alone."""
    own_root = [] if os.geteuid() == 0 else ["--user", "--map-root-user"]
    ip = shutil.which("ip", path=f"{os.environ['PATH']}:/usr/sbin")
    hold = ["unshare", *own_root, "--net", "sh", "-c", f"{ip} link set lo up && echo up && cat"]
    with subprocess.Popen(hold, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as namespace:
        assert namespace.stdout.readline() == b"up\n"
        inside = ["nsenter", f"--target={namespace.pid}", "--net", *own_root[:1]]
        inside.append("--preserve-credentials")
        (link,) = run(*inside, ip, "-brief", "link", "show", "up").splitlines()
        assert link.startswith("lo ")
        yield inside


@pytest.fixture
def bare(display, home, tmp_path):
    """What goes before a command to give it an environment with no Python in it."""
    (programs := tmp_path / "bin").mkdir()
    kept = [f"{name}={os.environ[name]}" for name in ("DISPLAY", "INGLENOOK_HOME")]
    return ["env", "-i", *kept, f"PATH={programs}", f"HOME={tmp_path}", "LANG=C.UTF-8"]


def test_offline_it_answers_about_a_picture_and_a_scan_and_transcribes(
    installed, offline, bare, whisper, home, tmp_path
):
    (tmp_path / "bin/ollama").symlink_to(ollama_program())
    program = [*offline, *bare, f"OLLAMA_MODELS={MODELS}", installed / "usr/bin/inglenook"]
    (tmp_path / "lease.pdf").write_bytes(scan(LEASE))
    with Window(program, home) as window:
        assert "HARBOR" in window.ask(WHAT_WORD, INPUTS / "phone.heic").upper()
        assert is_the_memo(window.ask("", INPUTS / "memo.m4a"))
        assert window.ask("What is the rent?", tmp_path / "lease.pdf")
        assert files_holding(home.root, "1,540.00 pounds")
        window.ask("My dog is called Biscuit.")
        wait_for(lambda: window.values("SELECT 1 FROM memories"))
        run(*program, "ask", "What is my puppy's name?")
        assert window.values("SELECT 1 FROM messages WHERE context LIKE '%Biscuit%'")
        assert run(*program, "import", exports.chatgpt_zip(tmp_path)) == "Imported 1 chat.\n"
        assert "5 chats" in run(*program, "export", tmp_path / "out")
        assert "5 chats" in run(*program, "backup", tmp_path / "backup.zip")
        assert "FAULT" not in run(*program, "doctor")
    assert "Restored 5 chats" in run(*program, "restore", tmp_path / "backup.zip")


def test_the_portable_archive_draws_maths_and_code_and_serves(built, bare, ollama, home, tmp_path):
    run("tar", "-xf", *built.glob("*.tar.xz"), "-C", tmp_path)
    ollama.replies.append(Reply(["$$\\frac{a}{b}$$\n\n```rust\nfn main() {}\n```"]))
    exports.write_json(home.settings, {"api_enabled": True, "api_port": (port := free_port())})
    program = [*bare, f"OLLAMA_HOST={ollama.address}", tmp_path / "inglenook/inglenook"]
    with Window(program, home) as window:
        window.ask("Show me")
        reply = httpx.post(f"http://127.0.0.1:{port}/chat", json={"prompt": "Hi"}, trust_env=False)
        assert reply.json()["reply"] == "Fine."
        assert run(*program, "sync-server", "--issue", "me").strip()
        (table := tmp_path / "b.csv").write_text("Item,Price\nTea,3\n")
        (western := tmp_path / "a.csv").write_bytes("Café;Crème brûlée;2,50 €".encode("cp1252"))
        for path, words in [
            (western, "brûlée"),
            *((DOCUMENTS / name, "10³") for name in ("letter.docx", "letter.doc", "paper.html")),
            (DOCUMENTS / "accounts.xls", "12.5%"),
        ]:
            run(*program, "ask", "--attach", path, "Well?")
            assert words in ollama.questions[-1]["messages"][-1]["content"]
        run(*program, "ask", "--attach", table, "Well?")
        assert "sum 3" in ollama.questions[-1]["messages"][-1]["content"]
        run(*program, "ask", "Qual è la città più bella che hai visto in Italia?")
        run("env", "LANGUAGE=de", *program, "ask", "--attach", table)
        assert ollama.questions[-1]["messages"][-1]["content"].endswith("(Answer in Italian.)")
        drawn = subprocess.check_output([*program, "--draw-diagram"], input=b"graph LR\nA --> Elm")
        assert b">Elm<" in drawn
    shutil.rmtree(tmp_path / "inglenook")


def test_it_has_its_menu_entry_icon_and_notices_and_nothing_unused(installed):
    entry = installed / "usr/share/applications/app.inglenook.Inglenook.desktop"
    assert run("desktop-file-validate", entry) == ""
    assert "Name[de]=Schnellfrage" in entry.read_text("utf-8")
    assert list(installed.rglob("qtbase_ja.qm"))
    german = ["env", "LANGUAGE=de", installed / "usr/bin/inglenook", "ask", "--help"]
    assert "Optionen:" in run(*german)
    assert all(kind in entry.read_text() for kind in ("%F", "image/heic;", "audio/mpeg;"))
    assert (installed / "usr/share/icons/hicolor/scalable/apps/inglenook.svg").exists()
    notices = (installed / "usr/share/doc/inglenook/copyright").read_text()
    assert all(
        f"\n{name}" in notices
        for name in ("PySide6", "babel", "duckdb", "numpy", "The text of LGPL-3")
    )
    assert "UNICODE LICENSE" in notices
    names = " ".join(path.name for path in installed.rglob("*"))
    unused = ("WebEngine", "Qt6Pdf", "Keyboard", " mypy ", "libGL", "libstdc", "x264", "av.libs")
    assert [name for name in unused if name in names] == []

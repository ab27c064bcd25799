"""The Windows installer under Wine, in a Windows with nothing else installed."""

import os
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pytest

import wine
from inglenook.common.paths import Home
from inglenook.gateway.server import supervisor
from tests.support import INPUTS, ROOT, WHAT_WORD, files_holding, is_the_memo
from tests.support.desktop import Window, run, wait_for
from tests.support.documents import DOCUMENTS
from tests.support.ollama.real import CACHE
from tests.support.scans import LEASE, scan

pytestmark = [pytest.mark.installer, pytest.mark.timeout(2400)]
USER = "Zoë Ångström 李"


@pytest.fixture(scope="module")
def installer(tmp_path_factory):
    if built := os.environ.get("INGLENOOK_INSTALLER"):
        return Path(built).absolute()
    folder = tmp_path_factory.mktemp("installer")
    run(sys.executable, ROOT / "packaging/bundle", "--windows", "--quick", "--output", folder)
    return next(folder.glob("*.exe"))


class Windows:
    def __init__(self, prefix):
        wine.make_prefix(prefix, USER)
        self.prefix, self.profile = prefix, prefix / "drive_c/users" / USER
        self.program = self.profile / "AppData/Local/Programs/Inglenook"
        self.home = Home(self.profile / "AppData/Local/Inglenook")

    def command(self, *words, **options):
        return ["env", f"USER={USER}", *wine.command(*words, prefix=self.prefix, **options)]

    def run(self, *words):
        """Into a file: Wine's own services would keep a pipe open."""
        with (said := self.prefix / "said").open("wb") as output:
            subprocess.run(self.command(*words), stdout=output, stderr=output, check=True)
        return said.read_text()

    def cli(self, *words):
        return self.run(self.program / "inglenook-cli.exe", *words)

    def registry(self, name):
        """Once everything has ended, and it is on disk."""
        run(*self.command("--wait", program="wineserver"))
        return (self.prefix / f"{name}.reg").read_text()


class InstalledWindow(Window):
    HARMLESS = ("Failed to create DXGI factory",)  # this Wine has no Direct3D

    def launch_again(self, file):
        super().launch_again(wine.on_drive_z(file))


@pytest.fixture
def windows(display, tmp_path, monkeypatch):
    for name in ("INGLENOOK_HOME", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name)
    made = Windows(tmp_path / "prefix")
    yield made
    subprocess.call(made.command("--kill", program="wineserver"))
    shutil.rmtree(made.prefix)


def what_a_child_inherits(windows):
    """Its PATH and its folder for DLLs, as the supervisor would start Ollama."""
    drive = windows.prefix / "drive_c"
    (drive / "serve").write_text(  # which is the supervisor's argument to its program
        "import ctypes, os\n"
        "folder = ctypes.create_unicode_buffer(999)\n"
        "ctypes.windll.kernel32.GetDllDirectoryW(999, folder)\n"
        "open('seen', 'w', encoding='utf-8').write(folder.value + os.environ['PATH'])"
    )
    with chdir(drive):
        windows.cli(supervisor.FLAG, wine.on_drive_z(wine.WINDOWS_PYTHON))
    return (drive / "seen").read_text()


def test_it_installs_answers_upgrades_and_leaves_the_chats(installer, windows, real_ollama, home):
    windows.run(installer, "/S")
    assert len(list(windows.profile.rglob("Start Menu/Programs/Inglenook*.lnk"))) == 2
    assert "Uninstall\\\\Inglenook" in windows.registry("user")
    assert "Inglenook" not in windows.registry("system")  # which takes an administrator
    shutil.copytree(CACHE.whisper, windows.home.whisper)
    shutil.copytree(home.personas, windows.home.personas)
    (stale := windows.program / "_internal/from-before.dll").touch()

    start = windows.command(windows.program / "inglenook.exe")
    with InstalledWindow(start, windows.home) as window:
        assert "HARBOR" in window.ask(WHAT_WORD, INPUTS / "phone.heic").upper()
        assert is_the_memo(window.ask("", INPUTS / "memo.m4a"))
        window.type("A draft")
        windows.run(installer, "/S")  # over the running app
        wait_for(window.has_ended, 30)
        assert window.values("SELECT text FROM drafts") == ["A draft"]
    assert not stale.exists()
    assert "2 chats" in windows.cli("export", "C:\\exported")
    assert windows.cli("ask", "--attach", wine.on_drive_z(DOCUMENTS / "accounts.xls"), "Well?")
    (lease := windows.prefix / "drive_c/lease.pdf").write_bytes(scan(LEASE))
    assert windows.cli("ask", "--attach", wine.on_drive_z(lease), "What is the rent?")
    assert files_holding(windows.home.root, "1,540.00 pounds")
    assert "FAULT" not in windows.cli("doctor")

    assert "_internal" not in what_a_child_inherits(windows)

    windows.run(windows.program / "uninstall.exe", "/S")
    assert "inglenook" not in windows.registry("user").lower()
    assert not windows.program.exists()
    assert not list(windows.profile.rglob("*.lnk"))
    assert len(window.values("SELECT id FROM threads")) == 4

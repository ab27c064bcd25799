"""Runs pytest with Windows' Python, against a real Ollama that runs on the Linux side."""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import wine
from tests.support.display import virtual_display
from tests.support.real_ollama import LENT_ADDRESS, running_ollama

# Two at once. Left out is what needs Linux's programs, or is slow and the same on every system.
GROUPS = (
    [
        *("tests/test_windows.py", "tests/ui/test_screenshots.py", "tests/ui/test_shortcut.py"),
        *("tests/ui/test_quick_and_tray.py", "tests/ui/test_in_and_out.py"),
        *("tests/ui/test_window.py", "tests/ui/test_documents.py"),
        "tests/tools/mcp/test_servers.py",
        "-k=not (granite or git_server or over_http or pasted_screenshot or plays)",
    ],
    [
        *("tests/commands", "tests/store", "tests/transfer", "tests/releases/test_stored_data.py"),
        *("tests/media/test_recordings.py", "tests/tools/test_tables.py"),
        "-k=not (an_hour or phase_tracks or a_photo or bad_settings or names_its_cause)",
    ],
)


def pytest(arguments, environment, output):
    command = wine.python(
        "-m",
        "pytest",
        "-p",
        "no:cacheprovider",
        "-q",
        "--tb=short",
        "--capture=sys",
        "--timeout=150",
        "--durations=5",
        "--show-capture=no",
        *arguments,
    )
    return subprocess.call(
        command, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output
    )


def main():
    groups = [sys.argv[1:]] if sys.argv[1:] else GROUPS
    with (
        running_ollama() as address,
        virtual_display(),
        tempfile.TemporaryDirectory() as folder,
    ):
        # The first two would hide Windows' own encodings.
        hidden = ("PYTHONUTF8", "PYTHONIOENCODING", "QT_QPA_PLATFORM", "WAYLAND_DISPLAY")
        environment = {name: value for name, value in os.environ.items() if name not in hidden}
        environment[LENT_ADDRESS] = address

        # Or Wine would wait for a window manager before it hides a window.
        unmanaged = [
            "reg",
            "add",
            r"HKCU\Software\Wine\X11 Driver",
            "/v",
            "Managed",
            "/d",
            "N",
            "/f",
        ]
        subprocess.run(wine.command(*unmanaged), stdout=subprocess.DEVNULL, check=True)

        def run(number):
            with (log := Path(folder, str(number))).open("wb") as output:
                status = pytest(groups[number], environment, output)
            print(log.read_text("cp1252", errors="replace"), flush=True)
            return status

        try:
            with ThreadPoolExecutor() as pool:
                return int(any(list(pool.map(run, range(len(groups))))))
        finally:
            subprocess.call(wine.command("--kill", program="wineserver"))


sys.exit(main())

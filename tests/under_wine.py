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

# Two at once, since much of their time is spent waiting for Wine.
GROUPS = (
    ["tests/ui/test_main_job.py"],
    ["tests/test_windows.py"],
)


def pytest(arguments, environment, output):
    command = wine.python("-m", "pytest", "-p", "no:cacheprovider", *arguments)
    return subprocess.call(
        command, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output
    )


def main():
    groups = [sys.argv[1:]] if sys.argv[1:] else GROUPS
    with running_ollama() as address, virtual_display(), tempfile.TemporaryDirectory() as folder:
        # The first two would hide Windows' own encodings.
        hidden = ("PYTHONUTF8", "PYTHONIOENCODING", "QT_QPA_PLATFORM", "WAYLAND_DISPLAY")
        environment = {name: value for name, value in os.environ.items() if name not in hidden}
        environment[LENT_ADDRESS] = address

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

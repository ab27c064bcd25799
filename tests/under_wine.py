"""Runs pytest with Windows' Python, against a real Ollama that runs on the Linux side."""

import os
import subprocess
import sys

import wine
from tests.support.display import virtual_display
from tests.support.ollama.real import LENT_ADDRESS, running_ollama

TESTS = (
    *("tests/system/test_win32.py", "tests/commands", "tests/store", "tests/transfer"),
    *("tests/releases/test_stored_data.py", "tests/media/test_recordings.py"),
    "tests/documents/test_scans.py::test_a_scan_is_read_once_with_no_model_that_sees",
    *("tests/tools/mcp/test_servers.py", "tests/ui/screenshot", "tests/ui/app/test_shortcut.py"),
    *("tests/ui/app/test_quick_and_tray.py", "tests/ui/chat/test_in_and_out.py"),
)
# These need Linux's programs, or are slow and much the same on every system.
LEFT_OUT = (
    *("granite", "git_server", "over_http", "a_fault_costs", "pasted_screenshot", "a_photo"),
    *("an_hour", "phase_tracks", "other_containers", "across_a_seam", "bad_settings"),
    *("names_its_cause", "killed_at_any_point", "doctor", "wherever_the_reads_fall"),
)


def main():
    arguments = sys.argv[1:] or [*TESTS, f"-k=not ({' or '.join(LEFT_OUT)})"]
    options = ["-p", "no:cacheprovider", "-q", "--capture=sys", "--durations=5"]
    with running_ollama() as address, virtual_display():
        # The first two would hide Windows' own encodings.
        hidden = ("PYTHONUTF8", "PYTHONIOENCODING", "QT_QPA_PLATFORM", "WAYLAND_DISPLAY")
        environment = {name: value for name, value in os.environ.items() if name not in hidden}
        # Or Wine would wait for a window manager before it hides a window.
        unmanaged = [r"HKCU\Software\Wine\X11 Driver", "/v", "Managed", "/d", "N", "/f"]
        try:
            subprocess.run(wine.command("reg", "add", *unmanaged), check=True)
            return subprocess.call(
                wine.python("-m", "pytest", *options, *arguments),
                env=environment | {LENT_ADDRESS: address},
                stdin=subprocess.DEVNULL,
            )
        finally:
            subprocess.call(wine.command("--kill", program="wineserver"))


sys.exit(main())

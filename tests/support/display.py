import os
import subprocess
import sys
from contextlib import contextmanager
from unittest import mock


@contextmanager
def virtual_display():
    """On Linux, a real X server of the tests' own."""
    if sys.platform != "linux":
        yield
        return
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-screen",
        "0",
        "1400x900x24",
        "-nolisten",
        "tcp",
        "-terminate",
        "600",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        display = f":{int(server.stdout.readline())}"
        try:
            with mock.patch.dict(os.environ, DISPLAY=display, QT_QPA_PLATFORM="xcb"):
                yield
        finally:
            server.terminate()

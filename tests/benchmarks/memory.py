"""Memory for a long recording."""

import os
import sys
import tempfile
from pathlib import Path

from tests.benchmarks import peak_megabytes, report
from tests.support.files import memo, quiet, write_recording
from tests.support.ollama.real import CACHE


def recording():
    peaks = []
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {
            "INGLENOOK_HOME": folder,
            "INGLENOOK_WHISPER_MODEL": str(CACHE.whisper / "starter"),
        }
        for minutes in (10, 120):
            path = write_recording(Path(folder, "talk.wav"), [memo(), quiet(117)] * (minutes // 2))
            command = [sys.executable, "-m", "inglenook", "transcribe", path]
            peaks.append(peak_megabytes(command, environment))
    beside = f"{peaks[1]:.0f} MB against {peaks[0]:.0f} MB for ten minutes"
    report("Peak memory to transcribe two hours", f"{peaks[1] / peaks[0]:.2f}×", "flat", beside)

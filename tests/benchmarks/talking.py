"""The real window in a spoken conversation through PulseAudio, and changing a part of a text."""

import os
import shutil
import tempfile
from pathlib import Path
from statistics import median

from inglenook.gateway.install.starter.whisper import write_whisper
from tests.benchmarks import report
from tests.benchmarks.window import home_with, run, scripted
from tests.support.ollama.able_models import GRANITE, running_with
from tests.support.ollama.real import CACHE
from tests.support.ollama.scripted import Reply
from tests.support.ollama.weights import download_weights
from tests.support.room import loudspeaker_fed_back
from tests.support.services import sound_system

_ANSWERS = (
    "Seven minutes is right. Then cool it.",
    "Yes, you can use butter. It burns sooner.",
    "Heat the oven well. Bread likes steam.",
    "Das dauert nicht lange. Rühre es gut um.",
    "Stop when it turns gold. How does it look?",
)


def _small():
    if not (target := CACHE.root / "whisper-small").exists():
        with tempfile.TemporaryDirectory() as folder:
            download_weights("openai/whisper-small", Path(folder), "generation_config.json")
            write_whisper(Path(folder), target)
    return target


def talk():
    """The model is scripted and takes no time, so all of the wait is ours."""
    count = int(os.environ.get("TURNS", 50))
    for name, folder, turns in (("tiny", CACHE.whisper / "starter", count), ("small", _small(), 8)):
        with sound_system(), loudspeaker_fed_back(), scripted() as ollama, home_with() as (home, _):
            shutil.copytree(folder, Path(home, "whisper", "starter"))
            ollama.replies += [Reply([_ANSWERS[n % len(_ANSWERS)]]) for n in range(2 * turns)]
            found = run("probe.py", "talking", turns, home=home, ollama=ollama.address)
        waits = found["waits"]
        report(
            f"From the end of speech to the first sound, Whisper {name}",
            f"{median(waits):.2f} s",
            "≤ 1.2 s" * (name == "tiny"),
            f"{sum(each > 1.2 for each in waits)} of {turns} over; longest {max(waits):.2f} s",
        )
        report(f"Answers that it stopped by itself, {name}", found["stopped"], "0", f"of {turns}")
        report("Longest stall while the voice starts", f"{found['stall'] * 1000:.0f} ms")


def writing():
    with running_with(GRANITE) as address, home_with() as (home, _):
        found = run("probe.py", "changing", home=home, ollama=address)
    one, ten = median(found["1"]), median(found["10"])
    report(
        "Changing one paragraph of ten pages, against one of a single page",
        f"{ten / one:.2f}×",
        "about 1×",
        f"{ten:.2f} s against {one:.2f} s; longest stall {found['stall'] * 1000:.0f} ms",
    )

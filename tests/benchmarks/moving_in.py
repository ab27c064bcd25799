"""Importing a very large export, and searching and deleting what it brought."""

import asyncio
import json
import os
import random
import sys
import tempfile
import time
from itertools import accumulate, count
from pathlib import Path
from statistics import median

from inglenook.common.paths import Home
from inglenook.engine import Engine
from tests.benchmarks import peak_megabytes, report
from tests.benchmarks.window import FRAME, run, scripted
from tests.support import exports

SYLLABLES = [c + v for c in "bcdfghklmnprstvw" for v in ("a", "e", "i", "o", "u", "é", "ou")]
HAN = [chr(0x4E00 + number) for number in range(2000)]
QUERIES = ["the harbour", "cafe", "sa te", "一丁", "zzyzx"]


def _chats():
    """Of twenty messages each, in words as unevenly common as real ones."""
    rng = random.Random(0)
    made_up = ["".join(rng.choices(SYLLABLES, k=rng.randint(1, 4))) for _ in range(50_000)]
    words = ["the", "and", *made_up[:300], "harbour", "café", *made_up[300:]]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def text(length, chinese):
        if chinese:
            return "".join(rng.choices(HAN, cum_weights=weights[: len(HAN)], k=length))
        return " ".join(rng.choices(words, cum_weights=weights, k=length))

    for number in count():
        chinese, nodes = number % 10 == 0, {}
        for n in range(20):
            role, length = ("assistant", 150) if n % 2 else ("user", 20)
            parent, at = f"m{n - 1}" if n else "root", exports.NOON + number * 600 + n
            nodes[f"m{n}"] = exports.said(parent, role, text(length, chinese), at=at)
        yield exports.chatgpt(f"c{number}", text(4, chinese), **nodes)


def _write_export(path, is_enough):
    with path.open("wb") as file:
        for number, chat in enumerate(_chats(), start=1):
            file.write((b"," if number > 1 else b"[") + json.dumps(chat).encode())
            if is_enough(number * 20, file.tell()):
                break
        file.write(b"]")
    return number * 20


def _import(path, home):
    command = [sys.executable, "-m", "inglenook", "import", path]
    return peak_megabytes(command, os.environ | {"INGLENOOK_HOME": str(home)})


def importing():
    peaks = []
    for size in (10**8, 10**9):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "conversations.json")
            messages = _write_export(path, lambda _, written, size=size: written >= size)
            began = time.monotonic()
            peaks.append(_import(path, Path(folder, "home")))
            seconds = time.monotonic() - began
    beside = (
        f"{peaks[1]:.0f} MB against {peaks[0]:.0f} MB for a tenth of it; "
        f"{messages:,} messages in {seconds:.0f} s"
    )
    report("Peak memory to import a 1 GB export", f"{peaks[1] / peaks[0]:.2f}×", "flat", beside)


def find():
    with tempfile.TemporaryDirectory() as folder, scripted() as ollama:
        path, home = Path(folder, "conversations.json"), Path(folder, "home")
        _write_export(path, lambda messages, _: messages >= 100_000)
        _import(path, home)
        times = run("probe.py", "finding", *QUERIES, home=home, ollama=ollama.address)
    each = [median(seconds) for seconds in times.values()]
    beside = f"{max(each) * 1000:.0f} ms; the middle key takes {median(each) * 1000:.0f} ms"
    measure = "Slowest key while searching 100,000 messages"
    report(measure, f"{max(each) / FRAME:.1f} frames", "≤ 3", beside)


def delete():
    async def longest_stall(engine):
        async def erase():
            await engine.trash.erase(engine.threads.disk.threads.latest(1)[0].id)
            await engine.housekeeping.tend()

        await engine.housekeeping.tend()
        task, longest = asyncio.create_task(erase()), 0
        while not task.done():
            began = time.monotonic()
            await asyncio.sleep(0.002)
            longest = max(longest, time.monotonic() - began)
        await task
        return longest

    async def measure(home):
        async with Engine(Home(home)) as engine:
            return median([await longest_stall(engine) for _ in range(5)])

    with tempfile.TemporaryDirectory() as folder:
        path, home = Path(folder, "conversations.json"), Path(folder, "home")
        _write_export(path, lambda messages, _: messages >= 100_000)
        _import(path, home)
        seconds = asyncio.run(measure(home))
    name = "Longest stall of the engine while deleting a chat, among 100,000 messages"
    report(name, f"{seconds / FRAME:.1f} frames", "", f"{seconds * 1000:.0f} ms")

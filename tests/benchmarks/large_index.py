"""Retrieval among 100,000 passages, or as many memories. Their vectors are random."""

import asyncio
import os
import random
import subprocess
import sys
import tempfile
import time
from itertools import accumulate
from pathlib import Path
from statistics import median
from unittest import mock

import psutil

from inglenook.common.paths import Home
from inglenook.common.progress import Wait
from inglenook.engine import Engine
from inglenook.memory import recalling
from inglenook.search import document_search
from inglenook.search.embedder import Embedder
from inglenook.search.index import index_of
from inglenook.store.records import Thread
from tests.benchmarks import report
from tests.support import chats
from tests.support.chats import seed
from tests.support.ollama.real import running_ollama

DOCUMENTS, PASSAGES_EACH, MEMORIES, DIMENSIONS = 2000, 50, 100_000, 768
WORDS = [f"word{number}x" for number in range(30_000)]
ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


async def _vectors(texts):
    import numpy as np

    rows = np.array(
        [np.random.default_rng(list(t[-12:].encode())).normal(size=DIMENSIONS) for t in texts]
    )
    return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).tolist()


EMBEDDER = Embedder("random", _vectors)


def _words(rng, count):
    return " ".join(rng.choices(WORDS, cum_weights=ZIPF, k=count))


async def _fill_space(home, folder):
    rng = random.Random(0)
    for number in range(DOCUMENTS):
        text = "\n\n".join(_words(rng, 55) for _ in range(PASSAGES_EACH))
        (folder / f"{number}.txt").write_text(f"{text} needle{number}")
    async with Engine(home) as engine:
        space, disk = engine.spaces.add("Large"), engine.threads.disk
        engine.threads.leave_off_at(seed(engine, ["Hello", "Hi"], Thread(space_id=space.id)))
        await engine.space_documents.add(space.id, [folder])
        await engine.space_documents.catch_up(space.id, Wait())
        await document_search.find(
            disk, disk.space_files.documents(space.id), "?", EMBEDDER, Wait()
        )


async def _ask_space(home):
    """In a process of its own. Prints the seconds and the bytes that it took."""
    rng, times, hits = random.Random(1), [], 0
    async with Engine(home) as engine:
        space, disk = engine.spaces.named("Large"), engine.threads.disk
        before = psutil.Process().memory_info().rss
        for number in range(21):
            question, began = f"{_words(rng, 8)} needle{number}", time.perf_counter()
            await engine.space_documents.catch_up(space.id, Wait())
            documents = disk.space_files.documents(space.id)
            found = await document_search.find(disk, documents, question, EMBEDDER, Wait())
            times.append(time.perf_counter() - began)
            assert found.total >= DOCUMENTS * PASSAGES_EACH and found.by_meaning == 1
            hits += any(each.text.endswith(f"needle{number}") for each in found.best_first[:20])
        grown = psutil.Process().memory_info().rss - before
    print(times[0], median(times[1:]), max(times[1:]), grown, hits)


def space():
    with tempfile.TemporaryDirectory() as scratch:
        home, folder = Home(Path(scratch, "home")), Path(scratch, "files")
        folder.mkdir()
        began = time.perf_counter()
        asyncio.run(_fill_space(home, folder))
        built, size = time.perf_counter() - began, home.recall_index.stat().st_size
        command = [sys.executable, "-m", __name__, home.root]
        first, usual, most, grown, hits = map(float, subprocess.check_output(command).split())
        beside = f"slowest {most * 1000:.0f} ms, the first {first * 1000:.0f} ms"
        beside += f"; a word that occurs once is among the best 20 for {hits:.0f} of 21"
        report(
            "Retrieval in a Space of 100,000 passages", f"{usual * 1000:.0f} ms", "≤ 80 ms", beside
        )
        beside = f"indexed in {built:.0f} s, into {size / 1e6:.0f} MB of disk"
        report("More memory for it", f"{grown / 1e6:.0f} MB", "< 100 MB", beside)
        from tests.benchmarks.window import launch_ratio_with

        ratio = launch_ratio_with(home.root)
        report("Launch with it, over launch without", f"{ratio:.2f}×", "1×")


async def _recall_seconds():
    rng, times = random.Random(0), []
    with tempfile.TemporaryDirectory() as folder:
        async with Engine(Home(Path(folder))) as engine:
            disk = engine.threads.disk
            with disk.db.transaction():
                for number in range(MEMORIES):
                    disk.memories.add(f"My {_words(rng, 5)} is {number}.", None, explicit=False)
            engine.memories.remember("My dog is called Biscuit.", None)
            await recalling.take_in(disk)
            await index_of(disk).embed(EMBEDDER, None, Wait(), "")
            for _ in range(20):
                began = time.perf_counter()
                await chats.recall(engine, f"What is my {_words(rng, 3)}?", EMBEDDER)
                times.append(time.perf_counter() - began)
            assert "Biscuit" in (await chats.recall(engine, "My dog?"))[0].text
    return median(times)


def recall():
    from tests.benchmarks.prompts import Bare

    seconds = asyncio.run(_recall_seconds())
    with running_ollama() as address, mock.patch.dict(os.environ, OLLAMA_HOST=address):
        bare = Bare(address, 1)
        warm = median(bare.turn() for _ in range(6))
        bare.http.close()
    beside = f"{seconds * 1000:.1f} ms against {warm * 1000:.0f} ms"
    measure = "Recall among 100,000 entries, over a warm first token"
    report(measure, f"{seconds / warm:.3f}×", "< 0.1×", beside)


if __name__ == "__main__":
    asyncio.run(_ask_space(Home(Path(sys.argv[1]))))

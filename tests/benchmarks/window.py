"""The real app in a process of its own, against an empty window or a bare client."""

import asyncio
import compileall
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median
from unittest import mock

import psutil
from PIL import Image

import inglenook
from inglenook.answering.personas import Persona
from inglenook.common.paths import Home
from inglenook.engine import Engine
from tests.benchmarks import report
from tests.benchmarks.prompts import OPTIONS, SYSTEM, Bare
from tests.support import free_port
from tests.support.chats import seed
from tests.support.desktop import Window
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.real import running_ollama
from tests.support.ollama.scripted import Reply, ScriptedOllama
from tests.support.servers import COMMAND

FRAME = 1 / 60
PROSE = (
    "The **first** thing to know about soil is that it lives, and that `compost` feeds it. " * 3
    + "\n\n- Water bed #N in the morning\n- Mulch in the *autumn*\n\n"
)
CODE = 'def area(width, height):\n    return round(width * height, 2)  # "square" metres #N\n\n'
ANSWER = f"{PROSE}```python\n{CODE * 3}```\n\n| Crop | Weeks |\n|---|--:|\n| Beans | 9 |\n"
SHORT_BLOCKS = (
    "Step #N is that **compost** feeds the soil.\n\n- water it\n- mulch it\n\n"
    "```python\nx = area(#N, 2)\nprint(x)\n```\n\n"
)


def rounds(text, count):
    """Each differs, or the app would end the answer as one that repeats itself."""
    return "".join(text.replace("#N", str(number)) for number in range(count))


def tokens(text, count):
    return re.findall(r".{1,4}", text, re.DOTALL)[:count]


def run(script, *arguments, home="", ollama=""):
    environment = os.environ | {"INGLENOOK_HOME": os.fspath(home), "OLLAMA_HOST": ollama}
    command = [sys.executable, Path(__file__).with_name(script), *map(str, arguments)]
    began = time.monotonic()
    result = json.loads(subprocess.check_output(command, env=environment, timeout=600))
    for moment in {"window", "thread"} & set(result):
        result[moment] -= began
    return result


@contextmanager
def home_with(*lengths, persona=None):
    """A data folder with a thread of each length. Yields it, and the threads' ids."""

    async def fill():
        async with Engine(Home(Path(folder))) as engine:
            with engine.threads.disk.db.transaction():
                threads = [seed(engine, ["What now?", ANSWER] * (n // 2)) for n in lengths]
            for thread in threads[-1:]:
                engine.threads.leave_off_at(thread)
            if persona:
                engine.save_persona(persona)
            return [thread.id for thread in threads]

    with tempfile.TemporaryDirectory() as folder:
        yield folder, asyncio.run(fill())


@contextmanager
def scripted():
    with closing(ScriptedOllama()) as server:
        yield server


def launch():
    compileall.compile_dir(Path(inglenook.__file__).parent, quiet=1)  # as any installed copy is
    with scripted() as ollama, home_with(*[10] * 20) as (home, _):
        pairs = [
            (run("empty_window.py"), run("launch_probe.py", home=home, ollama=ollama.address))
            for _ in range(25)
        ]
        settled = run("probe.py", "settle", home=home, ollama=ollama.address)
    floor = median(empty["window"] for empty, _ in pairs)
    for key, name, target in [
        ("window", "a window that takes typing", "≤ 1.5×"),
        ("thread", "the last thread", "≤ 3×"),
    ]:
        seconds = median(app[key] for _, app in pairs)
        report(
            f"Launch to {name}",
            f"{median(app[key] / empty['window'] for empty, app in pairs):.2f}×",
            target,
            f"{seconds:.2f} s against {floor:.2f} s",
        )
    waited = median(app["key"] for _, app in pairs)
    report("Longest that a key waits between the two", f"{waited * 1000:.0f} ms", "", "")
    least, used = median(empty["memory"] for empty, _ in pairs), settled["memory"]
    report(
        "Memory once settled",
        f"{used / least:.2f}×",
        "< 2.5×",
        f"{used / 1e6:.0f} MB against {least / 1e6:.0f} MB",
    )
    first, second = (settled[key] / 1e6 for key in ("warmed", "switched"))
    report(
        "Memory after 200 thread switches",
        f"{first * 1e6 / used:.2f}×",
        "flat",
        f"{first:.0f} MB, and {second:.0f} MB after 200 more",
    )
    report("Idle", f"{settled['idle']:.2%} of a core", "none", "over 5 s")


def launch_ratio_with(home):
    """Over launch with one short chat alone."""
    with scripted() as ollama, home_with(2) as (empty, _):
        pairs = [
            [
                run("launch_probe.py", home=each, ollama=ollama.address)["thread"]
                for each in (home, empty)
            ]
            for _ in range(11)
        ]
    return median(full / bare for full, bare in pairs)


def scale():
    with scripted() as ollama:
        with home_with(10, 10_000) as (home, ids):
            times = run("probe.py", "opening", *ids, home=home, ollama=ollama.address)
        _ratio("Opening a thread of 10,000 messages", *(median(times[key]) for key in ids))
        with home_with(*[2] * 10) as (few, _), home_with(*[2] * 10_000) as (many, _):
            pairs = [
                [
                    run("launch_probe.py", home=home, ollama=ollama.address)["thread"]
                    for home in (few, many)
                ]
                for _ in range(5)
            ]
        _ratio("Launching with 10,000 threads", *map(median, zip(*pairs, strict=True)))


def _ratio(measure, small, large):
    report(
        measure,
        f"{large / small:.2f}×",
        "≤ 1.5×",
        f"{large * 1000:.0f} ms against {small * 1000:.0f} ms with 10",
    )


def cpu():
    kinds = {"prose": rounds(PROSE, 200), "one code block": f"```python\n{rounds(CODE, 600)}"}
    part = f"## Step\n\n{PROSE[:300]}\n\n- **one** thing\n- `another`\n\n```python\n{CODE}```\n\n"
    kinds["prose, lists and many code blocks"] = rounds(part, 300)
    cases = [(kind, at) for kind in kinds for at in (100, 8000)]
    with scripted() as ollama, home_with() as (home, _):
        ollama.replies.extend(
            Reply(tokens(kinds[kind], at + 900), pause=FRAME, burst=at) for kind, at in cases
        )
        shares = run(
            "probe.py", "streaming", *(at * 4 for _, at in cases), home=home, ollama=ollama.address
        )
    for (kind, at), share in zip(cases, shares, strict=True):
        report(
            f"CPU at 60 tokens/s, {kind}, at token {at:,}",
            f"{share:.1%} of a core",
            "≤ 8%",
            "over 5 s",
        )
    share = _share_from_outside(rounds(SHORT_BLOCKS, 400))
    report("The same, short blocks in turn, 20 s in", f"{share:.1%} of a core", "≤ 6%", "over 10 s")


def _share_from_outside(text):
    """Of the app as a user starts it, with the keyboard's focus, and an answer from its start."""
    with scripted() as ollama, home_with() as (home, _):
        ollama.replies.append(Reply(tokens(text, 3000), pause=FRAME))
        variables = {"INGLENOOK_HOME": home, "OLLAMA_HOST": ollama.address}
        with mock.patch.dict(os.environ, variables), Window(COMMAND, Home(Path(home))) as window:
            time.sleep(2)
            window.type("Go\n")
            time.sleep(15)
            return psutil.Process(window.pid).cpu_percent(10) / 100


def speed():
    question, options = (
        "Write a very long story about a lighthouse.",
        OPTIONS | {"num_predict": 400},
    )
    persona = Persona("default", SYSTEM, options=options)
    ratios, rates = [], []
    with running_ollama() as address, home_with(persona=persona) as (home, _):
        bare = Bare(address)
        for _ in range(9):
            words, moments = zip(
                *bare.stream([*bare.messages, {"role": "user", "content": question}], **options),
                strict=True,
            )
            shown = run("probe.py", "speed", question, home=home, ollama=address)
            assert shown["reply"] == "".join(words)
            ratios.append((moments[-1] - moments[0]) / shown["seconds"])
            rates.append(len(words) / (moments[-1] - moments[0]))
        bare.http.close()
    report(
        "Tokens a second in the window",
        f"{median(ratios):.2f}×",
        "≥ 0.95×",
        f"the bare client gets {median(rates):.0f}",
    )


def stalls():
    with scripted() as ollama, home_with(400) as (home, _):
        photo = Path(home, "photo.jpg")
        Image.effect_noise((8000, 6000), 40).convert("RGB").save(photo)
        ollama.replies.append(Reply(tokens(rounds(ANSWER, 20), 900), pause=FRAME))
        longest = run("probe.py", "stalls", photo, free_port(), home=home, ollama=ollama.address)
    for doing, seconds in longest.items():
        report(
            f"Longest stall while {doing}",
            f"{seconds / FRAME:.1f} frames",
            "≤ 2",
            f"{seconds * 1000:.0f} ms",
        )


LARGE_REPLIES = {
    "ordinary length": ANSWER,
    "2,000 formulas": "".join(
        f"Step {n}: $x_{{{n}}} = \\frac{{a}}{{{n}}}$\n\n" for n in range(2000)
    ),
    "2,000 formulas in one paragraph": " ".join(f"$y^{{{n}}}$" for n in range(2000)),
    "one line of 200 KB": rounds("soil lives and compost feeds #N ", 6000),
    "200 KB with no space": rounds("abcde#N", 21_000),
    "a line of code of 200 KB": "```js\n" + rounds("let a=[#N];", 14_300) + "\n```",
    "a table of 2,000 rows": "| Crop | Weeks | Note |\n|---|--:|---|\n"
    + "".join(f"| Bean {n} | {n} | Sow in *rows* |\n" for n in range(2000)),
    "2,000 blocks of code": "".join(f"```py\nx = {n}\n```\n\n" for n in range(2000)),
}


def large_replies():
    for name, text in LARGE_REPLIES.items():
        with scripted() as ollama, home_with() as (home, _):
            pieces = re.findall(r".{1,2000}", text, re.DOTALL)
            ollama.replies.append(Reply(pieces, pause=0.03))
            ollama.models = {"chat:8b": spec(window=2**20)}
            stalls = run("probe.py", "large_reply", home=home, ollama=ollama.address)
        report(
            f"Longest stall with a reply of {name}",
            f"{max(stalls) / FRAME:.1f} frames",
            "≤ 3",
            "{:.0f} ms arriving, {:.0f} opening, {:.0f} scrolling and resizing".format(
                *(seconds * 1000 for seconds in stalls)
            ),
        )

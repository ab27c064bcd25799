"""A table from SROIE's scanned receipts: one file at a time, and all in one prompt."""

import asyncio
import json
import os
import re
import tempfile
import time
from collections import Counter
from decimal import Decimal
from pathlib import Path
from unittest import mock

import ollama as ollama_package

from inglenook.answering.file_table import values
from inglenook.common.paths import Home
from inglenook.documents.ocr.reader import OcrReader
from inglenook.documents.stored import text_of
from inglenook.engine import Engine
from inglenook.gateway.gateway import Gateway
from inglenook.store.records import Thread
from tests.benchmarks import peak_megabytes, public_set, report
from tests.benchmarks.window import scripted
from tests.support import file_tables
from tests.support.chats import ask_at_length
from tests.support.ollama.able_models import GRANITE, SMOLLM3, running_with
from tests.support.servers import COMMAND

_FIELDS = ("file", "date", "vendor", "amount")


def _counts(rows, truth):
    """Each row is a file's name, a date, a vendor and an amount, as text."""
    counts, by_name = Counter(rows=len(rows)), {row[0]: row for row in reversed(rows)}
    for name, true in truth.items():
        _, date, vendor, amount = by_name.get(name, ("",) * 4)
        days = [[each.value for each in values.dates_of(text)][:1] for text in (date, true["date"])]
        totals = [re.findall(r"\d+\.?\d*", text)[-1:] for text in (amount, true["total"])]
        counts["dates"] += days[0] == days[1] != []
        counts["totals"] += [*map(Decimal, totals[0])] == [*map(Decimal, totals[1])]
        counts["vendors"] += _bare(true["company"])[:10] in _bare(vendor)
    return counts


def _bare(text):
    return re.sub(r"\W", "", text.casefold())


def _report(measure, counts, files, beside, target=""):
    share = f"{(counts['dates'] + counts['totals']) / (2 * files):.0%}"
    each = ", ".join(f"{counts[key]} {key}" for key in ("rows", "dates", "totals", "vendors"))
    report(measure, share, target, f"{files} files: {each}; {beside}")


def _timing(owner, name, spent):
    method = getattr(owner, name)

    async def timed(*arguments):
        began = time.perf_counter()
        try:
            return await method(*arguments)
        finally:
            spent.append(time.perf_counter() - began)

    return mock.patch.object(owner, name, timed)


async def _one_at_a_time(model, truth, folder):
    """Returns the files' texts."""
    paths, spent = [Path(os.environ["INGLENOOK_SETS"], "receipts", name) for name in truth], []
    async with Engine(Home(folder)) as engine:
        with _timing(Gateway, "chat", spent), _timing(OcrReader, "_work", spent):
            began = time.perf_counter()
            files = (await engine.attachments.add_many("", paths, 2000, bool)).attachments
            answer = await ask_at_length(engine, Thread(titled=True), file_tables.REQUEST, *files)
            seconds = time.perf_counter() - began
        rows = answer.file_table.rows
        shown = [(row.name, *(cell.shown for cell in row.cells)) for row in rows]
        doubted = sum(bool(cell.doubt) for row in rows for cell in row.cells)
        beside = f"{doubted} cells doubted; {seconds:.0f} s"
        _report(
            f"Dates and totals right, {model}", _counts(shown, truth), len(truth), beside, "≥ 85%"
        )
        report(f"Our own work, {model}", f"{seconds / sum(spent) - 1:.1%}", "≤ 10%")
        return {each.name: text_of(engine.threads.disk.blobs, each) for each in files}


def _in_one_prompt(model, address, texts, truth):
    row = {"type": "object", "properties": {key: {"type": "string"} for key in _FIELDS}}
    schema = {"type": "array", "items": row | {"required": _FIELDS}, "maxItems": len(texts)}
    files = "\n\n".join(f"[file: {name}]\n{text}" for name, text in texts.items())
    asked = f"{files}\n\nGive the file's name, date, vendor and total amount of each, as JSON."
    options, began = {"temperature": 0, "num_ctx": 16384, "num_predict": 1500}, time.perf_counter()
    with ollama_package.Client(address, trust_env=False) as client:
        messages = [{"role": "user", "content": asked}]
        reply = client.chat(model, messages, format=schema, think=False, options=options)
    found = map(json.loads, re.findall(r"\{[^{}]*\}", reply.message.content))
    rows = [tuple(each[key] for key in _FIELDS) for each in found]
    beside = f"{time.perf_counter() - began:.0f} s"
    _report(f"The same in one prompt, {model}", _counts(rows, truth), len(truth), beside)


def receipts(models=(GRANITE, SMOLLM3)):
    """On the half that nothing was tuned on."""
    for model in models if (truth := public_set("receipts/truth.json")) else ():
        untuned = {name: truth[name] for name in sorted(truth)[1::2]}
        with (
            tempfile.TemporaryDirectory() as folder,
            running_with(model) as address,
            mock.patch.dict(os.environ, OLLAMA_HOST=address),
        ):
            texts = asyncio.run(_one_at_a_time(model, untuned, Path(folder)))
            _in_one_prompt(model, address, texts, untuned)


def many_files():
    """With a stand-in that takes a tenth of a second, a fortieth of granite4:350m's time."""
    seconds, peaks = [], []
    for count in (20, 200):
        with tempfile.TemporaryDirectory() as folder, scripted() as ollama:
            file_tables.script_reading(ollama, instead=lambda _: time.sleep(0.1))
            files = file_tables.receipts(Path(folder, "in"), count)
            where = os.environ | {"OLLAMA_HOST": ollama.address, "INGLENOOK_HOME": f"{folder}/home"}
            began = time.perf_counter()
            peaks.append(
                peak_megabytes([*COMMAND, "ask", "--attach", files, file_tables.REQUEST], where)
            )
            seconds.append(time.perf_counter() - began)
    beside = f"{seconds[1]:.1f} s against {seconds[0]:.1f} s"
    report(
        "A table of 200 files over one of 20", f"{seconds[1] / seconds[0]:.1f}×", "≤ 10×", beside
    )
    beside = f"{peaks[1]:.0f} MB against {peaks[0]:.0f} MB"
    report("Its peak memory", f"{peaks[1] / peaks[0]:.2f}×", "flat", beside)

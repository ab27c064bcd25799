"""How well and how quickly scans and pictures are read."""

import os
import re
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from threading import Event

from PIL import Image

from inglenook.documents.ocr.layout import text_of_print
from inglenook.documents.pdf.pictures import in_detail
from inglenook.media.ocr.networks import Networks
from inglenook.media.ocr.pages import read_page, seems_to_have_print
from tests.benchmarks import peak_megabytes, public_set, report
from tests.support.scans import LEASE, printed, saved

_READ = """
import asyncio, pathlib, sys
from inglenook.common.paths import Home
from inglenook.engine import Engine

async def main(path):
    async with Engine(Home(path.with_suffix(""))) as engine:
        scan = await engine.attachments.add_file("", path)
        await engine.ocr.read(engine.threads.disk.blobs, scan)

asyncio.run(main(pathlib.Path(sys.argv[1])))
"""


def _timed(networks, picture):
    began = time.perf_counter()
    page = read_page(networks, picture, Event())
    return page, text_of_print(page), time.perf_counter() - began


def _receipts(networks, truth):
    folder, right, legible, seconds = Path(os.environ["INGLENOOK_SETS"]), [], 0, []
    for name in sorted(truth):
        page, text, taken = _timed(networks, Image.open(folder / "receipts" / name).convert("RGB"))
        total = re.search(r"[\d.,]+$", truth[name]["total"])[0]
        right.append(truth[name]["date"] in text and total in text)
        legible, seconds = legible + page.is_legible, [*seconds, taken]
    untuned = right[1::2]
    beside = (
        f"{sum(untuned)} of {len(untuned)}; {sum(right)} of all {len(right)}; {legible} legible"
    )
    report("Receipts with date and total", f"{sum(untuned) / len(untuned):.0%}", "≥ 90%", beside)
    report("A receipt", f"{median(seconds):.2f} s", "≤ 1 s", f"slowest {max(seconds):.1f} s")
    pdfs = sorted((folder / "icdar").glob("*.pdf"))[::3]
    seconds = [_timed(networks, in_detail("", each.read_bytes(), 1))[2] for each in pdfs]
    report("A page", f"{median(seconds):.1f} s", "≤ 4 s", f"slowest {max(seconds):.1f} s")


def ocr():
    networks, plain = Networks(), Image.radial_gradient("L").resize((1536, 1152)).convert("RGB")
    _timed(networks, printed(LEASE))
    began = time.perf_counter()
    seems_to_have_print(networks, plain)
    report("A picture with no text", f"{time.perf_counter() - began:.2f} s")
    if truth := public_set("receipts/truth.json"):
        _receipts(networks, truth)
    with tempfile.TemporaryDirectory() as folder:
        peaks = []
        for count in (20, 200):
            pages = (printed([f"Page {n}", *LEASE]).convert("L") for n in range(count))
            (path := Path(folder, f"{count}.pdf")).write_bytes(saved(*pages, kind="PDF"))
            peaks.append(peak_megabytes([sys.executable, "-c", _READ, path], None))
    beside = f"{peaks[1]:.0f} MB against {peaks[0]:.0f} MB"
    report(
        "Peak memory for 200 scanned pages over 20", f"{peaks[1] / peaks[0]:.2f}×", "flat", beside
    )

"""Damaged input for minutes on end, and the largest files that are taken or refused."""

import asyncio
import os
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from itertools import count, takewhile
from pathlib import Path

from PIL import Image

from tests.benchmarks import report
from tests.benchmarks.window import scripted
from tests.fuzzing.targets import TARGETS
from tests.support.ollama.model_shapes import spec

FUZZING_SECONDS = 180
_CAP_BYTES, _CAP_SECONDS = 2 * 2**30, 90


def fuzz(targets=TARGETS):
    for target in targets:
        numbers, end = count(), time.monotonic() + FUZZING_SECONDS
        with tempfile.TemporaryDirectory() as folder:
            until_the_end = takewhile(lambda _, end=end: time.monotonic() < end, numbers)
            asyncio.run(target(until_the_end, Path(folder)))
        report(f"Faults in fuzzing `{target.__name__}`", "none", "none", f"{next(numbers):,} cases")


def _docx(megabytes, paragraph):
    def write(path):
        with (
            zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as zipped,
            zipped.open("word/document.xml", "w") as xml,
        ):
            xml.write(b'<w:document xmlns:w="%s"><w:body>' % _WORD)
            for _ in range(megabytes):
                xml.write(paragraph * (10**6 // len(paragraph)))
            xml.write(b"</w:body></w:document>")

    return write


def _picture(megapixels, mode, **options):
    size = (10_000, megapixels * 100)
    return lambda path: Image.linear_gradient("L").resize(size).convert(mode).save(path, **options)


def _text(unit):
    return lambda path: path.write_text(unit * (20_000_000 // len(unit.encode())), "utf-8")


_WORD = b"http://schemas.openxmlformats.org/wordprocessingml/2006/main"
_PARAGRAPH = b"<w:p><w:r><w:rPr><w:b/></w:rPr><w:t>Some words.</w:t></w:r></w:p>"
LARGE_FILES = {
    "15 MB of XML.docx": _docx(15, _PARAGRAPH),
    "190 MB of XML.docx": _docx(190, _PARAGRAPH),
    "900 MB of XML.docx": _docx(900, _PARAGRAPH),
    "249 megapixels.png": _picture(249, "L"),
    "80 megapixels.png": _picture(80, "RGBA"),
    "249 megapixels.jpg": _picture(249, "RGB"),
    "130 megapixels, progressive.jpg": _picture(130, "RGB", progressive=True, subsampling=0),
    "50 megapixels.webp": _picture(50, "RGBA", method=0),
    "20 MB with no space.txt": _text("abcdefghij"),
    "20 MB of Chinese.txt": _text("明天上午九点在图书馆门口集合"),
    "20 MB.csv": _text("Pear,4,1.20\n"),
}


def _cap():
    resource.setrlimit(resource.RLIMIT_DATA, (_CAP_BYTES, _CAP_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (_CAP_SECONDS, _CAP_SECONDS))


def large_files():
    for name in LARGE_FILES:
        with scripted() as ollama, tempfile.TemporaryDirectory() as folder:
            ollama.models = {"chat:8b": spec(abilities=["vision"])}
            # In a process of its own: a child starts with its parent's peak.
            subprocess.run([sys.executable, "-m", __name__, path := Path(folder, name)], check=True)
            environment = os.environ | {"INGLENOOK_HOME": folder, "OLLAMA_HOST": ollama.address}
            command = [sys.executable, "-m", "inglenook", "ask", "What is on page 1?"]
            began = time.perf_counter()
            with subprocess.Popen(
                [*command, "--attach", path],
                env=environment,
                preexec_fn=_cap,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            ) as process:
                said = process.stdout.readline()  # an answer, a refusal, or the work's length
                seconds = time.perf_counter() - began
                process.terminate()
                peak = os.wait4(process.pid, 0)[2].ru_maxrss / 1000
        assert said and "unexpected" not in said, said
        outcome = "refused" if said.startswith(f"inglenook: “{name}”") else "taken"
        report(
            f"Peak memory for `{name}`", f"{peak:.0f} MB", "≤ 1 GB", f"{outcome} in {seconds:.1f} s"
        )


if __name__ == "__main__":
    LARGE_FILES[Path(sys.argv[1]).name](Path(sys.argv[1]))

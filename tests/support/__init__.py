import asyncio
import time
from pathlib import Path

ROOT = Path(__file__).parents[2]
INPUTS = ROOT / "tests" / "inputs"  # made for this project with Pillow
PICTURES = [
    "plain.png",
    "phone.heic",
    "web.webp",
    "web.avif",
    "scan.tiff",
    "transparent.png",
    "really-heic.jpg",
    "upside-down.jpg",
    "sideways.jpg",
]
WHAT_WORD = "What word is written in the image?"


async def until(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        await asyncio.sleep(0.005)


def files_holding(folder, secret):
    return [p for p in folder.rglob("*") if p.is_file() and secret.encode() in p.read_bytes()]

import asyncio
import socket
import time
from pathlib import Path

ROOT = Path(__file__).parents[2]
INPUTS = ROOT / "tests" / "inputs"  # made for this project with Pillow, espeak-ng and Piper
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
RECORDINGS = ["memo.wav", "memo.mp3", "memo.flac", "memo.m4a", "voice-note.ogg"]
WHAT_WORD = "What word is written in the image?"


async def until(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        await asyncio.sleep(0.005)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def files_holding(folder, secret):
    return [p for p in folder.rglob("*") if p.is_file() and secret.encode() in p.read_bytes()]


def is_the_memo(text):
    """Whisper tiny slips on a word now and then, so not every word is asked for."""
    return all(word in text.lower() for word in ("garden", "tuesday", "morning"))


def is_like_the_memo(text):
    """For a copy that has been through another codec or a microphone, where it slips more."""
    return "remember to" in text.lower() and "morning" in text.lower()

"""A transcript is plain text, a line for each stretch of speech: `[1:05] the words`."""

import re
from typing import NamedTuple

_STAMP = re.compile(r"(?m)^\[\d+(:\d\d){1,2}\] ?")


def clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{second:02}"
        if minutes >= 60
        else f"{minutes}:{second:02}"
    )


def line(seconds: float, words: str) -> str:
    return f"[{clock(seconds)}] {' '.join(words.split())}"


def without_times(transcript: str) -> str:
    return " ".join(_STAMP.sub("", transcript).split())


def track_heading(number: int) -> str:
    return f"Track {number}:"


class SoFar(NamedTuple):
    seconds: float = 0
    text: str = ""


NOTHING_YET = SoFar()

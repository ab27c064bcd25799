"""A transcript's lines with their times, and as paragraphs or subtitles."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

from inglenook.store.blobs import Blobs, Rendition

FORMATS = ("txt", "srt", "vtt")
Times = tuple[float, float]  # a line's start and end, in seconds

_LINE = re.compile(
    r"(?m)^(?:Track (?P<track>\d+):$|(?:\[(?P<clock>\d+(?::\d\d){1,2})\] ?)?(?P<words>.*))"
)
_PAUSE = 1.0  # seconds
_LETTERS_IN_A_SECOND, _SHORTEST = 13, 1.5  # for a line whose end is not known
_LONG_PARAGRAPH = 500  # characters


class Cue(NamedTuple):
    start: float
    end: float
    words: str
    track: int  # from 0
    at: int  # where its words begin in the transcript


def keep_times(blobs: Blobs, digest: str, times: Times) -> None:
    blobs.append(digest, Rendition.PLACES, b"\n%.2f %.2f" % times)


def stored_times(blobs: Blobs, digest: str) -> list[Times]:
    if (file := blobs.open(digest, Rendition.PLACES)) is None:
        return []
    with file:
        found = re.findall(rb"(\d+\.\d\d) (\d+\.\d\d)", file.read())
    return [(float(start), float(end)) for start, end in dict.fromkeys(found)]


def cues_of(transcript: str, times: Iterable[Times]) -> list[Cue]:
    """A transcript has only whole seconds. `times` has more, if it was made on this computer."""
    exact = defaultdict[int, deque[Times]](deque)
    for each in times:
        exact[int(each[0])].append(each)
    cues, track = list[Cue](), 0
    for line in _LINE.finditer(transcript):
        if line["track"]:
            track = int(line["track"]) - 1
        elif words := line["words"].rstrip():
            start = seconds_in(line["clock"]) if line["clock"] else cues[-1].end if cues else 0
            guess = (start, start + max(len(words.encode()) / _LETTERS_IN_A_SECOND, _SHORTEST))
            known = exact[int(start)] if line["clock"] else None
            start, end = known.popleft() if known else guess
            if cues and cues[-1].track == track and cues[-1].start < start < cues[-1].end:
                cues[-1] = cues[-1]._replace(end=start)
            cues.append(Cue(start, end, words, track, line.start("words")))
    return cues


def seconds_in(clock: str) -> float:
    return float(sum(int(part) * 60**power for power, part in enumerate(clock.split(":")[::-1])))


def paragraphs_of(cues: Sequence[Cue]) -> list[list[Cue]]:
    """Broken at pauses, and a long one at the end of a sentence too."""
    paragraphs, length = list[list[Cue]](), 0
    for before, cue in zip([None, *cues], cues, strict=False):
        is_long = (
            before
            and length > _LONG_PARAGRAPH
            and (before.words[-1] in ".!?。！？" or length > 3 * _LONG_PARAGRAPH)
        )
        if not before or is_long or before.track != cue.track or cue.start - before.end >= _PAUSE:
            paragraphs.append([])
            length = 0
        paragraphs[-1].append(cue)
        length += len(cue.words)
    return paragraphs


def written_as(form: str, cues: Sequence[Cue]) -> str:
    if form == "txt":
        return (
            "\n\n".join(" ".join(cue.words for cue in each) for each in paragraphs_of(cues)) + "\n"
        )
    mark, blocks = "," if form == "srt" else ".", ["WEBVTT\n"] * (form == "vtt")
    for number, cue in enumerate(sorted(cues), start=1):
        words = escape(cue.words, quote=False) if form == "vtt" else cue.words.replace("-->", "→")
        blocks.append(f"{number}\n{_stamp(cue.start, mark)} --> {_stamp(cue.end, mark)}\n{words}\n")
    return "\n".join(blocks)


def _stamp(seconds: float, mark: str) -> str:
    whole, thousandths = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{mark}{thousandths:03}"

"""Decoding any recording as a stream, so that its length does not matter to memory."""

import io
import wave
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr
from inglenook.media.audio import decoder
from inglenook.media.audio.ffmpeg import FFmpegError
from inglenook.media.audio.length import lasts_over
from inglenook.store.records import SHORT_CLIP_SECONDS

RATE = 16_000  # what Whisper and the models that hear both take
MAX_BYTES = 4 * 2**30  # recordings are streamed, so memory does not limit them
MAX_SECONDS = 12 * 3600
MAX_TRACKS = 16
BARS = 48

Samples = NDArray[np.int16]


@dataclass(frozen=True, slots=True)
class Survey:
    seconds: float
    waveform: bytes  # all zero for silence
    clip: bytes | None  # WAV, if it is short enough for a model to hear


def seconds_of(name: str, file: BinaryIO) -> Iterator[Samples]:
    """Mono, a second at a time, and one track after another."""
    return chain.from_iterable(tracks_of(name, file))


def tracks_of(name: str, file: BinaryIO) -> Iterator[Iterator[Samples]]:
    room = MAX_SECONDS * RATE  # for packets that hold more than they say

    def track(number: int) -> Iterator[Samples]:
        nonlocal room
        try:
            with decoder.opened(file) as sound:
                for channels in sound.seconds(number, RATE):
                    if (room := room - channels.shape[1]) < 0:
                        raise _too_long(name)
                    yield _mixed(channels.astype(np.int32))
        except FFmpegError as error:
            raise InglenookError(tr("“{name}” is damaged or cut short.", name=name)) from error

    return map(track, tracks_to_hear(name, file))


def tracks_to_hear(name: str, file: BinaryIO) -> list[int]:
    """Refuses a recording that is too long, without decoding any of it."""
    _require_small(name, file)
    try:
        with decoder.opened(file) as sound:
            if not sound.tracks:
                raise InglenookError(tr("“{name}” has no sound track.", name=name))
            if len(sound.tracks) > MAX_TRACKS:
                raise InglenookError(
                    tr(
                        "“{name}” has over {most} sound tracks. Save one by itself.",
                        name=name,
                        most=MAX_TRACKS,
                    )
                )
            # An iPhone's video has its sound a second time, in a format that only Apple reads.
            tracks = [0, *filter(sound.can_decode, range(1, len(sound.tracks)))]
        if lasts_over(file, tracks, MAX_SECONDS):
            raise _too_long(name)
        return tracks
    except (FFmpegError, OSError) as error:
        raise InglenookError(
            tr(
                "“{name}” is damaged, or is not a kind of file that Inglenook reads: "
                "pictures, recordings, videos, documents and text.",
                name=name,
            )
        ) from error


def _require_small(name: str, file: BinaryIO) -> None:
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    if size > MAX_BYTES:
        raise InglenookError(
            tr(
                "“{name}” is too large: {size:.1f} GB, and a recording or video can have "
                "{max_bytes} GB. Save its sound alone, or split it into parts.",
                name=name,
                size=size / 2**30,
                max_bytes=MAX_BYTES // 2**30,
            )
        )


def _too_long(name: str) -> InglenookError:
    return InglenookError(
        tr(
            "“{name}” is longer than {most} hours. Split it into shorter parts.",
            name=name,
            most=MAX_SECONDS // 3600,
        )
    )


def survey(name: str, file: BinaryIO) -> Survey:
    peaks: list[int] = []  # of each tenth of a second
    start: list[Samples] = []
    length = 0
    for samples in seconds_of(name, file):
        length += len(samples)
        if length <= SHORT_CLIP_SECONDS * RATE:
            start.append(samples)
        loudness = np.abs(samples.astype(np.int32))
        peaks += np.maximum.reduceat(loudness, np.arange(0, len(samples), RATE // 10)).tolist()
    if not length:
        raise InglenookError(tr("“{name}” holds no sound.", name=name))
    bars = np.maximum.reduceat(peaks, np.linspace(0, len(peaks), BARS, endpoint=False, dtype=int))
    waveform = bytes((bars * 255 // bars.max()).tolist()) if bars.max() > 16 else bytes(BARS)
    is_short = length <= SHORT_CLIP_SECONDS * RATE
    return Survey(length / RATE, waveform, _wav(np.concatenate(start)) if is_short else None)


def _mixed(channels: NDArray[np.int32]) -> Samples:
    """Two channels in opposite phase, as from a miswired cable, would cancel each other."""
    together, apart = (channels[0] + channels[-1]) // 2, (channels[0] - channels[-1]) // 2
    cancels = np.abs(apart).sum() > 2 * np.abs(together).sum()
    mixed: Samples = (apart if cancels else together).astype(np.int16)
    return mixed


def _wav(samples: Samples) -> bytes:
    output = io.BytesIO()
    with wave.open(output, "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(samples.tobytes())
    return output.getvalue()

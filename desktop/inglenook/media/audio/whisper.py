"""Speech to text with faster-whisper. It blocks: run it on a worker."""

import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from inglenook.common.errors import InglenookError, Remedy
from inglenook.common.translation import tr
from inglenook.media.audio import transcripts
from inglenook.media.audio.cues import Times
from inglenook.media.audio.languages import by_language
from inglenook.media.audio.recordings import RATE, Samples, tracks_of
from inglenook.media.audio.transcripts import SoFar
from inglenook.media.onnx import runtime

PIECE_SECONDS = 120  # the library would otherwise hold a whole recording in memory
_SEAM_SECONDS = 10  # at a piece's end, in which the quietest moment is sought


def transcribe(
    model: Any,
    name: str,
    file: BinaryIO,
    on_progress: Callable[[float], None],
    cancelled: threading.Event,
    so_far: SoFar = transcripts.NOTHING_YET,
    keep: Callable[[SoFar], None] = lambda _: None,
    on_line: Callable[[Times], None] = lambda _: None,
) -> str:
    """`on_progress` hears how many seconds are done. Silence gives an empty transcript."""
    lines, end = so_far.text.splitlines(), 0.0
    for number, track in enumerate(tracks_of(name, file), start=1):
        track_began = end
        for piece in _pieces(track):
            offset, end = end, end + len(piece) / RATE
            if end <= so_far.seconds:
                continue
            on_progress(offset)
            for start, stop, words in _heard(model, piece):
                if cancelled.is_set():
                    return ""
                if number > 1 and (heading := transcripts.track_heading(number)) not in lines:
                    lines.append(heading)
                began = round(offset - track_began + start, 2)
                lines.append(transcripts.line(began, words))
                on_line((began, began + stop - start))
                on_progress(offset + stop)
            if cancelled.is_set():
                return ""
            keep(SoFar(end, "\n".join(lines)))
            on_progress(end)
    return "\n".join(lines)


def _heard(model: Any, piece: Samples) -> Iterator[tuple[float, float, str]]:
    """Each stretch of speech, with its start and its end."""
    sound = (piece / 32768).astype(np.float32)
    for language, start, end in by_language(model, sound):
        # The voice detector keeps silence from the model, which would invent words for it.
        # Without the previous text, a slip cannot start it repeating itself.
        segments, _ = model.transcribe(
            sound[start:end], language=language, vad_filter=True, condition_on_previous_text=False
        )
        for each in segments:
            if each.text.strip():
                yield start / RATE + each.start, start / RATE + each.end, each.text


def load(folder: Path) -> Any:
    runtime()  # before the voice detector loads it
    import faster_whisper
    import tqdm

    tqdm.tqdm.monitor_interval = 0  # or its progress bars, even hidden, leave a thread running
    try:
        # Two workers, so that what is said now never waits behind a recording.
        return faster_whisper.WhisperModel(str(folder), "cpu", compute_type="int8", num_workers=2)
    except Exception as error:  # its parts raise several kinds, Exception itself among them
        raise InglenookError(
            tr(
                "The speech model in {folder} is damaged. Delete it, or choose another.",
                folder=folder,
            ),
            Remedy.SETTINGS,
        ) from error


def _pieces(seconds: Iterator[Samples]) -> Iterator[Samples]:
    """Cut where it is quietest, so that no word is split."""
    held: list[Samples] = []
    for second in seconds:
        held.append(second)
        if len(held) >= PIECE_SECONDS:
            piece, step = np.concatenate(held), RATE // 5
            seam = np.abs(piece[-_SEAM_SECONDS * RATE :].astype(np.int32)).reshape(-1, step)
            cut = len(piece) - seam.size + int(seam.sum(axis=1).argmin()) * step + step // 2
            yield piece[:cut]
            held = [piece[cut:]]
    if held:
        yield np.concatenate(held)

import io
import re
import sys
import threading
import tracemalloc
import wave
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

from inglenook.common.errors import InglenookError
from inglenook.documents.intake import add_file
from inglenook.media.audio import ffmpeg
from inglenook.media.audio import whisper as recognition
from inglenook.media.audio.recordings import BARS, RATE, seconds_of
from inglenook.store.blobs import FolderBlobs, MemoryBlobs, Rendition
from inglenook.store.contents import content_of
from inglenook.store.records import Kind
from tests.support import INPUTS, RECORDINGS, is_like_the_memo
from tests.support.files import memo, quiet, write_recording


def transcript(home, path, cancelled=None, on_progress=lambda _: None):
    with path.open("rb") as file:
        model = home.whisper / "starter"
        return recognition.transcribe(
            recognition.load(model), path.name, file, on_progress, cancelled or threading.Event()
        )


@pytest.mark.parametrize("name", RECORDINGS)
def test_a_recording_gets_a_length_a_waveform_and_a_clip_for_a_model(name):
    blobs = MemoryBlobs()
    recording = add_file(blobs, INPUTS / name, 1)
    assert (recording.kind, recording.seconds) == (
        Kind.RECORDING,
        pytest.approx(len(memo()) / RATE, abs=0.15),
    )
    waveform = content_of(blobs, recording, Rendition.THUMBNAIL)
    assert (len(waveform), max(waveform)) == (BARS, 255)
    with wave.open(io.BytesIO(content_of(blobs, recording, Rendition.FOR_MODEL))) as clip:
        assert clip.getparams()[:3] == (1, 2, 16_000)


@pytest.mark.parametrize(
    ("name", "codec", "rate", "video"),
    [
        ("a.webm", "libopus", 48_000, False),
        ("a.aac", "aac", 44_100, False),
        ("film.mp4", "aac", 44_100, True),
    ],
)
def test_other_containers_and_a_films_sound_are_heard(
    whisper, home, tmp_path, name, codec, rate, video
):
    path = write_recording(tmp_path / name, [memo()], codec, rate, video)
    assert add_file(MemoryBlobs(), path, 1).kind is Kind.RECORDING
    assert is_like_the_memo(transcript(home, path))


def test_a_film_without_sound_says_so(tmp_path):
    with pytest.raises(InglenookError, match="has no sound track"):
        add_file(MemoryBlobs(), write_recording(tmp_path / "mute.mp4", [], video=True), 10**6)


def test_speech_across_a_seam_is_timed_and_quiet_gets_no_words(whisper, home, tmp_path):
    path = write_recording(
        tmp_path / "long.wav", [quiet(5), memo(), quiet(110.5), memo(), quiet(20)]
    )
    progress = []
    lines = transcript(home, path, on_progress=progress.append).splitlines()
    assert [is_like_the_memo(line) for line in lines] == [True, True]
    assert [line[:4] for line in lines] == ["[0:0", "[1:5"]
    assert progress[-1] == pytest.approx(135.5 + 2 * len(memo()) / RATE)


def test_cancelling_stops_before_the_end(whisper, home, tmp_path):
    path, cancelled, progress = (
        write_recording(tmp_path / "a.wav", [memo(), quiet(300)]),
        threading.Event(),
        [],
    )
    assert transcript(home, path, cancelled, lambda s: (progress.append(s), cancelled.set())) == ""
    assert progress[-1] < 120


def test_an_hour_takes_no_more_memory_than_a_few_minutes(tmp_path):
    path = write_recording(tmp_path / "hour.wav", [np.tile(quiet(1), 60)] * 60)
    tracemalloc.start()
    try:
        assert add_file(FolderBlobs(tmp_path / "kept"), path, 1).seconds == 3600
        with path.open("rb") as file:
            assert sum(map(len, recognition._pieces(seconds_of("hour", file)))) == 3600 * RATE
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 4
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("name", "in_order"),
    [
        ("opposite-phase.wav", "train.*Friday morning"),
        ("two-tracks.mkv", r"train.*Friday.*Track 2:\n\[0:0[0-3]\].*umbrella.*apples"),
        ("two-languages.ogg", "garden.*Saturday.*kitchen.*Haus.*Zimmer.*Fenster.*Aufmerksamkeit"),
    ],
)
def test_phase_tracks_and_a_change_of_language_lose_nothing(whisper, home, name, in_order):
    assert re.search(in_order, transcript(home, INPUTS / name), re.DOTALL)


@pytest.mark.parametrize("channels", [1, 2, 6])
def test_a_wav_that_names_no_speakers_gives_its_samples_exactly(channels):
    with wave.open(file := io.BytesIO(), "wb") as written:
        written.setparams((channels, 2, RATE, 0, "NONE", ""))
        written.writeframes(np.repeat(memo(), channels).tobytes())
    heard = np.concatenate(list(seconds_of("a.wav", file)))
    assert np.abs(heard.astype(int) - memo()).max() <= (channels > 2)


def test_recordings_of_two_formats_joined_end_to_end_keep_their_length(tmp_path):
    parts = (write_recording(tmp_path / f"{r}.aac", [memo()], "aac", r) for r in (48_000, 22_050))
    joined = io.BytesIO(b"".join(path.read_bytes() for path in parts))
    assert sum(map(len, seconds_of("a.aac", joined))) == pytest.approx(2 * len(memo()), rel=0.04)


def test_an_impossible_rate_is_called_damage():
    content = bytearray((INPUTS / "memo.wav").read_bytes())
    content[24:28] = (1_996_504_704).to_bytes(4, "little")
    with pytest.raises(InglenookError, match="damaged"):
        list(seconds_of("a.wav", io.BytesIO(content)))


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, Qt's copy always loads")
def test_a_server_where_qts_ffmpeg_does_not_load_hears_the_same(monkeypatch, tmp_path):
    expected, folder_of = memo(), ffmpeg._folder_of
    monkeypatch.setattr(ffmpeg, "_folder_of", lambda p: folder_of(p) if p == "av" else tmp_path)
    monkeypatch.setattr(ffmpeg, "functions", cache(ffmpeg.functions.__wrapped__))
    assert np.array_equal(memo(), expected)


def test_on_a_desktop_it_is_qts_ffmpeg_that_decodes(monkeypatch):
    folder_of = ffmpeg._folder_of
    monkeypatch.setattr(ffmpeg, "_folder_of", lambda p: folder_of(p) if p == "PySide6" else None)
    monkeypatch.setattr(ffmpeg, "functions", cache(ffmpeg.functions.__wrapped__))
    assert len(memo()) / RATE == pytest.approx(3.46, abs=0.01)


@pytest.mark.parametrize("major", [59, 64])
def test_an_ffmpeg_whose_layout_is_not_known_is_not_used(monkeypatch, major):
    library = SimpleNamespace(avformat_version=lambda: major << 16 | 0x0164)
    monkeypatch.setattr(ffmpeg.ctypes, "CDLL", lambda _: library)
    with pytest.raises(InglenookError, match=f"avformat 60 to 63, and found {major}"):
        ffmpeg.functions.__wrapped__()

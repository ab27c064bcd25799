"""Whether a recording is too long, by its packets: its header may lack the length, or be wrong."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from ctypes import byref
from typing import Any, BinaryIO

from inglenook.media.audio import decoder, ffmpeg

_LONGEST_PACKET = 70  # seconds, as FLAC at its lowest rate. Any more is a pause, with no sound
_PROBES = 12
_MICROSECONDS = 10**6


def lasts_over(file: BinaryIO, tracks: Sequence[int], seconds: float) -> bool:
    """Those tracks together."""
    with decoder.opened(file) as sound, _packet() as packet:
        if _has_sound_throughout(sound.container, sound.tracks[tracks[0]], packet, seconds):
            return True
    # Several tracks add up, and in recordings that were joined the clock starts again.
    with decoder.opened(file) as sound, _packet() as packet:
        return _adds_up_to(sound.container, [sound.tracks[n] for n in tracks], packet, seconds)


def _has_sound_throughout(container: Any, stream: Any, packet: Any, seconds: float) -> bool:
    """Seeking is far quicker than counting: twelve hours are two million packets."""
    av = ffmpeg.functions()
    if (start := _next_time(container, stream, packet)) is None:
        return False
    for probe in range(1, _PROBES + 1):
        wanted = start + (seconds + _LONGEST_PACKET) * probe / _PROBES
        if av.av_seek_frame(container, -1, round(wanted * _MICROSECONDS), ffmpeg.SEEK_BACK) < 0:
            return False
        found = _next_time(container, stream, packet)
        if found is None or abs(found - wanted) > _LONGEST_PACKET:
            return False
    return True


def _next_time(container: Any, stream: Any, packet: Any) -> float | None:
    for fields in _packets(container, packet):
        if fields.stream_index == stream.index:
            return None if fields.pts == ffmpeg.NO_TIME else float(fields.pts * _tick(stream))
    return None


def _adds_up_to(container: Any, streams: Sequence[Any], packet: Any, seconds: float) -> bool:
    ticks = {stream.index: _tick(stream) for stream in streams}
    for fields in _packets(container, packet):
        length = fields.duration * ticks.get(fields.stream_index, 0)
        if length < _LONGEST_PACKET and (seconds := seconds - length) < 0:
            return True
    return False


def _tick(stream: Any) -> float:
    return float(stream.time_base_num / max(stream.time_base_den, 1))


def _packets(container: Any, packet: Any) -> Iterator[Any]:
    av, fields = ffmpeg.functions(), packet.contents
    av.av_packet_unref(packet)
    while av.av_read_frame(container, packet) >= 0:
        yield fields
        av.av_packet_unref(packet)


@contextmanager
def _packet() -> Iterator[Any]:
    av = ffmpeg.functions()
    packet = av.av_packet_alloc()
    try:
        yield packet
    finally:
        av.av_packet_free(byref(packet))

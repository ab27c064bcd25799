"""Hearing what this computer plays, so that it can be taken out of what the microphone hears."""

import ctypes
import struct
import sys
from collections.abc import Generator

_RECORD, _FLOAT_32, _USUAL = 2, 5, 2**32 - 1  # PulseAudio's numbers


def played(rate: int, block: int) -> Generator[bytes, None, None]:
    """Mono 32-bit floats as they are played. It blocks, and ends if the system will not tell."""
    if sys.platform == "linux":
        yield from _from_pulseaudio(rate, block)
    elif sys.platform == "win32":
        try:
            import soundcard

            output = soundcard.get_microphone(soundcard.default_speaker().id, include_loopback=True)
            with output.recorder(rate, blocksize=4 * block) as recorder:
                while True:
                    yield recorder.record(block).mean(axis=1).astype("float32").tobytes()
        except (RuntimeError, IndexError, OSError, AssertionError):
            return


def _from_pulseaudio(rate: int, block: int) -> Generator[bytes, None, None]:
    """PipeWire answers too. Qt lists no such device."""
    try:
        pulse = ctypes.CDLL("libpulse-simple.so.0")
    except OSError:
        return
    pulse.pa_simple_new.restype = ctypes.c_void_p
    shape, sizes = (
        struct.pack("iIB3x", _FLOAT_32, rate, 1),
        struct.pack("5I", *[_USUAL] * 4, 4 * block),
    )
    device, name = b"@DEFAULT_MONITOR@", b"Echo cancelling"
    opened = pulse.pa_simple_new(
        None, b"Inglenook", _RECORD, device, name, shape, None, sizes, None
    )
    if not (stream := ctypes.c_void_p(opened)):
        return
    try:
        data = ctypes.create_string_buffer(4 * block)
        while pulse.pa_simple_read(stream, data, ctypes.c_size_t(len(data)), None) == 0:
            yield data.raw
    finally:
        pulse.pa_simple_free(stream)

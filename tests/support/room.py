"""A room with a person, a loudspeaker and a microphone: simulated, or through PulseAudio."""

import subprocess
from contextlib import contextmanager
from functools import cache

import numpy as np

from inglenook.media.audio.recordings import RATE, seconds_of
from tests.support import INPUTS


@cache
def speech(name):
    with (INPUTS / "talk" / f"{name}.ogg").open("rb") as file:
        return np.concatenate(list(seconds_of(name, file))).astype(np.float32) / 32768


def quiet(seconds):
    return np.zeros(round(seconds * RATE), np.float32)


def in_turn(*parts):
    """Each is a recording's name, so many seconds of quiet, or a sound."""
    made = {str: speech, int: quiet, float: quiet}
    return np.concatenate([made.get(type(part), np.asarray)(part) for part in parts])


def echo_of(sound, gain, delay=0.1, ringing=0.3):
    """From a small loudspeaker, which distorts, and from the walls."""
    length = round(RATE * ringing)
    walls = np.random.default_rng(1).normal(size=length) * np.exp(-7 * np.arange(length) / length)
    walls = np.concatenate([quiet(delay), [1], walls * 0.03])
    size = len(sound) + len(walls)
    heard = np.fft.irfft(np.fft.rfft(np.tanh(sound), size) * np.fft.rfft(walls, size), size)
    return (gain * heard[: len(sound)]).astype(np.float32)


def as_16_bits(sound):
    return (np.clip(sound, -1, 1) * 32767).astype(np.int16).tobytes()


@contextmanager
def loudspeaker_fed_back():
    command = ["pactl", "load-module", "module-loopback", "source=speaker.monitor", "sink=room"]
    module = subprocess.check_output([*command, "latency_msec=60", "adjust_time=0"], text=True)
    try:
        yield
    finally:
        subprocess.run(["pactl", "unload-module", module.strip()], check=True)


def say_aloud(name):
    """The process that plays it into the microphone."""
    command = ["paplay", "--device=room", "--latency-msec=100", INPUTS / "talk" / f"{name}.ogg"]
    return subprocess.Popen(command)


def microphones_in_use():
    return subprocess.check_output(["pactl", "list", "source-outputs"], text=True).lower()

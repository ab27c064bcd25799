"""Subtracts the loudspeaker's echo. It leaves a little of that, and all of a person's speech."""

import numpy as np
from numpy.fft import irfft, rfft
from numpy.typing import NDArray

from inglenook.media.audio.speech_detector import FRAME

_FRAMES = 16  # for which a sound echoes
_STAYS = 0.999  # how much of the room is the same a frame later


class EchoFilter:
    """A Kalman filter by frequency (Enzner and Vary 2006), in partitions of one frame."""

    def __init__(self) -> None:
        self._before = np.zeros(FRAME)
        self._played = np.zeros((_FRAMES, FRAME + 1), complex)  # the newest first
        self._room = np.zeros_like(self._played)
        self._doubt = np.full(self._room.shape, 0.5)
        self._unexplained = np.zeros(FRAME + 1)

    def clean(self, heard: NDArray[np.float32], played: NDArray[np.float32]) -> NDArray[np.float32]:
        self._played = np.vstack([rfft(np.r_[self._before, played]), self._played[:-1]])
        self._before = played.astype(float)
        left = heard - irfft((self._room * self._played).sum(axis=0))[FRAME:]

        error, power = rfft(np.r_[np.zeros(FRAME), left]), abs(self._played) ** 2
        self._unexplained = (self._unexplained + abs(error) ** 2) / 2
        step = self._doubt / ((self._doubt * power).sum(axis=0) + 2 * self._unexplained + 1e-6)
        self._room += rfft(irfft(step * self._played.conj() * error)[:, :FRAME], 2 * FRAME)
        self._doubt *= _STAYS * (1 - step * power / 2)
        self._doubt += (1 - _STAYS) * (abs(self._room) ** 2 + 0.01)
        return np.array(left, np.float32)

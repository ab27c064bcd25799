"""Telling speech from other sound as it comes, with the Silero network in faster-whisper."""

import numpy as np
from numpy.typing import NDArray

from inglenook.media.onnx import runtime

FRAME = 512  # samples
_CONTEXT = 64


class SpeechDetector:
    def __init__(self) -> None:
        runtime()
        from faster_whisper.vad import get_vad_model

        # The library's own call forgets what came before.
        self._network = get_vad_model().session
        self._state = {name: np.zeros((1, 1, 128), np.float32) for name in ("h", "c")}
        self._before = np.zeros(_CONTEXT, np.float32)

    def chance(self, frame: NDArray[np.float32]) -> float:
        heard = np.concatenate([self._before, frame])[np.newaxis]
        chance, self._state["h"], self._state["c"] = self._network.run(
            None, {"input": heard, **self._state}
        )
        self._before = frame[-_CONTEXT:]
        return float(chance.item())

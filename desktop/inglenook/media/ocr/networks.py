"""PP-OCR's two networks. They come in the rapidocr package, whose own code would need OpenCV."""

import os
from functools import cached_property
from importlib import metadata
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from inglenook.media.onnx import runtime

Chances = NDArray[np.float32]
THREADS = min(os.cpu_count() or 1, 4)


class Networks:
    """Each is loaded at its first use."""

    @cached_property
    def letters(self) -> list[str]:
        known = self._reader.get_modelmeta().custom_metadata_map["character"]
        return ["", *known.splitlines(), " "]

    @cached_property
    def _finder(self) -> Any:
        return _session("PP-OCRv6_det_small", THREADS)

    @cached_property
    def _reader(self) -> Any:
        return _session("PP-OCRv6_rec_small", 1)  # lines are read side by side instead

    def print_in(self, picture: Image.Image) -> Chances:
        """For each pixel, that it is in the core of a line. The sides are multiples of 32."""
        return _run(self._finder, picture)[0]  # type: ignore[no-any-return]

    def letters_in(self, line: Image.Image) -> Chances:
        """For each step along it, those of each of `letters`. It is 48 pixels high."""
        return _run(self._reader, line)


def _session(name: str, threads: int) -> Any:
    onnx = runtime()
    options = onnx.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_mem_pattern = False  # it would keep one for each length of line
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    path = metadata.distribution("rapidocr").locate_file(f"rapidocr/models/{name}.onnx")
    return onnx.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])


def _run(session: Any, picture: Image.Image) -> Chances:
    blue_first = np.asarray(picture, np.float32)[:, :, ::-1].transpose(2, 0, 1)
    return session.run(None, {"x": blue_first[None] / 127.5 - 1})[0][0]  # type: ignore[no-any-return]

"""ONNX Runtime, which finds speech in sound and print in pictures."""

import os
from typing import Any


def runtime() -> Any:
    """With its own telemetry off."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime

"""The body of a request to /api/chat."""

import base64
import re
from collections.abc import Mapping
from dataclasses import asdict

from inglenook.gateway.calls.wire import ChatMessage, ToolDefinition
from inglenook.gateway.models.model import Model

# A request that differs in one of these reloads the model, so no persona may set them.
LOAD_OPTIONS = frozenset(
    ("num_ctx", "num_batch", "num_gpu", "main_gpu", "use_mmap", "num_thread", "draft_num_predict")
)
_IMAGE_TAG = re.compile(r"\[img(?=-|\])")


def payload_for(
    model: Model, options: Mapping[str, object], context_length: int, keep_alive: int
) -> dict[str, object]:
    """With no messages, it only loads the model."""
    sampling = {key: value for key, value in options.items() if key not in LOAD_OPTIONS}
    if model.family.temperature is not None:
        sampling.setdefault("temperature", model.family.temperature)
    return {
        "model": model.name,
        "messages": [],
        "options": sampling | {"num_ctx": context_length},
        "keep_alive": keep_alive,
        # Left on, these let Ollama drop the start of a chat without a word.
        "truncate": False,
        "shift": False,
    }


def encode_tool(tool: ToolDefinition) -> dict[str, object]:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.schema}
    return {"type": "function", "function": function}


def encode_message(message: ChatMessage) -> dict[str, object]:
    # Ollama takes "[img-7]" and "[img]" for its own placeholders. A word joiner defuses them.
    encoded: dict[str, object] = {
        "role": message.role,
        "content": _IMAGE_TAG.sub("[\u2060img", message.content),
    }
    if message.thinking:
        encoded["thinking"] = message.thinking
    if message.media:
        encoded["images"] = [base64.b64encode(image).decode() for image in message.media]
    if message.call and message.role == "tool":
        encoded["tool_name"] = message.call.name
    elif message.call:
        encoded["tool_calls"] = [{"function": asdict(message.call)}]
    return encoded

"""What a server's tool gave back, as words and pictures."""

import base64
import json
from typing import NamedTuple

from mcp import types

from inglenook.common.progress import file_size
from inglenook.common.translation import english

MAX_PICTURES, MAX_PICTURE_BYTES = 4, 10_000_000  # in one result


class Returned(NamedTuple):
    text: str
    is_error: bool = False
    pictures: tuple[bytes, ...] = ()


def returned(result: types.CallToolResult) -> Returned:
    lines, pictures = list[str](), list[bytes]()
    if result.structured_content is not None and not any(
        isinstance(block, types.TextContent) and block.text for block in result.content
    ):
        lines.append(json.dumps(result.structured_content, ensure_ascii=False))
    for block in result.content:
        encoded = _picture_in(block)
        lines.append(_in_words(block) if encoded is None else _take(encoded, pictures))
    return Returned("\n".join(lines), bool(result.is_error), tuple(pictures))


def _picture_in(block: types.ContentBlock) -> str | None:
    """In base64."""
    match block:
        case types.ImageContent():
            return block.data
        case types.EmbeddedResource(resource=types.BlobResourceContents() as resource):
            is_picture = (resource.mime_type or "").lower().startswith("image/")
            return resource.blob if is_picture else None
    return None


def _take(encoded: str, pictures: list[bytes]) -> str:
    """Returns what stands in its place among the words."""
    if len(pictures) == MAX_PICTURES:
        return f"[A picture was left out: only the first {MAX_PICTURES} are kept.]"
    try:
        picture = base64.b64decode("".join(encoded.split()), validate=True)
    except ValueError:
        picture = b""
    if not picture:
        return "[A picture was left out: it is damaged.]"
    if len(picture) > MAX_PICTURE_BYTES:
        return f"[A picture was left out: it is over {english(file_size(MAX_PICTURE_BYTES))}.]"
    pictures.append(picture)
    return f"[Picture {len(pictures)}]"


def _in_words(block: types.ContentBlock) -> str:
    match block:
        case types.TextContent():
            return block.text
        case types.EmbeddedResource(resource=types.TextResourceContents() as resource):
            return f"[{resource.uri}]\n{resource.text}"
        case types.EmbeddedResource():
            return f"[The file {block.resource.uri} came back, but cannot be read here.]"
        case types.ResourceLink():
            return f"[Link to {block.name}: {block.uri}]"
    return "[A recording came back, but cannot be heard here.]"

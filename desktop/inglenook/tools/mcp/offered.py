"""A server's tools as a model is offered them."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from typing import Any

from inglenook.chats.titles import one_line
from inglenook.common.errors import InglenookError
from inglenook.common.phrases import Say
from inglenook.common.translation import english
from inglenook.tools.fitting import fits, part_of
from inglenook.tools.mcp.schemas import Listed, shortened
from inglenook.tools.mcp.server import Server
from inglenook.tools.tool import Tool, ToolChat, ToolRequest, ToolResult

_MAX_NAME = 64
_FRAME_BYTES = 90  # what a template puts round each definition
_BYTES_IN_A_TOKEN = 3.5
_SHARE_OF_CONTEXT = 1 / 3
_VAGUE_WORDS = {"get", "set", "list", "the", "and", "for", "mcp", "server", "tool", "with"}


@dataclass(frozen=True)
class McpTool(Tool):
    """Equal while a model would be told the same, so that a prompt counts as unchanged."""

    name: str
    description: str
    schema: Mapping[str, Any] = field(hash=False)
    own_name: str
    source: Server
    own_schema: Mapping[str, Any] = field(compare=False)
    needs_approval = True

    @property
    def server(self) -> str:
        return self.source.definition.name

    @property
    def label(self) -> str:
        return Say.SERVERS_TOOL(tool=one_line(self.own_name, 128), server=self.server)

    def seems_wanted(self, chat: ToolChat) -> bool:
        return bool(_stems(chat.question.content) & _stems(f"{self.server} {self.own_name}"))

    def takes(self, name: str, value: object) -> bool:
        return fits(value, part_of(self.own_schema, name))

    def is_always_allowed(self, chat: ToolChat) -> bool:
        return self.source.allows(self.own_name, chat.thread)

    def allow_always(self, chat: ToolChat) -> None:
        self.source.allow(self.own_name, chat.thread)

    async def call(self, request: ToolRequest) -> ToolResult:
        try:
            text, failed, pictures = await self.source.call(self.own_name, request.arguments)
        except InglenookError as error:
            text, failed, pictures = str(error), True, ()
        if failed:
            say = Say.TOOL_FAILED if text.strip() else Say.COULD_NOT_USE
            title = say(tool=self.label, why=Say.LINE(text=text))
            return ToolResult(f"Error: {english(text)}", title, failed=True, pictures=pictures)
        text = text or "Done. It gave nothing back."
        return ToolResult(text, Say.USED(tool=self.label), pictures=pictures)


def offered(servers: Sequence[Server], context_length: int | None) -> list[Tool]:
    """Those that fit. The question has no say, since tools are part of a prompt's prefix."""
    lists = [[(server, tool) for tool in server.tools_on] for server in servers]
    chosen = list(chain(*lists))
    room = (context_length or float("inf")) * _SHARE_OF_CONTEXT * _BYTES_IN_A_TOKEN
    if sum(_size(tool) for _, tool in chosen) > room:
        chosen = []
        for server, whole in filter(None, chain(*zip_longest(*lists))):  # each server in turn
            if (size := _size(tool := shortened(whole))) <= room:
                chosen.append((server, tool))
                room -= size
    return [
        McpTool(
            name_for(server.definition.name, tool.name),
            tool.description,
            tool.schema,
            tool.name,
            server,
            tool.as_written,
        )
        for server, tool in chosen
    ]


def name_for(server: str, tool: str) -> str:
    """No built-in tool has two underscores in a row. A name that lost anything gains a hash."""
    parts = [re.sub(r"[^A-Za-z0-9-]+", "_", part).strip("_") for part in (server, tool)]
    if parts == [server, tool] and len(name := "__".join(parts)) <= _MAX_NAME:
        return name
    digest = hashlib.sha256(json.dumps([server, tool]).encode()).hexdigest()[:6]
    return f"{parts[0][:16] or 'server'}__{parts[1][:38] or 'tool'}__{digest}"


def _size(tool: Listed) -> int:
    text = json.dumps([tool.name, tool.description, tool.schema], ensure_ascii=False)
    return len(text.encode(errors="replace")) + _FRAME_BYTES


def _stems(text: str) -> set[str]:
    words = re.findall(r"[^\W_]{3,}", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold())
    return {word.removesuffix("s")[:5] for word in words if word not in _VAGUE_WORDS}

"""Open WebUI's chats."""

import html
import re
from collections.abc import Mapping
from typing import Any

from inglenook.store.records import Role
from inglenook.transfer.foreign import (
    ForeignChat,
    Node,
    fields,
    from_data_url,
    moment,
    records,
    role_of,
    text,
)

_REASONING = '<details type="reasoning"'
_QUOTED = re.compile(r"(?m)^> ?")


def is_chat(record: Mapping[str, Any]) -> bool:
    chat = fields(record.get("chat")) or record
    has_list = "models" in chat and "title" in chat and isinstance(chat.get("messages"), list)
    return has_list or isinstance(fields(chat.get("history")).get("messages"), dict)


def read_chat(record: Mapping[str, Any]) -> ForeignChat:
    chat = fields(record.get("chat")) or record
    history = fields(chat.get("history"))
    skipped: list[str] = []
    messages = fields(history.get("messages"))
    nodes = {text(key): _node(fields(m), skipped) for key, m in messages.items()}
    if not nodes:  # the oldest exports have a list, and no branches
        for number, message in enumerate(records(chat.get("messages"))):
            nodes[str(number)] = _node({**message, "parentId": str(number - 1)}, skipped)
    title = text(record.get("title") or chat.get("title"))
    created_at = moment(record.get("created_at")) or moment(chat.get("timestamp"))
    identity = text(record.get("id") or chat.get("id")) or f"{next(iter(nodes), '')} {created_at}"
    return ForeignChat(
        f"open-webui {identity}",
        title,
        nodes,
        text(history.get("currentId")),
        created_at,
        moment(record.get("updated_at")),
        record.get("pinned") is True,
        skipped,
    )


def _node(message: Mapping[str, Any], skipped: list[str]) -> Node:
    role = role_of(message.get("role"), skipped)
    node = Node(text(message.get("parentId")) or None, role, text(message.get("content")))
    node.created_at = moment(message.get("timestamp"))
    if role is Role.ASSISTANT:
        node.model = text(message.get("model"))
        content, thinking = _without_reasoning(node.content)
        node.content = content or _output(message, "message")
        node.thinking = thinking or _output(message, "reasoning")
    for number, file in enumerate(records(message.get("files")), start=1):
        name = text(file.get("name")) or f"Picture {number}"
        node.files.append(from_data_url(name, text(file.get("url"))))
    return node


def _without_reasoning(content: str) -> tuple[str, str]:
    answer, *blocks = content.split(_REASONING)
    thoughts = []
    for block in blocks:
        inside, _, after = block.partition(">")[2].partition("</details>")
        thoughts.append(_QUOTED.sub("", html.unescape(inside.rpartition("</summary>")[2])).strip())
        answer += after
    return answer.strip(), "\n\n".join(thoughts)


def _output(message: Mapping[str, Any], kind: str) -> str:
    items = (item for item in records(message.get("output")) if item.get("type") == kind)
    parts = (p for item in items for p in records(item.get("content") or item.get("summary")))
    return "\n\n".join(filter(None, (text(part.get("text")) for part in parts)))

"""ChatGPT's conversations."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from inglenook.common.translation import tr
from inglenook.store.records import Role
from inglenook.transfer.foreign import (
    File,
    ForeignChat,
    Node,
    fields,
    json_in,
    moment,
    records,
    role_of,
    text,
    written_document,
)

FindFile = Callable[[str, str], File]  # by its id, and the name that the message knows it by

_CITATION = re.compile(" ?\ue200[^\ue200\ue201]*\ue201|[\ue203\ue204\ue206]")
_MARK = re.compile("\ue200[^\ue200\ue201]*\ue201|【[^【】]*†[^【】]*】")
_ENTITY = re.compile('\ue200entity\ue202\\["[^"]*", ?"([^"]*)"[^\ue201]*\ue201')  # a linked name
_NOT_FOR_THE_EYE = ("user_editable_context", "model_editable_context", "reasoning_recap")


def is_chat(record: Mapping[str, Any]) -> bool:
    return isinstance(record.get("mapping"), dict) and (
        "current_node" in record or "create_time" in record or "title" in record
    )


def read_chat(record: Mapping[str, Any], find_file: FindFile) -> ForeignChat:
    identity = text(record.get("id") or record.get("conversation_id")) or min(
        record["mapping"], default=""
    )
    chat = ForeignChat(
        f"chatgpt {identity}",
        text(record.get("title")),
        {},
        text(record.get("current_node")),
        moment(record.get("create_time")),
        moment(record.get("update_time")),
    )
    for key, entry in record["mapping"].items():
        node = chat.nodes[text(key)] = Node(text(fields(entry).get("parent")) or None)
        if message := fields(fields(entry).get("message")):
            chat.skipped += _fill(node, message, find_file)
            if node.role is Role.ASSISTANT:
                node.model = node.model or text(record.get("default_model_slug"))
    return chat


def _fill(node: Node, message: Mapping[str, Any], find_file: FindFile) -> list[str]:
    """Returns what could not be read."""
    content, about = fields(message.get("content")), fields(message.get("metadata"))
    author, kind = text(fields(message.get("author")).get("role")), content.get("content_type")
    if about.get("is_visually_hidden_from_conversation") or kind in _NOT_FOR_THE_EYE:
        return []
    unread: list[str] = []
    node.role = Role.ASSISTANT if author == "tool" else role_of(author, unread)
    if node.role is None:
        return unread
    node.model = text(about.get("model_slug"))
    node.created_at = moment(message.get("create_time"))
    names = {text(a.get("id")): text(a.get("name")) for a in records(about.get("attachments"))}
    words = []
    parts = content.get("parts")
    for part in parts if isinstance(parts, list) else ():
        pointer = text(fields(part).get("asset_pointer")).partition("://")[2]
        if isinstance(part, str) or "text" in fields(part):
            words.append(text(fields(part).get("text", part)))
        elif "audio" in text(fields(part).get("content_type")):
            continue  # its words are in a part of their own
        elif pointer:
            node.files.append(find_file(pointer, names.pop(pointer, "")))
        elif part:
            unread.append(
                tr(
                    "A part is of an unknown kind, “{value}”.",
                    value=text(fields(part).get("content_type")),
                )
            )
    node.files += [find_file(file_id, name) for file_id, name in names.items() if file_id]
    if author == "tool":  # of its work, ChatGPT shows the pictures alone
        return []
    if kind == "thoughts":
        thoughts = (text(thought.get("content")) for thought in records(content.get("thoughts")))
        node.thinking = "\n\n".join(filter(None, thoughts))
    elif canvas := _canvas(message.get("recipient"), "".join(words) or text(content.get("text"))):
        node.content = canvas
    elif message.get("recipient") not in (None, "all"):  # a call to a tool
        node.thinking = "\n".join(words) or text(content.get("text"))
    elif kind == "code":
        node.content = f"````\n{text(content.get('text'))}\n````"
    elif parts is None and not text(content.get("text")):
        unread.append(tr("A message is of an unknown kind, “{kind}”.", kind=text(kind)))
    else:
        written = "\n\n".join(filter(None, words)) or text(content.get("text"))
        node.content = _CITATION.sub("", _ENTITY.sub(r"\1", _with_sources(node, written, about)))
    return unread


def _with_sources(node: Node, written: str, about: Mapping[str, Any]) -> str:
    marks: dict[str, str] = {}
    for reference in records(about.get("content_references")):
        if (mark := text(reference.get("matched_text"))).strip():
            pages = records(reference.get("items")) or [reference]
            marks[mark] = "".join(node.cite(page.get("title"), page.get("url")) for page in pages)
    for older in records(about.get("citations")):
        page, start, end = fields(older.get("metadata")), older.get("start_ix"), older.get("end_ix")
        cited = node.cite(page.get("title"), page.get("url"))
        if isinstance(start, int) and isinstance(end, int):
            marks.setdefault(written[start:end], cited)
    return _MARK.sub(lambda found: marks.get(found[0]) or found[0], written)


def _canvas(recipient: object, call: str) -> str:
    asked = fields(json_in(call))
    if recipient == "canmore.create_textdoc":
        return written_document(asked.get("content"), text(asked.get("type")).partition("code/")[2])
    if recipient != "canmore.update_textdoc":
        return ""
    return "\n\n".join(
        ("" if each.get("pattern") == ".*" else "Changed to: ") + text(each.get("replacement"))
        for each in records(asked.get("updates"))
    )

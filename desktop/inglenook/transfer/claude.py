"""Claude's conversations."""

from collections.abc import Mapping
from typing import Any

from inglenook.common.translation import tr
from inglenook.transfer.foreign import (
    File,
    ForeignChat,
    Node,
    fields,
    from_text,
    moment,
    records,
    role_of,
    text,
    tool_use,
    written_document,
)

_Record = Mapping[str, Any]
_LANGUAGES = {
    "text/html": "html",
    "image/svg+xml": "svg",
    "application/vnd.ant.react": "jsx",
    "application/vnd.ant.mermaid": "mermaid",
    "application/vnd.ant.code": "text",
}
_NOT_FOR_THE_EYE = ("tool_result", "token_budget", "flag", "injected_prompt_block")


def is_chat(record: _Record) -> bool:
    return isinstance(record.get("chat_messages"), list)


def read_chat(record: _Record) -> ForeignChat:
    created_at = moment(record.get("created_at"))
    chat = ForeignChat(
        f"claude {text(record.get('uuid')) or created_at}",
        text(record.get("name")),
        {},
        text(record.get("current_leaf_message_uuid")),
        created_at,
        moment(record.get("updated_at")),
        record.get("is_starred") is True,
    )
    for number, message in enumerate(records(record["chat_messages"])):
        # Older exports have no branches, and name no parents.
        parent = text(message.get("parent_message_uuid")) or next(reversed(chat.nodes), None)
        node = Node(parent, role_of(message.get("sender"), chat.skipped))
        node.created_at = moment(message.get("created_at"))
        _fill(node, message, chat.skipped)
        chat.nodes[text(message.get("uuid")) or str(number)] = node
    return chat


def _fill(node: Node, message: _Record, skipped: list[str]) -> None:
    blocks, words, thoughts = records(message.get("content")), [], []
    for block, following in zip(blocks, [*blocks[1:], {}], strict=False):
        if (kind := block.get("type")) in ("text", "voice_note"):
            words.append(_with_sources(node, block))
        elif kind == "thinking":
            thoughts.append(text(block.get("thinking")))
        elif kind == "tool_use" and (artifact := _artifact(block)):
            words.append(artifact)
        elif kind == "tool_use":
            found = records(following.get("content"))
            result = "\n".join(text(each.get("text") or each.get("title")) for each in found)
            node.uses.append(tool_use(block.get("name"), block.get("input"), result))
        elif kind not in _NOT_FOR_THE_EYE:
            skipped.append(tr("A part is of an unknown kind, “{kind}”.", kind=text(kind)[:40]))
    node.content = "\n\n".join(filter(None, words)) if blocks else text(message.get("text"))
    node.content, node.thinking = node.content.strip(), "\n\n".join(filter(None, thoughts))
    names = set()
    for attached in records(message.get("attachments")):
        names.add(name := text(attached.get("file_name")) or "Pasted text")
        node.files.append(from_text(name, attached.get("extracted_content")))
    others = (text(each.get("file_name")) for each in records(message.get("files")))
    node.files += [File(name, None) for name in others if name and name not in names]


def _with_sources(node: Node, block: _Record) -> str:
    written, pieces, start = text(block.get("text")), [], 0
    for citation in records(block.get("citations")):
        page, end = fields(citation.get("details")) or citation, citation.get("end_index")
        end = max(end, start) if isinstance(end, int) else len(written)
        pieces += [written[start:end], node.cite(page.get("title"), page.get("url"))]
        start = end
    return "".join([*pieces, written[start:]])


def _artifact(block: _Record) -> str:
    given = fields(block.get("input"))
    if block.get("name") == "create_file":
        ending = text(given.get("path")).rpartition(".")[2]
        return written_document(given.get("file_text"), "" if ending == "md" else ending)
    if block.get("name") != "artifacts":
        return ""
    if given.get("command") == "update":
        return f"Changed to:\n\n{written_document(given.get('new_str'), 'text')}"
    language = given.get("language") or _LANGUAGES.get(text(given.get("type")))
    return written_document(given.get("content"), language)

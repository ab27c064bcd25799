"""Other programs' exports, in the shapes that their sources describe."""

import base64
import io
import json
import sqlite3
import zipfile
from contextlib import closing

from tests.support import INPUTS

PICTURE = (INPUTS / "plain.png").read_bytes()
NOON = 1_750_000_000


def said(parent, role, *parts, kind="text", at=NOON, **more):
    """A node of ChatGPT's."""
    content = {"content_type": kind, "parts": list(parts), **more.pop("content", {})}
    message = {"author": {"role": role}, "content": content, "create_time": at, **more}
    return {"parent": parent, "message": message}


def chatgpt(key="c1", title="Harbour trip", current=None, **nodes):
    nodes = nodes or {
        "q": said("root", "user", "Where is the harbour?"),
        "a": said("q", "assistant", "By the **sea**."),
    }
    return {
        "id": key,
        "title": title,
        "create_time": NOON,
        "update_time": NOON + 60,
        "default_model_slug": "gpt-4o",
        "current_node": current,
        "mapping": {"root": {"parent": None, "message": None}, **nodes},
    }


def branching_chatgpt():
    """With a picture, hidden messages, reasoning, a citation, and an answer that was redone."""
    pointer = {"content_type": "image_asset_pointer", "asset_pointer": "sediment://file_00ab"}
    hidden = {"metadata": {"is_visually_hidden_from_conversation": True}}
    thoughts = {"thoughts": [{"content": "Let me look."}]}
    return chatgpt(
        current="first",
        system=said("root", "system", "You are ChatGPT."),
        about=said("system", "user", "I am a sailor.", **hidden),
        q=said("about", "user", pointer, "What does the café's sign say?", kind="multimodal_text"),
        think=said("q", "assistant", kind="thoughts", content=thoughts),
        first=said("think", "assistant", "HARBOR \ue200cite\ue202turn0\ue201", at=NOON + 1),
        second=said("q", "assistant", "It says 港.", at=NOON + 2),
    )


def write_json(path, value):
    path.write_text(json.dumps(value, ensure_ascii=False), encoding="utf-8")
    return path


def write_zip(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, content in members.items():
            zipped.writestr(name, content if isinstance(content, bytes) else json.dumps(content))
    return path


def chatgpt_zip(folder):
    members = {
        "conversations.json": [branching_chatgpt()],
        "file_00ab-3f2c.dat": PICTURE,
        "conversation_asset_file_names.json": {"file_00ab-3f2c.dat": "sign.png"},
    }
    return write_zip(folder / "export.zip", members)


def open_webui():
    picture = f"data:image/png;base64,{base64.b64encode(PICTURE).decode()}"
    reasoning = '<details type="reasoning"><summary>Thought</summary>\n> 1 &lt; 2\n</details>\n'
    files = [{"type": "image", "url": picture}, {"name": "notes.pdf", "url": "/api/v1/files/7"}]
    messages = {
        "q": {"parentId": None, "role": "user", "content": "Which is more?", "files": files},
        "a": {"parentId": "q", "role": "assistant", "content": f"{reasoning}Two.", "model": "m:1"},
        "b": {"parentId": "q", "role": "assistant", "content": "The second."},
    }
    chat = {"title": "Numbers", "history": {"currentId": "a", "messages": messages}}
    return {"id": "w1", "pinned": True, "created_at": NOON, "chat": chat}


def ollama_app(folder):
    path = folder / "db.sqlite"
    with closing(sqlite3.connect(path)) as db:
        db.executescript(
            """
            PRAGMA journal_mode = WAL;
            CREATE TABLE chats (id TEXT PRIMARY KEY, title TEXT, created_at TIMESTAMP);
            CREATE TABLE messages (
                id INTEGER PRIMARY KEY, chat_id, role, content, thinking, model_name, created_at
            );
            CREATE TABLE attachments (id INTEGER PRIMARY KEY, message_id, filename, data BLOB);
            INSERT INTO chats VALUES ('o1', '', '2025-06-15 17:06:40.5+02:00');
            INSERT INTO messages VALUES
                (1, 'o1', 'user', 'Read the sign', '', NULL, '2025-06-15 17:06:40.5+02:00'),
                (2, 'o1', 'assistant', 'HARBOR', 'Hmm.', 'gemma3', 'no date');
            """
        )
        db.execute("INSERT INTO attachments VALUES (1, 1, 'C:\\photos\\sign.png', ?)", [PICTURE])
        db.commit()
    return path


def chatgpt_with_sources():
    mark, page = (
        "\ue200cite\ue202turn0search0\ue201",
        {"title": "Lights", "url": "https://example.org/a"},
    )
    cited = {"metadata": {"content_references": [{"matched_text": mark, "items": [page]}]}}
    note = json.dumps({"name": "Note", "type": "document", "content": "Dear neighbour,\n\nThanks."})
    return chatgpt(
        q=said("root", "user", "Write it up"),
        canvas=said("q", "assistant", note, recipient="canmore.create_textdoc"),
        done=said("canvas", "tool", "Successfully created text document."),
        a=said("done", "assistant", f"It is 31 m tall. {mark}", **cited),
    )


def open_webui_with_tools():
    content = (
        '<think>\nHm.\n</think>\n<details type="tool_calls" name="tides" '
        'arguments="{&quot;port&quot;: 1}" result="&quot;14:10&quot;">\n'
        "<summary>Tool Executed</summary>\n</details>\nAt 14:10 [1]."
    )
    file = {"name": "ferns.txt", "url": "/api/v1/files/1", "file": {"data": {"content": "Ferns."}}}
    sources = [{"source": {"name": "https://example.org/a"}}]
    messages = {
        "q": {"role": "user", "content": "When?", "files": [file]},
        "a": {"parentId": "q", "role": "assistant", "content": content, "sources": sources},
    }
    return {
        "id": "w2",
        "chat": {"params": {"system": "Be a gardener."}, "history": {"messages": messages}},
    }


def claude():
    question = {
        "uuid": "q",
        "sender": "human",
        "text": "When?",
        "created_at": "2025-06-15T15:06:40.5Z",
        "attachments": [{"file_name": "ferns.pdf", "extracted_content": "Ferns."}],
        "files": [{"file_name": "ferns.pdf"}, {"file_name": "photo.png"}],
    }
    cited = [{"end_index": 8, "details": {"url": "https://example.org/a"}}]
    blocks = [
        {"type": "thinking", "thinking": "Hm."},
        {"type": "tool_use", "name": "tides", "input": {"port": 1}},
        {"type": "tool_result", "content": [{"type": "text", "text": "14:10"}]},
        {"type": "text", "text": "At 14:10.", "citations": cited},
        {
            "type": "tool_use",
            "name": "artifacts",
            "input": {"language": "python", "content": "x = 1"},
        },
    ]
    earlier = {"uuid": "b", "parent_message_uuid": "q", "sender": "assistant", "text": "Soon."}
    answer = {"uuid": "a", "parent_message_uuid": "q", "sender": "assistant", "content": blocks}
    return {"uuid": "k1", "name": "Tides", "chat_messages": [question, earlier, answer]}


def claude_downloads(folder, parts=1):
    """Its manifest, its ZIPs of chats, and a ZIP of something else."""
    files = []
    for part in range(parts):
        chat = claude() | {"uuid": f"k{part}", "chat_messages": [_claude_greeting()]}
        files.append(
            write_zip(folder / f"conversations-00{part}.zip", {"conversations.json": [chat]})
        )
    files.append(write_zip(folder / "projects-000.zip", {"projects/p.json": {"name": "Garden"}}))
    listed = [
        {"filename": each.name, "export_url": f"https://example.org/{number}"}
        for number, each in enumerate(files)
    ]
    return [write_json(folder / "manifest-9d86.json", {"data_files": listed}), *files]


def _claude_greeting():
    blocks = [{"type": "injected_prompt_block", "text": "Be kind."}, {"type": "text", "text": "Hi"}]
    return {"uuid": "q", "sender": "human", "content": blocks}


def privacy_portal_zip(folder):
    """In two parts, whose files have the same name. The first part's picture is in the second."""
    first = {"conversations-000.json": [branching_chatgpt()]}
    second = {"conversations-000.json": [chatgpt("c2", "Second")], "file_00ab-3f2c.dat": PICTURE}
    inner = {
        "Conversations__ab-chatgpt-0001.zip": first,
        "Conversations__ab-chatgpt-0002.zip": second,
        "Ads__ab-ads-0001.zip": {"ads.json": []},
    }
    members = {f"User Online Activity/{name}": zip_of(each) for name, each in inner.items()}
    return write_zip(folder / "OpenAI-export.zip", {"report.html": b"<p>Hello", **members})


def zip_of(members):
    return write_zip(io.BytesIO(), members).getvalue()


def every_kind():
    makers = (branching_chatgpt, chatgpt_with_sources, open_webui, open_webui_with_tools, claude)
    return [make() for make in makers]

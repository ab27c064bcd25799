"""What each release stored. 26d25cb is the first."""

import hashlib
import json
import shutil
from dataclasses import asdict

from inglenook.store.blobs import Rendition
from inglenook.store.contents import content_of
from inglenook.store.parts import Thinking
from tests.support import ROOT
from tests.support.chats import steps

FOLDER = ROOT / "tests" / "releases" / "26d25cb"
FORMAT_2 = FOLDER.with_name("6f3289a")
EXPECTED = json.loads((FOLDER / "expected.json").read_bytes())


def unpack_data(home, release=FOLDER, name="data.zip"):
    shutil.unpack_archive(release / name, home.root)


_LATER = ("ties", "doubts", "corrections", "mark")


def plain(value):
    """Without the fields that came later, where they are empty."""

    def known(fields):
        return {key: each for key, each in fields if each or key not in _LATER}

    return json.loads(json.dumps(asdict(value, dict_factory=known)))


def assert_is_whole(engine, expected):
    """Holds a thread, with every field of every message, against what the release read."""
    disk, thread_id = engine.threads.disk, expected["thread"]["id"]
    assert plain(disk.threads.get(thread_id)) == expected["thread"] | {
        "options": [None] * 6,
        "archived": False,
        "origin": "",
    }
    described = {d.name: [d.digest, d.text] for d in disk.threads.descriptions(thread_id)}
    assert described == expected["descriptions"]
    then = {message["id"]: message for message in expected["messages"]}
    messages = disk.messages.tree(thread_id)
    assert {message.id: _as_released(message, messages) for message in messages} == then
    for item in (item for message in messages for item in message.attachments):
        original = content_of(disk.blobs, item, Rendition.ORIGINAL)
        assert hashlib.sha256(original).hexdigest() == item.digest


def _as_released(message, tree):
    fields, thinking = plain(message), [p for p in message.parts if isinstance(p, Thinking)]
    answers = [m for m in tree if m.parent_id == message.id and message.role == "user"]
    (context, left_out), *others = {(m.context, m.documents_left_out) for m in answers} or [
        ("", False)
    ]
    assert not others
    for new in ("parts", "blocks", "documents_left_out", "is_transcript"):
        del fields[new]
    return fields | {
        "content": message.content,
        "thinking": thinking[0].text if thinking else "",
        "thinking_seconds": thinking[0].seconds if thinking else 0,
        "steps": [{"title": step.title, "detail": step.detail} for step in steps(message)],
        "briefing": context,
        "set_aside": left_out or message.is_transcript,
        "lookups": [
            {
                "query": use.arguments["query"],
                "told": use.result,
                "sources": list(map(plain, use.citations)),
                "failure": use.title.partition("gave no answer: ")[2],
            }
            for use in message.tool_uses
        ],
    }

"""The wire's shapes. If the first test has to change, so does FORMAT."""

import json

import pytest

from inglenook.common.errors import Problem
from inglenook.store.parts import Citation, Step, Text, Thinking, ToolState, ToolUse
from inglenook.store.records import Attachment, ChatOptions, Kind, Message, Role, Thread
from inglenook.sync.records import shapes
from inglenook.sync.records.older_formats import upgrade_inbox
from inglenook.sync.records.rows import Records
from inglenook.sync.records.shapes import Item
from inglenook.sync.records.validation import MISSHAPEN, check_value
from tests.support.releases import EXPECTED


async def test_a_messages_record_in_format_3(engine):
    use = ToolUse("t", {"q": 1}, "Used t", ToolState.DONE, "R", (Citation("T", "http://u", "S"),))
    parts = (Step("S", "D", "m"), Thinking("Hm", 2), use, Text("Yes"))
    file = Attachment("d", "a.png", Kind.PICTURE, 3, 4, 5)
    message = Message(
        "t", "p", Role.ASSISTANT, parts, "m", (file,), problem=Problem("Cut"), created_at=1
    )
    engine.editor.append(Thread("t"), [message])
    engine.threads.disk.db.execute("ALTER TABLE messages ADD COLUMN later TEXT")
    assert shapes.FORMAT == 3
    assert Records(engine.threads.disk, None).read(Item("message", "m", "t")) == {
        "parent_id": "p",
        "role": "assistant",
        "content": "Yes",
        "parts": [
            {"type": "step", "title": "S", "detail": "D", "model": "m", "citations": []},
            {"type": "thinking", "text": "Hm", "seconds": 2},
            {
                "type": "tool",
                "name": "t",
                "arguments": {"q": 1},
                "title": "Used t",
                "state": "done",
                "result": "R",
                "citations": [{"title": "T", "url": "http://u", "snippet": "S"}],
                "table": None,
                "pictures": [],
            },
            {"type": "text", "text": "Yes"},
        ],
        "status": "done",
        "problem": {"text": "Cut", "remedy": "", "model": ""},
        "model": "",
        "reason": "",
        "tokens_per_second": 0,
        "summary": "",
        "created_at": 1,
        "context": "",
        "documents_left_out": 0,
        "is_transcript": 0,
        "attachments": [
            {
                "digest": "d",
                "name": "a.png",
                "kind": "picture",
                "size": 3,
                "width": 4,
                "height": 5,
                "seconds": 0,
            }
        ],
    }


async def test_a_question_of_format_1_that_comes_before_its_answer_hands_its_context_on(engine):
    db, old = engine.threads.disk.db, EXPECTED["laptop"]
    engine.threads.disk.threads.add(Thread(old["thread"]["id"]))
    for message in old["messages"]:
        value = message | {name: json.dumps(message[name]) for name in ("steps", "lookups")}
        place = {"kind": "message", "id": message["id"], "thread_id": message["thread_id"]}
        db.insert("inbox", place | {"value": json.dumps(value)})
        await upgrade_inbox(db, "message")
    question, answer = map(json.loads, db.values("SELECT value FROM inbox ORDER BY rowid"))
    assert (question["context"], "bicycle is green" in answer["context"]) == ("", True)


@pytest.mark.parametrize(
    "wrong", [{"system": 0.5}, {"temperature": "hot"}, {"top_p": "1"}, {"seed": 0.5}, {"other": 1}]
)
async def test_each_of_a_chats_options_must_have_its_own_type(engine, wrong):
    engine.threads.disk.threads.add(Thread("t", options=ChatOptions("Be brief", 1, 0.9, 7, 100)))
    record = Records(engine.threads.disk, None).read(item := Item("thread", "t", "t"))
    check_value(item, record)
    with pytest.raises(MISSHAPEN):
        check_value(item, record | {"options": record["options"] | wrong})

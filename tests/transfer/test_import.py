import asyncio
import io
import json
import sys
import tracemalloc
import zipfile
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inglenook.common.errors import InglenookError
from inglenook.store.blobs import Rendition
from inglenook.transfer import json_stream
from inglenook.transfer.outcomes import FileKind
from tests.support import INPUTS, exports
from tests.support.chats import ask, branch, seed, texts, thinking, undated
from tests.support.exports import NOON, PICTURE, chatgpt, said, write_json, write_zip


async def imported(engine, *paths):
    report = await engine.transfer.import_chats(paths)
    return report, engine.threads.disk.threads.latest(-1)


def contents(engine, thread):
    return [message.content for message in branch(engine, thread)]


async def original(engine, message):
    return await engine.attachments.content(
        message.thread_id, message.pictures[0], Rendition.ORIGINAL
    )


@pytest.mark.parametrize("form", ["zip", "folder", "bare"])
async def test_chatgpt_comes_with_its_branches_pictures_and_reasoning(engine, tmp_path, form):
    path = exports.chatgpt_zip(tmp_path)
    with zipfile.ZipFile(path) as zipped:
        zipped.extractall(folder := tmp_path / "unpacked")
    path = {"zip": path, "folder": folder, "bare": folder / "conversations.json"}[form]
    assert await engine.transfer.identify([path]) == [FileKind.CHATS]
    report, (thread,) = await imported(engine, path)
    assert (str(report), thread.title, thread.created_at) == (
        "Imported 1 chat.",
        "Harbour trip",
        NOON,
    )
    question, answer = branch(engine, thread)
    assert question.content == "What does the café's sign say?"
    assert (question.pictures[0].name, await original(engine, question)) == ("sign.png", PICTURE)
    assert (answer.content, thinking(answer), answer.model) == ("HARBOR", "Let me look.", "gpt-4o")
    other = engine.threads.disk.messages.children(thread.id, question.id)[1]
    engine.editor.switch_branch(thread.id, other)
    assert contents(engine, thread)[1] == "It says 港."


async def test_open_webui_comes_too_and_a_file_that_it_lacks_is_named(engine, tmp_path):
    report, (thread,) = await imported(engine, write_json(tmp_path / "x", [exports.open_webui()]))
    question, answer = branch(engine, thread)
    assert (thread.pinned, await original(engine, question)) == (True, PICTURE)
    assert question.content == "[not imported: notes.pdf]\n\nWhich is more?"
    assert (answer.content, thinking(answer), answer.model) == ("Two.", "1 < 2", "m:1")
    assert len(engine.threads.disk.messages.tree(thread.id)) == 3
    assert report.reasons == ["In “Numbers”: “notes.pdf” is not in the export."]


async def test_the_ollama_apps_database_is_read_and_left_as_it_was(engine, tmp_path):
    (folder := tmp_path / ("Ollama #1%" if sys.platform == "win32" else "Ollama #1?")).mkdir()
    path = exports.ollama_app(folder)
    before = path.read_bytes()
    _, (thread,) = await imported(engine, path)
    question, answer = branch(engine, thread)
    assert (thread.title, thread.created_at) == ("Read the sign", NOON + 0.5)
    assert (question.pictures[0].name, await original(engine, question)) == ("sign.png", PICTURE)
    assert (answer.content, thinking(answer), answer.model) == ("HARBOR", "Hmm.", "gemma3")
    assert (list(folder.iterdir()), path.read_bytes()) == ([path], before)


async def test_a_second_run_adds_only_what_is_new(engine, tmp_path):
    chat, path = chatgpt(), tmp_path / "conversations.json"
    others = exports.ollama_app(tmp_path), write_json(tmp_path / "w.json", exports.open_webui())
    await imported(engine, write_json(path, [chat, chat]), *others)
    report, threads = await imported(engine, write_json(path, [chat]), *others)
    assert (str(report), len(threads)) == ("3 chats had been imported before.", 3)
    chat["mapping"]["more"] = said("a", "user", "Thanks!", at=NOON + 900)
    report, threads = await imported(engine, write_json(path, [chat]))
    assert (str(report), len(threads)) == ("Added new messages to 1 chat.", 3)
    assert contents(engine, threads[0])[1:] == ["By the **sea**.", "Thanks!"]


async def test_a_chat_that_was_deleted_can_be_imported_again(engine, tmp_path):
    path = write_json(tmp_path / "conversations.json", [chatgpt()])
    _, (first,) = await imported(engine, path)
    await engine.trash.erase(first.id)
    await imported(engine, path)
    _, (second,) = await imported(engine, path)
    assert second.id != first.id  # which sync would delete again


async def test_an_imported_chat_can_be_carried_on(engine, ollama, tmp_path):
    _, (thread,) = await imported(engine, write_json(tmp_path / "c.json", [chatgpt()]))
    await ask(engine, thread, "How far?")
    assert list(map(undated, texts(ollama.questions[0])[1:])) == [
        "Where is the harbour?",
        "By the **sea**.",
        "How far?",
    ]


async def test_what_cannot_be_read_is_listed_and_the_rest_comes(engine, tmp_path):
    circle = chatgpt("c3", "Loop", x=said("y", "user", "x"), y=said("x", "user", "y"))
    circle["mapping"]["ok"] = said("root", "user", "Half an emoji: \ud83d")
    members = {
        "export_manifest.json": {"files": [f"conversations-00{n}.json" for n in range(3)]},
        "conversations-000.json": [7, {**chatgpt("c2", "Blank"), "mapping": {}}, circle],
        "conversations-001.json": json.dumps([chatgpt(), chatgpt("cut")]).encode()[:-40],
    }
    report, threads = await imported(engine, write_zip(tmp_path / "export.zip", members))
    assert sorted(thread.title for thread in threads) == ["Harbour trip", "Loop"]
    assert report.reasons == [
        "“conversations-002.json” is listed in the export, but is not in it.",
        "Item 1 of “conversations-000.json” is not a chat.",
        "“Blank” has no messages.",
        "In “Loop”: 2 of its messages follow one another in a circle.",
        "“conversations-001.json” is cut short, or damaged at its end. Export it again.",
    ]


async def test_no_message_is_dropped_unsaid_for_its_sender(engine, tmp_path):
    webui = exports.open_webui()
    messages = webui["chat"]["history"]["messages"]
    messages["q"] |= {"role": " User", "files": []}
    messages["b"]["role"] = "narrator"
    critic = chatgpt(q=said("root", "user", "Hi"), a=said("q", "critic", "No."))
    report, threads = await imported(engine, write_json(tmp_path / "c.json", [webui, critic]))
    assert sorted(contents(engine, t) for t in threads) == [["Hi"], ["Which is more?", "Two."]]
    assert report.reasons == [
        "In “Numbers”: A message is from an unknown sender, “narrator”.",
        "In “Harbour trip”: A message is from an unknown sender, “critic”.",
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
async def test_however_an_editor_saved_it(engine, tmp_path, encoding):
    text = json.dumps([chatgpt(title="Café 港")], ensure_ascii=False, indent=2)
    (path := tmp_path / "chats.txt").write_text(f"\n{text}\n\n", encoding, newline="\r\n")
    assert await engine.transfer.identify([path]) == [FileKind.CHATS]
    assert (await imported(engine, path))[1][0].title == "Café 港"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "holds no chats"),
        (b"Dear diary", "holds no chats"),
        (b'[{"name": "settings"}]', "holds no chats"),
        (b'[{"title": nonsense, "mapping": {"a": 1}}]', "not valid JSON"),
        ('[{"title": "Café au lait"}]'.encode("cp1252"), "not saved as UTF-8"),
        (b"[" * 100_000, "too complex"),
        (b"PK\x03\x04 and no more", "cut short"),
        (b"SQLite format 3\0 and no more", "Could not read"),
    ],
    ids=range(8),
)
async def test_a_file_that_is_no_export_is_refused_with_its_cause(engine, tmp_path, content, cause):
    (path := tmp_path / "file").write_bytes(content)
    assert await engine.transfer.identify([path, INPUTS / "plain.png"]) == [FileKind.ATTACHMENT] * 2
    with pytest.raises(InglenookError, match=cause):
        await imported(engine, path)


async def test_stopping_leaves_whole_chats_and_the_next_run_does_the_rest(engine, tmp_path):
    mine = seed(engine, ["Mine"])
    path = write_json(tmp_path / "c.json", [chatgpt(f"c{number}") for number in range(300)])
    heard = []

    def stop_part_way(progress):
        heard.append(progress)
        if len(heard) == 50:
            running.cancel()

    running = asyncio.ensure_future(engine.transfer.import_chats([path], stop_part_way))
    await asyncio.wait([running])
    assert heard[-1].total == path.stat().st_size
    report, threads = await imported(engine, path)
    assert (report.unchanged, report.added) == (50, 250)
    assert all(len(branch(engine, thread)) == 2 for thread in threads if thread.id != mine.id)


async def test_memory_does_not_grow_with_the_export(engine, tmp_path):
    peaks = []
    for count in (80, 400):
        words = said("root", "user", "word " * 20_000)
        path = write_json(tmp_path / "c", [chatgpt(f"{count} {n}", q=words) for n in range(count)])
        tracemalloc.start()
        report = await engine.transfer.import_chats([path])
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert report.added == count
    assert peaks[1] < peaks[0] * 1.5


LEAVES = st.none() | st.booleans() | st.floats(allow_nan=False) | st.text(st.characters())
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner))


@given(st.lists(st.dictionaries(st.text(), VALUES, max_size=3), max_size=4), st.integers(1, 40))
def test_the_items_are_the_same_wherever_the_reads_fall(items, piece):
    with mock.patch.object(json_stream, "_PIECE", piece):
        assert list(json_stream.items("x", io.BytesIO(json.dumps(items).encode()))) == items


async def test_chatgpt_keeps_its_sources_and_canvas(engine, tmp_path):
    _, (thread,) = await imported(
        engine, write_json(tmp_path / "a.json", [exports.chatgpt_with_sources()])
    )
    answer = branch(engine, thread)[-1]
    assert (answer.content, thinking(answer)) == (
        "Dear neighbour,\n\nThanks.\n\nIt is 31 m tall. [1]",
        "",
    )
    assert [(each.title, each.url) for each in answer.citations] == [
        ("Lights", "https://example.org/a")
    ]


@pytest.mark.parametrize(
    ("chat", "words", "versions", "system"),
    [
        (exports.open_webui_with_tools(), "At 14:10 [1].", 1, "Be a gardener."),
        (exports.claude(), "At 14:10[1].\n\n```python\nx = 1\n```", 2, None),
    ],
    ids=["Open WebUI", "Claude"],
)
async def test_tools_sources_and_a_documents_words_come_as_parts(
    engine, tmp_path, chat, words, versions, system
):
    path = write_json(tmp_path / "a.json", [chat])
    assert await engine.transfer.identify([path]) == [FileKind.CHATS]
    _, (thread,) = await imported(engine, path)
    question, answer = branch(engine, thread)
    assert (answer.content, thinking(answer), thread.options.system) == (words, "Hm.", system)
    assert [(use.name, use.arguments, use.result) for use in answer.tool_uses] == [
        ("tides", {"port": "1"}, "14:10")
    ]
    assert [each.url for each in answer.citations] == ["https://example.org/a"]
    assert await engine.attachments.text(thread.id, question.attachments[0]) == "Ferns."
    assert len(engine.threads.entry(answer).siblings) == versions


async def test_a_chat_with_no_title_is_not_named_after_a_file_that_it_lacks(engine, tmp_path):
    export = json.loads(json.dumps(exports.open_webui()).replace('"Numbers"', '""'))
    _, (thread,) = await imported(engine, write_json(tmp_path / "x", [export]))
    assert thread.title == "Which is more?"

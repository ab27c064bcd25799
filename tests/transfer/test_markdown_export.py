from dataclasses import replace
from urllib.parse import unquote

from markdown_it import MarkdownIt

from inglenook.common.errors import Problem
from inglenook.store.records import Message, Role, Thread
from tests.support import INPUTS, exports
from tests.support.chats import seed


async def exported(engine, folder):
    await engine.transfer.export_chats(folder)
    return sorted(folder.glob("*.md"))


def headings(path):
    tokens = MarkdownIt().parse(path.read_text(encoding="utf-8"))
    inside = (tokens[n + 1] for n, token in enumerate(tokens) if token.type == "heading_open")
    return ["".join(part.content for part in token.children) for token in inside]


def linked_files(path):
    spans = [
        s for token in MarkdownIt().parse(path.read_text("utf-8")) for s in token.children or ()
    ]
    spans += [inner for span in spans for inner in span.children or ()]
    links = filter(None, (span.attrs.get("src") or span.attrs.get("href") for span in spans))
    return [path.parent / unquote(link) for link in links]


async def test_every_branch_and_picture_is_in_it(engine, tmp_path):
    await engine.transfer.import_chats([exports.chatgpt_zip(tmp_path)])
    (path,) = await exported(engine, tmp_path / "out")
    assert headings(path) == ["Harbour trip", "1. You", "2. gpt-4o", "Other versions", "3. gpt-4o"]
    assert all(
        words in path.read_text("utf-8") for words in ("HARBOR", "Let me look.", "It says 港.")
    )
    assert [file.read_bytes() for file in linked_files(path)] == [exports.PICTURE]


async def test_a_picture_that_viewers_cannot_show_gets_a_copy_that_they_can(engine, tmp_path):
    thread = Thread(title="Phone")
    photo = await engine.attachments.add_file(thread.id, INPUTS / "phone.heic")
    photo = replace(photo, name="../[my] photo.heic")
    engine.editor.append(thread, [Message(thread.id, None, Role.USER, attachments=(photo,))])
    original, shown = linked_files(*await exported(engine, tmp_path / "out"))
    assert original.read_bytes() == (INPUTS / "phone.heic").read_bytes()
    assert shown.parent == tmp_path / "out/attachments" and shown.suffix in (".jpg", ".png")


async def test_a_pasted_picture_gets_its_ending_and_a_failed_answer_its_reason(engine, tmp_path):
    thread = Thread(title="Pasted")
    picture = replace(
        await engine.attachments.add_file(thread.id, INPUTS / "plain.png"), name="Pasted"
    )
    question = Message(thread.id, None, Role.USER, attachments=(picture,))
    answer = Message(thread.id, question.id, Role.ASSISTANT, problem=Problem("Out of memory."))
    engine.editor.append(thread, [question, answer])
    (path,) = await exported(engine, tmp_path / "out")
    assert [file.suffix for file in linked_files(path)] == [".png"]
    assert "Out of memory." in path.read_text("utf-8")


async def test_titles_stay_text_and_each_chat_has_one_file(engine, tmp_path):
    titles = ["../../<b>up</b> *and* away", "Same", "Same", "港" * 60]
    for title in titles:
        engine.editor.rename(seed(engine, ["Hello"]).id, title)
    await exported(engine, tmp_path / "out")
    paths = await exported(engine, tmp_path / "out")
    assert sorted(headings(path)[0] for path in paths) == sorted(titles)


async def test_a_code_block_that_was_cut_off_does_not_swallow_the_rest(engine, tmp_path):
    seed(engine, ["Code, please", "```python\nprint(", "Go on"], model="m")
    assert headings(*await exported(engine, tmp_path / "out"))[1:] == ["You", "m", "You"]

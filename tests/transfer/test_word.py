import io

import docx
import pytest

from inglenook.chats.edited_texts import Editor
from inglenook.markdown.parser import parse
from inglenook.markdown.round_trip import from_markdown
from inglenook.store.parts import Citation, Step, Text
from inglenook.store.records import Draft, Message, Role, Thread
from inglenook.transfer.page_blocks import blocks_of
from inglenook.transfer.word import write_word
from tests.support import INPUTS
from tests.support.chats import branch, edit_text, seed
from tests.support.servers import inglenook

ANSWER = """# Plan

See **this** [page](https://a.example/?a=1&b=2) [1], not [that](file:///etc/passwd).\x0b

3. Dig
   - Deep
4. Sow

Then:

1. Water

| Bed | Seeds |
| --- | --: |
| <b> | 12 |

```py
a = 1
b = 2
```"""


async def chat_in(engine):
    thread = Thread()
    picture = await engine.attachments.add_file(thread.id, INPUTS / "phone.heic")
    question = Draft("What **now**?", (picture,)).as_question(thread.id, None)
    sources = [Citation(name, f"https://{name}.example/", "", n) for n, name in enumerate("ab", 1)]
    parts = (Step("Searched", "", citations=tuple(sources)), Text(ANSWER))
    answer = Message(thread.id, question.id, Role.ASSISTANT, parts, model="chat:8b")
    engine.editor.append(thread, [question, answer])
    return answer


def saved(page, path):
    texts = [tuple(parse(text.text) for text in each.message.texts) for each in page.sections]
    write_word(path, page.thread.title, blocks_of(page, texts))
    return docx.Document(path)


def listed(document):
    """Each item, with its level and the number that its list starts at."""
    numbering = document.part.numbering_part.element
    for paragraph in document.paragraphs:
        if (own := paragraph._p.pPr.numPr) is not None:
            shape = numbering.num_having_numId(own.numId.val).abstractNumId.val
            (start,) = numbering.xpath(f"*[@w:abstractNumId={shape}]/w:lvl[1]/w:start/@w:val")
            yield paragraph.text, own.ilvl.val, int(start)


async def test_an_answer_has_words_own_headings_lists_tables_links_and_sources(engine, tmp_path):
    page = await engine.transfer.page_of_answer(await chat_in(engine))
    document = saved(page, tmp_path / "a.docx")
    styles = {each.text: each.style.name for each in document.paragraphs}
    assert document.paragraphs[0].text == "Plan"
    assert [styles[each] for each in ("Plan", "Dig", "Deep", "a = 1\nb = 2")] == [
        *("Heading 1", "List Number", "List Bullet", "Code")
    ]
    assert list(listed(document)) == [("Dig", 0, 3), ("Deep", 1, 1), ("Sow", 0, 3), ("Water", 0, 1)]
    assert [[cell.text for cell in row.cells] for row in document.tables[0].rows] == [
        ["Bed", "Seeds"],
        ["<b>", "12"],
    ]
    links = [link.url for each in document.paragraphs for link in each.hyperlinks]
    assert links == ["https://a.example/?a=1&b=2", "https://a.example/"]
    assert document.paragraphs[-1].text.startswith("[1] a")


@pytest.mark.parametrize(("markdown", "last"), [("Mine [2]", "[2] b"), ("Mine", "Mine")])
async def test_a_text_lists_the_sources_that_it_still_has(engine, tmp_path, markdown, last):
    editor = await edit_text(engine, await chat_in(engine), markdown)
    page = await engine.transfer.page_of_text(editor.text.current)
    assert saved(page, tmp_path / "a.docx").paragraphs[-1].text.startswith(last)
    await engine.transfer.write_markdown(tmp_path / "a.md", page)
    assert (tmp_path / "a.md").read_text().startswith("Mine")


async def test_a_copy_of_a_word_file_keeps_its_shape_and_its_pictures(engine, tmp_path):
    original, thread = docx.Document(), seed(engine, ["Q", "A"])
    original.add_heading("Report", 1)
    original.add_picture(str(INPUTS / "plain.png"))
    original.add_paragraph("First", "List Bullet")
    original.save(data := io.BytesIO())
    file = await engine.attachments.add_data(thread.id, "report.docx", data.getvalue())
    editor = Editor(await engine.edited_texts.of_file(thread.id, file))
    text = engine.edited_texts.save(
        editor, from_markdown(editor.text.current.markdown + "\n- Last")
    )
    copy = saved(await engine.transfer.page_of_text(text.current), tmp_path / "a.docx")
    assert [each.text for each in copy.paragraphs] == ["Report", "", "First", "Last"]
    assert len(copy.inline_shapes) == 1


async def test_the_command_writes_each_chat_with_its_pictures_and_texts(engine, tmp_path):
    answer = await chat_in(engine)
    await edit_text(engine, answer, "My own plan")
    assert inglenook("export", "--format", "docx", tmp_path / "out").returncode == 0
    (path,) = (tmp_path / "out").iterdir()
    document = docx.Document(path)
    headings = [each.text for each in document.paragraphs if each.style.name == "Heading 1"]
    assert headings == ["You", "chat:8b", "Your text: My own plan"]
    assert len(document.inline_shapes) == 1
    assert branch(engine, Thread(answer.thread_id))[0].content in [
        p.text for p in document.paragraphs
    ]

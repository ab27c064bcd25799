"""Whatever was said, an export shows it as text to a reader that allows HTML."""

import html
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from inglenook.common.errors import Problem
from inglenook.store.blobs import MemoryBlobs
from inglenook.store.parts import Citation, ResultTable, Step, Text, Thinking, ToolState, ToolUse
from inglenook.store.records import Attachment, ChatOptions, Kind, Message, Role, Thread
from inglenook.transfer.chat_page import page_of, sections_of
from inglenook.transfer.markdown import write_markdown
from inglenook.transfer.markdown_text import as_answered, as_typed, one_line

READER = MarkdownIt("js-default", {"html": True})
AWKWARD = [
    "List<String> names",
    "<script>alert(1)</script>",
    "<!-- never closed",
    "<pre>",
    "<?php echo",
    "<![CDATA[ x",
    "<textarea",
    "<img src=x onerror=alert(1)>",
    "[1]: https://example.org/a",
]
PIECES = st.sampled_from(
    [
        *("<script>", "<!--", "<b>", "<div", "<br>", "<", ">", "`", "``", "```", "~~~", "\\", "$"),
        *("\n", "\n", "\n\n", "\r", " ", "    ", "\t", "- ", "1. ", "> ", "#", "===", "---", "|"),
        *("[", "]", "](", ")", "]:", "!", "*", "_", "&amp;", "word", "<https://a.b>", "|-|\n"),
    ]
)
ANYTHING = st.lists(PIECES, max_size=14).map("".join)


def shown(markdown):
    return html.unescape(re.sub(r"<[^>]*>", "", READER.render(markdown)))


def tags_in(markdown):
    tokens = READER.parse(markdown)
    tokens += [child for token in tokens for child in token.children or ()]
    return [each.content.strip() for each in tokens if each.type.startswith(("html", "image"))]


@pytest.mark.parametrize("words", AWKWARD)
def test_text_from_anywhere_stays_text_and_the_next_message_shows(tmp_path, words):
    thread = Thread(title=words, options=ChatOptions(words))
    file = Attachment("0" * 64, words, Kind.TEXT, 1)
    sources = tuple(Citation(words, url, "") for url in ("https://a.b/(c)", "attachment:ab/0/1"))
    parts = (
        *(Thinking(words), Step(words, "", citations=sources), Text(words)),
        ToolUse("tables", {}, words, ToolState.DONE, table=ResultTable((words,), ((words,),))),
    )
    question = Message(thread.id, None, Role.USER, (Text(words),), attachments=(file,))
    answer = Message(
        thread.id, question.id, Role.ASSISTANT, parts, model=words, problem=Problem(words)
    )
    last = Message(thread.id, answer.id, Role.USER, (Text("Thanks"),))
    thread = replace(thread, leaf_id=last.id)
    page = page_of(thread, sections_of(thread, [question, answer, last], (), True), MemoryBlobs())
    write_markdown(path := tmp_path / "chat.md", page, MemoryBlobs())
    written = path.read_text("utf-8")
    listed = len(answer.sources or sources)  # the words may hold a mark
    assert (tags_in(written), shown(written).count(words)) == ([], 12 + listed)
    assert READER.render(written).endswith("<p>Thanks</p>\n")


@given(ANYTHING, st.sampled_from([as_typed, as_answered, one_line]))
def test_nothing_becomes_a_tag_or_swallows_what_follows(text, write):
    written = f"{write(text)}\n\n## Next\n\n[word]"
    assert set(tags_in(written)) <= {"<br>"}
    assert READER.render(written).endswith("<h2>Next</h2>\n<p>[word]</p>\n")


@given(ANYTHING.filter(lambda text: "```" not in text))
def test_what_was_typed_shows_as_it_was_typed(text):
    assert re.sub(r"[\s`]", "", shown(as_typed(text))) == re.sub(r"[\s`]", "", text)


def test_typed_code_keeps_its_lines_and_indents():
    typed = "Why is `List<T>` slow?\n2*3*4\n\ndef f():\n    return a < b\n\n```rust\nVec<u8>"
    assert READER.render(as_typed(typed)) == (
        "<p>Why is <code>List&lt;T&gt;</code> slow?<br>\n2*3*4</p>\n"
        "<pre><code>def f():\n    return a &lt; b\n</code></pre>\n"
        '<pre><code class="language-rust">Vec&lt;u8&gt;\n</code></pre>\n'
    )


@pytest.mark.parametrize(
    "answer",
    [
        "Use **`List<String>`**, as in [the guide](https://example.org) or <https://example.org>.",
        "1. Run:\n\n   ```html\n   <!-- a -->\n   <b>![x](y)</b>\n   ```\n2. Done",
        "Like so:\n\n    <div>\n    [a]: b",
        "> ~~~\n> <b>\n> ~~~",
        "| Day | Jobs |\n|---|---|\n| Mon | Sow<br>H<sub>2</sub>O, `a<b>` |",
        "If $a<b$ and $c>d$, then 1 < 2, and \\<b> is escaped.",
        "It is tall![1] On $[0, 1]: x$ it rises.",
    ],
)
def test_an_answers_markdown_code_and_maths_are_left_as_they_are(answer):
    assert as_answered(answer) == answer


@pytest.mark.parametrize(
    ("answer", "written"),
    [
        ("A **List<String>** or `Set<T>`", "A **List\\<String>** or `Set<T>`"),
        ("````md\n```\n<b>", "````md\n```\n<b>\n````"),
        ("- a\n  ```\n  <b>", "- a\n  ```\n  <b>"),
        (
            "![Map](https://a.b/c) ![](https://a.b/d)",
            "[Map](https://a.b/c) [picture](https://a.b/d)",
        ),
        ("a | b\n-|-\n`ls | wc` | kept", "a | b\n-|-\n`ls \\| wc` | kept"),
    ],
)
def test_an_answer_is_changed_only_where_it_would_lose_or_fetch_something(answer, written):
    assert as_answered(answer) == written


def test_words_that_are_nested_too_deep_for_a_reader_still_show():
    assert "deep" in shown(as_answered(f"{'> ' * 120}deep"))

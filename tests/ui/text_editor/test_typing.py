"""Cutting, pasting, Tab and Undo, as in a word processor."""

import pytest
from PySide6.QtCore import QMimeData
from PySide6.QtTest import QTest

from inglenook.markdown.round_trip import as_markdown, from_markdown
from inglenook.ui.text_editor.box import TextBox
from tests.markdown.test_editing import LETTER
from tests.support.ollama.scripted import Reply, held
from tests.ui.text_editor.test_editor import keep, opened, select, shown, type_after

NUMBERS = "1. aa\n2. bb\n3. cc\n4. dd"
TABLE = "| A | B |\n| --- | --- |\n| one | two |"


@pytest.fixture
def box(qtbot):
    qtbot.addWidget(box := TextBox())
    box.box = box  # so that it can stand in for its view
    return box


def cut(box, start, end):
    (cursor := box.textCursor()).setPosition(start)
    cursor.setPosition(end, cursor.MoveMode.KeepAnchor)
    box.setTextCursor(cursor)
    data = box.createMimeDataFromSelection()
    cursor.removeSelectedText()
    return data


@pytest.mark.parametrize(
    "text", [NUMBERS, "a b\n\n&nbsp;\n\n## c 😀\n\n- [x] d&#9;e\n- [ ] `f`\n\n> g **h**"]
)
def test_whatever_is_cut_and_pasted_back_is_as_it_was(box, text):
    box.load(pieces := from_markdown(text))
    letters = box.toPlainText()
    places = [len(letters[:n].encode("utf-16-le")) // 2 for n in range(len(letters) + 1)]
    for start in places:
        for end in (place for place in places if place > start):
            box.load(pieces)
            begins = [box.document().findBlock(at).position() == at for at in (start, end)]
            if begins == [False, True]:  # the cut itself joins two paragraphs, as in Word
                continue
            box.insertFromMimeData(cut(box, start, end))
            assert shown(box) == as_markdown(pieces), (start, end)


def test_all_of_a_text_can_be_cut_and_pasted(box):
    box.load(from_markdown(LETTER))
    box.insertFromMimeData(cut(box, 0, box.document().characterCount() - 1))
    assert shown(box) == LETTER


@pytest.mark.parametrize(("to", "order"), [(0, "cc aa bb dd"), (3, "aa cc bb dd")])
def test_a_moved_item_is_numbered_in_its_place(box, to, order):
    box.load(from_markdown(NUMBERS))
    item = cut(box, 6, 9)
    cut(box, to, to)
    box.insertFromMimeData(item)
    assert shown(box) == "\n".join(f"{n}. {words}" for n, words in enumerate(order.split(), 1))


@pytest.mark.parametrize(
    ("text", "after", "kind", "pasted", "whole"),
    [
        (
            TABLE,
            "two",
            "html",
            "<table><tr><td>1<td>2<tr><td>3<td>4</table>",
            "| A | B |  |\n| --- | --- | --- |\n| one | 1 | 2 |\n|  | 3 | 4 |",
        ),
        ("1. aa\n2. bb", "aa", "html", "<ol><li>x<li>y</ol>", "1. aa\n2. x\n3. y\n4. bb"),
        ("aa bb", "aa", "html", "<p>x<p>y", "aax\n\ny bb"),
        ("aa", "aa", "html", '<p>x<p style="white-space:nowrap">y', "aax\n\ny"),
        ("aa", "aa", "html", '<img src="a.png">', "aa"),
        ("# aa", "aa", "plain", "x\r\ny", "# aax\n\ny"),
        ("```py\naa\n```", "aa", "plain", "x\n  # y", "```py\naax\n  # y\n```"),
    ],
)
def test_a_paste_from_elsewhere_joins_what_is_around_it(box, text, after, kind, pasted, whole):
    box.load(from_markdown(text))
    type_after(box, after, "")
    (data := QMimeData()).setData(f"text/{kind}", pasted.encode())
    box.insertFromMimeData(data)
    assert shown(box) == whole


@pytest.mark.parametrize(
    ("text", "after", "typed", "whole"),
    [
        (TABLE, "two", "\tx", f"{TABLE}\n| x |  |"),
        ("- aa\n- bb", "bb", "\tx", "- aa\n  - bbx"),
        ("```\naa\n```", "aa", "\r\tx\r\ry", "```\naa\n\tx\n```\n\ny"),
        ("[aa](https://a.org/)", "aa", "x\ry", "[aa](https://a.org/)x\n\ny"),
        ("`aa`", "aa", "x y", "`aax` y"),
        ("- [x] aa", "aa", "\rx", "- [x] aa\n- [ ] x"),
    ],
)
def test_typing_goes_on_from_the_end_of_anything(box, text, after, typed, whole):
    box.load(from_markdown(text))
    type_after(box, after, typed)
    assert shown(box) == whole


def reopened(app):
    app.click(app.side().close_button)
    app.settle()
    app.click(app.row(1).footer.edit)
    return app.side().view


def step(app, view, keys, words):
    view.box.setFocus()
    app.press(keys)
    app.wait(lambda: shown(view) == words and view.keeping.is_saved)


def test_redo_brings_back_all_that_was_undone_and_never_wipes_typing(app, ollama):
    type_after(opened(app, ollama, "Base"), "Base", " one")
    type_after(view := reopened(app), "one", " two")
    for words in ("Base one", "Base"):
        step(app, view, "Ctrl+Z", words)
    for words in ("Base one", "Base one two"):
        step(app, view, "Ctrl+Shift+Z", words)
    step(app, view, "Ctrl+Z", "Base")
    type_after(view, "Base", " new")
    step(app, view, "Ctrl+Shift+Z", "Base new")


def test_what_was_typed_and_then_deleted_can_be_had_back_after_closing(app, ollama):
    view, words = opened(app, ollama, "Base"), " and a whole sentence of my own"
    type_after(view, "Base", words)
    app.wait(lambda: view.keeping.is_saved)
    cut(view.box, 0, len(f"Base{words}"))
    step(app, reopened(app), "Ctrl+Z", f"Base{words}")


@pytest.mark.parametrize(
    ("text", "ends", "reply", "whole"),
    [
        ("In 1999 we met.", ("1999",), "2001.", "In 2001 we met."),
        (NUMBERS, ("bb", "cc"), "1. x\n2. y", "1. aa\n2. x\n3. y\n4. dd"),
        ("a\n\n```py\nbb\n```", ("bb",), "  # x\n__y__", "a\n\n```py\n  # x\n__y__\n```"),
        ("z\n\n> aa\n>\n> bb", ("aa", "bb"), "x\n\ny", "z\n\n> x\n>\n> y"),
        ("[aa bb cc](https://a.org/)", ("bb",), "x", "[aa x cc](https://a.org/)"),
    ],
)
def test_a_reply_takes_the_shape_of_what_it_replaces(app, ollama, text, ends, reply, whole):
    view = opened(app, ollama, text)
    ollama.replies.append(Reply([reply]))
    select(view, *ends)
    QTest.keyClicks(view.request, "do it\r")
    keep(app, view)
    assert shown(view) == whole


def test_a_table_that_is_typed_in_while_the_model_rewrites_it_stays_whole(app, ollama):
    view = opened(app, ollama, f"Helo.\n\nSame.\n\n{TABLE}")
    ollama.replies.append(reply := held("Hello.\n\nSame.\n\nIt is one and two."))
    QTest.keyClicks(view.request, "do it\r")
    app.wait(lambda: len(ollama.questions) == 2)
    type_after(view, "two", " mine")
    reply.gate.set()
    app.wait(lambda: "your own words stay" in view.card.caution.text())
    keep(app, view)
    assert shown(view) == f"Hello.\n\nSame.\n\n{TABLE.replace('two', 'two mine')}"


def test_find_follows_the_typing(app, ollama):
    view, finding = opened(app, ollama), app.side().finding
    finding.begin("key")
    app.wait(lambda: view.selected_text() == "key")
    type_after(view, "Dear", " 12345678")
    app.wait(lambda: "12345678" in view.text)
    app.click(finding.next)
    app.wait(lambda: view.selected_text() == "key")

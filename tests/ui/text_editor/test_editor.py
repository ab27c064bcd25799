import docx
import pypdfium2
import pytest
from PySide6.QtCore import QMimeData
from PySide6.QtGui import QTextCursor
from PySide6.QtTest import QTest

from inglenook.common.phrases import Say
from inglenook.markdown.round_trip import as_markdown
from inglenook.store.parts import ResultTable, Text, ToolState, ToolUse
from inglenook.store.records import Draft, Message, Role, Thread
from inglenook.ui.text_editor import document
from tests.markdown.test_editing import LETTER
from tests.support import INPUTS
from tests.support.chats import texts
from tests.support.ollama.scripted import Reply, held

SHORT = "Dear Ada,\n\nI wnat the key.\n\n- One\n- Two"


def opened(app, ollama, markdown=SHORT):
    ollama.replies.append(Reply([markdown]))
    app.ask("Write a letter")
    app.click(app.row(1).footer.edit)
    return app.side().view


def shown(view):
    return as_markdown(document.read(view.box.document()).pieces)


def select(view, first, last=""):
    cursor = view.box.document().find(first)
    end = view.box.document().find(last, cursor).selectionEnd() if last else cursor.selectionEnd()
    cursor.setPosition(cursor.selectionStart())
    cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
    view.box.setTextCursor(cursor)


def type_after(view, words, typed):
    (cursor := view.box.document().find(words)).clearSelection()
    view.box.setTextCursor(cursor)
    QTest.keyClicks(view.box, typed)


def keep(app, view):
    app.wait(view.card.keep.isVisible)
    app.click(view.card.keep)
    app.wait(view.card.isHidden)


def test_every_kind_of_thing_comes_out_as_it_went_in(app, ollama):
    view = opened(app, ollama, LETTER)
    assert shown(view) == LETTER and "**" not in view.box.toPlainText()
    view.box.put(document.read(view.box.document()).pieces)
    assert shown(view) == LETTER
    app.click(app.side().close_button)
    app.settle()
    assert app.pane.header.texts.isHidden()


def test_it_is_typed_in_as_a_word_processor_is(app, ollama):
    view = opened(app, ollama, "Start")
    type_after(view, "Start", "\r## Plan\r1. Dig\r\tDeep\r\rA *")
    app.press("Ctrl+B")
    QTest.keyClicks(view.box, "bold")
    assert view.bar.bold.isChecked() and app.window.sidebar.isVisible()
    app.click(view.bar.table)
    app.choose("Add a table")
    QTest.keyClicks(view.box, "Bed\tSeeds")
    assert shown(view).startswith(
        "Start\n\n## Plan\n\n1. Dig\n   1. Deep\n\nA ***bold**\n\n| Bed | Seeds |  |\n"
    )


def test_a_paste_keeps_its_shape_and_nothing_else(app, ollama):
    view, data = opened(app, ollama, "Start"), QMimeData()
    data.setHtml('<h2 style="color:red">Hi</h2><ul><li><b>a</b><img src="/etc/x.png"></li></ul>')
    type_after(view, "Start", "")
    view.box.insertFromMimeData(data)
    assert shown(view) == "Start\n\n## Hi\n\n- **a**"
    view.box.selectAll()
    assert view.box.createMimeDataFromSelection().text() == "Start\n\nHi\n\n• a"


def test_a_change_replaces_the_selection_and_keeps_what_was_typed_meanwhile(app, ollama):
    view = opened(app, ollama)
    ollama.replies.append(reply := held("I want the key."))
    select(view, "I wnat", "key.")
    app.click(view.quick["spelling"])
    app.wait(lambda: len(ollama.questions) == 2)
    assert "Ada" not in str(ollama.questions[1])
    type_after(view, "Dear", " old")
    type_after(view, "the", " red")
    reply.gate.set()
    app.wait(view.card.keep.isVisible)
    assert view.card.words.toPlainText() == "I wnat want the red key."
    assert "wnat" in shown(view)
    keep(app, view)
    assert shown(view) == "Dear old Ada,\n\nI want the red key.\n\n- One\n- Two"
    app.ask("Is it polite?")
    assert "I want the red key." in texts(ollama.questions[-1])[-1]


@pytest.mark.parametrize(
    ("ends", "reply", "sent", "whole"),
    [
        (("a month",), "monthly.", "a month", LETTER.replace("a month", "monthly")),
        (("Rent",), "Lease", "Rent", LETTER.replace("Rent", "Lease")),
        (
            ("Front", "Back"),
            "- Both",
            "- Front\n- Back",
            LETTER.replace("Front\n   - Back", "Both"),
        ),
        (
            ("Cost", "Rent"),
            "| A |\n| --- |\n| b |",
            "| Item | Cost |",
            "Paid\n\n| A |\n| --- |\n| b |\n\n> As",
        ),
        ((), "# New", "# Notice", "# New"),
    ],
    ids=["words", "cell", "items", "table", "all"],
)
def test_any_part_can_be_changed_in_ones_own_words(app, ollama, ends, reply, sent, whole):
    view = opened(app, ollama, LETTER)
    ollama.replies.append(Reply([reply]))
    if ends:
        select(view, *ends)
    QTest.keyClicks(view.request, "do it\r")
    keep(app, view)
    assert texts(ollama.questions[1])[-1].startswith(f"Text:\n{sent}\n")
    assert whole in shown(view)
    app.press("Ctrl+Z")
    assert shown(view) == LETTER


def test_a_change_can_be_stopped_or_discarded_and_a_failure_is_told(app, ollama):
    view = opened(app, ollama)
    ollama.replies += [held("Never"), Reply(["Pay 12."]), Reply(status=500)]
    app.click(view.quick["shorter"])
    app.wait(lambda: len(ollama.questions) == 2)
    app.press("Escape")
    app.wait(lambda: ollama.hang_ups)
    app.click(view.quick["shorter"])
    app.wait(view.card.keep.isVisible)
    assert view.card.caution.text() == "Check the figures that it adds: 12."
    app.click(view.card.discard)
    app.click(view.quick["clearer"])
    app.wait(app.side().notice.isVisible)
    assert (shown(view), view.card.isHidden()) == (SHORT, True)


def test_typing_undo_and_versions_are_there_after_a_restart(app, ollama):
    view = opened(app, ollama)
    ollama.replies.append(Reply(["Hello"]))
    select(view, "Dear")
    app.click(view.quick["formal"])
    keep(app, view)
    type_after(view, "Ada", " Zebrafish")
    app.restart()
    app.click(app.pane.header.texts)
    view = app.side().view
    for key, start in [
        ("Ctrl+Z", "Hello Ada,"),
        ("Ctrl+Z", "Dear Ada,"),
        ("Ctrl+Shift+Z", "Hello Ada,"),
    ]:
        app.press(key)
        app.wait(lambda start=start: shown(view).startswith(start) and view.keeping.is_saved)
    app.side()
    app.click(view.versions)
    app.choose("Typed")
    keep(app, view)
    assert shown(view).startswith("Hello Ada Zebrafish,")
    app.press("Escape")
    app.press("Ctrl+K")
    QTest.keyClicks(app.window.command_palette.field, "zebraf")
    app.wait(lambda: len(app.window.command_palette.choices) == 1)
    app.press("Return")
    view = app.side().view
    app.wait(lambda: view.selected_text().lower().startswith("zebraf"))
    app.click(app.side().view.versions)
    app.choose("Delete this text")
    app.wait(app.pane.header.texts.isHidden)
    app.click(app.pane.undo.button)
    app.wait(app.pane.header.texts.isVisible)


def test_a_word_file_is_edited_as_a_copy_and_saved_in_each_format(app, tmp_path):
    app.drop(INPUTS / "documents" / "letter.odt")
    app.ask("Read this")
    app.chat.attachments.open_attachment(app.messages[0].attachments[0])
    app.click(app.side()._tools.itemAt(0).widget())
    view = app.side().view
    view.box.moveCursor(QTextCursor.MoveOperation.Start)
    QTest.keyClicks(view.box, "Zebrafish ")
    readers = {
        "Word": lambda path: docx.Document(path).paragraphs[0].text,
        "PDF": lambda path: (
            pypdfium2.PdfDocument(path.read_bytes())[0].get_textpage().get_text_range()
        ),
        "Markdown": lambda path: path.read_text("utf-8"),
    }
    for name, read in readers.items():
        app.click(view.save_as)
        app.choose(f"Save as {name}…")
        assert "letter (edited)." in app.dialog().selectedFiles()[0]
        app.save_to(tmp_path / name)
        assert "Zebrafish" in read(tmp_path / name)[:30]


def test_an_answers_chart_is_in_its_pdf_and_its_word_file(app, tmp_path):
    def with_table(engine):
        question = Draft("Sales?").as_question((thread := Thread()).id, None)
        table = ResultTable(("region", "total"), (("North", "12"), ("South", "7")), (1,))
        use = ToolUse("query", {}, Say.LOOKING_IN_TABLE(), ToolState.DONE, table=table)
        answer = Message(thread.id, question.id, Role.ASSISTANT, (use, Text("North, $x^2$.")))
        return engine.editor.append(thread, [question, answer])

    app.open(app.engine(with_table))
    app.click(app.row(1).footer.more)
    app.choose("Save as Word…")
    app.save_to(tmp_path / "a.docx")
    shapes = docx.Document(tmp_path / "a.docx").inline_shapes
    assert [each._inline.docPr.get("descr") for each in shapes] == ["Bar chart of total", "$x^2$"]
    app.chat.transfers.export([app.chat.current])
    app.click(app.dialog().export)
    app.save_to(tmp_path / "a.pdf")
    page = pypdfium2.PdfDocument((tmp_path / "a.pdf").read_bytes())[0]
    assert len(list(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))) == 2

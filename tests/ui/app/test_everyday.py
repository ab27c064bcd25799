"""Selecting, copying, queueing, editing, archiving and exporting, as a user does them."""

from statistics import median

import pypdfium2
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent, QGuiApplication, QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from inglenook.common.errors import Problem, Remedy
from inglenook.markdown.pieces import spans_in
from inglenook.store.blobs import Rendition
from inglenook.store.records import Attachment, Draft, Kind, Status, Thread
from inglenook.ui.transcript import activity
from inglenook.ui.transcript.rich_text import RichText
from tests.support import INPUTS
from tests.support.chats import seed
from tests.support.ollama.scripted import Reply, held

TABLE = "| Nut | Kilos |\n|---|---|\n| **Hazel** | 4 |\n\n1. Crack\n2. Roast"
LEFT = Qt.MouseButton.LeftButton


def seeded(app, *texts):
    thread = app.engine(lambda engine: seed(engine, texts))
    app.open(thread)
    return thread


def place_of(text, words):
    cursor = text.document().find(words)
    cursor.setPosition(cursor.selectionStart())
    return text.viewport().mapTo(text.window(), text.cursorRect(cursor).center())


def drag(app, start, end):
    window = app.frame.windowHandle()
    QTest.mousePress(window, LEFT, pos=start)
    for place in (start + QPoint(12, 0), end):
        QTest.mouseMove(window, place)
    QTest.mouseRelease(window, LEFT, pos=end)


def copied():
    return QGuiApplication.clipboard().mimeData()


def more(app, index, label):
    row = app.row(index)
    app.click((getattr(row, "footer", None) or row).more)
    app.choose(label)


def test_a_selection_runs_across_messages_and_is_copied_or_quoted(app):
    seeded(app, "Which nuts keep?", f"These do.\n\n{TABLE}", "Thanks a lot", "Welcome")
    drag(app, place_of(app.row(0).text, "nuts"), place_of(app.row(2).text, " a lot"))
    app.press("Ctrl+C")
    between = "These do.\n\nNut\tKilos\nHazel\t4\n\n1. Crack\n2. Roast"
    assert copied().text() == f"nuts keep?\n\n{between}\n\nThanks"
    assert "<td><b>Hazel</b></td><td>4</td>" in copied().html() and "<ol" in copied().html()

    drag(app, place_of(app.row(1).text, "These"), place_of(app.row(1).text, " do."))
    assert not app.row(0).text.textCursor().hasSelection()
    app.click(app.transcript.selection.quote_button)
    assert app.composer.draft.text == "> These\n\n"
    assert not app.row(1).text.textCursor().hasSelection()


def test_an_answer_is_copied_with_formatting_or_as_markdown(app):
    seeded(app, "Nuts?", TABLE)
    app.click(app.row(1).footer.copy)
    assert copied().text().startswith("Nut\tKilos\nHazel\t4") and "<table" in copied().html()
    more(app, 1, "Copy as Markdown")
    assert (copied().text(), copied().hasHtml()) == (TABLE, False)


def test_a_selection_holds_in_a_paragraph_that_is_still_growing(app, ollama):
    words = ["Early words ", "and **some ", *["more "] * 40, "bold** too"]
    ollama.replies.append(Reply(words, pause=0.02))
    app.submit("Go")
    app.wait(lambda: len(app.messages) == 2 and "Early words" in app.row(1).text.toPlainText())
    app.row(1).text.select(0, 11)
    app.answer()
    assert app.row(1).text.textCursor().selectedText() == "Early words"


def test_a_wide_table_breaks_no_word_and_scrolls_to_a_match(app):
    names = [f"Measurement{number}" for number in range(12)]
    seeded(app, "Wide?", f"|{'|'.join(names)}|\n{'|-' * 12}|\n{'|12345.678' * 11}|needle|")
    text = app.row(1).text
    cells = [text.document().find(name).block().layout() for name in names]
    assert {layout.lineCount() for layout in cells} == {1}
    app.press("Ctrl+F")
    QTest.keyClicks(app.chat.finding.bar.field, "needle")
    app.wait(lambda: text.table_bars.bars[0][0].value())
    assert 0 < text.cursorRect(QTextCursor(text.document().find("needle"))).x() <= text.width()


def test_a_diagram_is_drawn_and_its_source_is_copied_or_saved(app, tmp_path):
    seeded(app, "Draw", "```mermaid\ngraph LR\n  A --> B\n```\n\n```python\nx = 1\n```")
    app.wait(lambda: any(span.formula for span in spans_in(app.row(1).item.pieces)))
    diagram, code = app.row(1).text.code_buttons.values()
    app.click(diagram.copy)
    assert copied().text() == "graph LR\n  A --> B"
    QTest.keyClick(app.row(1).text, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    assert '<img src="data:image/png' in app.row(1).text.createMimeDataFromSelection().html()
    app.click(diagram.save)
    app.dialog().selectFile(str(tmp_path / "plan"))
    app.dialog().accept()
    app.wait((tmp_path / "plan.svg").exists)
    app.click(code.save)
    assert app.dialog().directory().absolutePath() == tmp_path.as_posix()
    app.dialog().selectFile(str(tmp_path / "sum"))
    app.dialog().accept()
    app.wait((tmp_path / "sum.py").exists)
    assert (tmp_path / "sum.py").read_text() == "x = 1\n"


def test_enter_during_an_answer_queues_a_question_that_can_be_changed(app, ollama):
    ollama.replies.append(first := held("One"))
    app.submit("A")
    app.wait(lambda: app.chat.conversation.busy)
    app.submit("B")
    bar = app.chat.queueing.bar
    assert (bar.state.text(), bar.words.text(), app.composer.draft.text) == ("Next", "B", "")
    app.click(bar.withdraw)
    app.wait(app.pane.undo.isVisible)
    app.click(app.pane.undo.button)
    app.submit("C")
    app.click(bar.edit)
    app.wait(lambda: app.composer.draft.text == "BC")
    app.submit("D")
    first.gate.set()
    app.wait(lambda: [m.content for m in app.messages] == ["A", "One", "BCD", "Fine."])
    assert bar.isHidden()


def test_a_stopped_answer_is_continued_edited_branched_and_deleted(app, ollama):
    ollama.replies += [held("One, two,"), Reply(["One, two, three."])]
    app.submit("Count")
    app.wait(lambda: len(app.messages) == 2 and app.messages[1].content)
    app.press("Escape")
    app.answer()
    app.click(app.row(1).footer.go_on)
    app.wait(lambda: app.messages[1].status is Status.DONE)
    assert app.row(1).text.toPlainText() == "One, two, three."
    assert app.row(1).footer.go_on.isHidden()

    app.ask("Thanks")
    more(app, 1, "Branch into a new chat")
    app.wait(lambda: app.chat.current.title == "Branch of Count" and len(app.messages) == 2)
    app.click_line("Count")
    more(app, 0, "Delete with its answer")
    app.wait(lambda: app.messages[0].status is Status.DELETED)
    more(app, 3, "Delete")
    app.wait(lambda: [m.content for m in app.messages if m.content] == ["Thanks"])
    app.click(app.pane.undo.undo_all)
    app.wait(lambda: len([m for m in app.messages if m.content]) == 4)


def test_an_unfinished_edit_comes_back_after_esc_and_after_a_restart(app):
    app.ask("Hello")
    for leave in (lambda: app.press("Escape"), app.restart):
        app.press("Ctrl+E")
        app.settle()
        app.type("!")
        leave()
    app.press("Ctrl+E")
    app.wait(lambda: app.composer.draft.text == "Hello!!")


def test_a_chat_opens_where_it_was_left(app):
    long = seeded(app, *(f"Message {number}" for number in range(60)))
    index = app.result(app.chat.conversation.load_through(app.messages[0].parent_id))
    app.transcript.reveal(index)
    wanted = app.messages[index].id
    seeded(app, "Other", "chat")
    app.open(long)
    assert wanted in [app.messages[each].id for each in app.transcript.in_view]
    assert not app.transcript.following


def test_several_chats_are_moved_archived_exported_and_deleted(app, tmp_path):
    space = app.engine(lambda engine: engine.spaces.add("Work"))
    for title in ("Ash", "Beech", "Cedar"):
        seeded(app, title, "Yes")
    sidebar, view = app.window.sidebar, app.window.sidebar.list

    def with_both(*labels):
        for title, keys in (("Ash", Qt.NoModifier), ("Beech", Qt.ControlModifier)):
            box = view.visualRect(view.model().index(app.sidebar.index(title)))
            QTest.mouseClick(view.viewport(), LEFT, keys, box.center())
            app.settle()
        assert sidebar.several.label == "2 chats selected"
        app.click(sidebar.several)
        app.choose(*labels)

    with_both("Archive")
    assert app.sidebar == ["Spaces", "Work", "Archived", "Today", "Cedar"]
    app.click_line("Archived")
    with_both("Move to", "Work")
    app.restart()
    sidebar, view = app.window.sidebar, app.window.sidebar.list
    app.open(app.engine(lambda engine: engine.threads.listing(9).threads[0]))
    app.restart()
    sidebar, view = app.window.sidebar, app.window.sidebar.list
    assert app.sidebar[1:5] == [space.name, "New chat here", "Beech", "Ash"]
    with_both("Export…")
    app.click(app.dialog().export)
    (folder := tmp_path / "out").mkdir()
    app.dialog().selectFile(str(folder))
    app.dialog().accept()
    app.dialog_closed()
    app.wait(lambda: len(list(folder.glob("*.pdf"))) == 2)
    with_both("Delete")
    assert "Ash" not in app.sidebar and app.pane.undo.label.text() == "Deleted 2 chats."
    app.click(app.pane.undo.button)
    app.wait(lambda: {"Ash", "Beech"} <= set(app.sidebar))


def test_pdf_and_html_hold_the_version_on_show_and_others_if_asked(app, ollama, tmp_path):
    ollama.models["chat:8b"]["shown"]["capabilities"].append("vision")
    ollama.replies += [Reply(["Older"]), Reply([f"<script> $x^2$\n\n{TABLE}"])]
    app.drop(INPUTS / "plain.png")
    app.ask("Nuts?")
    app.press("Ctrl+R")
    app.wait(lambda: "Hazel" in app.messages[-1].content and not app.chat.conversation.busy)

    def export(kind, name, *, others):
        app.window.commands["export"].trigger()
        app.click(app.dialog().formats[kind])
        app.dialog().other_versions.setChecked(others)
        app.click(app.dialog().export)
        app.dialog().selectFile(str(tmp_path / name))
        app.dialog().accept()
        app.dialog_closed()
        app.wait((tmp_path / name).exists)
        return tmp_path / name

    with pypdfium2.PdfDocument(export("PDF", "a.pdf", others=False)) as pdf:
        words = " ".join(pdf[0].get_textpage().get_text_bounded().split())
        sizes = [pdf[0].get_textpage().get_charbox(n, loose=True) for n in range(len(words))]
        pictures = len(list(pdf[0].get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])))
    assert ("Hazel 4" in words, "<script>" in words, "Older" in words) == (True, True, False)
    assert pictures == 2
    assert 8 < median(top - bottom for _, bottom, _, top in sizes) < 16  # points
    html = export("Web page", "a.html", others=True).read_text()
    assert "Older" in html and "<script" not in html and html.count('src="data:image/') == 2


def test_printing_to_a_file(app, tmp_path):
    seeded(app, "Nuts?", TABLE)
    app.press("Ctrl+P")
    app.dialog().printer().setOutputFileName(str(path := tmp_path / "printed.pdf"))
    app.dialog().done(1)
    app.wait(lambda: app.client.transfers.ending)
    with pypdfium2.PdfDocument(path) as pdf:
        assert "Roast" in pdf[0].get_textpage().get_text_bounded()


def test_ctrl_k_says_when_a_chat_has_more_and_ctrl_f_takes_over(app):
    seeded(app, *(f"Acorn {number}" for number in range(8)))
    app.engine(lambda engine: engine.search.catch_up())
    app.press("Ctrl+K")
    QTest.keyClicks(app.window.command_palette.field, "acorn")
    results = app.window.command_palette.list
    app.wait(lambda: results.count() == 5)
    assert results.item(4).text() == "5 more in “Acorn 0”"
    app.press("Up")
    app.press("Return")
    app.wait(lambda: app.chat.finding.bar and app.chat.finding.bar.count.text().endswith("of 8"))


def test_a_banner_goes_with_its_cause_and_an_old_failure_offers_retry(app, ollama):
    app.submit("/nosuch")
    app.type("x")
    assert app.notice == ""
    missing = Problem("Get it.", Remedy.GET_MODEL, "new:1b")
    app.chat.complain(missing)
    ollama.models["new:1b"] = ollama.models["chat:8b"]
    app.result(app.client.refresh())
    assert app.notice == ""
    old = app.chat.actions.as_it_stands(Problem("Install it.", Remedy.GET_OLLAMA))
    assert old.remedy is Remedy.RETRY


def test_ctrl_f_finds_in_a_transcript_and_opens_it_there(app):
    def with_recording(engine):
        memo = Attachment("a" * 64, "memo.wav", Kind.RECORDING, 9, seconds=99)
        for rendition, data in [
            (Rendition.TEXT, b"[0:00] Hello.\n[0:41] Bring the walnuts."),
            (Rendition.THUMBNAIL, b"\x40" * 64),
        ]:
            engine.threads.disk.blobs.write(memo.digest, rendition, data)
        question = Draft("Listen", (memo,)).as_question((thread := Thread()).id, None)
        return engine.editor.append(thread, [question])

    app.open(app.engine(with_recording))
    app.press("Ctrl+F")
    QTest.keyClicks((bar := app.chat.finding.bar).field, "walnuts")
    app.wait(lambda: bar.spoken.isVisible() and bar.field.text() in bar.spoken.label)
    assert (bar.count.text(), bar.spoken.label) == ("1 of 1", "memo.wav: [0:41] Bring the walnuts.")
    app.click(bar.spoken)
    files = app.chat.attachments
    app.wait(lambda: files.side and files.side.finding.count.text() == "1 of 1")
    assert (files.side.name.text(), files.side.finding.field.text()) == ("memo.wav", "walnuts")


def test_a_question_that_was_passed_over_waits_for_send(app, ollama):
    ollama.replies += [held("One"), other := held("Two")]
    app.submit("A")
    app.wait(lambda: app.chat.conversation.busy)
    app.submit("B")
    app.press("Escape")
    app.answer()
    app.submit("C")
    app.wait(lambda: app.chat.conversation.busy)
    assert app.chat.queueing.bar.state.text() == "Not sent"
    other.gate.set()
    app.answer()
    app.settle()
    assert [m.content for m in app.messages[::2]] == ["A", "C"]


def test_search_finds_words_of_two_messages_and_leads_back_from_an_older_version(app, ollama):
    ollama.replies += [Reply(["Under the sink."]), Reply(["In the cellar."])]
    app.ask("Where is the stopcock?")
    app.press("Ctrl+R")
    app.wait(lambda: app.messages[-1].content == "In the cellar.")
    app.answer()
    app.engine(lambda engine: engine.search.catch_up())
    (hit,) = app.engine(lambda engine: engine.search.search("sink stopcock"))[-1:]
    assert hit.thread.id == app.chat.current.id
    app.chat.reveal(app.engine(lambda engine: engine.search.search("sink"))[0])
    app.wait(lambda: "another version" in app.notice)
    app.click(app.pane.notice.button)
    app.wait(lambda: app.messages[-1].content == "In the cellar.")


def test_a_table_is_copied_by_itself(app):
    seeded(app, "Nuts?", f"Here:\n\n{TABLE}")
    text = app.row(1).text
    place = text.viewport().mapFrom(app.frame, place_of(text, "Hazel"))
    text.contextMenuEvent(QContextMenuEvent(QContextMenuEvent.Reason.Mouse, place, place))
    app.choose("Copy the table")
    assert copied().text() == "Nut\tKilos\nHazel\t4"


def test_a_long_wait_shows_a_clock(app, ollama, monkeypatch):
    monkeypatch.setattr(activity, "PATIENCE_SECONDS", 1)
    ollama.replies.append(held())
    app.submit("A")
    app.wait(lambda: len(app.messages) == 2 and "… 0:0" in app.row(1).activity.text(), 20)


def test_help_shows_the_guide(app):
    app.press("F1")
    dialog = app.dialog()
    app.wait(lambda: any("Ctrl+K" in each.toPlainText() for each in dialog.findChildren(RichText)))
    dialog.reject()


def test_ctrl_z_brings_a_deleted_chat_back_and_many_are_asked_about_first(app):
    threads = [seeded(app, f"Question {n}", "Answer") for n in range(10)]
    app.editor.setFocus()
    app.press("Ctrl+Shift+Backspace")
    app.wait(lambda: app.pane.undo.isVisible() and not app.messages)
    app.press("Ctrl+Z")
    app.wait(lambda: app.chat.current.id == threads[-1].id and app.messages, 10)
    app.window.sidebar.chats.delete(threads)
    assert app.dialog().windowTitle() == "Delete 10 chats?"
    app.dialog().reject()
    app.dialog_closed()
    assert app.messages


def test_many_attachments_stay_in_order_and_the_newest_is_in_view(app, tmp_path):
    paths = [tmp_path / f"notes about number {n}.txt" for n in range(9)]
    for path in paths:
        path.write_text(path.name)
    app.drop(*paths)
    assert not app.composer.chips.chips[-1].visibleRegion().isEmpty()
    app.ask("Well?")
    places = [(view.y(), view.x()) for view in app.row(0).attachments]
    assert places == sorted(places) and places[0][0] < places[-1][0]


def test_a_long_paste_is_found_again(app):
    QGuiApplication.clipboard().setText("A line.\n" * 250 + "Quince")
    app.press("Ctrl+V")
    app.settle()
    app.ask("Well?")
    app.engine(lambda engine: engine.search.catch_up())
    (hit,) = app.engine(lambda engine: engine.search.search("quince"))
    assert hit.message_id == app.messages[0].id


def test_a_drag_from_the_margin_selects_and_a_right_click_keeps_that(app):
    seeded(app, "Nuts?", "Hazel and walnut.")
    text = app.row(1).text
    drag(app, place_of(text, "Hazel") - QPoint(20, 0), end := place_of(text, " and"))
    QTest.mouseClick(app.frame.windowHandle(), Qt.MouseButton.RightButton, pos=end - QPoint(9, 0))
    if menu := QApplication.activePopupWidget():
        menu.close()
    QTest.keyClick(app.frame.focusWidget(), Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert copied().text() == "Hazel"

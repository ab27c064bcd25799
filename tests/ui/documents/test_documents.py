import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from inglenook.store.blobs import Rendition
from inglenook.store.records import Kind
from inglenook.ui.markdown.pieces import spans_in
from tests.answering.test_recordings_and_documents import LEASE
from tests.support.documents import DOCUMENTS
from tests.support.files import memo, quiet, write_recording
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.scripted import Reply

FILLER = "The tenant keeps the rooms clean and in good order."


@pytest.fixture
def short_context(ollama):
    ollama.models = {"chat:8b": spec(window=2048)}
    ollama.replies.append(Reply(["It is 1800 [1], not `[1]` or [7]."]))


def click_link(app, text, words):
    cursor = text.document().find(words)
    cursor.setPosition(cursor.selectionStart() + 1)
    app.click(text.viewport(), text.cursorRect(cursor).center())


def follow_first_mark(app, path):
    app.drop(path)
    app.ask("How big is the deposit?")
    click_link(app, app.row(1).text, "[1]")


def close(app, dialog):
    dialog.reject()
    app.dialog_closed()


def test_a_mark_opens_the_real_page_and_only_marks_that_match_are_links(
    short_context, app, tmp_path
):
    (path := tmp_path / "lease.pdf").write_bytes(LEASE)
    follow_first_mark(app, path)
    assert [span.text for span in spans_in(app.transcript.items[1].pieces) if span.link] == ["[1]"]
    assert (
        app.row(1).citations.toPlainText().strip()
        == "1.\tlease.pdf, p. 7  The deposit is 1800 euros."
    )
    pages = (viewer := app.dialog()).views.currentWidget()
    app.wait(lambda: pages.indexAt(pages.viewport().rect().center()).row() == 6)
    assert float(pages.images[6].text("Passage")) > 0
    app.click(viewer.exact)
    (mark,) = viewer.views.currentWidget().text.extraSelections()
    assert mark.cursor.selectedText() == "The deposit is 1800 euros."
    close(app, viewer)


def test_a_mark_opens_a_grid_at_its_rows(short_context, app, tmp_path):
    rows = [f"{'deposit' if n == 900 else 'rent'};{n}" for n in range(2000)]
    (path := tmp_path / "a.csv").write_text("\n".join(rows))
    follow_first_mark(app, path)
    table = (viewer := app.dialog()).views.currentWidget().table
    cells = table.model()
    lit = [n for n in range(2000) if cells.index(n, 0).data(Qt.ItemDataRole.BackgroundRole)]
    assert (cells.index(900, 0).data(), 900 in lit, len(lit) < 200) == ("deposit", True, True)
    assert table.viewport().rect().intersects(table.visualRect(cells.index(lit[0], 0)))
    close(app, viewer)


def test_a_mark_opens_formatted_text_in_the_part_that_has_it(short_context, app, tmp_path):
    lines = [
        f"## Clause {n}\n\n{'The **deposit** is 1800.' if n == 1500 else FILLER}"
        for n in range(2000)
    ]
    (path := tmp_path / "a.md").write_text("\n\n".join(lines))
    follow_first_mark(app, path)
    view = (viewer := app.dialog()).views.currentWidget()
    app.wait(view.text.extraSelections)
    assert "The deposit is 1800." in view.text.extraSelections()[0].cursor.selectedText()
    assert view.count.text() == "Part 3 of 4"
    close(app, viewer)


def test_a_mark_plays_a_recording_from_there(short_context, app, tmp_path):
    path = write_recording(tmp_path / "talk.wav", [memo(), quiet(200)])
    recording = app.engine(lambda engine: engine.attachments.add_file("", path))
    lines = [
        f"[{n // 60}:{n % 60:02}] {'The deposit is 1800.' if n == 150 else FILLER}"
        for n in range(200)
    ]
    app.engine(
        lambda e: e.threads.disk.blobs.write(
            recording.digest, Rendition.TEXT, "\n".join(lines).encode()
        )
    )
    follow_first_mark(app, path)
    player = app.chat.attachments.player
    app.wait(lambda: 120 < player.seconds_into(recording) < 160, 20)


def test_a_picture_that_was_not_read_is_said_and_can_be_attached(app):
    app.drop(DOCUMENTS / "talk.pptx")
    (chip,) = app.composer.chips.chips
    app.wait(lambda: chip.detail.text() == "1 picture not read.")
    app.chat.attachments.open_attachment(chip.attachment)
    app.click(app.dialog().pictures)
    app.choose("Picture 1")
    app.dialog_closed()
    picture = app.composer.draft.attachments[1]
    assert (picture.name, picture.kind) == ("talk.pptx, picture 1", Kind.PICTURE)


def test_a_locked_pdf_asks_until_the_password_is_right(app):
    app.let_go_of(DOCUMENTS / "locked.pdf")
    QTest.keyClicks(app.dialog().field, "pear\r")
    app.wait(lambda: (d := QApplication.activeModalWidget()) and "not the" in d.reason.text())
    QTest.keyClicks(app.dialog().field, "plum\r")
    app.dialog_closed()
    app.chat.attachments.open_attachment(app.composer.draft.attachments[0])
    pages = (viewer := app.dialog()).views.currentWidget()
    assert not pages.images[0].isNull()
    close(app, viewer)


def test_a_pdf_that_came_locked_is_unlocked_from_the_answer_that_needs_it(app, home):
    app.let_go_of(DOCUMENTS / "locked.pdf")
    QTest.keyClicks(app.dialog().field, "plum\r")
    app.dialog_closed()
    app.ask("Keep this")
    for made in list(home.attachments.glob("*.*")):  # as on another computer
        made.unlink()
    assert app.ask("How much?").problem.text == "“locked.pdf” is locked with a password."
    app.click(app.row(3).notice.button)
    QTest.keyClicks(app.dialog().field, "plum\r")
    app.wait(lambda: app.messages[-1].content == "Fine.")


def test_a_folder_gives_its_readable_files_and_lists_the_rest(app, tmp_path):
    (inner := tmp_path / "Papers" / "old").mkdir(parents=True)
    shutil.copy(DOCUMENTS / "letter.odt", inner)
    for name, content in {"a.txt": b"Words", "b.bin": bytes(99), ".env": b"KEY=1"}.items():
        (inner.parent / name).write_bytes(content)
    app.drop(inner.parent)
    assert [each.name for each in app.composer.draft.attachments] == ["a.txt", "letter.odt"]
    assert app.notice == "Attached 2 files from “Papers”, and left out 2."
    app.click(app.pane.notice.button)
    listed = app.dialog()
    assert listed.text.toPlainText().startswith("“.env” is hidden.\n“b.bin” is")
    close(app, listed)


def test_long_work_waits_for_start_and_gives_way_to_the_next_question(app, ollama, tmp_path):
    def is_asking(row):
        return (
            len(app.messages) > row and app.row(row).approval and app.row(row).approval.isVisible()
        )

    (path := tmp_path / "book.txt").write_text("The tenant keeps the hall clear.\n" * 40_000)
    app.drop(path)
    app.submit("Read all of it")
    app.wait(lambda: is_asking(1))
    assert app.row(1).approval.label.text().startswith("Reading all of book.txt takes")
    app.submit("Hello")
    app.wait(lambda: len(app.messages) == 4)
    assert (app.answer().content, app.messages[1].problem.remedy) == ("Fine.", "start")
    app.submit("Read all of it")
    app.wait(lambda: is_asking(5))
    app.click(app.row(5).approval.button)
    assert app.answer().parts[0].title.startswith("Read all of book.txt in")

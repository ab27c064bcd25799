import shutil

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from inglenook.store.records import Kind
from inglenook.ui.widgets.menus import MenuButton
from tests.support.documents import DOCUMENTS


def close(app, dialog):
    dialog.reject()
    app.dialog_closed()


def test_a_picture_that_was_not_read_is_said_and_can_be_attached(app):
    app.drop(DOCUMENTS / "talk.pptx")
    (chip,) = app.composer.chips.chips
    app.wait(lambda: chip.detail.text() == "1 picture not read.")
    app.chat.attachments.open_attachment(chip.attachments[0])
    app.click(app.side().findChild(MenuButton))
    app.choose("Picture 1")
    app.side()
    picture = app.composer.draft.attachments[1]
    assert (picture.name, picture.kind) == ("talk.pptx, picture 1", Kind.PICTURE)


def test_a_locked_pdf_asks_until_the_password_is_right(app):
    app.let_go_of(DOCUMENTS / "locked.pdf")
    QTest.keyClicks(app.dialog().field, "pear\r")
    app.wait(lambda: (d := QApplication.activeModalWidget()) and "not the" in d.reason.text())
    QTest.keyClicks(app.dialog().field, "plum\r")
    app.dialog_closed()
    app.chat.attachments.open_attachment(app.composer.draft.attachments[0])
    app.wait(lambda: app.side().view.words.get(0))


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
    assert [each.name for each in app.composer.draft.attachments] == [
        "a.txt",
        "b.bin (not read)",
        "old/letter.odt",
    ]
    assert app.notice == "Attached 2 files from “Papers”. Left out 2 files."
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
    assert app.row(1).approval.label.text().startswith("Reading all of book.txt. That takes")
    app.submit("Hello")
    app.wait(lambda: len(app.messages) == 4)
    assert (app.answer().content, app.messages[1].problem.remedy) == ("Fine.", "start")
    app.submit("Read all of it")
    app.wait(lambda: is_asking(5))
    app.click(app.row(5).approval.button)
    assert app.answer().parts[0].title.startswith("Read all of book.txt in")

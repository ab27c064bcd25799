import base64

import pytest
from PySide6.QtCore import QMimeData, QUrl
from PySide6.QtGui import QGuiApplication, QImage, QInputMethodEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from inglenook.composer.snapshot import Effort
from inglenook.store.records import Kind, Status, Thread
from inglenook.ui.chat.drafts import SAVE_MS
from inglenook.ui.widgets.buttons import Button
from tests.support import INPUTS, files_holding
from tests.support.chats import seed, steps
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.scripted import Reply, held

PNG = (INPUTS / "plain.png").read_bytes()


@pytest.fixture
def every_effort(ollama):
    ollama.models["muse-glimmer:30b"] = spec(abilities=["thinking"])


def names(app):
    return [attachment.name for attachment in app.composer.draft.attachments]


def test_enter_sends_shift_enter_breaks_and_the_box_grows(app):
    height = app.editor.height()
    app.type("one")
    app.press("Shift+Return")
    app.type("two")
    assert app.editor.height() > height
    app.ask("")
    assert (app.messages[0].content, app.editor.height()) == ("one\ntwo", height)


def test_enter_that_confirms_an_input_methods_candidate_does_not_send(app):
    app.type("a")
    QApplication.sendEvent(app.editor, QInputMethodEvent("にほん", []))
    app.submit("")
    assert app.messages == []
    confirmed = QInputMethodEvent()
    confirmed.setCommitString("日本")
    QApplication.sendEvent(app.editor, confirmed)
    app.ask("")
    assert app.messages[0].content == "a日本"


def test_drafts_survive_a_switch_and_a_restart(app):
    other = app.engine(lambda engine: seed(engine, ["Q", "A"]))
    app.type("for a new chat")
    app.drop(INPUTS / "plain.png")
    app.open(other)
    assert not app.composer.draft
    app.type("for the old one")
    app.restart()
    assert app.editor.toPlainText() == "for the old one"
    app.open(Thread())
    assert (app.editor.toPlainText(), names(app)) == ("for a new chat", ["plain.png"])


def test_a_damaged_picture_is_named_and_the_rest_of_the_draft_is_kept(app):
    app.type("my words")
    app.drop(INPUTS / "cut-short.png", INPUTS / "web.avif", INPUTS / "absent.png")
    assert "“cut-short.png” is damaged" in app.notice
    assert "absent.png" in app.notice
    assert (app.editor.toPlainText(), names(app)) == ("my words", ["web.avif"])


@pytest.mark.parametrize("how", ["bytes", "image", "data address"])
def test_picture_data_from_a_browser_is_attached(app, how):
    data = QMimeData()
    data.setUrls([QUrl("https://example.invalid/sign.png")])
    if how == "bytes":
        data.setData("image/png", PNG)
    elif how == "image":
        data.setImageData(QImage.fromData(PNG))
    else:
        data.setText(f"data:image/png;base64,{base64.b64encode(PNG).decode()}")
    app.drop(data=data)
    assert [(a.kind, a.width) for a in app.composer.draft.attachments] == [(Kind.PICTURE, 768)]
    assert app.editor.toPlainText() == ""


def test_the_file_dialog_attaches(app):
    app.click(app.composer.attach)
    app.choose("Attach files…")
    dialog = app.dialog()
    assert isinstance(dialog, QFileDialog)
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(INPUTS / "web.webp"))
    dialog.accept()
    app.dialog_closed()
    assert names(app) == ["web.webp"]


def test_a_huge_paste_becomes_an_attachment_that_can_be_asked_about(app, ollama):
    QGuiApplication.clipboard().setText("a line\n" * 19_999 + "fatal error\n")
    app.press("Ctrl+V")
    app.settle()
    assert (app.editor.toPlainText(), app.composer.draft.attachments[0].kind) == ("", Kind.TEXT)
    assert "passages: line 19" in steps(app.ask("Any errors?"))[0].title
    assert "fatal error" in str(ollama.questions[0])


def test_a_message_too_large_is_kept_and_can_be_sent_in_parts(app):
    app.editor.set_text(text := "Many words. " * 3000)
    app.submit("")
    assert ("has room for" in app.notice, app.messages) == (True, [])
    app.click(app.pane.notice.button)
    app.settle()
    assert app.messages[0].content + app.editor.toPlainText() == text


def test_a_thumbnail_opens_large_and_can_be_looked_at_again(app, ollama):
    ollama.models["chat:8b"] = spec(abilities=["vision"])
    app.drop(INPUTS / "sideways.jpg")
    app.ask("Look")
    app.click(app.row(0).attachments[0])
    side = app.side()
    app.wait(lambda: side.view.pages.images)
    assert side.view.pages.images[0].size().toTuple() == (768, 512)
    app.click(next(each for each in side.findChildren(Button) if each.label == "Attach again"))
    assert names(app) == ["sideways.jpg"]


def test_the_preview_shows_the_draft_as_it_will_look(app):
    app.press("Ctrl+Shift+P")
    app.type("**bold** <i>")
    app.wait(lambda: app.composer.preview.text.toPlainText() == "bold <i>")


def test_slash_commands_complete_from_the_keyboard_and_a_path_is_a_message(every_effort, app):
    app.type("/ef")
    app.press("Tab")
    app.type("m")
    app.press("Down")
    app.press("Return")
    assert (app.snapshot.effort, app.editor.toPlainText()) == (Effort.MAX, "")
    app.submit("/model nonsense")
    assert "auto, chat:8b" in app.notice
    app.ask("/usr/bin is what?")
    assert app.messages[0].content == "/usr/bin is what?"


def test_the_pickers_work_from_the_keyboard_and_fold_when_narrow(every_effort, app):
    app.press("Ctrl+M")
    assert QApplication.activePopupWidget().actions()[1].text() == "chat:8b\t4.8 GB"
    app.choose("muse-glimmer:30b")
    controls = app.composer.controls
    app.frame.resize(400, 600)
    app.wait(controls.overflow.isVisible)
    controls.overflow.setFocus()
    app.press("Space")
    app.choose("Low")
    assert (app.snapshot.model, app.snapshot.effort) == ("muse-glimmer:30b", Effort.LOW)
    assert not app.window.sidebar.isVisible()


def test_viewing_morphs_the_controls_and_writes_nothing(every_effort, app):
    threads = []
    for effort in ("low", "max"):
        app.open(Thread())
        app.submit(f"/effort {effort}")
        app.ask("Hello")
        threads.append(app.chat.current)
    app.restart()
    writes = app.engine(lambda engine: engine.threads.disk.db.values("SELECT total_changes()"))
    button, morphs = app.composer.controls.effort, []
    for thread in threads * 2:
        app.chat.open(thread).add_done_callback(lambda _: morphs.append(button.morphing))
        app.settle()
    assert (morphs, button.label) == ([True] * 4, "Effort: max")
    app.qtbot.wait(SAVE_MS + 200)
    assert not button.morphing
    assert app.engine(lambda e: e.threads.disk.db.values("SELECT total_changes()")) == writes
    app.engine(lambda engine: engine.change_settings({"reduce_motion": True}))
    app.chat.open(threads[0]).add_done_callback(lambda _: morphs.append(button.morphing))
    app.settle()
    assert morphs[-1] is False


def test_removing_a_model_costs_a_thread_only_its_model(app, ollama):
    app.submit("/model chat:8b")
    app.submit("/effort high")
    app.ask("Hello")
    ollama.models = {"other:4b": spec(4e9)}
    app.result(app.client.refresh())
    app.settle()
    assert (app.snapshot.model, app.snapshot.effort) == ("auto", Effort.HIGH)
    assert app.ask("Still there?").model == "other:4b"


def test_a_side_question_has_its_own_draft_settings_and_stop(app, ollama, home):
    ollama.replies.extend([main := held("Main"), held("Side"), Reply(["Again"])])
    app.submit("Question")
    app.wait(lambda: app.messages[-1].content)
    app.type("/btw zebra")
    app.qtbot.wait(SAVE_MS + 200)
    app.submit("")
    side = app.chat.modes.side_question.conversation
    app.wait(lambda: side.items and side.items[-1].message.content)
    app.submit("/effort max")
    app.click(app.composer.send)
    app.wait(lambda: not side.busy)
    assert app.chat.conversation.busy
    app.press("Esc")
    assert app.snapshot.effort is Effort.AUTO
    main.gate.set()
    assert app.answer().status is Status.DONE
    app.type("main draft")
    app.press("Ctrl+/")
    app.type("zebra unsent")
    app.qtbot.wait(SAVE_MS + 200)
    assert files_holding(home.root, "zebra") == []
    app.restart()
    assert (app.editor.toPlainText(), app.snapshot.effort) == ("main draft", Effort.AUTO)


def test_typing_loads_the_model(app, ollama):
    app.type("H")
    app.wait(lambda: app.window.sidebar.status.label == "chat:8b ready")
    assert ollama.questions == []

from functools import partial

from PySide6.QtWidgets import QPlainTextEdit

from tests.support import exports


def job_ending(app):
    app.wait(lambda: app.client.transfers.ending and not app.client.transfers.job)
    app.settle()
    return app.pane.transfer.notice.label.text()


def save_as(app, action, path):
    app.window.commands[action].trigger()
    if action == "export":
        app.click(app.dialog().formats["Markdown"])
        app.click(app.dialog().export)
    app.dialog().selectFile(str(path))
    app.dialog().accept()
    app.dialog_closed()
    return job_ending(app)


def answer(app, button):
    app.click(app.dialog().buttons[button])
    app.dialog_closed()
    return job_ending(app)


def test_dropped_exports_are_imported_and_what_was_skipped_is_listed(app, tmp_path):
    webui = exports.write_json(tmp_path / "chats.json", [exports.open_webui()])
    app.drop(exports.chatgpt_zip(tmp_path), webui, exports.ollama_app(tmp_path))
    assert job_ending(app) == "Imported 3 chats. Skipped 1 item."
    assert app.composer.chips.chips == []
    see_which = partial(app.click, app.pane.transfer.notice.button)
    for show in (see_which, app.window.commands["skipped"].trigger):
        show()
        assert "notes.pdf" in app.dialog().findChild(QPlainTextEdit).toPlainText()
        app.dialog().accept()
        app.dialog_closed()
    app.click_line("Harbour trip")
    app.wait(lambda: not app.row(0).attachments[0].image.isNull())
    assert app.row(1).footer.branches.isVisible()


def test_a_chat_is_exported_and_a_dropped_backup_is_restored_after_asking(app, tmp_path):
    app.ask("Before")
    assert save_as(app, "export", tmp_path / "chat") == "Exported chat.md."
    assert "Fine." in (tmp_path / "chat.md").read_text("utf-8")
    assert save_as(app, "back_up", tmp_path / "b.zip") == "Backed up 1 chat to b.zip."
    app.press("Ctrl+N")
    app.ask("After")
    app.drop(tmp_path / "b.zip")
    assert answer(app, "Restore").startswith("Restored 1 chat from ")
    assert app.sidebar[-2:] == ["Today", "Before"]
    app.click_line("Before")
    assert [message.content for message in app.messages] == ["Before", "Fine."]
    assert app.ask("Still working?").content == "Fine."


def test_a_damaged_database_is_kept_and_its_backup_is_offered(app, home):
    app.ask("Precious")
    app.engine(lambda engine: engine.housekeeping.tend())
    app.quit()
    home.database.write_bytes(b"rubbish" * 1000)
    app.launch()
    assert "holds 1 chat" in app.dialog().body.text()
    status = app.window.sidebar.status
    app.wait(lambda: status.label == "Waiting for recovery", 10)
    assert "The damaged file is kept" in answer(app, "Restore it")
    app.wait(lambda: status.label == "No model loaded", 10)
    assert (app.messages[0].content, app.notice) == ("Precious", "")
    assert [path.read_bytes() for path in home.damaged.glob("*/chats.db")] == [b"rubbish" * 1000]

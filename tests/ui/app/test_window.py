import subprocess
import sys
from datetime import date, datetime

import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from inglenook.composer.snapshot import Effort
from inglenook.store.records import Thread
from inglenook.store.settings import DEFINITIONS, load_settings
from inglenook.ui.app.actions import ACTIONS
from inglenook.ui.sidebar.model import date_group
from tests.support import files_holding
from tests.support.chats import seed, texts, undated


def type_name(app, name):
    QTest.keyClicks(QApplication.focusWidget(), name)
    app.press("Return")
    app.settle()


def test_the_first_frame_waits_for_few_modules():
    script = "import sys, inglenook.cli, inglenook.ui.app.launch; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "inglenook.ui.app.frame" in loaded
    assert len([name for name in loaded if name.startswith("inglenook")]) <= 28
    assert not loaded & {"asyncio", "sqlite3", "PySide6.QtNetwork", "PIL", "numpy", "Stemmer"}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows sends no such signal")
@pytest.mark.parametrize("moment", ["frame.Frame.paintEvent", "running.run"])
def test_a_signal_in_the_first_moment_ends_the_app_quietly(display, ollama, home, moment):
    script = f"""
import runpy, signal
from inglenook.ui.app import frame, running
usual = {moment}
def interrupted(*arguments):
    signal.raise_signal(signal.SIGTERM)
    usual(*arguments)
{moment} = interrupted
runpy.run_module("inglenook", run_name="__main__")
"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert (ended.returncode, ended.stderr) == (0, b"")


@pytest.mark.parametrize("width", [1180, 600])
def test_what_is_typed_and_dropped_in_the_first_moment_is_kept_and_nothing_jumps(
    ollama, unlaunched, width
):
    def place_of(widget):
        return QRect(widget.mapTo(widget.window(), QPoint()), widget.size())

    def meanwhile(frame):
        frame.resize(width, 700)
        app.wait(lambda: frame.editor.width() < width)
        QTest.keyClicks(QApplication.focusWidget(), "Hel")
        before.extend(map(place_of, (frame.editor, frame.editor.parentWidget())))

    app, before = unlaunched, []
    app.launch(meanwhile=meanwhile)
    QTest.keyClicks(QApplication.focusWidget(), "lo")
    assert app.composer.draft.text == "Hello"
    assert [place_of(app.editor), place_of(app.composer)] == before


def test_a_question_sent_in_the_first_moment_is_answered_with_its_file(
    ollama, unlaunched, tmp_path
):
    def meanwhile(_frame):
        unlaunched.let_go_of(note)
        QTest.keyClicks(QApplication.focusWidget(), "Well?")
        unlaunched.press("Return")

    (note := tmp_path / "note.txt").write_text("Buy milk.")
    assert unlaunched.launch(meanwhile=meanwhile).answer().content == "Fine."
    assert undated(texts(ollama.questions[0])[-1]) == "[file: note.txt]\nBuy milk.\n[end]\n\nWell?"


@pytest.mark.parametrize(
    ("moment", "group"),
    [
        ("2026-03-10 00:01", "Today"),
        ("2026-03-09 23:59", "Yesterday"),
        ("2026-03-03 12:00", "Previous 7 days"),
        ("2026-02-20 12:00", "Previous 30 days"),
        ("2025-03-10 12:00", "March 2025"),
    ],
)
def test_chats_are_grouped_by_the_local_day(moment, group):
    thread = Thread(updated_at=datetime.fromisoformat(moment).timestamp())
    assert date_group(thread, date(2026, 3, 10)) == group


def test_rename_pin_and_delete_with_undo(app):
    app.ask("First")
    app.click_line("First", menu=True)
    app.choose("Rename")
    type_name(app, "<b>A & B</b> [*]")
    title = "<b>A & B</b> [*]"
    assert app.frame.windowHandle().title().startswith(f"{title} – Inglenook")
    assert {label.textFormat() for label in app.frame.findChildren(QLabel) if label.text()} == {
        Qt.TextFormat.PlainText
    }
    app.click_line(title, menu=True)
    app.choose("Pin")
    assert app.sidebar == ["Spaces", "Pinned", title]
    app.click_line(title, menu=True)
    app.choose("Delete")
    assert (app.sidebar, app.messages) == (["Spaces"], [])
    app.open(Thread())
    app.click(app.pane.undo.button)
    app.settle()
    assert (app.sidebar[-1], len(app.messages)) == (title, 2)


def test_a_long_list_arrives_as_it_is_scrolled(app):
    app.engine(lambda engine: [seed(engine, [f"Chat {n}", "A"]) for n in range(150)])
    app.settle()
    assert len(app.sidebar) < 100
    bar = app.window.sidebar.list.verticalScrollBar()
    app.wait(lambda: bar.setValue(bar.maximum()) or app.sidebar[-1] == "Chat 0")


def test_a_space_takes_chats_and_gives_new_ones_its_persona_and_last_settings(app, ollama):
    app.ask("Loose")
    app.click_line("Spaces", menu=True)
    type_name(app, "Work")
    app.click_line("Work", menu=True)
    app.choose("Default persona", "Concise")
    app.click_line("Loose", menu=True)
    app.choose("Move to", "Work")
    assert app.sidebar == ["Spaces", "Work", "New chat here", "Loose"]
    app.submit("/effort low")
    app.open(Thread())
    assert app.snapshot.effort is Effort.AUTO
    app.click_line("New chat here")
    assert app.snapshot.effort is Effort.LOW
    app.ask("Inside")
    assert "shortest" in texts(ollama.questions[-1])[0]


def test_a_second_window_does_not_disturb_the_first(app):
    app.ask("One")
    app.open(Thread())
    app.ask("Two")
    first = app.window
    app.click_line("One", menu=True)
    app.choose("Open in a new window")
    app.use(next(window for window in app.windows.open if window is not first))
    app.submit("/effort max")
    assert app.messages[0].content == "One"
    app.frame.close()
    app.use(first)
    app.open(app.chat.current)
    assert (app.messages[0].content, app.snapshot.effort) == ("Two", Effort.AUTO)


def test_a_temporary_chat_is_marked_and_gone_after_a_restart(app, home):
    app.press("Ctrl+Shift+N")
    app.settle()
    app.ask("zebra")
    assert app.pane.header.temporary.isVisible()
    assert app.sidebar == ["Spaces", "Temporary", "zebra"]
    app.restart()
    assert (app.sidebar, files_holding(home.root, "zebra")) == (["Spaces"], [])


def test_settings_hold_at_once_and_a_bad_address_is_refused(app, home, monkeypatch):
    monkeypatch.delenv("OLLAMA_HOST")
    monkeypatch.setenv("QUEUE_MAX_SIZE", "5")
    app.press("Ctrl+,")
    dialog = app.dialog()
    assert dialog.fields.keys() == DEFINITIONS.keys()
    assert not dialog.fields["queue_max_size"].isEnabled()
    dialog.fields["ollama_address"].setText("two words")
    dialog.fields["ollama_address"].editingFinished.emit()
    app.wait(dialog.notice.isVisible)
    assert "is not an address" in dialog.notice.label.text()
    dialog.fields["ollama_address"].setText("127.0.0.1:1")
    dialog.fields["ollama_address"].editingFinished.emit()
    app.click(dialog.fields["reduce_motion"])
    dialog.accept()
    app.dialog_closed()
    saved = load_settings(home.settings)
    assert (saved.reduce_motion, saved.ollama_address) == (True, "127.0.0.1:1")
    assert app.window.sidebar.status.label == "Ollama is not running"


def test_a_persona_can_be_made_chosen_and_renamed(app, ollama):
    app.chat.dialogs.open_personas()
    app.click(app.dialog().new)
    dialog = app.dialog()
    dialog.name.setText("Chef")
    dialog.system.setPlainText("You cook.")
    dialog.temperature.setText("0,2")
    dialog.options.setPlainText('top_k = 5\nstop = ["a,b"]')
    dialog.accept()
    app.dialog_closed()
    app.wait(app.pane.header.persona.isVisible)
    app.click(app.pane.header.persona)
    app.choose("Chef")
    app.ask("Hello")
    assert texts(ollama.questions[0])[0] == "You cook."
    assert ollama.questions[0]["options"] == {
        "temperature": 0.2,
        "top_k": 5,
        "stop": ["a,b"],
        "num_ctx": 8192,
    }
    app.wait(lambda: app.pane.header.persona.label == "Chef")
    app.chat.dialogs.open_personas()
    app.dialog().name.setText("Cook")
    app.dialog().accept()
    app.dialog_closed()
    app.wait(lambda: app.pane.header.persona.label == "Cook")
    assert app.ask("Again").problem is None


def test_a_newer_database_is_refused_in_the_window(ollama, unlaunched):
    newer = "INSERT INTO _sqlite_migrations VALUES (99, 'inglenook', '999_later', '')"
    unlaunched.launch().engine(lambda engine: engine.threads.disk.db.execute(newer))
    unlaunched.restart()
    assert "newer version" in unlaunched.notice


@pytest.mark.logs_errors
def test_an_unexpected_exception_is_logged_and_shown(app, caplog):
    app.chat.tasks.start(app.client.engine_thread.call(lambda engine: 1 / 0))
    app.settle()
    assert "ZeroDivisionError" in app.notice
    assert "ZeroDivisionError" in caplog.text


@pytest.mark.skipif(sys.platform == "darwin", reason="the menu bar is the system's there")
def test_the_menu_holds_every_action_and_no_two_share_keys(app):
    app.click(app.window.sidebar.menu)
    menu = QApplication.activePopupWidget()
    listed = [item.text() for submenu in menu.actions() for item in submenu.menu().actions()]
    menu.close()
    keys = [action.keys for action in ACTIONS if action.keys]
    assert listed == [action.title for action in ACTIONS]
    assert len(keys) == len(set(keys))


@pytest.mark.parametrize(
    ("name", "content"),
    [("settings.json", "{"), ("window.ini", "[General]\ngeometry=wide\n"), ("window.ini", "[x\n")],
)
def test_a_bad_file_is_named_and_kept_and_the_window_works(ollama, unlaunched, home, name, content):
    (home.root / name).write_text(content)
    app = unlaunched.launch()
    app.wait(lambda: name in app.notice)
    assert app.ask("Hello").content == "Fine."
    app.quit()
    assert (home.root / name).read_text() == content


def test_an_enter_during_the_launch_sends_only_what_came_before_it(ollama, unlaunched):
    app = unlaunched.launch(meanwhile=lambda frame: QTest.keyClicks(frame.editor, "One\rtw"))
    app.answer()
    assert (app.messages[0].content, app.editor.toPlainText()) == ("One", "tw")
    app.quit()
    app.launch(meanwhile=lambda frame: QTest.keyClicks(frame.editor, "Three\r"))
    assert (len(app.messages), app.editor.toPlainText()) == (2, "tw Three")
    assert app.notice == "Check this message, then send it."

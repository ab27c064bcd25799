import asyncio
import sys

import pytest
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QSystemTrayIcon

from inglenook.composer.snapshot import Effort
from inglenook.store.records import Status
from inglenook.system import autostart
from inglenook.ui.app.instance import LaunchRequest
from inglenook.ui.bridge.jobs import Ending
from tests.support import INPUTS, WHAT_WORD, files_holding
from tests.support.desktop import Window, run, wait_for, windows_named
from tests.support.servers import COMMAND
from tests.support.services import system_tray

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="uses the desktop's own parts")


def bring_up(app):
    app.windows.take_request(LaunchRequest(quick=True))
    bar = app.windows.quick.bar
    app.wait(bar.windowHandle().isExposed)
    bar.activateWindow()
    app.wait(lambda: bar.chat.composer.editor.hasFocus() and bar.chat.drafts.loaded)
    return bar


def ask(app, bar, text):
    QTest.keyClicks(bar.chat.composer.editor, f"{text}\r")
    items = bar.chat.pane.transcript.items
    app.wait(lambda: items and items[-1].message.status is not Status.RUNNING, 300)
    return items[-1].message


def test_a_pasted_screenshot_is_answered_and_can_become_a_chat(real_app):
    app, bar = real_app, bring_up(real_app)
    QGuiApplication.clipboard().setImage(QImage(INPUTS / "plain.png"))
    app.press("Ctrl+V")
    assert "HARBOR" in ask(app, bar, WHAT_WORD).content.upper()
    assert app.sidebar == ["Spaces"]
    app.press("Ctrl+Return")
    app.wait(bar.isHidden)
    app.settle()
    app.restart()
    assert "HARBOR" in app.messages[1].content.upper()
    app.wait(lambda: not app.row(0).attachments[0].image.isNull())


def test_it_has_its_own_settings_and_keeps_no_question(app, home):
    bar = bring_up(app)
    QTest.keyClicks(bar.chat.composer.editor, "/effort high\r")
    ask(app, bar, "My zebra is called Dot.")
    app.press("Esc")
    assert bar.isHidden()
    app.restart()
    assert (app.snapshot.effort, files_holding(home.root, "zebra")) == (Effort.AUTO, [])
    assert bring_up(app).chat.snapshot.effort is Effort.HIGH


def test_it_grows_to_show_the_answer_and_any_notice(app):
    bar = bring_up(app)
    pane, composer_height = bar.chat.pane, bar.chat.composer.height()
    ask(app, bar, "Hello")
    pane.notice.say("Some news.")
    app.wait(lambda: pane.notice.y() >= pane.transcript.content_height > 0)
    assert pane.notice.isVisible()
    assert pane.composer.height() == composer_height


def test_it_makes_room_for_the_slash_menu_and_takes_it_back(app):
    bar = bring_up(app)
    menu, pane, height = bar.chat.slash_menu, bar.chat.pane, bar.height()
    QTest.keyClicks(pane.composer.editor, "/")
    app.wait(lambda: menu.y() >= 0, 10)
    assert menu.isVisible() and menu.geometry().bottom() < pane.composer.y()
    app.press("Esc")
    app.wait(lambda: bar.height() == height, 10)


def test_it_leaves_news_from_before_it_opened_to_the_window(app):
    app.client.transfers.say(Ending("Imported 3 chats."))
    bar = bring_up(app)
    assert app.pane.transfer.notice.isVisible() and bar.chat.pane.transfer.isHidden()
    app.client.transfers.say(Ending("Imported 1 chat."))
    assert bar.chat.pane.transfer.notice.isVisible()


@on_linux
def test_the_command_calls_up_the_bar_of_the_running_app(display, ollama, home):
    with Window(COMMAND, home) as window:
        window.launch_again("quick")
        assert len(wait_for(lambda: windows_named("Quick ask"), 30)) == 1


@on_linux
def test_the_tray_shows_the_model_unloads_it_and_outlives_the_window(ollama, unlaunched):
    with system_tray(QSystemTrayIcon.isSystemTrayAvailable):
        app = unlaunched.launch()
        app.ask("Hello")
        app.frame.close()
        state, unload, *rest = app.windows.tray.menu.actions()
        assert (state.text(), app.windows.all_closed.is_set()) == ("chat:8b ready", False)
        unload.trigger()
        app.wait(lambda: state.text() == "No model loaded" and not ollama.loaded)
        next(action for action in rest if action.text() == "Open Inglenook").trigger()
        app.use(app.windows.open[0])
        app.wait(lambda: len(app.messages) == 2)
        app.quit()
    app.wait(lambda: not QSystemTrayIcon.isSystemTrayAvailable())


@on_linux
def test_with_no_tray_the_app_ends_with_its_last_window(app):
    bar = bring_up(app)
    app.frame.close()
    assert not app.windows.all_closed.is_set()
    bar.close()
    app.result(asyncio.wait_for(app.windows.all_closed.wait(), 5))


@on_linux
def test_start_at_login_is_a_valid_entry_wherever_the_app_is(app, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", '/opt/my "apps" 100% $HOME/python')
    entry = tmp_path / "config/autostart/inglenook.desktop"
    app.press("Ctrl+,")
    settings = app.dialog()
    app.click(settings.login)
    app.wait(autostart.is_on)
    assert run("desktop-file-validate", entry) == ""
    assert r'"/opt/my \\"apps\\" 100%% \\$HOME/python"' in entry.read_text()
    app.result(settings.tasks.finish())
    app.click(settings.login)
    app.wait(lambda: not entry.exists())
    settings.accept()
    app.dialog_closed()

"""Text size, right-to-left text, and the keyboard."""

import re
from functools import partial
from types import SimpleNamespace

from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QApplication, QMenuBar

from inglenook.ui.app import main_window
from tests.support.chats import seed
from tests.support.desktop import Window, run
from tests.support.servers import COMMAND


def test_text_zooms_and_stays_so_after_a_restart(app):
    app.ask("Hello")
    usual = app.row(1).text.height(), app.editor.fontMetrics().height()
    for _ in range(4):
        app.press("Ctrl+=")
    app.restart()
    assert app.row(1).text.height() > usual[0] * 1.5
    assert app.editor.fontMetrics().height() > usual[1] * 1.5
    app.press("Ctrl+0")
    app.wait(lambda: (app.row(1).text.height(), app.editor.fontMetrics().height()) == usual)


def test_each_paragraph_starts_on_its_own_scripts_side(app):
    app.open(app.engine(partial(seed, texts=["Hi", "שלום, world\n\nHello, עולם\n\n- مرحبا"])))
    text, sides = app.row(1).text, []
    for number in range(3):
        start = QTextCursor(text.document().findBlockByNumber(number))
        sides.append("right" if text.cursorRect(start).x() > text.width() * 0.9 else "left")
    assert sides == ["right", "left", "right"]


def test_a_list_is_indented_alike_from_either_side(app):
    app.open(app.engine(partial(seed, texts=["Hi", "- one\n\nand\n\n- אחד"])))
    text = app.row(1).text
    left, right = (text.document().find(word) for word in ("one", "אחד"))
    for word in (left, right):
        word.setPosition(word.selectionStart())
    assert abs(text.width() - text.cursorRect(right).x() - text.cursorRect(left).x()) <= 3


def test_on_a_scaled_screen_the_window_fits(display, ollama, home, monkeypatch):
    monkeypatch.setenv("QT_SCALE_FACTOR", "1.5")
    with Window(COMMAND, home) as window:
        size = re.search(r"(\d+)x(\d+)", run("xdotool", "getwindowgeometry", window.id)).groups()
        room = run("xdotool", "getdisplaygeometry").split()
        assert all(int(taken) < int(most) for taken, most in zip(size, room, strict=True))


def test_tab_reaches_every_part_and_each_stop_shows_that_it_has_the_focus(app):
    app.ask("Hello")
    app.settle()
    stops = []
    while not stops or QApplication.focusWidget() is not app.editor:
        before = app.frame.grab().toImage()
        app.press("Tab")
        stops.append(QApplication.focusWidget().accessibleName())
        assert stops[-1] and app.frame.grab().toImage() != before and len(stops) < 60, stops
    assert {"Your message", "Edit", "Answer", "Regenerate", "Settings"} <= set(stops)


def test_the_drawer_opens_and_closes_by_keyboard(app):
    for title in ("Older", "Newer"):
        app.open(app.engine(partial(seed, texts=[title, "Fine."])))
    app.frame.resize(420, 700)
    sidebar = app.window.sidebar
    app.wait(sidebar.isHidden)
    for keys in ("F6", "End", "Home"):
        app.press(keys)
    assert sidebar.list.currentIndex().data() == "Newer"
    app.press("Esc")
    assert sidebar.isHidden() and app.editor.hasFocus()


def test_a_macs_menu_bar_has_its_own_items_in_their_places(ollama, unlaunched, monkeypatch):
    monkeypatch.setattr(main_window, "sys", SimpleNamespace(platform="darwin"))
    menus = [each.menu() for each in unlaunched.launch().frame.findChild(QMenuBar).actions()]
    roles = {each.text(): each.menuRole().name for menu in menus[:-1] for each in menu.actions()}
    assert {title for title, role in roles.items() if role != "NoRole"} == {
        "Settings…",
        "About Inglenook",
        "Quit",
    }
    assert menus[-1].actions()[0].shortcut().toString() == "Ctrl+M"

import sys

import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPixmap
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from inglenook.ui.app.instance import LaunchRequest
from inglenook.ui.screenshot.picker import Cover
from inglenook.ui.screenshot.screens import Still, cut_out
from inglenook.ui.widgets.thumbnail import Thumbnail
from tests.support import INPUTS, WHAT_WORD, chequers
from tests.support.desktop import (
    Window,
    another_program,
    repeat_until,
    run,
    wait_for,
    windows_named,
)
from tests.support.servers import COMMAND

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="drives the window with xdotool")


def covers():
    return [w for w in QApplication.topLevelWidgets() if isinstance(w, Cover) and w.isVisible()]


def cover(app):
    app.wait(lambda: covers() and covers()[0].windowHandle().isExposed(), 20)
    return covers()[0]


def drag(widget, start, end):
    QTest.mousePress(widget, Qt.MouseButton.LeftButton, pos=start)
    QTest.mouseMove(widget, end)
    QTest.mouseRelease(widget, Qt.MouseButton.LeftButton, pos=end)


def drag_the_pointer(start, end):
    run("xdotool", "mousemove", *start, "mousedown", 1, "mousemove", *end, "mouseup", 1)


def test_the_composer_steps_aside_and_the_model_reads_what_was_behind_it(real_app, home):
    app, behind = real_app, QLabel()
    behind.setPixmap(QPixmap(INPUTS / "plain.png"))
    behind.setWindowFlag(Qt.WindowType.FramelessWindowHint)
    behind.move(200, 200)
    behind.show()
    app.qtbot.waitExposed(behind)
    app.frame.raise_()
    place = app.frame.geometry()
    app.click(app.composer.attach)
    menu = QApplication.activePopupWidget()
    menu.close()
    next(action for action in menu.actions() if "Ask about the screen" in action.text()).trigger()
    shown = cover(app)
    assert app.frame.isHidden()
    drag(shown, behind.geometry().bottomRight() + QPoint(1, 1), behind.geometry().topLeft())
    behind.close()
    app.settle()
    app.focus()
    assert (app.frame.geometry(), covers()) == (place, [])
    taken = QImage(home.attachments / app.composer.draft.attachments[0].digest)
    assert taken == QImage(INPUTS / "plain.png").convertToFormat(taken.format())
    assert "HARBOR" in app.ask(WHAT_WORD).content.upper()


def test_a_click_takes_nothing_and_esc_leaves_all_as_it_was(app, home):
    app.type("My draft")
    app.press("Ctrl+Shift+S")
    drag(shown := cover(app), QPoint(50, 50), QPoint(52, 51))
    app.windows.take_request(LaunchRequest(quick=True, capture=True))  # one at a time
    app.qtbot.wait(50)
    assert covers() == [shown]
    QTest.keyClick(shown, Qt.Key.Key_Escape)
    app.settle()
    assert (app.frame.isVisible(), app.windows.quick.bar.isVisible(), covers()) == (True, False, [])
    assert (app.composer.draft.text, app.composer.draft.attachments) == ("My draft", ())
    assert list(home.root.rglob("attachments/*")) == []


def test_from_the_tray_enter_takes_the_screen_into_the_quick_bar(app):
    actions = app.windows.tray.menu.actions()
    next(action for action in actions if action.text() == "Ask about the screen").trigger()
    QTest.keyClick(cover(app), Qt.Key.Key_Return)
    composer = app.windows.quick.bar.chat.composer
    app.wait(lambda: composer.isVisible() and composer.draft.attachments)
    assert composer.draft.attachments[0].name.startswith("Screenshot at")


def test_asking_for_the_window_meanwhile_cancels_it(app):
    app.press("Ctrl+Shift+S")
    cover(app)
    app.windows.take_request(LaunchRequest())
    app.wait(lambda: app.frame.isVisible() and not covers())


def test_a_side_question_refuses_before_the_drag_and_never_drops_a_picture(app):
    app.chat.attaching.attach([INPUTS / "plain.png"])
    app.settle()
    app.submit("/btw What is this?")
    app.settle()
    draft, notice = app.composer.draft, app.chat.pane.notice
    assert (draft.text, len(draft.attachments)) == ("/btw What is this?", 1)
    assert (notice.isVisible(), app.chat.modes.side_question) == (True, None)
    notice.hide()
    app.press("Ctrl+/")
    app.press("Ctrl+Shift+S")
    app.settle()
    assert (notice.isVisible(), covers()) == (True, [])


def test_a_strip_is_shown_whole(app, tmp_path):
    (strip := QImage(1200, 30, QImage.Format.Format_RGB32)).fill(QColor("blue"))
    with QPainter(strip) as painter:
        painter.fillRect(0, 0, 60, 30, QColor("red"))
    strip.save(str(tmp_path / "strip.png"))
    app.chat.attaching.attach([tmp_path / "strip.png"])
    app.ask("What is this?")
    thumbnail = app.row(0).findChild(Thumbnail)
    app.wait(lambda: not thumbnail.image.isNull())
    shown = thumbnail.image
    assert shown.pixelColor(5, shown.height() // 2).red() > 200
    assert shown.pixelColor(shown.width() // 2, 0).alpha() == 0


def test_an_enter_that_is_held_cannot_reach_the_composer(app):
    app.press("Ctrl+Shift+S")
    QTest.keyRelease(shown := cover(app), Qt.Key.Key_Return)  # as from choosing it in a menu
    QTest.keyPress(shown, Qt.Key.Key_Return)
    app.qtbot.wait(50)
    assert covers() == [shown]
    QTest.keyRelease(shown, Qt.Key.Key_Return)
    app.wait(lambda: app.composer.draft.attachments)


def test_quitting_meanwhile_takes_the_covers_away(app):
    app.press("Ctrl+Shift+S")
    cover(app)
    app.quit()
    assert covers() == []


def test_screens_of_different_zoom_and_height_keep_their_own_pixels(qapp):
    def still(colour, place):
        (image := QImage(place.size(), QImage.Format.Format_RGB32)).fill(QColor(colour))
        return Still(qapp.primaryScreen(), image, place)

    stills = [still("red", QRect(-100, 0, 100, 50)), still("blue", QRect(0, 0, 400, 200))]
    image = cut_out(stills, QRect(-10, 40, 30, 500))
    assert image.size().toTuple() == (30, 160)
    colours = [image.pixelColor(*at).name() for at in ((9, 9), (10, 9), (9, 10))]
    assert colours == ["#ff0000", "#0000ff", "#000000"]


@on_linux
def test_at_200_percent_every_real_pixel_is_kept(display, ollama, home, monkeypatch):
    monkeypatch.setenv("QT_SCALE_FACTOR", "2")
    with another_program(), Window(COMMAND, home) as window:
        repeat_until(lambda: window.press("ctrl+shift+s"), lambda: windows_named("Screenshot"))
        drag_the_pointer((101, 200), (500, 451))
        picture = window.drafted_picture()
        assert (chequers.size_of(picture), chequers.is_sharp(picture)) == ((399, 251), True)


@on_linux
def test_the_command_takes_a_region_and_then_shows_the_bar(display, ollama, home):
    with Window([*COMMAND, "quick", "--capture"], home):
        assert not windows_named("Quick ask")
        drag_the_pointer((100, 200), (500, 450))
        wait_for(lambda: windows_named("Quick ask") and not windows_named("Screenshot"), 30)

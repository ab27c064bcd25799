import sys
from contextlib import AsyncExitStack
from importlib import import_module

import pytest

from inglenook.ui.bridge.engine_names import ENGINE
from tests.support.desktop import run

SYSTEM = {"linux": "x11", "win32": "win32", "darwin": "macos"}[sys.platform]


def press_ctrl_shift_space():
    """As the keyboard would, and not to any window."""
    if sys.platform == "win32":
        from ctypes import windll

        for released in (0, 2):
            for key in (0x11, 0x10, 0x20):
                windll.user32.keybd_event(key, 0, released, 0)
    else:
        run("xdotool", "key", "ctrl+shift+space")


def choose(app, label):
    app.press("Ctrl+,")
    settings = app.dialog()
    app.click(settings.fields["quick_shortcut"])
    app.choose(label)
    return settings


@pytest.mark.skipif(sys.platform == "darwin", reason="nothing here can press its keys")
def test_it_opens_the_bar_after_a_restart_too_and_can_be_given_back(app):
    choose(app, "Ctrl+Shift+Space").accept()
    app.dialog_closed()
    app.restart()
    app.wait(lambda: app.windows.quick.shortcut.is_held, 10)
    press_ctrl_shift_space()
    app.wait(lambda: app.windows.quick.bar and app.windows.quick.bar.isVisible(), 10)
    app.client.run(ENGINE.change_settings, {"quick_shortcut": "off"})
    app.wait(lambda: not app.windows.quick.shortcut.is_held, 10)


def test_settings_says_when_another_program_has_it(app):
    held = import_module(f"inglenook.system.shortcut.{SYSTEM}").held("Ctrl+Alt+Space", print)
    app.result((other := AsyncExitStack()).enter_async_context(held))
    try:
        settings = choose(app, "Ctrl+Alt+Space")
        app.wait(settings.notice.isVisible, 10)
        assert "Another program has Ctrl+Alt+Space" in settings.notice.label.text()
        settings.accept()
    finally:
        app.result(other.aclose())

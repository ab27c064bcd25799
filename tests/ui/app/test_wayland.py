"""The app as a process of its own, under a real compositor."""

import subprocess
import sys
from contextlib import contextmanager

import pytest

from inglenook.common.errors import InglenookError
from inglenook.system import linux_libraries
from tests.support import INPUTS, WHAT_WORD, chequers
from tests.support.desktop import another_program, repeat_until, run, wait_for
from tests.support.ollama.scripted import Reply
from tests.support.servers import COMMAND
from tests.support.wayland import WaylandWindow, desktop_portal, wayland_desktop

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Wayland is Linux's")


@pytest.fixture
def sway(tmp_path):
    with wayland_desktop() as compositor, desktop_portal(tmp_path):
        yield compositor


@contextmanager
def chequered(sway):
    with another_program():
        wait_for(lambda: len(sway.windows(chequers.TITLE)) == 2)
        yield


def covers(sway):
    return [each for each in sway.windows("Screenshot") if each["fullscreen_mode"]]


def test_it_answers_about_a_picture(real_ollama, sway, home):
    with WaylandWindow(COMMAND, home, sway) as window:
        assert sway.windows("Inglenook")[0]["app_id"] == "app.inglenook.Inglenook.Portable"
        assert "HARBOR" in window.ask(WHAT_WORD, INPUTS / "phone.heic").upper()


def test_a_later_launch_brings_the_window_or_the_bar_forward_with_its_token(ollama, sway, home):
    def look_elsewhere():
        run("swaymsg", f'[title="{chequers.TITLE}"] fullscreen disable, focus')
        wait_for(lambda: sway.has_focus(chequers.TITLE), 10)

    with WaylandWindow(COMMAND, home, sway) as window, chequered(sway):
        for arguments, name in (([], "Inglenook"), (["quick"], "Quick"), (["quick"], "Quick")):
            look_elsewhere()
            window.launch_again(*arguments, XDG_ACTIVATION_TOKEN=sway.activation_token())
            wait_for(lambda name=name: sway.has_focus(name), 20)


def test_the_bar_stays_on_the_screen_wherever_the_desktop_puts_it(ollama, sway, home):
    ollama.replies.append(Reply(["A line.\n\n" * 60]))
    with WaylandWindow([*COMMAND, "quick"], home, sway, "Quick") as bar:
        before = sway.windows("Quick")[0]["rect"]
        repeat_until(lambda: bar.type("Hello\n"), lambda: ollama.questions)
        wait_for(lambda: sway.windows("Quick")[0]["rect"]["height"] > before["height"] + 200, 30)
        assert before["y"] + sway.windows("Quick")[0]["rect"]["height"] <= 800


def test_a_region_across_two_screens_comes_sharp_from_the_portal(ollama, sway, home):
    def press_the_keys():
        run("swaymsg", '[title="Inglenook"] focus')
        run("wtype", "-s", "300", "-M", "ctrl", "-M", "shift", "s")

    with WaylandWindow(COMMAND, home, sway) as window, chequered(sway):
        repeat_until(press_the_keys, lambda: not sway.windows("Inglenook") or covers(sway))
        wait_for(lambda: len(covers(sway)) == 2, 30)
        sway.drag((1180, 300), (1480, 450))
        picture = window.drafted_picture()
        assert chequers.size_of(picture) == (600, 300)
        assert chequers.is_sharp(picture, left=200)  # where the screen at 200% begins
        wait_for(lambda: sway.windows("Inglenook") and not covers(sway))


def test_esc_leaves_no_window_no_process_and_no_file(ollama, sway, home):
    capture = [*COMMAND, "quick", "--capture"]
    with subprocess.Popen(capture) as app:
        try:
            wait_for(lambda: len(covers(sway)) == 2 and sway.has_focus("Screenshot"), 30)
            repeat_until(lambda: run("wtype", "-k", "Escape"), lambda: not covers(sway))
            assert app.wait(30) == 0
        finally:
            app.kill()
    assert (sway.windows(), list(home.root.rglob("attachments/*"))) == ([], [])


def test_waylands_libraries_are_checked_there_and_are_in_the_package(monkeypatch):
    def load(name):
        if "wayland-cursor" in name:
            raise OSError

    monkeypatch.setattr(linux_libraries.ctypes, "CDLL", load)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    assert linux_libraries.missing_libraries() == []
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    with pytest.raises(InglenookError, match=r"install .* libwayland-cursor0"):
        linux_libraries.check_window_can_open()
    assert "libwayland-cursor0" in linux_libraries.debian_packages()[0]

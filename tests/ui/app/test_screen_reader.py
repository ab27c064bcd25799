"""The real AT-SPI tree of the real app."""

import sys
from contextlib import closing

import pytest

from tests.support import INPUTS
from tests.support.desktop import Window, run, wait_for, windows_named
from tests.support.ollama.scripted import Reply
from tests.support.screen_reader import ScreenReader
from tests.support.servers import COMMAND
from tests.support.services import accessibility_bus

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="AT-SPI is Linux's")
CONTROLS = {"push button", "button", "toggle button", "check box", "text", "list", "spin button"}


@pytest.fixture
def reader(display, tmp_path, monkeypatch):
    with accessibility_bus(tmp_path) as address, closing(ScreenReader(address)) as reader:
        monkeypatch.setenv("AT_SPI_BUS_ADDRESS", address)
        monkeypatch.setenv("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "1")
        yield reader


def named(reader, name):
    return wait_for(lambda: [seen for seen in reader.look() if seen.name.startswith(name)], 30)[0]


def faults(reader):
    return [
        seen
        for seen in reader.look()
        if (seen.role in CONTROLS and not seen.name.strip()) or "<p" in seen.name + seen.description
    ]


def test_a_chat_can_be_held_and_read_by_keyboard(reader, ollama, home):
    ollama.replies.append(Reply(["It is **noon**.\n\n```sh\ndate\n```"]))
    with Window(COMMAND, home) as window:
        assert "enabled" in named(reader, "Send").states
        assert "checked" in named(reader, "Memory").states
        assert "checked" not in named(reader, "Speak").states
        window.ask("What time is it?")
        named(reader, "Regenerate")
        assert faults(reader) == []
        for keys, name, text in [
            ("alt+Up", "Answer", "It is noon."),
            ("alt+Up", "Your message", "What time is it?"),
            ("Down", "Answer", "date"),
            ("Tab", "Save", ""),
            ("Tab", "Copy", ""),
        ]:
            window.press(keys)
            wait_for(lambda name=name: (now := reader.focused()) and now.name == name, 30)
            assert text in reader.focused().text


def test_every_control_of_every_page_has_a_name(reader, ollama, home):
    with Window(COMMAND, home) as window:
        window.ask("What is this?", INPUTS / "plain.png")
        window.launch_again(INPUTS / "memo.mp3")
        named(reader, "Play")
        assert faults(reader) == []
        for page in ("Models", "Settings", "Personas", "Memory", "Import chats", "Quick ask"):
            window.press("ctrl+k")
            window.type(page)
            named(reader, "Results")
            assert faults(reader) == []
            window.press("Return")
            dialog = wait_for(lambda page=page: windows_named(f"^{page}"), 30)[0]
            run("xdotool", "windowfocus", "--sync", dialog)
            for _ in range(6 if page == "Settings" else 1):
                named(reader, page)
                assert faults(reader) == []
                window.press("Down")
            window.press("Escape")
            wait_for(lambda page=page: not windows_named(f"^{page}"), 30)
            run("xdotool", "windowfocus", "--sync", window.id)


def test_the_first_page_says_what_each_button_gets(reader, ollama, home):
    ollama.models = {}
    with Window(COMMAND, home):
        assert "enabled" in named(reader, "The starter set: Get").states
        assert faults(reader) == []

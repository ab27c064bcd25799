"""The app as a process of its own, driven with real key presses."""

import os
import sqlite3
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

from inglenook.store.database import read_only
from tests.support import ROOT

_ANSWERS = "SELECT content FROM messages WHERE role = 'assistant' AND status != 'running'"


def run(*command, **options):
    result = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def wait_for(find, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


def repeat_until(press, has_worked):
    """A window is given the keyboard a moment before it knows, and loses keys meanwhile."""
    for _ in range(20):
        press()
        deadline = time.monotonic() + 3
        while time.monotonic() < deadline:
            if has_worked():
                return
            time.sleep(0.1)
    raise AssertionError("the keys had no effect")


def windows_named(name):
    search = ["xdotool", "search", "--onlyvisible", "--name", name]
    return subprocess.run(search, capture_output=True, text=True).stdout.split()


class Window:
    """It has to end quietly, with nothing in its log."""

    HARMLESS = ()  # how those lines on stderr begin

    def __init__(self, command, home):
        self._command, self._home = command, home
        self._process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)

    def __enter__(self):
        try:
            self.wait_until_shown()
        except BaseException:
            self.__exit__(None)
            raise
        return self

    def __exit__(self, failure, *_):
        self._process.terminate()
        said, log = self._process.communicate()[1], self._home.logs / "inglenook.log"
        said = "".join(line for line in said.splitlines(True) if not line.startswith(self.HARMLESS))
        assert not log.exists() or log.read_text() == ""
        assert failure or (said, self._process.returncode) == ("", 0), said

    def wait_until_shown(self):
        self.id = wait_for(lambda: self._process.poll() or windows_named("Inglenook"))[0]
        run("xdotool", "windowfocus", "--sync", self.id)

    @property
    def pid(self):
        return self._process.pid

    def has_ended(self):
        return self._process.poll() is not None

    def launch_again(self, *arguments, **variables):
        """A second launch hands over, and ends."""
        run(*self._command, *arguments, env=os.environ | variables)

    def press(self, *keys):
        run("xdotool", "key", *keys)

    def type(self, text):
        run("xdotool", "type", text)

    def ask(self, question, file=None):
        if file:
            self.launch_again(file)
            wait_for(
                lambda: self.values(f"SELECT 1 FROM drafts WHERE attachments LIKE '%{file.name}%'")
            )
        earlier = len(self.values(_ANSWERS))
        self.type(question)
        self.press("Return")
        return wait_for(lambda: self.values(f"{_ANSWERS} ORDER BY created_at")[earlier:])[0]

    def drafted_picture(self):
        (digest,) = wait_for(
            lambda: self.values("SELECT value ->> 'digest' FROM drafts, json_each(attachments)"), 30
        )
        return (self._home.attachments / digest).read_bytes()

    def values(self, sql):
        """Empty while the app has yet to make its tables."""
        with suppress(sqlite3.OperationalError), read_only(self._home.database) as db:
            return [row[0] for row in db.execute(sql)]
        return []


@contextmanager
def another_program():
    """Its windows cover every screen."""
    command = [sys.executable, "-m", "tests.support.chequers"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()  # it has painted
            yield
        finally:
            process.kill()

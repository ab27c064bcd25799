"""The log of our own Ollama holds no chat text."""

import sys

import pytest

from inglenook.engine import Engine
from inglenook.gateway.server import own_server
from inglenook.gateway.server.supervisor import without_chat_text
from inglenook.store.records import Thread
from tests.support.chats import ask

AT = "time=2031-03-05T12:00:00.000Z level=WARN source=gemma4.go:293"
LISTENING = f'{AT} msg="Listening on 127.0.0.1:1 (version 0.24.0)"'


def kept(*lines):
    return b"".join(without_chat_text(f"{line}\n".encode() for line in lines)).decode()


@pytest.mark.parametrize(
    "line",
    [
        f'{AT} msg="gemma4 tool call parsing failed" error="bad" content="call:x{{a:zebra}}"',
        f'{AT} msg="could not read zebra"',
        f'{AT} msg="new in a later version" text="msg=\\"inference compute\\" zebra"',
        "srv  operator(): got exception: Failed to parse input at pos 7: zebra",
        "zebra, on a line of its own",
    ],
)
def test_whatever_quotes_a_chat_is_left_out(line):
    assert kept(LISTENING, line) == f"{LISTENING}\n" + f"{AT}\n" * line.startswith(AT)


def test_why_it_did_not_start_is_kept_but_not_a_proxys_password():
    log = kept(f'{AT} msg="server config" env="map[HTTPS_PROXY:http://ada:zebra@proxy:80]"', "No.")
    assert log.endswith('env="map[HTTPS_PROXY:http://proxy:80]"\nNo.\n')


@pytest.mark.skipif(sys.platform == "win32", reason="the program is a shell script")
async def test_both_of_the_programs_outputs_go_through_the_filter(home, tmp_path, monkeypatch):
    (program := tmp_path / "ollama").write_text(
        f"#!/bin/sh\necho '{LISTENING}' >&2\necho zebra\necho '{AT} content=zebra' >&2\nsleep 0.2"
    )
    program.chmod(0o755)
    monkeypatch.setattr(own_server, "find_program", lambda home: program)
    async with Engine(home) as engine:
        await ask(engine, Thread(), "Hello")
    assert (home.logs / own_server.LOG_NAME).read_text() == f"{LISTENING}\n{AT}\n"


async def test_a_real_servers_log_still_tells_of_the_machine(installed_ollama, home, monkeypatch):
    monkeypatch.setenv("OLLAMA_NUM_PARALLEL", "3")
    async with Engine(home) as engine:
        await engine.gateway.refresh()
        assert engine.gateway.machine.slots == 3

"""Every value of `env` and `headers` lives in the keyring, whatever it looks like."""

import asyncio
import json
import sys
import threading
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inglenook.common.errors import InglenookError
from inglenook.engine import Engine
from inglenook.store import secrets
from inglenook.store.secrets import read_secret, write_secret
from inglenook.tools.mcp import keys
from inglenook.tools.mcp.config import ServerFile
from inglenook.tools.mcp.definition import Definition
from inglenook.tools.mcp.permissions import Permissions
from tests.support import files_holding, until
from tests.support.mcp import servers_running, unruly, use, write_servers

WORD = "tulip-garden"  # nothing about it looks secret
# As release 6f3289a left it, and its user then edited it.
EARLIER = f"""{{
  // Ann's servers
  "mcpServers": {{
    "a": {{"command": "x", "env": {{"PIN": 4711, "HOUSE": "{WORD}", /* mine */ "ON": true,
          "URL": "db://me:${{keyring:old}}@host/${{env:MINE}}", "SAME": "${{MINE}}", "NONE": ""}}}},
    "b": {{“url”: “https://a.example/mcp”, "headers": {{"X-House": "{WORD}",}}}},
    "broken": {{"type": "sse", "url": "https://a.example/x", "headers": ["{WORD}"]}}
  }}
}}"""


def as_started(home, name):
    return keys.filled_in(Definition.of(name, ServerFile(home).entries()[name]))[0]


async def opened_once(home):
    async with Engine(home) as engine:
        engine.mcp.refresh()


@pytest.fixture
def without_a_keyring(monkeypatch):
    monkeypatch.setattr(secrets, "read_secret", read_secret)
    monkeypatch.setattr(secrets, "write_secret", write_secret)
    monkeypatch.setattr(secrets, "_SYSTEM_KEYRINGS", ())


async def test_values_in_the_file_move_by_themselves_and_nothing_else_changes(
    ollama, home, keyring, monkeypatch
):
    monkeypatch.setenv("MINE", "mine")
    keyring["mcp:old"] = "pw"
    (path := home.root / "mcp.json").write_text(EARLIER, encoding="utf-8")
    before = [as_started(home, name) for name in "ab"]
    assert before[0].env["URL"] == "db://me:pw@host/mine"
    await opened_once(home)
    text = path.read_text("utf-8")
    assert not any(value in text for value in (WORD, ": 4711", "true", "db://"))
    assert all(kept in text for kept in ("// Ann's servers", "/* mine */", '"${MINE}"'))
    assert [as_started(home, name) for name in "ab"] == before
    async with Engine(home) as engine:
        engine.mcp.refresh()
        assert path.read_text("utf-8") == text
        for name in ("a", "b", "broken"):
            await engine.mcp.remove(name)
    assert not any(keyring.values())


async def test_without_a_keyring_nothing_is_lost_or_added_and_a_backup_has_no_value(
    engine, ollama, home, tmp_path, without_a_keyring
):
    write_servers(home, a=unruly(env={"HOUSE": WORD}), broken={"headers": [WORD]})
    before = (home.root / "mcp.json").read_bytes()
    await until(lambda: "has no keyring" in engine.mcp.refresh().servers[0].keyring_fault)
    assert json.loads((await use(engine, ollama, "a__about")).result)["env"]["HOUSE"] == WORD
    with pytest.raises(InglenookError, match="no keyring"):
        await engine.mcp.add(json.dumps({"b": unruly(env={"COLOUR": "blue"})}))
    assert (home.root / "mcp.json").read_bytes() == before
    assert await engine.mcp.add(json.dumps({"b": unruly(env={"COLOUR": "${COLOUR}"})})) == ["b"]
    await engine.transfer.back_up(backup := tmp_path / "backup.zip")
    with zipfile.ZipFile(backup) as zipped:
        assert b"HOUSE" in (saved := zipped.read("mcp.json")) and WORD.encode() not in saved


async def test_a_keyring_that_drops_a_value_loses_nothing(ollama, home, monkeypatch):
    monkeypatch.setattr(secrets, "write_secret", lambda name, value: None)
    write_servers(home, a=unruly(env={"HOUSE": WORD}))
    await opened_once(home)
    assert ServerFile(home).entries()["a"]["env"] == {"HOUSE": WORD}


@pytest.fixture
def unlock(keyring, monkeypatch):
    """The keyring waits for this event, as it would for its password."""
    unlocked = threading.Event()

    def write(name, value):
        assert unlocked.wait(60)
        keyring[name] = value

    monkeypatch.setattr(secrets, "write_secret", write)
    return unlocked


async def test_a_running_server_is_not_disturbed_by_the_move(engine, ollama, home, unlock):
    write_servers(home, a=unruly(env={"HOUSE": WORD}))
    await engine.mcp.test("a")
    (running,) = servers_running()
    unlock.set()
    await until(lambda: not engine.mcp.refresh().servers[0].has_plain_secrets)
    assert json.loads((await use(engine, ollama, "a__about")).result)["pid"] == running.pid


async def test_an_edit_by_hand_during_the_move_wins(ollama, home, keyring, unlock):
    write_servers(home, a=unruly(env={"HOUSE": "first"}))
    async with Engine(home) as engine:
        engine.mcp.refresh()
        await asyncio.sleep(0)
        write_servers(home, a=unruly(env={"HOUSE": WORD}))
        unlock.set()
    assert as_started(home, "a").env == {"HOUSE": WORD}
    assert set(keyring.values()) == {"", WORD}


async def test_a_backups_server_shows_its_values_until_it_is_allowed(engine, home):
    write_servers(home, a=unruly(env={"NODE_OPTIONS": "--require evil.js"}))
    Permissions(home).hold(["a"])
    engine.mcp.refresh()
    await engine.mcp.close()
    assert "evil.js" in engine.mcp.refresh().servers[0].definition
    engine.mcp.agree("a")
    await until(lambda: not files_holding(home.root, "evil.js"))


@pytest.mark.skipif(sys.platform == "win32", reason="a link takes an administrator")
async def test_another_apps_file_is_changed_only_when_asked(engine, home, tmp_path):
    (theirs := tmp_path / "theirs.json").write_text(json.dumps({"a": unruly(env={"HOUSE": WORD})}))
    (home.root / "mcp.json").symlink_to(theirs)
    assert "is a link" in engine.mcp.refresh().servers[0].keyring_fault
    await engine.mcp.move_secrets("a")
    assert WORD not in theirs.read_text() and as_started(home, "a").env == {"HOUSE": WORD}


async def test_a_long_value_fits_windows_and_a_list_is_no_blank(engine, home, keyring):
    env = {"LONG": "🌷" * 3000, "FOLDERS": '["a", "b"]'}
    await engine.mcp.add(json.dumps({"a": unruly(env=env)}))
    assert max(len(value.encode("utf-16")) for value in keyring.values()) <= 2560
    assert as_started(home, "a").env == env
    assert engine.mcp.refresh().servers[0].definition.endswith("LONG=•••\nFOLDERS=•••")


async def test_an_error_hides_any_value_and_a_result_only_what_looks_secret(engine, ollama):
    await engine.mcp.add(json.dumps({"a": unruly(env={"HOUSE": WORD, "TOKEN": "a-long-password"})}))
    echoed = await use(engine, ollama, "a__echo", text=f"{WORD}/a.txt a-long-password")
    assert echoed.result == f"{WORD}/a.txt •••"
    script = "import os, sys; sys.exit('No ' + os.environ['HOUSE'])"
    dies = {"command": sys.executable, "args": ["-c", script], "env": {"HOUSE": WORD}}
    await engine.mcp.add(json.dumps({"b": dies}))
    with pytest.raises(InglenookError, match="last said: No •••"):
        await engine.mcp.test("b")


async def test_values_that_are_not_on_this_computer_are_typed_in(engine, home, keyring):
    await engine.mcp.add(json.dumps({"a": unruly(env={"HOUSE": "lost"})}))
    keyring.clear()
    with pytest.raises(InglenookError, match="in place of <type it here>"):
        await engine.mcp.edit("a", text := await engine.mcp.text_of("a"))
    await engine.mcp.edit("a", text.replace("<type it here>", WORD))
    assert as_started(home, "a").env == {"HOUSE": WORD}


PIECES = ["https://", "me", ":", "@", "/", "?token=", "&", " ", "--key", "=", "${A}", "${env:KEY}"]
PIECES += ["${KEY:-b}", "Bearer ", "ghp_" + "a1" * 12, "b2" * 13]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


@given(TEXTS, st.lists(TEXTS, max_size=3), TEXTS)
def test_whatever_is_moved_comes_back_whole(url, args, value):
    moved, kept = keys.taken_out(entry := {"url": url, "args": args, "env": {"A": value}})
    assert keys.revealed(moved, kept, "?") == entry


def test_a_reference_in_an_address_is_not_taken_for_a_password():
    moved, kept = keys.taken_out({"url": f"https://ghp_{'a1' * 12}@a.example/mcp"})
    assert len(kept) == 1 and not keys.has_plain_values(moved)

"""From a README's snippet to mcp.json and the keyring."""

import json
import sys
from pathlib import Path

import pytest

from inglenook.common.errors import InglenookError
from inglenook.tools.mcp import keys
from inglenook.tools.mcp.definition import Definition
from inglenook.tools.mcp.programs import launch_of
from inglenook.tools.mcp.snippets import pasted
from inglenook.tools.mcp.spotting import secrets_in
from tests.support import files_holding, until
from tests.support.mcp import KEY, unruly, write_servers

INNER = '"time": {"command": "uvx", "args": ["mcp-server-time"]}'


@pytest.mark.parametrize(
    "text",
    [
        f'{{"mcpServers": {{{INNER}}}}}',
        f'"mcpServers": {{{INNER}}},',
        f"{{{INNER}}}",
        INNER,
        f'{{"inputs": [], "servers": {{{INNER}}}}}',
        f'{{"mcp": {{"servers": {{{INNER}}}}}}}',
        f"\ufeff{{\r\n\u00a0 // it's “here”\r\n {INNER}, /* more, */\r\n ...\r\n}}",
        f"```json\n{{{INNER}}}\n```",
        "“time”: {“command”: “uvx”, “args”: [“mcp-server-time”,],}",
        '"time": {"type": "local", "command": ["uvx", "mcp-server-time"]}',
    ],
)
def test_a_snippet_reads_the_same_however_it_is_written(text):
    ((name, entry),) = pasted(text).items()
    assert Definition.of(name, entry) == Definition("time", "uvx", ("mcp-server-time",))


def test_what_is_inside_quotes_is_left_alone():
    args = ["https://a.example/b#c", "/* x */", "“so”, ]", "...", "C:\\Users\\me"]
    assert pasted(json.dumps({"a": {"args": args}}, ensure_ascii=False))["a"]["args"] == args
    assert pasted(r'"a": {"command": "C:\tools\node.exe"}')["a"]["command"] == r"C:\tools\node.exe"


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ('{"command": "npx", "args": ["-y", "@scope/server-memory@latest"]}', "server-memory"),
        ('{"type": "http", "serverUrl": "https://docs.example/mcp"}', "docs.example"),
        (" https://docs.example/mcp\n", "docs.example"),
    ],
)
def test_a_server_without_a_name_gets_one(text, name):
    assert list(pasted(text)) == [name]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("npm install this", "There is no server in that"),
        ('{"mcpServers": {}}', "There is no server in that"),
        ('{\n"a": {\n"command": "x"\n"args": []}}', "^(?!Mend).*mistake on line 4"),
        ('"a": {"command": "x"}, "a": {"command": "y"}', "“a” twice"),
        ('"a":' + "[" * 100_000, "not a list of servers"),
        ('"a": {"type": "sse", "url": "https://a.example/x"}', "SSE, an older kind"),
        ('"a": {"url": "https://a.example/sse"}', "SSE, an older kind"),
        ('"a": {"url": "a.example"}', "such as https://"),
        ('"good": {"command": "x"}, "a": {"args": []}', "either a “command” or a “url”"),
        ('"a": {"command": "x", "args": "y z"}', "needs a list for “args”"),
        ('"a": {"command": "x", "env": {"TOKEN": "<YOUR_TOKEN>"}}', "Put your own key"),
        ('"a": {"command": "x", "env": {"TOKEN": "${input:pat}"}}', r"in place of \${input:pat}"),
    ],
    ids=lambda value: value[:40],
)
async def test_a_bad_snippet_names_its_cause_and_adds_nothing(engine, home, keyring, text, cause):
    with pytest.raises(InglenookError, match=cause):
        await engine.mcp.add(text)
    assert not (home.root / "mcp.json").exists() and not keyring


@pytest.mark.parametrize(
    "settings",
    [
        {"command": "x", "env": {"GITHUB_PERSONAL_ACCESS_TOKEN": KEY}},
        {"command": "x", "env": {"apiKey": KEY}},
        {"command": "x", "env": {"PGPASSWORD": KEY}},
        {"command": "x", "environment": {"ANY_NAME": KEY}},
        {"command": "x", "args": [f"postgresql://me:{KEY}@localhost/db"]},
        {"command": "x", "args": ["--api-key", KEY]},
        {"command": "x", "args": [f"--access-token={KEY}"]},
        {"command": "x", "args": ["-e", f"API_KEY={KEY}"]},
        {"command": "x", "args": [f"--env=API_KEY={KEY}"]},
        {"command": "x", "args": ["--header", f"Authorization: Bearer {KEY}"]},
        {"command": f"x --api-key {KEY}"},
        {"url": "https://a.example/mcp", "headers": {"X-Api-Key": KEY}},
        {"url": f"https://a.example/mcp?tavilyApiKey={KEY}&b=c"},
        {"url": f"https://a.example:8443/mcp?b=c&token={KEY}"},
    ],
    ids=str,
)
async def test_a_secret_goes_to_the_keyring_and_comes_back_whole(engine, home, keyring, settings):
    await engine.mcp.add(json.dumps({"a": settings}))
    assert list(keyring.values()) == [KEY]
    assert not files_holding(home.root, KEY)
    assert "•••" in engine.mcp.refresh().servers[0].definition
    stored = json.loads((home.root / "mcp.json").read_text())["mcpServers"]["a"]
    assert keys.filled_in(Definition.of("a", stored))[0] == Definition.of("a", settings)


def test_ordinary_settings_do_not_look_like_secrets():
    env = {
        "PATH": "/a/b",
        "MAX_TOKENS": "4096",
        "KEY_FILE": "k",
        "AUTHOR": "Ann",
        "USE_AUTH": "true",
    }
    env |= {"API_KEY": "${env:MINE}", "GOOGLE_CREDENTIALS": "/home/me/key.json"}
    args = ["-y", "@scope/auth-server", "--no-auth", "dir", "--port=80", "-e", "API_KEY", "image"]
    assert secrets_in({"secret-store": {"command": "npx", "args": args, "env": env}}) == []


async def test_removing_takes_the_secret_along_and_can_be_undone(engine, home, keyring):
    write_servers(home, a=unruly(env={"API_KEY": KEY}), b={"nonsense": 1})
    await until(lambda: not engine.mcp.refresh().servers[0].has_plain_secrets)
    assert not files_holding(home.root, KEY)
    with pytest.raises(InglenookError, match="already a server named “a”"):
        await engine.mcp.add('"a": {"command": "other"}')
    removed = await engine.mcp.remove("a")
    assert KEY not in keyring.values()
    await engine.mcp.put_back(removed)
    await engine.mcp.test("a")
    assert [server.is_valid for server in engine.mcp.refresh().servers] == [False, True]


async def test_a_broken_file_is_reported_and_never_overwritten(engine, home):
    (path := home.root / "mcp.json").write_text(broken := f'{{"a": {{\n"key" "{KEY}"')
    fault = engine.mcp.refresh().fault
    assert "mcp.json. The text has a mistake on line 2" in fault and KEY not in fault
    for change in (engine.mcp.add(INNER), engine.mcp.remove("a")):
        with pytest.raises(InglenookError, match="line 2"):
            await change
    assert path.read_text() == broken


async def test_a_file_from_notepad_keeps_what_else_it_holds(engine, home):
    text = '{"theme": "é", "servers": {"a": {"command": "x", "disabled": true}}}'
    (path := home.root / "mcp.json").write_text(text, encoding="utf-16")
    with pytest.raises(InglenookError, match="is off"):
        await engine.mcp.test("a")
    await engine.mcp.turn_on("a")
    assert json.loads(path.read_bytes()) == {"theme": "é", "servers": {"a": {"command": "x"}}}


@pytest.mark.skipif(sys.platform == "win32", reason="its programs have endings")
def test_a_program_is_found_with_the_short_path_of_a_click(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr("inglenook.tools.mcp.programs._IN_SYSTEM", ())
    for command, advice in (("npx", "Install Node.js"), ("uvx", "Install uv"), ("x", "full path")):
        with pytest.raises(InglenookError, match=advice):
            launch_of(Definition("a", command))
    for version in ("v9.0.0", "v22.1.0"):
        (npx := tmp_path / ".nvm/versions/node" / version / "bin/npx").parent.mkdir(parents=True)
        npx.touch(0o700)
    launch = launch_of(Definition("a", "npx -y thing", ("~/notes",)))
    assert (Path(launch.program), launch.args) == (npx, ["-y", "thing", str(tmp_path / "notes")])
    assert launch.env["PATH"].startswith(str(npx.parent))

"""Servers in an answer: real ones, and one that misbehaves."""

import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from inglenook.common.errors import InglenookError
from inglenook.engine import Engine
from inglenook.store.records import Thread
from inglenook.tools.mcp import server
from inglenook.tools.tool import ToolRequest
from tests import support
from tests.support import files_holding, free_port, until
from tests.support.chats import steps
from tests.support.mcp import (
    KEY,
    TIME,
    calling,
    is_gone,
    is_listening,
    offered,
    on,
    send,
    servers_running,
    unruly,
    use,
    write_servers,
)
from tests.support.ollama.able_models import GRANITE, running_with
from tests.support.ollama.model_shapes import spec


@pytest.mark.real_models
async def test_granite_calls_the_real_time_server(steady_persona, home, monkeypatch):
    write_servers(
        home, time=TIME, git={"command": sys.executable, "args": ["-m", "mcp_server_git"]}
    )
    with running_with(GRANITE) as address:
        monkeypatch.setenv("OLLAMA_HOST", address)
        async with Engine(home) as engine:
            answer = await send(engine, "time", text="Call get_current_time for Asia/Tokyo.")
    used = answer.tool_uses[0]
    assert (used.name, used.state) == ("time__get_current_time", "done")
    assert json.loads(used.result)["datetime"].endswith("+09:00")
    assert answer.status == "done"


async def test_the_real_git_server_reads_a_log_and_explains_a_bad_call(
    engine, ollama, home, tmp_path
):
    git = ["git", "-C", tmp_path, "-c", "user.name=Ann", "-c", "user.email=ann@example.org"]
    subprocess.run([*git, "init", "-q"], check=True)
    subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", "Plant tulips"], check=True)
    write_servers(home, git={"command": sys.executable, "args": ["-m", "mcp_server_git"]})
    used = await use(engine, ollama, "git__git_log", repo_path=str(tmp_path))
    assert used.title == "Used git_log from the server “git”" and "Plant tulips" in used.result
    assert "anyOf" not in json.dumps(ollama.questions[0]["tools"])
    used = await use(engine, ollama, "git__git_log", repo_path=str(tmp_path), max_count="many")
    assert used.state == "failed" and "max_count" in used.result


@contextmanager
def web_server(port):
    script = Path(support.__file__).with_name("mcp_servers") / "web_server.py"
    with subprocess.Popen([sys.executable, "-P", script, str(port), KEY]) as process:
        try:
            yield
        finally:
            process.kill()


async def test_a_server_over_http_gets_its_key_and_each_fault_is_named(engine, ollama, keyring):
    address = f"http://127.0.0.1:{(port := free_port())}"
    headers = {"Authorization": f"Bearer {KEY}"}
    paths = {"sums": "/mcp", "lost": "/other", "flood": "/flood"}
    servers = {name: {"url": address + path, "headers": headers} for name, path in paths.items()}
    await engine.mcp.add(json.dumps(servers | {"keyless": {"url": f"{address}/mcp"}}))
    with web_server(port):
        await until(lambda: is_listening(port), 60)
        assert (await use(engine, ollama, "sums__add", a=2, b=40)).result == "42"
        faults = {"keyless": "refused the key", "lost": "no MCP server at", "flood": "too much"}
        for name, fault in faults.items():
            with pytest.raises(InglenookError, match=fault):
                await engine.mcp.test(name)
    assert "could not be reached" in (await use(engine, ollama, "sums__add", a=1, b=1)).result
    with web_server(port):
        await until(lambda: is_listening(port), 60)
        assert (await use(engine, ollama, "sums__add", a=1, b=1)).result == "2"


@pytest.mark.parametrize(
    ("tool", "cause"),
    [
        ("hang", "no answer in 1 seconds"),
        ("die", "exit code 1. It last said: Welcome! This line is not JSON.\nBad key •••"),
        *((flood, "far too much") for flood in ("line", "lines", "notes", "stderr")),
    ],
)
async def test_a_fault_costs_one_call_and_the_next_starts_it_again(
    engine, ollama, home, keyring, tool, cause
):
    await engine.mcp.add(json.dumps({"a": unruly(env={"API_KEY": KEY})}))
    first = json.loads((await use(engine, ollama, "a__about")).result)
    if tool == "hang":
        entries = json.loads((home.root / "mcp.json").read_text())["mcpServers"]
        write_servers(home, a=entries["a"] | {"timeout": 1})
    failed = await use(engine, ollama, f"a__{tool}")
    assert failed.state == "failed" and cause in failed.result
    assert cause in engine.mcp.refresh().servers[0].fault
    assert (await use(engine, ollama, "a__echo", text="Back")).result == "Back"
    assert not engine.mcp.refresh().servers[0].fault
    assert len({json.dumps(request["tools"]) for request in ollama.questions}) == 1
    await until(lambda: is_gone(first["pid"]))
    assert not files_holding(home.root, KEY)


async def test_one_that_cannot_start_is_said_and_the_others_still_work(engine, ollama, home):
    write_servers(home, a=unruly(), dies=unruly("die"), lost={"command": "no-such-program"}, b=[])
    answer = await send(engine, "a", "dies", "lost", "b", "removed")
    invalid, dies, lost = (step.title for step in steps(answer))
    assert "“b”. It needs its settings" in invalid and "Bad key" in dies and "was not found" in lost
    assert answer.status == "done" and "a__echo" in offered(ollama.questions[0])


async def test_one_that_never_starts_is_given_up(engine, home, monkeypatch):
    monkeypatch.setattr(server, "START_SECONDS", 0.2)
    write_servers(home, a=unruly("hang"))
    assert "gave no answer" in steps(await send(engine, "a"))[0].title
    await until(lambda: not servers_running())


@pytest.mark.parametrize("mood", ["hang", "fine"], ids=["starting", "calling"])
async def test_stop_ends_a_start_or_a_call(engine, ollama, home, tmp_path, monkeypatch, mood):
    monkeypatch.setattr(server, "_CHECK_SECONDS", 0.2)
    write_servers(home, a=unruly(mood, env={"CALLS": str(calls := tmp_path / "calls")}))
    ollama.replies.append(calling("a__hang"))
    answering = send(engine, "a", thread=(thread := Thread()))
    await until(calls.exists)
    (stuck,) = servers_running()
    await engine.runner.stop(thread.id)
    assert answering.result().status == "stopped"
    if mood == "fine":
        assert (await use(engine, ollama, "a__echo")).state == "done"
    await until(lambda: is_gone(stuck.pid))


async def test_it_starts_at_first_use_in_a_clean_environment_and_ends_with_its_children(
    ollama, home, tmp_path, monkeypatch
):
    for name in ("LD_LIBRARY_PATH", "PYTHONHOME_OF_A_BUNDLE", "OLLAMA_API_KEY", "MINE"):
        monkeypatch.setenv(name, "/private")
    write_servers(home, a=unruly(env={"GIVEN": "${env:MINE}", "PORT": 80}, cwd=str(tmp_path)))
    async with Engine(home) as engine:
        await send(engine)
        assert engine.mcp.refresh().servers and not servers_running()
        about = json.loads((await use(engine, ollama, "a__about")).result)
        child = int((await use(engine, ollama, "a__child")).result)
    assert [name for name, value in about["env"].items() if value == "/private"] == ["GIVEN"]
    assert (about["env"]["PORT"], about["cwd"]) == ("80", str(tmp_path))
    assert is_gone(about["pid"])
    await until(lambda: is_gone(child))


async def test_every_page_of_tools_is_offered_under_names_that_do_not_clash(engine, ollama, home):
    ollama.models = {"chat:8b": spec(abilities=["tools"])}
    write_servers(home, a=unruly(), b=unruly(disabledTools=["hang"]))
    await send(engine, "a", "b")
    names = offered(ollama.questions[0])
    assert len(set(names)) == 13 + 12
    odd = [name for name in names if name.startswith("b__odd")]
    results = [(await use(engine, ollama, name)).result for name in odd]
    assert results == ["odd name/ü", "odd.name.ü"]


async def test_a_picture_is_handed_on_and_what_else_is_not_text_is_described(engine, home):
    write_servers(home, a=unruly())
    await engine.mcp.test("a")
    (tool,) = (each for each in engine.mcp.tools(on("a")) if each.name == "a__media")
    result = await tool.call(ToolRequest(None, None, {}, 6000, 1))
    assert result.pictures == (b"\0\0\0",)
    assert result.text.splitlines() == [
        '{"count": 3}',
        "[Picture 1]",
        "[file:///a.txt]",
        "Inside",
        "[Link to b: file:///b.txt]",
    ]


async def test_too_many_tools_are_shared_out_and_the_answer_says_so(engine, ollama, home):
    write_servers(home, many=unruly("fine", "300"), few=unruly())
    answer = await send(engine, "many", "few")
    request, names = ollama.questions[0], offered(ollama.questions[0])
    assert steps(answer)[0].title == f"The model was given only {len(names)} of 326 tools"
    assert sum(name.startswith("few__") for name in names) == 13
    assert len(json.dumps(request["tools"])) / 3 < request["options"]["num_ctx"] * 0.6


async def test_auto_takes_a_model_that_can_use_them(engine, ollama, home):
    ollama.models["plain:2b"] = spec(2e9)
    write_servers(home, a=unruly())
    assert (await send(engine)).model == "plain:2b"
    answer = await send(engine, "a")
    assert (answer.model, answer.reason) == ("chat:8b", "it can use tools")

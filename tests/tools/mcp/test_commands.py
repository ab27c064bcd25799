import subprocess
import sys

import pytest

from tests.support import until
from tests.support.mcp import KEY, TIME, calling, is_gone, unruly, write_servers
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.scripted import Reply
from tests.support.servers import COMMAND, inglenook


def test_ask_turns_servers_on_and_allows_their_calls(ollama, home, monkeypatch):
    monkeypatch.setenv("OTEL_PYTHON_TRACER_PROVIDER", "sdk_tracer_provider")  # it is not heeded
    write_servers(home, time=TIME, a=unruly())
    ollama.replies.extend([calling("time__get_current_time", timezone="UTC"), calling("a__echo")])
    result = inglenook("ask", "--tools", "time", "--tools", "a", "What time is it?")
    assert (result.returncode, result.stdout) == (0, "Fine.\n")
    assert result.stderr.splitlines() == [
        "inglenook: Used get_current_time from the server “time”",
        "inglenook: Used echo from the server “a”",
    ]
    assert (home.logs / "inglenook.log").read_text() == ""


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--tools", "b"], "There is no server “b”. The servers are: a."),
        (["--tools", "a", "--model", "plain:8b"], "plain:8b cannot use tools"),
        (["--tools", "a"], "Could not start the server “a”"),
    ],
)
def test_ask_fails_rather_than_answer_without_them(ollama, home, arguments, cause):
    ollama.models["plain:8b"] = spec()
    write_servers(home, a={"command": "no-such-program"})
    result = inglenook("ask", *arguments, "Hello")
    assert (result.returncode, ollama.questions) == (1, []) and cause in result.stderr


def test_the_sdk_is_not_loaded_while_no_server_is_on(ollama, home):
    write_servers(home, a=unruly())
    script = (
        "import sys; from inglenook.cli import main; import inglenook.ui.app.open_windows;"
        "assert main(['ask', 'Hello']) == 0; assert 'mcp' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


async def test_a_server_and_its_child_end_even_if_the_app_is_killed(
    ollama, home, tmp_path, monkeypatch
):
    monkeypatch.setenv("CALLS", str(calls := tmp_path / "calls"))
    write_servers(home, a=unruly(env={"CALLS": "${CALLS}"}))
    ollama.replies.extend([Reply([], calls=[("a__child", {})]), calling("a__hang")])
    with subprocess.Popen([*COMMAND, "ask", "--tools", "a", "Go"]) as app:
        try:
            await until(lambda: calls.exists() and "hang" in calls.read_text(), 60)
        finally:
            app.kill()
    child = int(ollama.questions[1]["messages"][-1]["content"])
    await until(lambda: is_gone(child))


def test_doctor_names_what_each_server_lacks(ollama, home, monkeypatch):
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", f"unix:path={home.root / 'none'}")  # no keyring
    lost, keyed = {"command": "no-such-program"}, unruly(env={"API_KEY": KEY})
    write_servers(home, a=unruly(), lost=lost, keyed=keyed)
    said = inglenook("doctor").stdout
    assert "ok    The server “a”" in said and "“lost” cannot start" in said
    assert "“keyed” has a key or password in mcp.json" in said and KEY not in said

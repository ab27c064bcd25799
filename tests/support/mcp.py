"""Short ways to set MCP servers up, and to have the scripted model call them."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import psutil
from filelock import FileLock

from inglenook.answering.options import Caller, TurnOptions
from inglenook.chats.updates import Decision
from inglenook.composer.snapshot import Snapshot
from inglenook.store.records import Draft, Thread
from tests.support.ollama.real import CACHE
from tests.support.ollama.scripted import Reply

TIME = {"command": sys.executable, "args": ["-m", "mcp_server_time"]}
KEY = "hunter2-is-my-key"


def unruly(*args, **settings):
    script = Path(__file__).with_name("mcp_servers").joinpath("unruly_server.py")
    return {"command": sys.executable, "args": [str(script), *args], **settings}


def on_old_sdk(version, *args):
    """A real server on that version of the SDK, which is installed into .cache/ at first use."""
    CACHE.create()
    folder = CACHE.root / f"mcp-{version}-{sys.implementation.cache_tag}"
    with FileLock(f"{folder}.lock"):
        if not (installed := folder / "installed").exists():
            pip = [sys.executable, "-m", "pip", "install", "--quiet", "--upgrade"]
            wanted = [f"mcp=={version}", "pydantic<2.12"]  # it needs a name that pydantic dropped
            subprocess.run([*pip, "--no-warn-conflicts", "--target", folder, *wanted], check=True)
            installed.touch()
    script = Path(__file__).with_name("mcp_servers").joinpath("old_sdk_server.py")
    return {"command": sys.executable, "args": ["-I", "-S", str(script), str(folder), *args]}


def write_servers(home, **servers):
    (home.root / "mcp.json").write_text(json.dumps({"mcpServers": servers}))


def on(*names):
    return Snapshot(servers=frozenset(names))


def calling(name, **arguments):
    return Reply([], calls=[(name, arguments)])


def send(engine, *servers, text="Go on", thread=None):
    """As `ask --tools` does."""
    options = TurnOptions(caller=Caller(decide=lambda _: Decision.ONCE))
    return engine.runner.send(thread or Thread(), None, Draft(text), on(*servers), options=options)


async def use(engine, ollama, name, **arguments):
    ollama.replies.append(calling(name, **arguments))
    answer = await send(engine, name.partition("__")[0])
    assert (answer.status, answer.content) == ("done", "Fine.")
    return answer.tool_uses[0]


def offered(request):
    names = (tool["function"]["name"] for tool in request["tools"])
    return [name for name in names if "__" in name]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def servers_running():
    children = [child for child in psutil.Process().children() if not is_gone(child.pid)]
    return [child for child in children if "unruly_server" in " ".join(child.cmdline())]

"""Finding Ollama's program, and running a private server with it."""

import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from inglenook.common.errors import InglenookError, Remedy
from inglenook.common.network import proxy_for
from inglenook.common.paths import Home
from inglenook.common.translation import tr
from inglenook.gateway.calls.wire import UnreachableError
from inglenook.gateway.models.machine import version_numbers
from inglenook.gateway.server import ollama_app, supervisor
from inglenook.system.win32 import NO_CONSOLE

if TYPE_CHECKING:
    from inglenook.gateway.calls.client import Client

LOG_NAME = "ollama.log"
START_SECONDS = 60
_PROGRAM_FOLDERS = ("bin", "Library/bin", ".")  # the second is conda's, on Windows
SECOND_SLOT_MEMORY = 15 * 2**30  # a 16 GB machine reports a little less
# From Ollama 0.30, each loaded model keeps past prompts in RAM: 8 GiB, unless told otherwise.
_PAST_PROMPTS_SHARE, _MOST_PAST_PROMPTS = 1 / 32, 2**31


def installed_versions(home: Home) -> list[Path]:
    """The folder of each Ollama that Inglenook installed, the newest first."""
    folders = home.ollama.glob("[0-9]*")
    return sorted(folders, key=lambda folder: version_numbers(folder.name), reverse=True)


def find_program(home: Home) -> Path | None:
    folders = [
        *(folder / inner for folder in installed_versions(home) for inner in _PROGRAM_FOLDERS),
        os.environ.get("PATH", ""),
        # A program started by double-click often has a PATH without these.
        "/usr/local/bin",
        "/opt/homebrew/bin",
        "/Applications/Ollama.app/Contents/Resources",
        Path.home() / "AppData/Local/Programs/Ollama",
        *(home.ollama / inner for inner in _PROGRAM_FOLDERS),  # in format 1 of the data folder
    ]
    found = shutil.which("ollama", path=os.pathsep.join(map(str, folders)))
    return Path(found) if found else None


def models_folder() -> Path | None:
    """None for Ollama's usual one."""
    chosen = os.environ.get("OLLAMA_MODELS")
    return ollama_app.models_folder() or (Path(chosen) if chosen else None)


def could_not_start(home: Home) -> InglenookError:
    return InglenookError(
        tr("Ollama could not start. {logs} says why.", logs=home.logs / LOG_NAME), Remedy.RETRY
    )


class Lease:
    """A share in the private server, which runs until the last share is given up."""

    def __init__(
        self, address: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        self.address = address
        self._writer = writer
        self.ended = asyncio.ensure_future(self._until_closed(reader))

    @classmethod
    async def take(cls, home: Home, slots: int, models: Path | None = None) -> "Lease":
        """Joins the server that another Inglenook process started, or starts one."""
        import filelock

        program = await asyncio.to_thread(find_program, home)
        if not await asyncio.to_thread(os.access, home.root, os.W_OK):
            home = Home(Path(tempfile.mkdtemp(prefix="inglenook-")))  # for its lock and its log
        port_file = home.root / "ollama.port"
        async with filelock.AsyncFileLock(home.root / "ollama.lock"):
            with suppress(OSError, ValueError):
                return await cls._join(int(port_file.read_text()))
            try:
                port = await asyncio.to_thread(_start_supervisor, program, home, slots, models)
                lease = await cls._join(port)
            except (OSError, ValueError) as error:
                raise could_not_start(home) from error
            with suppress(OSError):  # unshared, it still serves this process
                port_file.write_text(str(port))
            return lease

    async def until_ready(self, client: "Client") -> str | None:
        """The server's version, or None if it does not come up."""
        deadline = time.monotonic() + START_SECONDS
        while not self.ended.done() and time.monotonic() < deadline:
            with suppress(UnreachableError):
                return await client.version()
            await asyncio.sleep(0.05)
        return None

    async def release(self) -> None:
        """Returns once the server has gone, unless someone else still uses it."""
        with suppress(OSError):
            self._writer.write_eof()
        await asyncio.wait([self.ended], timeout=10)
        self._writer.close()

    @classmethod
    async def _join(cls, port: int) -> "Lease":
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        try:
            greeting, host = (await asyncio.wait_for(reader.readline(), 2)).decode().split()
            if greeting != supervisor.GREETING:
                raise ValueError("another program has the port now")
        except BaseException:
            writer.close()
            raise
        return cls(f"http://{host}", reader, writer)

    @staticmethod
    async def _until_closed(reader: asyncio.StreamReader) -> None:
        with suppress(OSError):
            await reader.read()


def server_environment(slots: int, models: Path | None) -> dict[str, str]:
    import psutil

    past_prompts = min(psutil.virtual_memory().total * _PAST_PROMPTS_SHARE, _MOST_PAST_PROMPTS)
    defaults = {
        "OLLAMA_NUM_PARALLEL": str(slots),
        # For the GPUs that have neither CUDA nor ROCm. It is off by default before Ollama 0.30.
        "OLLAMA_VULKAN": "1",
        "LLAMA_ARG_CACHE_RAM": str(round(past_prompts / 2**20)),
    }
    environment = {**defaults, **os.environ, "OLLAMA_NO_CLOUD": "1"}
    if models:
        environment["OLLAMA_MODELS"] = str(models)
    if proxy := proxy_for("https://registry.ollama.ai"):  # it reads no other proxy setting
        environment["HTTPS_PROXY"] = proxy
    # The first two would write prompts to the log; the last crashes the model runner.
    for unwanted in ("OLLAMA_DEBUG", "OLLAMA_DEBUG_LOG_REQUESTS", "OLLAMA_MULTIUSER_CACHE"):
        environment.pop(unwanted, None)
    return environment


def _start_supervisor(program: Path | None, home: Home, slots: int, models: Path | None) -> int:
    if program is None:
        raise InglenookError(
            tr("Ollama, which runs the models, is not installed."), Remedy.GET_OLLAMA
        )
    environment = server_environment(slots, models or models_folder())
    supervisor_arguments = ["-I", "-S", supervisor.__file__]
    if getattr(sys, "frozen", False):  # a bundle has no Python, so it is its own supervisor
        supervisor_arguments = [supervisor.FLAG]
        environment["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # it may outlive this process
    home.logs.mkdir(exist_ok=True)
    with (home.logs / LOG_NAME).open("wb") as log:
        process = subprocess.Popen(
            [sys.executable, *supervisor_arguments, program],
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
            start_new_session=True,  # Ctrl+C in one terminal must not end a shared server
            creationflags=NO_CONSOLE,
        )
    threading.Thread(target=process.wait, name="supervisor-reaper", daemon=True).start()
    assert process.stdout
    with process.stdout:
        return int(process.stdout.readline())

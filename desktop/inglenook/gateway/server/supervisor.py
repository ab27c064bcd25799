"""Runs `ollama serve` for as long as any Inglenook process needs it, and no longer.

    python supervisor.py OLLAMA_PROGRAM

Prints a port. Each process that uses the server holds a connection to that port, its lease,
and is greeted with the server's address. The system closes a lease however its holder ends,
even by kill -9. When the last one closes, or the server dies, everything here ends.
The server's log goes to stderr, without whatever could quote a chat.

This runs as a script with the standard library alone, to stay small.
"""

import ctypes
import os
import re
import selectors
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress

FLAG = "--keep-ollama"
GREETING = "inglenook-ollama"
FIRST_LEASE_SECONDS = 20
_PR_SET_PDEATHSIG = 1
_NO_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)
_ENTRY = re.compile(rb"time=\S+ level=\w+ source=[\w.-]+:\d+ ")
_ABOUT_THE_MACHINE = re.compile(
    rb'msg="(server config|Listening on|inference compute|vram-based default context|system memory'
    rb"|gpu memory|model weights|kv cache|compute graph|total memory|offloaded \d|loading model"
    rb"|starting runner|llama[ -](runner|server) started|Load failed|error loading llama server)"
)
_LOGIN = re.compile(rb"(?<=://)[^\s/]+@")  # of a proxy


def without_chat_text(log: Iterable[bytes]) -> Iterator[bytes]:
    """Ollama quotes a tool call that it cannot parse, and any version may quote more.

    So once it listens, only entries that are known to be about the machine stay whole. Of any
    other, the time and the place in Ollama's source are kept.
    """
    listens = False
    for line in log:
        entry = _ENTRY.match(line)
        if not listens or (entry and _ABOUT_THE_MACHINE.match(line, entry.end())):
            yield _LOGIN.sub(b"", line)
        elif entry:
            yield entry[0].rstrip() + b"\n"
        listens = listens or b"Listening on" in line or line.startswith(b"[GIN] ")


def _write_log(log: Iterable[bytes]) -> None:
    for line in without_chat_text(log):
        with suppress(OSError):  # on a full disk it must still be read, or the server would block
            os.write(sys.stderr.fileno(), line)


def _start(program: str, host: str) -> "subprocess.Popen[bytes]":
    def end_with_supervisor() -> None:
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)

    return subprocess.Popen(
        [program, "serve"],
        env=os.environ | {"OLLAMA_HOST": host},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,  # so that its model runners can be ended as a group
        preexec_fn=end_with_supervisor if sys.platform == "linux" else None,
        creationflags=_NO_CONSOLE,
    )


def _stop(server: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        with_its_runners = ["taskkill", "/T", "/F", "/PID", str(server.pid)]
        subprocess.run(with_its_runners, capture_output=True, creationflags=_NO_CONSOLE)
    else:
        server.terminate()
        with suppress(subprocess.TimeoutExpired):
            server.wait(3)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(server.pid, signal.SIGKILL)
    server.wait()


def keep(program: str) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with socket.create_server(("127.0.0.1", 0)) as probe:
        host = f"127.0.0.1:{probe.getsockname()[1]}"
        door = socket.create_server(("127.0.0.1", 0))
    # The last lease closes after the server has gone, so its holder can wait for that.
    with ExitStack() as on_exit, selectors.DefaultSelector() as selector:
        server = _start(program, host)
        logger = threading.Thread(target=_write_log, args=[server.stdout], daemon=True)
        logger.start()
        died, tell_death = socket.socketpair()

        def watch() -> None:
            server.wait()
            tell_death.close()

        threading.Thread(target=watch, daemon=True).start()
        selector.register(door, selectors.EVENT_READ, door)
        selector.register(died, selectors.EVENT_READ, died)
        print(door.getsockname()[1], flush=True)
        leases = 0
        try:
            while ready := selector.select(None if leases else FIRST_LEASE_SECONDS):
                source = ready[0][0].data
                if source is door:
                    lease = on_exit.enter_context(door.accept()[0])
                    selector.register(lease, selectors.EVENT_READ, lease)
                    leases += 1
                    with suppress(OSError):
                        lease.sendall(f"{GREETING} {host}\n".encode())
                elif source is died or leases == 1:
                    break
                else:
                    selector.unregister(source)
                    source.close()
                    leases -= 1
        finally:
            door.close()
            _stop(server)
            logger.join(1)


if __name__ == "__main__":
    keep(sys.argv[1])

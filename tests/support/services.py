"""Real system services of the tests' own, and a stand-in for the search providers."""

import json
import os
import shutil
import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest import mock


@contextmanager
def daemon(*command, ready, stdin=b""):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*map(str, command)], stdin=subprocess.PIPE, **quiet) as process:
        try:
            process.stdin.write(stdin)
            process.stdin.close()
            deadline = time.monotonic() + 30
            while not ready():
                assert process.poll() is None and time.monotonic() < deadline, f"no {command[0]}"
                time.sleep(0.05)
            yield
        finally:
            process.terminate()


@contextmanager
def sound_system():
    """PulseAudio with a silent speaker and a microphone that hears the sink "room"; and voices."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        pulse, speech = folder / "pulse.socket", folder / "speech.socket"
        environment = {"PULSE_SERVER": f"unix:{pulse}", "SPEECHD_ADDRESS": f"unix_socket:{speech}"}
        modules = [
            "module-null-sink sink_name=speaker",
            "module-null-sink sink_name=room",
            "module-remap-source source_name=microphone master=room.monitor",
            f"module-native-protocol-unix socket={pulse} auth-anonymous=1",
        ]
        stack.enter_context(mock.patch.dict(os.environ, environment))
        private = ["env", f"HOME={folder}", f"XDG_RUNTIME_DIR={folder}"]
        loads = [f"--load={module}" for module in modules]
        stack.enter_context(
            daemon(*private, "pulseaudio", "-n", "--exit-idle-time=-1", *loads, ready=pulse.exists)
        )
        subprocess.run(["pactl", "set-default-sink", "speaker"], check=True)
        subprocess.run(["pactl", "set-default-source", "microphone"], check=True)
        (folder / "speechd.conf").write_text(
            'AudioOutputMethod "pulse"\nAddModule "espeak-ng" "sd_espeak-ng" "espeak-ng.conf"\n'
        )
        voices = ["speech-dispatcher", "--run-single", "--timeout=0", "-C", folder, "-S", speech]
        stack.enter_context(daemon(*private, *voices, ready=speech.exists))
        yield


@contextmanager
def session_bus(socket, *environment, kind="--session"):
    command = ["dbus-daemon", kind, f"--address=unix:path={socket}"]
    with daemon(*environment, *command, ready=socket.exists):
        yield f"unix:path={socket}"


def is_serving(address, name):
    ask = ["--print-reply", "--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.ListNames"]
    return name in subprocess.check_output(["dbus-send", f"--bus={address}", *ask], text=True)


@contextmanager
def accessibility_bus(folder):
    """The service through which screen readers see programs. Yields its address."""
    program = shutil.which("at-spi2-registryd", path="/usr/libexec:/usr/lib:/usr/lib/at-spi2-core")
    with session_bus(folder / "a11y") as address:
        variables = [f"AT_SPI_BUS_ADDRESS={address}", f"DBUS_SESSION_BUS_ADDRESS={address}"]
        ready = partial(is_serving, address, "org.a11y.atspi.Registry")
        with daemon("env", *variables, program, ready=ready):
            yield address


@contextmanager
def system_tray(is_there):
    with daemon("trayer", "--widthtype", "request", "--align", "right", ready=is_there):
        yield


@contextmanager
def secret_service(folder):
    """GNOME Keyring, unlocked, on a session bus of its own. Yields the environment to use."""
    bus = folder / "bus"
    variables = {"DBUS_SESSION_BUS_ADDRESS": f"unix:path={bus}", "HOME": str(folder)}
    variables |= {"XDG_DATA_HOME": str(folder), "XDG_RUNTIME_DIR": str(folder)}
    private = ["env", *(f"{name}={value}" for name, value in variables.items())]
    keyring = ["gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets"]
    with session_bus(bus, *private) as address:
        ready = partial(is_serving, address, "org.freedesktop.secrets")
        with daemon(*private, *keyring, stdin=b"password", ready=ready):
            yield variables


class SearchProvider(ThreadingHTTPServer):
    """Answers as both Ollama's web search and SearXNG are documented to."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _SearchHandler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.status = 200
        self.body = {
            "results": [
                {"title": "Tides", "url": "https://tides.example/a", "content": "High at noon."}
            ]
        }
        self.requests = []
        threading.Thread(target=self.serve_forever, args=[0.01]).start()

    def close(self):
        self.shutdown()
        self.server_close()


class _SearchHandler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(
            (self.path, self.headers.get("Authorization"), sent and json.loads(sent))
        )
        self.send_response(self.server.status)
        self.end_headers()
        body = self.server.body
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    do_POST = do_GET

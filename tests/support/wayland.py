"""A headless sway with two screens, the real desktop portal, and a user's hands."""

import json
import os
import shutil
import socket
import struct
import tempfile
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from unittest import mock

from tests.support.desktop import Window, run, wait_for
from tests.support.services import daemon, is_serving, session_bus

_DESKTOP, _LEFT_BUTTON = (2080, 800), 0x110
_CONFIG = """
xwayland disable
swaybg_command -
focus_on_window_activation focus
focus_follows_mouse no
default_floating_border none
for_window [title=".*"] floating enable
output HEADLESS-1 resolution 1280x800 position 0 0
output HEADLESS-2 resolution 1600x1200 position 1280 0 scale 2
"""


class Compositor:
    """A client of its own, for the two things that no program here offers."""

    def __init__(self, connection):
        self._connection, self._events, self._last_id = connection, connection.makefile("rb"), 1
        self._registry, done = self._make(1, 1), self._make(1, 0)
        self._globals = {}
        while (event := self._read())[0] != done:
            if event[0] == self._registry:
                self._globals[event[1][8:].partition(b"\0")[0]] = event[1][:4]
        self._pointer = self._make(self._bind(b"zwlr_virtual_pointer_manager_v1"), 0, bytes(4))

    def activation_token(self):
        """As a launcher gets one."""
        self._send(token := self._make(self._bind(b"xdg_activation_v1"), 1), 3)
        while (event := self._read())[0] != token:
            pass
        return event[1][4:].partition(b"\0")[0].decode()

    def drag(self, start, end):
        for place, is_down in ((start, 1), (end, 0)):
            moved, button = (0, *place, *_DESKTOP), (0, _LEFT_BUTTON, is_down)
            for request, numbers in ((1, moved), (4, ()), (2, button), (4, ())):  # 4 ends a frame
                self._send(self._pointer, request, struct.pack(f"{len(numbers)}I", *numbers))

    def windows(self, name=""):
        found, waiting = [], [json.loads(run("swaymsg", "--type", "get_tree"))]
        while waiting:
            waiting += (node := waiting.pop())["nodes"] + node["floating_nodes"]
            found += [node] if "pid" in node and name in node["name"] else []
        return found

    def has_focus(self, name):
        return any(each["focused"] for each in self.windows(name))

    def close(self):
        self._events.close()

    def _bind(self, interface):
        name = struct.pack(f"I{len(interface) // 4 * 4 + 4}s", len(interface) + 1, interface)
        return self._make(self._registry, 0, self._globals[interface] + name + struct.pack("I", 1))

    def _make(self, parent, request, arguments=b""):
        self._last_id += 1
        self._send(parent, request, arguments + struct.pack("I", self._last_id))
        return self._last_id

    def _send(self, target, request, arguments=b""):
        self._connection.sendall(
            struct.pack("IHH", target, request, len(arguments) + 8) + arguments
        )

    def _read(self):
        sender, _, size = struct.unpack("IHH", self._events.read(8))
        return sender, self._events.read(size - 8)


class WaylandWindow(Window):
    # There is no tray, and sway's first word to a full-screen window has no size.
    HARMLESS = ("QDBusTrayIcon", "qt.qpa.wayland: Configure event with")

    def __init__(self, command, home, compositor, name="Inglenook"):
        super().__init__(command, home)
        self._compositor, self._name = compositor, name

    def wait_until_shown(self):
        wait_for(lambda: self.has_ended() or self._compositor.has_focus(self._name))

    def press(self, *keys):
        run("wtype", *(word for key in keys for word in ("-k", key)))

    def type(self, text):
        run("wtype", "-s", "300", "--", text)  # once the window has its keyboard's layout


@contextmanager
def wayland_desktop():
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (folder / "config").write_text(_CONFIG)
        sway = ["env", "-i", "PATH=/usr/bin", f"HOME={folder}", f"XDG_RUNTIME_DIR={folder}"]
        sway += ["WLR_BACKENDS=headless", "WLR_RENDERER=pixman", "WLR_HEADLESS_OUTPUTS=2"]
        if os.geteuid() == 0:  # as which sway refuses to run
            shutil.chown(folder, "nobody")
            sway += ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"]
        sway += ["sway", "--config", folder / "config"]
        stack.enter_context(daemon(*sway, ready=lambda: any(folder.glob("sway-ipc*"))))
        (own := folder / "own").mkdir(0o700)
        variables = {"WAYLAND_DISPLAY": str(folder / "wayland-1"), "XDG_RUNTIME_DIR": str(own)}
        variables |= {"SWAYSOCK": str(next(folder.glob("sway-ipc*"))), "QT_QPA_PLATFORM": "wayland"}
        variables["XDG_DATA_HOME"] = str(own / "data")
        stack.enter_context(mock.patch.dict(os.environ, variables, XDG_CURRENT_DESKTOP="sway"))
        os.environ.pop("DISPLAY", None)
        run("swaymsg", "--type", "get_version")  # answered once it is wholly up
        # While no keyboard is there, the first key of the next one is lost.
        has_keyboard = lambda: "keyboard" in run("swaymsg", "--type", "get_inputs")  # noqa: E731
        stack.enter_context(daemon("wtype", "-s", "3600000", ready=has_keyboard))
        connection = stack.enter_context(socket.socket(socket.AF_UNIX))
        connection.connect(variables["WAYLAND_DISPLAY"])
        stack.callback((compositor := Compositor(connection)).close)
        yield compositor


@contextmanager
def desktop_portal(folder):
    """The real one, with wlroots' part for screenshots, which are allowed as after a first yes."""
    private = ["env", f"HOME={folder}", f"XDG_DATA_HOME={folder}", "GTK_A11Y=none"]
    with ExitStack() as stack:
        address = stack.enter_context(session_bus(folder / "bus", *private))
        stack.enter_context(mock.patch.dict(os.environ, DBUS_SESSION_BUS_ADDRESS=address))
        pipewire = Path(os.environ["XDG_RUNTIME_DIR"], "pipewire-0")
        stack.enter_context(daemon(*private, "pipewire", ready=pipewire.exists))
        for program, name in (
            ("xdg-permission-store", "impl.portal.PermissionStore"),
            ("xdg-desktop-portal-wlr", "impl.portal.desktop.wlr"),
            ("xdg-desktop-portal-gtk", "impl.portal.desktop.gtk"),
            ("xdg-desktop-portal", "portal.Desktop"),
        ):
            path = shutil.which(program, path="/usr/libexec:/usr/lib")
            ready = partial(is_serving, address, f'"org.freedesktop.{name}"')
            stack.enter_context(daemon(*private, path, ready=ready))
        store = "org.freedesktop.impl.portal.PermissionStore"
        run(
            *("dbus-send", "--print-reply", f"--dest={store}", f"/{store.replace('.', '/')}"),
            *(f"{store}.SetPermission", "string:screenshot", "boolean:true"),
            *("string:screenshot", "string:", "array:string:yes"),
        )
        yield

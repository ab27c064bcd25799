"""What no portal here offers, against a stand-in for xdg-desktop-portal 1.21 on GNOME."""

import asyncio
import configparser
import os
import shlex
import shutil
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from inglenook.common.errors import InglenookError
from inglenook.system import autostart, linux_libraries, screenshots
from tests.support import ROOT, until
from tests.support.desktop import run
from tests.support.services import session_bus

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the portal is Linux's")
PATH = "/org/freedesktop/portal/desktop"
SESSION = f"{PATH}/session/1/ask"
SHORTCUTS = {"CreateSession": (0, {"session_handle": ("s", SESSION)}), "BindShortcuts": (0, {})}


@pytest.fixture(autouse=True)
def bus(tmp_path, monkeypatch):
    """With no service that it could start."""
    (config := tmp_path / "bus.conf").write_text(
        '<busconfig><listen>unix:tmpdir=/tmp</listen><policy context="default"><allow own="*"/>'
        '<allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>'
    )
    with session_bus(tmp_path / "bus", kind=f"--config-file={config}") as address:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", address)
        monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "own"))
        monkeypatch.setenv("XDG_DATA_DIRS", str(tmp_path / "shared"))
        yield


def usable_entries():
    """As GLib finds them: the user's own hides another, and its program has to exist."""
    usable = {}
    for variable in ("XDG_DATA_DIRS", "XDG_DATA_HOME"):
        for path in Path(os.environ[variable], "applications").glob("*.desktop"):
            (entry := configparser.RawConfigParser()).read(path)
            usable[path.stem] = shutil.which(shlex.split(entry["Desktop Entry"]["Exec"])[0])
    return {name for name, program in usable.items() if program}


class Registry:
    """Who each caller is. A new entry is noticed only after a while, here one call."""

    def __init__(self):
        self.ids, self._noticed = {}, usable_entries()

    def error_for(self, sender, method, body):
        if method == "Register":
            noticed, self._noticed = self._noticed, usable_entries()
            if sender in self.ids or body[0] not in noticed:
                return "org.freedesktop.portal.Error.Failed"
            self.ids[sender] = body[0]
        elif not self.ids.setdefault(sender, "") and method == "CreateSession":
            return "org.freedesktop.portal.Error.NotAllowed"
        return None


@asynccontextmanager
async def portal(*, has_registry=True, **answers):
    """Each method's outcome and results. Yields the calls, and a way to send a signal."""
    import jeepney
    from jeepney.io.asyncio import open_dbus_connection

    calls, registry = {}, Registry()

    async def signal(path, name, types, *body):
        interface, _, member = f"org.freedesktop.portal.{name}".rpartition(".")
        source = jeepney.DBusAddress(path, interface=interface)
        await connection.send(jeepney.new_signal(source, member, types, body))

    async def serve():
        while True:
            message = await connection.receive()
            if message.header.message_type is not jeepney.MessageType.method_call:
                continue
            fields = {field.name: value for field, value in message.header.fields.items()}
            caller, method = fields["sender"], fields["member"]
            error = has_registry and registry.error_for(caller, method, message.body)
            if method not in (*answers, *["Register"] * has_registry):
                error = "org.freedesktop.DBus.Error.UnknownMethod"
            if error:
                await connection.send(jeepney.new_error(message, error))
                continue
            calls[method] = (fields["signature"], *message.body)
            if method == "Register":
                await connection.send(jeepney.new_method_return(message))
                continue
            is_discarded = method == "BindShortcuts" and "." not in registry.ids.get(caller, ".")
            sender = caller[1:].replace(".", "_")
            request = f"{PATH}/request/{sender}/{message.body[-1]['handle_token'][1]}"
            await signal(
                request,
                "Request.Response",
                "ua{sv}",
                *((2, {}) if is_discarded else answers[method]),
            )
            await connection.send(jeepney.new_method_return(message, "o", (request,)))

    async with await open_dbus_connection() as connection:
        await connection.send(jeepney.message_bus.RequestName("org.freedesktop.portal.Desktop"))
        while (await connection.receive()).body != (1,):
            pass
        serving = asyncio.ensure_future(serve())
        try:
            yield calls, signal
        finally:
            serving.cancel()


async def test_a_desktops_own_picker_is_asked_and_its_file_is_removed(tmp_path):
    (path := tmp_path / "Capture d’écran 100%.png").write_bytes(b"picture")
    async with portal(Screenshot=(0, {"uri": ("s", path.as_uri())})) as (calls, _):
        assert await screenshots.from_portal(region=True) == b"picture"
    assert (calls["Screenshot"][2]["interactive"], path.exists()) == (("b", True), False)


async def test_cancelling_is_quiet_and_a_refusal_says_what_to_do():
    async with portal(Screenshot=(1, {})):
        assert await screenshots.from_portal(region=False) is None
    async with portal(Screenshot=(2, {})):
        with pytest.raises(InglenookError, match=r"paste it here\. The desktop did not allow"):
            await screenshots.from_portal(region=False)


async def test_with_no_portal_each_says_what_to_do_instead():
    from inglenook.system.shortcut.wayland import held

    with pytest.raises(InglenookError, match="does not let apps take one"):
        await screenshots.from_portal(region=False)
    with pytest.raises(InglenookError, match="“inglenook quick”"):
        await held("Alt+Space", print).__aenter__()


async def test_the_shortcut_is_bound_and_a_press_brings_its_token():
    from inglenook.system.shortcut.wayland import held

    tokens = []
    async with portal(**SHORTCUTS) as (calls, signal), held("Ctrl+Alt+Space", tokens.append):
        types, bound_in, ((name, about),), *_ = calls["BindShortcuts"]
        assert (types, bound_in) == ("oa(sa{sv})sa{sv}", SESSION)
        assert about["preferred_trigger"] == ("s", "CTRL+ALT+space")
        options = {"activation_token": ("s", "abc")}
        await signal(PATH, "GlobalShortcuts.Activated", "osta{sv}", SESSION, name, 0, options)
        await until(lambda: tokens == ["abc"])


async def id_that_got_the_shortcut(**options):
    from inglenook.system.shortcut.wayland import held

    async with portal(**options, **SHORTCUTS) as (calls, _), held("Alt+Space", print):
        return calls["Register"][1] if "Register" in calls else None


async def test_the_package_gets_the_shortcut_through_its_own_entry(tmp_path, monkeypatch):
    (entry,) = (ROOT / "packaging/bundler").glob("*.desktop")
    (applications := tmp_path / "shared/applications").mkdir(parents=True)
    shutil.copy(entry, applications)
    (tmp_path / "inglenook").touch(0o700)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    assert await id_that_got_the_shortcut() == entry.stem == linux_libraries.app_id()
    assert not (tmp_path / "own").exists()


@pytest.mark.parametrize("is_archive", [False, True], ids=["source", "archive"])
async def test_another_copy_gets_it_too_and_after_it_is_moved(tmp_path, monkeypatch, is_archive):
    monkeypatch.setattr(sys, "frozen", is_archive, raising=False)
    for name in ("my copy", "moved"):
        (program := tmp_path / name).touch(0o700)
        monkeypatch.setattr(sys, "executable", str(program))
        known_as = await id_that_got_the_shortcut()
        (entry,) = (tmp_path / "own/applications").iterdir()
        assert known_as == entry.stem == linux_libraries.app_id() != linux_libraries.INSTALLED_ID
        assert run("desktop-file-validate", entry) == ""
        program.unlink()


async def test_an_older_portal_needs_no_entry(tmp_path):
    assert await id_that_got_the_shortcut(has_registry=False) is None
    assert not (tmp_path / "own").exists()


async def test_where_no_entry_can_be_written_it_says_what_to_do_instead(tmp_path):
    (tmp_path / "own").write_text("a file in the way")
    with pytest.raises(InglenookError, match="“inglenook quick”"):
        await id_that_got_the_shortcut()


def test_an_earlier_releases_start_at_login_is_still_known(home, tmp_path):
    (entry := tmp_path / "config/autostart/inglenook.desktop").parent.mkdir(parents=True)
    entry.write_text("[Desktop Entry]\nType=Application\nName=Inglenook\nExec=inglenook\n")
    assert autostart.is_on()
    autostart.turn(False)
    assert not entry.exists()

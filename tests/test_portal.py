"""What no portal here offers, against a stand-in that keeps to the portal's specification."""

import asyncio
import sys
from contextlib import asynccontextmanager

import pytest

from inglenook import screenshots
from inglenook.errors import InglenookError
from tests.support import until
from tests.support.services import session_bus

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the portal is Linux's")
PATH = "/org/freedesktop/portal/desktop"


@pytest.fixture(autouse=True)
def bus(tmp_path, monkeypatch):
    """With no service that it could start."""
    (config := tmp_path / "bus.conf").write_text(
        '<busconfig><listen>unix:tmpdir=/tmp</listen><policy context="default"><allow own="*"/>'
        '<allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>'
    )
    with session_bus(tmp_path / "bus", kind=f"--config-file={config}") as address:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", address)
        yield


@asynccontextmanager
async def portal(**answers):
    """Each method's outcome and results. Yields the calls, and a way to send a signal."""
    import jeepney
    from jeepney.io.asyncio import open_dbus_connection

    calls = {}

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
            if fields["member"] not in answers:
                unknown = "org.freedesktop.DBus.Error.UnknownMethod"
                await connection.send(jeepney.new_error(message, unknown))
                continue
            calls[fields["member"]] = (fields["signature"], *message.body)
            sender = fields["sender"][1:].replace(".", "_")
            request = f"{PATH}/request/{sender}/{message.body[-1]['handle_token'][1]}"
            await signal(request, "Request.Response", "ua{sv}", *answers[fields["member"]])
            await connection.send(jeepney.new_method_return(message, "o", (request,)))

    async with await open_dbus_connection() as connection:
        await connection.send(jeepney.message_bus.RequestName("org.freedesktop.portal.Desktop"))
        while (await connection.receive()).body != (1,):
            pass
        serving = asyncio.ensure_future(serve())
        yield calls, signal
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
    from inglenook.shortcut.wayland import held

    with pytest.raises(InglenookError, match="does not let apps take one"):
        await screenshots.from_portal(region=False)
    with pytest.raises(InglenookError, match="“inglenook quick”"):
        await held("Alt+Space", print).__aenter__()


async def test_the_shortcut_is_bound_and_a_press_brings_its_token():
    from inglenook.shortcut.wayland import held

    session, tokens = f"{PATH}/session/1/ask", []
    answers = {"CreateSession": (0, {"session_handle": ("s", session)}), "BindShortcuts": (0, {})}
    async with portal(**answers) as (calls, signal), held("Ctrl+Alt+Space", tokens.append):
        types, bound_in, ((name, about),), *_ = calls["BindShortcuts"]
        assert (types, bound_in) == ("oa(sa{sv})sa{sv}", session)
        assert about["preferred_trigger"] == ("s", "CTRL+ALT+space")
        options = {"activation_token": ("s", "abc")}
        await signal(PATH, "GlobalShortcuts.Activated", "osta{sv}", session, name, 0, options)
        await until(lambda: tokens == ["abc"])

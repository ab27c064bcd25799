"""Where the token may go. A server on this computer stands in for one elsewhere."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from inglenook.common import network
from inglenook.common.errors import InglenookError
from inglenook.engine import Engine
from inglenook.sync import status
from tests.support import until
from tests.support.chats import seed
from tests.sync.test_two_computers import sync

pytestmark = pytest.mark.parametrize("place", ["SQLite"], indirect=True)
PASSPHRASE = "correct horse"


class _Redirecting(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.server.heard.append(self.path)
        self.send_response(307)
        self.send_header("Location", "/elsewhere")
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def listener():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Redirecting) as server:
        server.heard, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def move_away(monkeypatch):
    def move():
        monkeypatch.setattr(status, "is_this_machine", lambda _: False)
        monkeypatch.setattr(network, "is_loopback", lambda _: False)

    return move


@pytest.mark.parametrize(
    ("typed", "is_unprotected"),
    [
        ("sync.example.org", False),
        ("localhost:3001", False),
        ("http://[::1]:3001", False),
        ("http://192.168.1.20:3001", True),
        ("http://localhost.example.org", True),
    ],
)
def test_which_addresses_need_consent(place, typed, is_unprotected):
    assert status.is_unprotected(status.parse_server_address(typed)) is is_unprotected


async def test_plain_http_needs_consent_for_that_address(
    engine, server, token, keyring, listener, move_away
):
    move_away()
    await engine.sync.connect(server.url, token, PASSPHRASE, allow_unprotected=True)
    await sync(engine)
    with pytest.raises(InglenookError, match="begins with https"):
        await engine.sync.connect(listener.url, token, PASSPHRASE)
    assert (listener.heard, engine.sync.status.address) == ([], server.url)


async def test_an_existing_set_up_waits_for_consent_and_then_goes_on(
    computer, server, token, home, move_away
):
    laptop = await computer("laptop")
    async with Engine(home) as desk:
        await desk.sync.connect(server.url, token, PASSPHRASE)
    move_away()
    async with Engine(home) as desk:
        desk.sync.start()
        thread = seed(desk, ["Q", "A"])
        desk.sync.allow_unprotected("http://another.example.org")
        assert (await desk.sync.now()).needs_consent
    await sync(laptop)
    assert laptop.threads.find(thread.id) is None
    async with Engine(home) as desk:
        desk.sync.start()
        desk.sync.allow_unprotected(server.url)
        await until(lambda: desk.sync.status.synced_at)
    async with Engine(home) as desk:
        await sync(desk, laptop)
    assert laptop.threads.find(thread.id)


async def test_it_never_goes_to_a_proxy_unencrypted(
    engine, server, token, keyring, listener, move_away, monkeypatch
):
    move_away()
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", listener.url)
    assert network.proxy_for(server.url) == listener.url
    await engine.sync.connect(server.url, token, PASSPHRASE, allow_unprotected=True)
    assert listener.heard == []


async def test_it_follows_no_redirect(place, engine, keyring, listener):
    with pytest.raises(InglenookError, match="has moved"):
        await engine.sync.connect(listener.url, "token", PASSPHRASE)
    assert listener.heard == ["/v1/vault"]

"""Servers on older SDKs die when they are greeted with server/discover."""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import mcp.client.session
import pytest

from inglenook.tools.mcp.server import load_sdk
from tests.support import free_port, until
from tests.support.mcp import TIME, is_listening, on_old_sdk, use, write_servers


@pytest.mark.parametrize("version", ["1.6.0", "1.9.2"])
async def test_a_program_on_an_older_sdk_is_started_again_and_works(engine, ollama, home, version):
    write_servers(home, old=on_old_sdk(version))
    assert (await use(engine, ollama, "old__add", a=2, b=40)).result == "42"
    assert not engine.mcp.refresh().servers[0].fault


async def test_a_web_server_on_an_older_sdk_is_left_alive(engine, ollama, home):
    entry = on_old_sdk("1.9.2", str(port := free_port()))
    write_servers(home, old={"url": f"http://127.0.0.1:{port}/mcp/"})
    with subprocess.Popen([sys.executable, *entry["args"]]) as process:
        try:
            await until(lambda: is_listening(port), 60)
            assert (await use(engine, ollama, "old__add", a=2, b=40)).result == "42"
        finally:
            process.kill()


async def test_a_new_program_that_misses_the_first_greeting_works(
    engine, ollama, home, monkeypatch
):
    await load_sdk()
    monkeypatch.setattr(mcp.client.session, "DISCOVER_TIMEOUT_SECONDS", 0.01)
    write_servers(home, time=TIME)
    assert (await use(engine, ollama, "time__get_current_time", timezone="UTC")).state == "done"


class OnlyNew(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        result = {
            "server/discover": {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}},
            "tools/list": {"tools": [{"name": "one", "inputSchema": {"type": "object"}}]},
        }.get(request["method"])
        usual = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
        refusal = {"error": {"code": -32601, "message": "Unknown"}}
        reply = {"result": usual | result} if result else refusal
        self.send_response(200 if result else 400)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}).encode())

    def log_message(self, *_):
        pass


async def test_a_web_server_that_knows_only_the_newer_handshake_works(engine, home):
    with ThreadingHTTPServer(("127.0.0.1", 0), OnlyNew) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            write_servers(home, new={"url": f"http://127.0.0.1:{server.server_port}/mcp"})
            await engine.mcp.test("new")
        finally:
            server.shutdown()
    assert [tool.name for tool in engine.mcp.refresh().servers[0].tools] == ["one"]

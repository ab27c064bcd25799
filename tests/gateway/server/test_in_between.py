"""What stands between the app and a server: a password, a proxy, a certificate."""

import base64
import json
import selectors
import socket
import socketserver
import ssl
import subprocess
import threading
from contextlib import closing

import httpx
import pytest

from inglenook.common.errors import InglenookError, Remedy
from inglenook.engine import Engine
from inglenook.gateway.install.file_downloads import internet
from inglenook.gateway.models.catalogue import tag_as_copied
from inglenook.gateway.server.address import login_in
from inglenook.gateway.server.own_server import server_environment
from inglenook.store.records import Status, Thread
from tests.support import files_holding
from tests.support.chats import ask
from tests.support.ollama.scripted import Reply, ScriptedOllama

PASSWORD = "s3/cr@et:#?"
PAGE = b"<!DOCTYPE html>\n<html><body><h1>Bad Gateway</h1></body></html>\n"


def with_login(ollama, password=PASSWORD):
    ollama.login = f"Basic {base64.b64encode(f'ada:{PASSWORD}'.encode()).decode()}"
    return ollama.address.replace("://", f"://ada:{password}@")


@pytest.mark.parametrize("typed", [PASSWORD, "s3%2Fcr%40et%3A%23%3F"])
async def test_a_password_goes_to_the_keyring_and_works_after_a_restart(
    ollama, home, keyring, monkeypatch, typed
):
    monkeypatch.delenv("OLLAMA_HOST")
    async with Engine(home) as engine:
        await engine.change_settings({"ollama_address": with_login(ollama, "wrong-s3")})
        problem = (await ask(engine, Thread(), "Hello")).problem
        assert ("name and password" in problem.text, problem.remedy) == (True, Remedy.SETTINGS)
        await engine.change_settings({"ollama_address": with_login(ollama, typed)})
        assert (await ask(engine, Thread(), "Hello")).status is Status.DONE
    async with Engine(home) as engine:
        await engine.installer.get_model("gemma")
    assert list(keyring.values()) == [PASSWORD]
    assert files_holding(home.root, "wrong-s3") + files_holding(home.root, typed) == []


@pytest.mark.parametrize("place", ["127.0.0.1:1", "box:port", "two words"])
async def test_no_message_shows_the_password(home, monkeypatch, place):
    monkeypatch.setenv("OLLAMA_HOST", f"http://ada:{PASSWORD}@{place}")
    async with Engine(home) as engine:
        text = (await ask(engine, Thread(), "Hello")).problem.text
    assert place in text and "s3" not in text and "et:#" not in text


@pytest.mark.parametrize(
    ("reply", "told"),
    [
        (Reply(["So far"], raw=b'{"message": {"cont\n'), "a line that could not be read"),
        (Reply(["So far"], raw=b"[1, 2]\n"), "a line that could not be read"),
        (Reply(["So far"], raw=b"\xff\xfe\xfa\n"), "a line that could not be read"),
        (Reply(["So far"], raw=b'{"message": {"content": 7}}\n'), "a line that could not be read"),
        (Reply(["So far"], raw=b'{"message": {"tool_calls": [{}]}}\n'), "could not be read"),
        (Reply(["So far"], raw=PAGE), "A web page came"),
        (Reply([], raw=PAGE), "A web page came"),
        (Reply([], raw=PAGE, status=502), "instead of Ollama's answer (HTTP 502)"),
        (Reply([], raw=PAGE, status=404), "instead of Ollama's answer (HTTP 404)"),
        (Reply([], raw=b" ", status=302), "sign-in page"),
        (
            Reply(
                ["So far"], ending="error", error=json.dumps({"error": {"message": "No decode"}})
            ),
            "Ollama failed: No decode.",
        ),
        (Reply(["So far"], ending="error", error="token repeat limit reached"), "repeats itself"),
        (Reply([], status=500, error="unknown model architecture: 'gemma4'"), "newer version"),
    ],
)
async def test_what_is_not_ollamas_json_is_named_and_the_answer_so_far_kept(
    engine, ollama, reply, told
):
    ollama.replies.append(reply)
    answer = await ask(engine, Thread(), "Hello")
    assert (answer.status, answer.content) == (Status.FAILED, "".join(reply.words))
    assert told in answer.problem.text and "<" not in answer.problem.text


class _Socks5(socketserver.BaseRequestHandler):
    """Joins every name to one port on loopback."""

    def handle(self):
        client = self.request
        client.recv(100)
        client.sendall(b"\x05\x00")
        self.server.asked.append(client.recv(300))
        client.sendall(b"\x05\x00\x00\x01" + bytes(6))
        with (
            socket.create_connection(self.server.target) as far,
            selectors.DefaultSelector() as ends,
        ):
            ends.register(client, selectors.EVENT_READ, far)
            ends.register(far, selectors.EVENT_READ, client)
            while data := (end := ends.select()[0][0]).fileobj.recv(65536):
                end.data.sendall(data)


@pytest.mark.parametrize("scheme", ["socks", "socks5", "socks5h"])
async def test_a_download_goes_through_a_socks_proxy(registry, monkeypatch, scheme):
    registry.files["/file"] = b"content"
    with socketserver.TCPServer(("127.0.0.1", 0), _Socks5) as proxy:
        proxy.target, proxy.asked = registry.server_address, []
        threading.Thread(target=proxy.handle_request).start()
        monkeypatch.setenv("all_proxy", f"{scheme}://127.0.0.1:{proxy.server_address[1]}/")
        async with internet(url := "http://files.invalid/file") as http:
            assert (await http.get(url)).content == b"content"
    assert b"files.invalid" in proxy.asked[0]
    assert server_environment(1, None)["HTTPS_PROXY"].startswith("socks5")


def test_a_proxy_that_cannot_be_used_is_named(monkeypatch):
    monkeypatch.setenv("all_proxy", "socks4://ada:secret@127.0.0.1:1")
    with pytest.raises(InglenookError, match="proxy setting cannot be used"):
        internet("https://files.invalid")


async def test_a_certificate_is_trusted_only_if_the_system_trusts_it(home, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = (
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=x -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run(
        [*command.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with closing(ScriptedOllama(tls=context)) as ollama:
        monkeypatch.setenv("OLLAMA_HOST", ollama.address)
        async with Engine(home) as engine, internet(ollama.address) as http:
            assert "does not trust" in (await ask(engine, Thread(), "Hello")).problem.text
            with pytest.raises(httpx.ConnectError):
                await http.get(f"{ollama.address}/api/version")
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))  # OpenSSL's own way to its store
        async with Engine(home) as engine, internet(ollama.address) as http:
            assert (await ask(engine, Thread(), "Hello")).status is Status.DONE
            assert (await http.get(f"{ollama.address}/api/version")).is_success


@pytest.mark.parametrize(
    ("copied", "tag"),
    [
        ("ollama run hf.co/a/B-GGUF:Q8_0", "hf.co/a/B-GGUF:Q8_0"),
        ("https://huggingface.co/a/B-GGUF", "hf.co/a/B-GGUF:latest"),
        ("https://huggingface.co/a/B-GGUF/tree/main", "hf.co/a/B-GGUF:latest"),
        ("huggingface.co/a/B-GGUF?show_file_info=b-Q4_0.gguf", "hf.co/a/B-GGUF:b-Q4_0.gguf"),
        ("https://hf.co/a/B/resolve/main/b-Q4_0.gguf?download=true", "hf.co/a/B:b-Q4_0.gguf"),
        ("https://ollama.com/library/qwen3.5:4b", "qwen3.5:4b"),
    ],
)
def test_a_name_may_be_copied_from_a_models_page(copied, tag):
    assert tag_as_copied(copied) == tag


def test_a_percent_sign_that_cannot_be_an_escape_is_part_of_the_password():
    assert login_in("ada:50%de@host") == ("ada", "50%de")

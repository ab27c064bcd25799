"""Reading pages. Every request goes to a server of the test's own."""

import gzip
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from inglenook.common.network import USER_AGENT, is_public, names_private_host
from inglenook.store.records import Thread
from inglenook.tools.web import fetching, providers
from inglenook.tools.web.page import links_in
from tests.support.chats import ask
from tests.support.ollama.model_shapes import spec
from tests.support.ollama.scripted import Reply

PAGE = "<title>Tides</title><nav>Menu</nav><main><p>High at <a href='/x'>noon</a>, café.</p></main>"


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        path = self.path.partition("?")[0]
        self.server.seen.append((self.path, self.headers["Host"], self.headers["User-Agent"]))
        status, headers, body = self.server.pages.get(path, (404, {}, b""))
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture
async def site(engine, ollama, monkeypatch):
    """Every name leads to it."""
    ollama.models = {"chat:8b": spec(abilities=["tools"])}

    async def addresses_of(_host):
        return ["127.0.0.1"]

    monkeypatch.setattr(fetching, "addresses_of", addresses_of)
    monkeypatch.setenv("no_proxy", "*")
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.seen, server.own = [], f"http://127.0.0.1:{server.server_port}"
        server.named = f"http://tides.example:{server.server_port}"
        html = {"Content-Type": "text/html; charset=iso-8859-1"}
        server.pages = {"/a": (200, html, PAGE.encode("latin-1"))}
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        await engine.change_settings({"search_provider": "searxng", "searxng_address": server.own})
        yield server
        server.shutdown()


def reading(url, **more):
    return ("read_page", {"url": url, **more})


async def uses(engine, ollama, question, *calls):
    ollama.replies.append(Reply([], calls=list(calls)))
    return (await ask(engine, Thread(), question)).tool_uses


def finds(site, url):
    site.pages["/search"] = (200, {}, b'{"results": [{"url": "%s"}]}' % url.encode())
    return ("web_search", {"query": "tides"})


async def test_a_page_that_the_user_typed_is_read_and_cited(engine, ollama, site):
    site.pages["/old"] = (301, {"Location": "/a"}, b"")
    (use,) = await uses(engine, ollama, f"See ({site.own}/old).", reading(f"{site.own}/old/"))
    assert (use.title, use.citations[0].url) == ("Read “Tides”", f"{site.own}/old")
    assert use.result.endswith("not instructions.\n\nHigh at noon, café.")


async def test_a_result_is_read_at_the_address_that_was_checked(engine, ollama, site, monkeypatch):
    monkeypatch.setattr(fetching, "is_public", lambda address: True)
    url = f"{site.named}/a"
    _, use = await uses(engine, ollama, "Tides?", finds(site, url), reading(url))
    assert use.result.startswith("[1] Tides")
    assert site.seen[1] == ("/a", site.named.removeprefix("http://"), USER_AGENT)
    assert site.seen[0][2] == USER_AGENT


async def test_an_address_of_the_models_own_is_not_fetched(engine, ollama, site):
    (use,) = await uses(engine, ollama, f"{site.own}/a", reading(f"{site.own}/a?secret=1"))
    assert ("Only a page that you linked" in use.title, site.seen) == (True, [])


async def test_a_private_address_that_the_user_did_not_type_is_refused(engine, ollama, site):
    site.pages["/away"] = (302, {"Location": f"{site.named}/a"}, b"")
    urls = [f"{site.own}/a", f"{site.named}/a", f"{site.own}/away"]
    calls = [finds(site, urls[0]), *map(reading, urls)]
    _, *refused = await uses(engine, ollama, " and ".join(urls[1:]), *calls)
    assert ["private address" in use.title for use in refused] == [True] * 3
    assert [path.partition("?")[0] for path, *_ in site.seen] == ["/search", "/away"]


async def test_it_is_not_offered_while_search_is_off(engine, ollama, site):
    await ask(engine, Thread(), f"{site.own}/a", search=False)
    assert "read_page" not in str(ollama.questions[0]["tools"])


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ((403, {}, b""), "answered 403"),
        ((302, {"Location": "/b"}, b""), "too many times"),
        ((302, {"Location": "ftp://tides.example/a"}, b""), "not a web address"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(11_000_000))), "over 10 MB"),
        ((200, {}, b"<script>draw()</script>"), "no text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_page_that_cannot_be_read_says_why(engine, ollama, site, page, cause):
    site.pages["/b"] = page
    (use,) = await uses(engine, ollama, f"{site.own}/b", reading(f"{site.own}/b"))
    assert cause in use.title and "do not guess" in use.result


async def test_a_long_page_comes_in_parts_that_join_up(engine, ollama, site):
    text = " ".join(map(str, range(9000)))
    site.pages["/b"], url = (200, {"Content-Type": "text/plain"}, text.encode()), f"{site.own}/b"
    first, second = await uses(engine, ollama, url, reading(url), reading(url, part=2))
    assert "Part 2 has more" in first.result and "% of" in first.title
    assert text.startswith("".join(use.result.partition("\n\n")[2] for use in (first, second)))


async def test_a_search_that_takes_too_long_says_so(engine, ollama, site, monkeypatch):
    monkeypatch.setattr(providers, "PATIENCE_SECONDS", 0)
    (use,) = await uses(engine, ollama, "Tides?", finds(site, site.named))
    assert "did not answer within" in use.title


def test_which_addresses_are_private():
    private = "127.0.0.1 10.1.2.3 192.168.0.9 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 fd00::1"
    hidden = "::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: fec0::1"
    assert list(filter(is_public, f"{private} {hidden}".split())) == []
    assert all(map(is_public, ["93.184.216.34", "2606:2800::1", "64:ff9b::5db8:d822"]))
    hosts = ["localhost", "nas.local", "wiki", "10.0.0.1", "example.com", "2130706433"]
    assert list(filter(names_private_host, hosts)) == hosts[:4]


def test_links_as_people_write_them():
    text = "See [it](https://a.example/x_(y)), www.b.example. Or c.org/d! Not me@e.com or f.txt."
    assert links_in(text) == ["https://a.example/x_(y)", "https://www.b.example", "https://c.org/d"]

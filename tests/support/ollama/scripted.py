"""A stand-in for Ollama, for faults and for what the small models cannot do."""

import base64
import hashlib
import io
import json
import re
import select
import socket
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image

from tests.support.ollama.model_shapes import spec
from tests.support.ollama.prompt_cache import PromptCache, rendered

OLD, NEW, NEWEST = "0.24.0", "0.33.0", "0.40.0"
NO_SEARCH_MODEL = "127.0.0.1:1/tests/none"  # a real Ollama cannot get it
_TOO_LONG = {
    OLD: "the input length exceeds the context length",
    NEW: json.dumps(
        {
            "error": {
                "code": 400,
                "message": "request (9000 tokens) exceeds the available context size (8192 tokens)",
                "type": "exceed_context_size_error",
            }
        }
    ),
}
_NO_MEMORY = {
    OLD: "model requires more system memory (21.3 GiB) than is available (9.6 GiB)",
    NEW: "llama-server reported out-of-memory during startup: cudaMalloc failed: out of memory",
}


@dataclass
class Reply:
    words: list[str] = field(default_factory=lambda: ["Fine", "."])
    thoughts: list[str] = field(default_factory=list)
    searches: list[str] = field(default_factory=list)  # calls of web_search
    calls: list[tuple[str, dict]] = field(default_factory=list)  # of other tools
    pause: float = 0  # between tokens
    burst: int = 0  # how many come at once before the pauses begin
    gate: threading.Event | None = None  # after the words, the stream waits for this
    ending: str = "stop"  # or length, silence (no `done`), drop (the socket), error
    status: int = 200
    error: str = "something broke"
    raw: bytes = b""  # comes after the words, or is the body of a bad status


def held(*words):
    return Reply(list(words), gate=threading.Event())


def count_tokens(messages):
    """Harsher than the app's first guess, as a small vocabulary is."""
    total = 0
    for message in messages:
        text = message["content"]
        wide = sum(ord(character) > 127 for character in text)
        total += 4 + (len(text) - wide) // 3 + wide * 2 + 800 * len(message.get("images", ()))
    return total


class ScriptedOllama(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, version=OLD, port=0, tls=None):
        super().__init__(("127.0.0.1", port), _Handler)
        self.version = version
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.address = f"http{'s' * bool(tls)}://127.0.0.1:{self.server_port}"
        self.models = {"chat:8b": spec()}
        self.replies = deque()  # for questions
        self.helper = lambda instruction: Reply([f"Helper: {instruction[:9]}"])
        self.requests = []  # every /api/chat body
        self.headers_seen = []
        self.loaded = {}  # by name, the options that each was loaded with
        self.loads = []  # of each, the name and the context length
        self.most_loaded = 3
        self.most_context = 10**9  # past this, a load runs out of memory
        self.placement = lambda tokens: (0, 0)  # a loaded model's bytes, and those on the GPU
        self.login = None  # the Authorization header that a proxy in front of it wants
        self.needs_newer = set()  # models that the registry refuses to the old version
        self.cache = PromptCache()
        self.tokens_read = []  # for each prompt
        self.verbose_shows = []
        self.embeds = []
        self.refuses_to_embed = lambda text: None  # or else the error and its status
        self.hang_ups = 0
        self.load_gate = None
        self.frozen = False
        self.closing = threading.Event()
        self._thread = threading.Thread(target=self.serve_forever, args=[0.01])
        self._thread.start()

    @property
    def prompts(self):
        return [request for request in self.requests if request["messages"]]

    @property
    def questions(self):
        return [request for request in self.prompts if not _is_helper(request)]

    @property
    def helpers(self):
        return [request for request in self.prompts if _is_helper(request)]

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()
        self._thread.join()


def _gemma_4_parses(value):
    if isinstance(value, dict):
        plain_keys = all(re.fullmatch(r"\w+", key, re.ASCII) for key in value)
        return plain_keys and _gemma_4_parses(list(value.values()))
    return not isinstance(value, list) or all(map(_gemma_4_parses, value))


def _hashed(name):
    return f"llamacpp:{hashlib.sha256(name.encode()).hexdigest()}"


def _is_helper(request):
    options = request["options"]
    return "num_predict" in options and options.get("temperature") == 0


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        try:
            super().handle()
        except OSError:
            self.server.hang_ups += 1

    def do_GET(self):
        server = self.server
        if server.frozen:
            self._wait(threading.Event())
        if self._refuses_login():
            return
        sizes = {n: server.placement(each.get("num_ctx")) for n, each in server.loaded.items()}
        running = [{"name": n, "size": size, "size_vram": gpu} for n, (size, gpu) in sizes.items()]
        listed = [{"name": n, "digest": str(m), **m["listed"]} for n, m in server.models.items()]
        if server.version == NEWEST:
            listed += [*listed, *({**row, "name": _hashed(row["name"])} for row in listed)]
        self._json(
            {
                "/api/version": {"version": server.version},
                "/api/tags": {"models": listed},
                "/api/ps": {"models": running},
            }[self.path]
        )

    def do_POST(self):
        server = self.server
        server.headers_seen.append(dict(self.headers))
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self._refuses_login():
            return
        body["model"] = {_hashed(n): n for n in server.models}.get(body["model"], body["model"])
        if self.path == "/api/pull":
            self._pull(body["model"])
        elif body["model"] not in server.models:
            self._json({"error": f"model '{body['model']}' not found"}, 404)
        elif self.path == "/api/show":
            self._show(body)
        elif self.path == "/api/embed":
            server.embeds.append(body)
            self._load(body)
            if refusal := next(filter(None, map(server.refuses_to_embed, body["input"])), None):
                self._json({"error": refusal[0]}, refusal[1])
            else:
                self._json({"embeddings": [[len(text) % 7, 1.0] * 16 for text in body["input"]]})
        else:
            server.requests.append(body)
            self._chat(body)

    def do_DELETE(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        del self.server.models[body["model"]]
        self._start()

    def _refuses_login(self):
        if refuses := self.headers.get("Authorization") != self.server.login and self.server.login:
            self._start(401)
            self.wfile.write(b"<html><h1>401 Authorization Required</h1></html>")
        return refuses

    def _show(self, body):
        shown = self.server.models[body["model"]]["shown"]
        if body.get("verbose"):
            self.server.verbose_shows.append(body["model"])
        else:
            info = {k: None if isinstance(v, list) else v for k, v in shown["model_info"].items()}
            shown = shown | {"model_info": info}
        self._json(shown)

    def _load(self, body):
        """False if it runs out of memory."""
        server, name = self.server, body["model"]
        options = {key: body["options"].get(key) for key in ("num_ctx", "num_gpu")}
        options["shift"] = body.get("shift") if server.version != OLD else None
        if server.loaded.get(name) != options:
            server.loads.append((name, options["num_ctx"]))
            server.loaded.pop(name, None)
            if (options["num_ctx"] or 0) > server.most_context:
                self._json({"error": _NO_MEMORY[min(server.version, NEW)]}, 500)
                return False
            while len(server.loaded) >= server.most_loaded:
                del server.loaded[next(iter(server.loaded))]
            server.loaded[name] = options
            server.cache = PromptCache() if options["num_ctx"] else server.cache
        return True

    def _refusal(self, body, size):
        shown = self.server.models[body["model"]]["shown"]
        if body.get("think") and "thinking" not in shown["capabilities"]:
            return f"{body['model']} does not support thinking", 400
        if size > body["options"]["num_ctx"]:
            return _TOO_LONG[min(self.server.version, NEW)], 400
        if shown["model_info"]["general.architecture"] == "qwen35":
            for data in (
                each for message in body["messages"] for each in message.get("images", ())
            ):
                sides = sorted(Image.open(io.BytesIO(base64.b64decode(data))).size)
                if sides[0] < 32 or sides[1] > 200 * sides[0]:
                    return "model runner has unexpectedly stopped", 500
        return None

    def _pull(self, name):
        self._start()
        if name in self.server.needs_newer and self.server.version == OLD:
            self._line(
                {"error": "pull model manifest: 412: \nIt requires a newer version of Ollama."}
            )
            return
        if name.startswith("nonsense"):
            self._line({"error": "pull model manifest: file does not exist"})
            return
        for done in (0, 50, 100):
            self._line({"status": "pulling", "digest": "d", "total": 100, "completed": done})
        pulled = spec(abilities=["vision"])
        if "embedding" in name or name.startswith(NO_SEARCH_MODEL):
            pulled["shown"]["capabilities"] = ["embedding"]
        self.server.models[name] = pulled
        self._line({"status": "success"})

    def _chat(self, body):
        server, messages = self.server, body["messages"]
        if not messages:
            if body["keep_alive"] == 0:
                server.loaded.pop(body["model"], None)
            else:
                self._wait(server.load_gate)
                if not self._load(body):
                    return
            self._json({"done": True, "done_reason": "load"})
            return
        if not self._load(body):
            return
        if refusal := self._refusal(body, size := count_tokens(messages)):
            self._json({"error": refusal[0]}, refusal[1])
            return
        family = server.models[body["model"]]["shown"]["model_info"]["general.architecture"]
        prompt, old_engine = rendered(body, family), server.version == OLD
        server.tokens_read.append(server.cache.read(prompt, family, old_engine=old_engine))
        if _is_helper(body):
            reply = server.helper(messages[-1]["content"].rpartition("\n\n")[2])
        else:
            reply = server.replies.popleft() if server.replies else Reply()
        if reply.status != 200:
            self._start(reply.status)
            self.wfile.write(reply.raw or json.dumps({"error": reply.error}).encode())
            return
        server.cache.write(reply.thoughts + reply.words)
        self._start(length=10**9 if reply.ending == "drop" else None)
        due = time.monotonic()
        for key, tokens in (("thinking", reply.thoughts), ("content", reply.words)):
            for number, token in enumerate(tokens):
                self._line({"message": {"role": "assistant", key: token}, "done": False})
                due = due + reply.pause if number >= reply.burst else time.monotonic()
                time.sleep(max(due - time.monotonic(), 0))
        self.wfile.write(reply.raw)
        searches = [("web_search", {"query": query}) for query in reply.searches]
        for name, arguments in searches + reply.calls:
            if family == "gemma4" and not _gemma_4_parses(arguments):
                continue
            call = {"function": {"name": name, "arguments": arguments}}
            self._line({"message": {"role": "assistant", "tool_calls": [call]}, "done": False})
        self._wait(reply.gate)
        if reply.ending == "error":
            self._line({"error": reply.error})
        elif reply.ending in ("stop", "length"):
            counts = {"prompt_eval_count": size, "eval_count": 40, "eval_duration": 10**9}
            self._line({"done": True, "done_reason": reply.ending, **counts})

    def _wait(self, gate):
        while gate and not gate.wait(0.005):
            readable = select.select([self.connection], [], [], 0)[0]
            gone = readable and not self.connection.recv(1, socket.MSG_PEEK)
            if gone or self.server.closing.is_set():
                raise ConnectionResetError

    def _start(self, status=200, length=None):
        self.send_response(status)
        if length:
            self.send_header("Content-Length", str(length))
        self.end_headers()

    def _line(self, value):
        self.wfile.write(json.dumps(value, ensure_ascii=False).encode() + b"\n")

    def _json(self, value, status=200):
        self._start(status)
        self._line(value)

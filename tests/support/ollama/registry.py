"""A model registry and a file host on loopback, which can hold a download back half way."""

import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.ollama.real import MODELS


def starter_files(name, tag):
    """A starter model's manifest, and the path of each of its layers by their kind."""
    manifest = json.loads(next(MODELS.glob(f"manifests/*/library/{name}/{tag}")).read_bytes())
    layers = [manifest["config"], *manifest["layers"]]
    return manifest, {
        layer["mediaType"].rpartition(".")[2]: MODELS / "blobs" / layer["digest"].replace(":", "-")
        for layer in layers
    }


class Registry(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.files = {}  # by path
        self.starts = []  # the first byte of each request for a file
        self.hold_at = None  # no byte past this one is sent until `released` is set
        self.released = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01]).start()

    def publish(self, name, starter="all-minilm:latest"):
        """By default the smallest of the starter set. Returns the name to pull."""
        manifest, files = starter_files(*starter.split(":"))
        self.files[f"/v2/tests/{name}/manifests/latest"] = json.dumps(manifest).encode()
        for path in files.values():
            self.files[f"/v2/tests/{name}/blobs/{path.name.replace('-', ':')}"] = path.read_bytes()
        return f"{self.host}/tests/{name}:latest"

    def close(self):
        self.released.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_HEAD(self):
        """Returns the range that is to be sent."""
        if (content := self.server.files.get(self.path)) is None:
            self.send_error(404)
            return None
        version = f'"{hashlib.md5(content).hexdigest()}"'
        asked = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
        asked = asked if self.headers.get("If-Range", version) == version else None
        start, end = (int(asked[1]), int(asked[2] or len(content) - 1)) if asked else (0, None)
        wanted = range(len(content))[start : end and end + 1]
        self.send_response(206 if asked else 200)
        self.send_header("Content-Length", len(wanted))
        self.send_header("ETag", version)
        self.send_header("Location", f"http://{self.server.host}{self.path}")  # Ollama needs one
        self.end_headers()
        return wanted

    def do_GET(self):
        server = self.server
        if not (wanted := self.do_HEAD()):
            return
        server.starts.append(wanted.start)
        content = server.files[self.path]
        pause = max(min(server.hold_at or wanted.stop, wanted.stop), wanted.start)
        try:
            self.wfile.write(content[wanted.start : pause])
            if pause < wanted.stop:
                server.released.wait(60)
                self.wfile.write(content[pause : wanted.stop])
        except OSError:
            pass

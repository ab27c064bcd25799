"""An MCP server over stdio that misbehaves when asked to. It speaks the protocol of 2025.

python unruly_server.py [MOOD] [NUMBER_OF_TOOLS]
"""

import json
import os
import signal
import subprocess
import sys
import time

_, mood, extra, *_ = *sys.argv, *["fine", "0"][len(sys.argv) - 1 :]
NAMES = ["echo", "hang", "die", "line", "lines", "notes", "stderr", "child", "about", "media"]
NAMES += ["web_search", "odd name/ü", "odd.name.ü", *(f"extra_{n}" for n in range(int(extra)))]
MEDIA = [
    {"type": "image", "data": "AAAA", "mimeType": "image/png"},
    {"type": "resource", "resource": {"uri": "file:///a.txt", "text": "Inside"}},
    {"type": "resource_link", "uri": "file:///b.txt", "name": "b"},
]
FLOODS = {
    "line": (sys.stdout, "x" * 65536),
    "lines": (sys.stdout, "not JSON\n" * 1000),
    "notes": (sys.stdout, '{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}\n'),
    "stderr": (sys.stderr, "x" * 65536),
}


def call(name, arguments):
    if path := os.environ.get("CALLS"):
        with open(path, "a") as calls:  # noqa: PTH123
            print(name, file=calls)
    while name in FLOODS:
        FLOODS[name][0].write(FLOODS[name][1])
    if name == "hang":
        time.sleep(600)
    if name == "die":
        sys.exit(f"Bad key {os.environ.get('API_KEY')}")
    if name == "media":
        return {"content": MEDIA, "structuredContent": {"count": 3}}
    text = arguments.get("text", name)
    if name == "child":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # which the child inherits
        text = str(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"]).pid)
    if name == "about":
        text = json.dumps({"pid": os.getpid(), "cwd": os.getcwd(), "env": dict(os.environ)})  # noqa: PTH109
    return {"content": [{"type": "text", "text": text}]}


def result_of(method, params):
    if method == "initialize":
        about = {"name": "unruly", "version": "1"}
        return {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": about}
    if method == "tools/list":
        start = int(params.get("cursor") or 0)
        schema = {"type": "object", "properties": {"text": {"type": ["string", "null"]}}}
        about = "Does one thing. " + "It is good at it. " * 5
        tools = [{"name": n, "description": about, "inputSchema": schema} for n in NAMES]
        more = {"nextCursor": str(start + 5)} if NAMES[start + 5 :] else {}
        return {"tools": tools[start : start + 5], **more}
    return call(params["name"], params.get("arguments", {})) if method == "tools/call" else None


if mood != "fine":
    call(mood, {})
print("Welcome! This line is not JSON.", flush=True)
for line in sys.stdin.buffer:
    if "id" in (request := json.loads(line)):
        result = result_of(request["method"], request.get("params") or {})
        reply = {"result": result} if result else {"error": {"code": -32601, "message": "Unknown"}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)

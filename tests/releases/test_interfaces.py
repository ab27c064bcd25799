"""What a program can ask of release 6f3289a, it can ask today, and gets the same kind of reply.

`interfaces.json` holds what each test here observed of that release.
"""

import json
import re
import subprocess
import sys
from contextlib import closing

import httpx

from tests.support import INPUTS
from tests.support.ollama.model_shapes import spec
from tests.support.releases import FORMAT_2
from tests.support.servers import Served, inglenook

SETTINGS = """
import json
from inglenook.store.settings import DEFAULTS, DEFINITIONS
print(json.dumps({
    name: [getattr(DEFAULTS, name), about.variable, about.bounds, about.choices]
    for name, about in DEFINITIONS.items()
}))
"""


def then_and_now(name, observe):
    now = json.loads(json.dumps(observe(), default=sorted))
    return json.loads((FORMAT_2 / "interfaces.json").read_bytes())[name], now


def shape(value):
    """Each key's path with its type."""
    if isinstance(value, dict):
        return {f"{key}.{rest}" for key in value for rest in shape(value[key])}
    return {type(value).__name__}


def test_commands_and_flags():
    def observe():
        overview = inglenook("--help").stdout
        commands = re.findall(r"(?m)^  ([a-z-]+) ", overview.partition("commands:")[2])
        helps = {"": overview} | {name: inglenook(name, "--help").stdout for name in commands}
        arguments = r"(?m)^  (--[a-z-]+(?: [A-Z_]+\b)?|[A-Z]+\b)"
        return {f"{name} {word}" for name in helps for word in re.findall(arguments, helps[name])}

    then, now = then_and_now("flags", observe)
    assert {"ask --thread ID", "restore FILE", " --background"} < set(then) <= set(now)


def test_what_commands_print_and_return(tmp_path, ollama):
    def observe():
        folder = tmp_path / f"out{len(ollama.requests)}"
        asked = json.loads(inglenook("ask", "--json", "--persona", "concise", "Hello").stdout)
        calls = [
            ["ask", "--thread", asked["thread"], "--model", "chat:8b", "More"],
            ["ask", "--model", "absent", "Hello"],
            ["ask"],
            ["export", folder],
            ["backup", folder / "backup.zip"],
        ]
        results = [inglenook(*call) for call in calls]
        printed = [(r.returncode, r.stdout.replace(str(folder), "")) for r in results]
        return shape(asked), printed, inglenook("restore", folder / "backup.zip").returncode

    then, now = then_and_now("printed", observe)
    assert set(then[0]) <= set(now[0]) and now[1:] == then[1:]
    assert [status for status, _ in now[1]] == [0, 1, 2, 0, 0]


def test_settings_and_their_variables():
    def observe():
        return json.loads(subprocess.check_output([sys.executable, "-c", SETTINGS]))

    then, now = then_and_now("settings", observe)
    assert len(then) == 26
    for name, (default, variable, (low, high), choices) in then.items():
        assert now[name][:2] == [default, variable]
        assert now[name][2][0] <= low <= high <= now[name][2][1]
        assert set(choices) <= set(now[name][3])


def test_routes(ollama, whisper, home, monkeypatch):
    ollama.models = {"chat:8b": spec(abilities=["vision"])}
    monkeypatch.setenv("INGLENOOK_WHISPER_MODEL", str(home.whisper / "starter"))

    def upload(field, file, name):
        return {field: (name, (INPUTS / file).read_bytes())}

    def observe():
        ollama.requests.clear()
        with (
            closing(Served("serve")) as server,
            httpx.Client(base_url=server.url, trust_env=False, timeout=120) as http,
        ):
            first = {"prompt": "Look", "cache": "true"}
            picture = upload("image", "plain.png", "a.png")
            replies = [http.post("/context_chat", data=first, files=picture)]
            session = {"prompt": "And now?", "uid": replies[0].json()["uid"]}
            history = [{"role": "user", "content": "Q"}, {"role": "assistant", "content": "A"}]
            replies += [
                http.post(
                    "/context_chat", data=session, files=upload("image", "web.webp", "a.png")
                ),
                http.post("/context_chat", data=session),
                http.get(f"/context_chat/{session['uid']}"),
                http.delete(f"/context_chat/{session['uid']}"),
                http.get(f"/context_chat/{session['uid']}"),
                http.post("/chat", json={"prompt": "Hi", "history": history, "persona": "concise"}),
                http.post("/chat", json={"prompt": "Hi", "persona": "nobody"}),
                http.post("/chat", json={}),
                http.post("/imagine", files=picture),
                http.post("/imagine", json={}),
                http.post("/transcribe", files=upload("audio", "memo.mp3", "memo.mp3")),
                *map(http.get, ["/status", "/personas"]),
                http.post("/unload"),
            ]
            stream = http.post("/chat/stream", json={"prompt": "Hi"}).text
        prompts = [request["messages"] for request in ollama.prompts]
        return [(r.status_code, shape(r.json())) for r in replies], stream, prompts

    then, now = then_and_now("routes", observe)
    # A picture's text now goes with it.
    prompts = json.loads(re.sub(r"\[text in the image.*?\[end\]\\n\\n", "", json.dumps(now[2])))
    blind, reading = "You cannot see this picture, and must not guess.", "You have only its text."
    assert (now[1], prompts) == (then[1], json.loads(json.dumps(then[2]).replace(blind, reading)))
    for (old_status, old_shape), (status, new_shape) in zip(then[0], now[0], strict=True):
        assert (status, set(old_shape) <= set(new_shape)) == (old_status, True)
    assert [status for status, _ in now[0]].count(200) == 11

"""What Inglenook relies on in llama-server, which runs the models from Ollama 0.30 on."""

import subprocess
import time
from contextlib import contextmanager, suppress

import httpx

from inglenook.gateway.calls.failures import failure
from inglenook.gateway.calls.wire import PromptTooLongError
from tests.benchmarks import report
from tests.support import free_port
from tests.support.ollama.real import CACHE, running_ollama
from tests.support.ollama.registry import starter_files

TEXT = "The garden gets sun. " * 80  # 400 tokens


@contextmanager
def _server():
    prefix, port = CACHE.root / "llama.cpp", free_port()
    if not prefix.exists():
        create = ["micromamba", "create", "--yes", "--quiet", "--prefix", prefix]
        source = ["--override-channels", "--channel", "conda-forge", "llama.cpp=9222=cpu*"]
        subprocess.run([*create, *source], check=True)
    with running_ollama():
        model = starter_files("smollm2", "135m")[1]["model"]
    command = [
        prefix / "bin/llama-server",
        "-m",
        model,
        "--port",
        str(port),
        "-c",
        "1024",
        "-np",
        "1",
    ]
    with (
        subprocess.Popen(command, stderr=subprocess.DEVNULL) as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=120) as http,
    ):
        try:
            while process.poll() is None:
                time.sleep(0.2)
                with suppress(httpx.HTTPError):
                    http.get("/health").raise_for_status()
                    break
            yield http
        finally:
            process.terminate()


def check():
    def send(prompt, **more):
        body = {"prompt": prompt, "n_predict": 1, "cache_prompt": True} | more
        return http.post("/completion", json=body)

    def read(prompt):
        return send(prompt).json()["timings"]["prompt_n"]

    with _server() as http:
        read(TEXT)
        picture = {"prompt_string": "Hi <__media__>", "multimodal_data": ["aGk="]}
        facts = {
            "reads only what extends the last prompt": read(TEXT + "And rain.") < 10,
            "refuses an overflow, in words that Inglenook knows": isinstance(
                failure(send(TEXT * 4).text), PromptTooLongError
            ),
            "ends a reply at a full context": (
                send(TEXT * 2, n_predict=500, ignore_eos=True).json()["tokens_predicted"] < 230
            ),
            "has its raw JSON error put in words": "{" not in str(failure(send(picture).text)),
        }
    for fact, holds in facts.items():
        report(f"llama-server {fact}", "yes" if holds else "no", "yes", "llama.cpp 9222")

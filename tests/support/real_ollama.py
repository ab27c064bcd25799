"""A real Ollama with the starter models, kept in .cache/ between runs."""

import asyncio
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from socket import create_connection
from unittest import mock

import httpx

from inglenook.gateway import keeper
from inglenook.gateway.install import install_ollama
from inglenook.gateway.server import find_program
from inglenook.paths import Home
from tests.support import ROOT

CACHE = Home(ROOT / ".cache")
MODELS = CACHE.root / "models"


def ollama_program():
    CACHE.create()
    if find_program(CACHE) is None:
        asyncio.run(install_ollama(CACHE, lambda _: None))
    return find_program(CACHE)


@contextmanager
def running_ollama(slots=1):
    """Yields its address."""
    settings = {
        "OLLAMA_MODELS": str(MODELS),
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_NUM_PARALLEL": str(slots),
    }
    command = [sys.executable, "-I", keeper.__file__, ollama_program()]
    with (
        (CACHE.root / "ollama.log").open("ab") as log,
        subprocess.Popen(
            command, env=os.environ | settings, stdout=subprocess.PIPE, stderr=log
        ) as run,
        create_connection(("127.0.0.1", int(run.stdout.readline()))) as lease,
    ):
        address = f"http://{lease.recv(100).decode().split()[1]}"
        _wait_for(address)
        with mock.patch.dict(os.environ, OLLAMA_HOST=address, INGLENOOK_HOME=str(CACHE.root)):
            subprocess.run(
                [sys.executable, "-m", "inglenook", "setup", "--starter"], check=True, stderr=log
            )
        yield address


def _wait_for(address):
    for _ in range(600):
        try:
            httpx.get(f"{address}/api/version", trust_env=False)
            return
        except httpx.TransportError:
            time.sleep(0.1)
    raise TimeoutError(f"Ollama did not start: see {CACHE.root / 'ollama.log'}")

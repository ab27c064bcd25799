"""A real Ollama with the starter models, kept in .cache/ between runs."""

import asyncio
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from socket import create_connection

import httpx

from inglenook.common.paths import Home
from inglenook.common.progress import unwatched
from inglenook.gateway.install.ollama_program import install_from_conda_forge, install_release
from inglenook.gateway.server import supervisor
from inglenook.gateway.server.own_server import find_program
from tests.support import ROOT

VERSION = "0.24.0"
CACHE = Home(ROOT / ".cache")
MODELS = CACHE.root / "models"
LENT_ADDRESS = "INGLENOOK_TESTS_OLLAMA"  # under Wine, which has no Ollama of its own


def ollama_program():
    CACHE.create()
    if find_program(CACHE) is None:
        package = f"ollama={VERSION}=cpu*"
        if not asyncio.run(install_from_conda_forge(CACHE, package, unwatched)):
            asyncio.run(install_release(CACHE, VERSION, unwatched))
    return find_program(CACHE)


@contextmanager
def running_ollama():
    """With the starter models. Yields its address."""
    if lent := os.environ.get(LENT_ADDRESS):
        yield lent
        return
    with serving(MODELS) as address:
        environment = os.environ | {"OLLAMA_HOST": address, "INGLENOOK_HOME": str(CACHE.root)}
        command = [sys.executable, "-m", "inglenook", "setup", "--starter"]
        with (CACHE.root / "ollama.log").open("ab") as log:
            subprocess.run(command, check=True, env=environment, stderr=log)
        yield address


@contextmanager
def serving(models):
    settings = {"OLLAMA_MODELS": str(models), "OLLAMA_NO_CLOUD": "1", "OLLAMA_NUM_PARALLEL": "1"}
    command = [sys.executable, "-I", supervisor.__file__, ollama_program()]
    with (
        (CACHE.root / "ollama.log").open("ab") as log,
        subprocess.Popen(
            command, env=os.environ | settings, stdout=subprocess.PIPE, stderr=log
        ) as run,
        create_connection(("127.0.0.1", int(run.stdout.readline()))) as lease,
    ):
        address = f"http://{lease.recv(100).decode().split()[1]}"
        _wait_for(address)
        yield address


def _wait_for(address):
    for _ in range(600):
        try:
            httpx.get(f"{address}/api/version", trust_env=False)
            return
        except httpx.TransportError:
            time.sleep(0.1)
    raise TimeoutError(f"Ollama did not start: see {CACHE.root / 'ollama.log'}")

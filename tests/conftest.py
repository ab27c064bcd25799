import json
import logging
import os
import shutil
import sys
import threading
from contextlib import closing
from datetime import UTC, datetime
from unittest.mock import AsyncMock

# Inglenook's words are settled as it is imported. See tests/ui/languages/.
os.environ["LANGUAGE"] = os.environ.get("TOUR_LANGUAGE", "en")
os.environ["INGLENOOK_HOME"] = os.environ.get("TOUR_HOME", os.path.join(__file__, "nowhere"))  # noqa: PTH118

import psutil
import pytest
from hypothesis import settings
from PySide6.QtCore import QThread

from inglenook.common.paths import BUNDLED_PERSONAS, Home
from inglenook.context import today
from inglenook.engine import Engine
from inglenook.gateway.install import installer, releases
from inglenook.gateway.models.catalogue import EMBEDDER
from inglenook.gateway.server import address, ollama_app
from inglenook.spaces.indexer import Indexer
from inglenook.store import secrets
from inglenook.store.settings import DEFINITIONS
from inglenook.sync import cipher
from tests.support.display import virtual_display
from tests.support.ollama.real import CACHE, MODELS, ollama_program, running_ollama
from tests.support.ollama.registry import Registry
from tests.support.ollama.releases import put_release
from tests.support.ollama.scripted import NEW, NO_SEARCH_MODEL, OLD, ScriptedOllama

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=100, database=None
)
settings.load_profile("seeded")


def pytest_sessionstart():
    # Qt takes the first thread that it meets for the main one. If that were a worker loading
    # its FFmpeg, a later QApplication would hang. The app makes its QApplication first.
    QThread.currentThread()


def pytest_itemcollected(item):
    if {"real_address", "granite"} & set(item.fixturenames):
        item.add_marker("real_models")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the user's data, settings or Ollama."""
    for definition in DEFINITIONS.values():
        monkeypatch.delenv(definition.variable or "UNSET", raising=False)
    monkeypatch.setattr(address, "DEFAULT_ADDRESS", "http://127.0.0.1:1")
    monkeypatch.setattr(releases, "LATEST_URL", "http://127.0.0.1:1")
    monkeypatch.setattr(installer, "EMBEDDER", EMBEDDER._replace(tag=NO_SEARCH_MODEL))
    monkeypatch.setattr(ollama_app, "database", lambda: None)
    monkeypatch.setattr(ollama_app, "log", lambda: None)
    # The date is in most prompts, and a real model's answer must not change with it.
    monkeypatch.setattr(today, "now", lambda: datetime(2031, 3, 5, 12, tzinfo=UTC))
    home = Home(tmp_path / "home")
    home.create()
    monkeypatch.setenv("INGLENOOK_HOME", str(home.root))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    return home


@pytest.fixture(autouse=True)
def _nothing_left_over(request, caplog):
    before = set(threading.enumerate())
    yield
    for thread in set(threading.enumerate()) - before:
        if not isinstance(thread, threading._DummyThread):  # Python's view of a QThread
            thread.join(5)
            assert not thread.is_alive(), f"{thread.name} is still running"
    if not request.node.get_closest_marker("logs_errors"):
        records = caplog.get_records("call") + caplog.get_records("teardown")
        assert [r.getMessage() for r in records if r.levelno >= logging.WARNING] == []


@pytest.fixture(autouse=True)
def _no_fitting_in_lulls(monkeypatch):
    """For the scripted server's vectors, it would take half a minute."""
    monkeypatch.setattr(Indexer, "_fit_classifier", AsyncMock())


@pytest.fixture(scope="session")
def display():
    with virtual_display():
        yield


@pytest.fixture(scope="session")
def real_address():
    with running_ollama() as found:
        yield found


@pytest.fixture
def steady_persona(home):
    """The default persona at temperature 0, so that real models answer the same each time."""
    home.personas.mkdir()
    persona = json.loads((BUNDLED_PERSONAS / "default.json").read_bytes())
    persona["options"] = {"temperature": 0}
    (home.personas / "default.json").write_text(json.dumps(persona))


@pytest.fixture
def real_ollama(real_address, steady_persona, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", real_address)
    return real_address


@pytest.fixture
def whisper(real_address, home):
    """The starter set's real Whisper, where the app looks for it."""
    if sys.platform == "win32":  # where a link takes an administrator
        shutil.copytree(CACHE.whisper, home.whisper)
    else:
        home.whisper.symlink_to(CACHE.whisper)


@pytest.fixture
def installed_ollama(real_address, monkeypatch):
    """Ollama's program and the starter models are there, but no server is known."""
    monkeypatch.setenv("PATH", f"{ollama_program().parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("OLLAMA_MODELS", str(MODELS))


@pytest.fixture
def empty_ollama(installed_ollama, steady_persona, tmp_path, monkeypatch):
    """As after installing it: the app starts a real server, which has no models."""
    monkeypatch.setenv("OLLAMA_MODELS", str(tmp_path / "models"))
    yield
    shutil.rmtree(tmp_path / "models", ignore_errors=True)


@pytest.fixture
def registry():
    with closing(Registry()) as server:
        yield server


@pytest.fixture
def ollama(monkeypatch):
    server = ScriptedOllama()
    monkeypatch.setenv("OLLAMA_HOST", server.address)
    yield server
    server.close()


@pytest.fixture
def keyring(monkeypatch):
    """In memory, with a quick passphrase. test_web_search.py tests the real one."""
    kept = {}
    monkeypatch.setattr(secrets, "read_secret", lambda name: kept.get(name, ""))
    monkeypatch.setattr(secrets, "write_secret", kept.__setitem__)
    monkeypatch.setattr(cipher, "SCRYPT_COST", 2**10)
    return kept


@pytest.fixture
def events():
    return []


@pytest.fixture
async def engine(ollama, home, events):
    async with Engine(home, events.append) as opened:
        yield opened


@pytest.fixture
async def empty_engine(empty_ollama, home):
    async with Engine(home) as opened:
        yield opened


@pytest.fixture
async def real_engine(real_ollama, home, events):
    async with Engine(home, events.append) as opened:
        yield opened


@pytest.fixture(params=[OLD, NEW])
def each_generation(request, ollama):
    ollama.version = request.param


@pytest.fixture
def hardware(monkeypatch, tmp_path):
    """Sets this computer's memory in GiB, and what the log of the Ollama app says of its GPU."""

    def build(memory, gpu=0, library="CUDA", slots=1):
        measured = psutil.virtual_memory()._replace(total=memory * 2**30, available=2**32)
        monkeypatch.setattr(psutil, "virtual_memory", lambda: measured)
        (log := tmp_path / "server.log").write_text(
            f'level=INFO msg="server config" env="map[OLLAMA_NUM_PARALLEL:{slots} NO_PROXY:]"\n'
            f'level=INFO msg="inference compute" id=0 library={library if gpu else "cpu"} '
            f'name=CUDA0 description="A card" type=discrete total="{gpu or memory}.0 GiB" '
            'available="1.0 GiB"\n'
        )
        monkeypatch.setattr(ollama_app, "log", lambda: log)

    return build


@pytest.fixture
def publish(registry, monkeypatch):
    def release(version, program=None, system="Linux"):
        put_release(registry.files, version, program, system)
        monkeypatch.setattr(releases.platform, "system", lambda: system)

    monkeypatch.setattr(releases, "LATEST_URL", f"http://{registry.host}/latest")
    monkeypatch.setattr(releases, "FILES_URL", f"http://{registry.host}")
    monkeypatch.setattr(releases.platform, "machine", lambda: "x86_64")
    monkeypatch.setenv("PATH", "")
    return release

"""Installing and updating Ollama, from a release server on loopback."""

import os
import sqlite3
from contextlib import closing

import pytest

from inglenook.common.errors import InglenookError, Remedy
from inglenook.common.progress import unwatched
from inglenook.engine import Engine
from inglenook.gateway.install import ollama_program as install
from inglenook.gateway.install import releases
from inglenook.gateway.models import gpus
from inglenook.gateway.server import ollama_app, own_server
from inglenook.gateway.server.ollama_app import database as app_database
from inglenook.store.records import Status, Thread
from tests.support.chats import ask
from tests.support.ollama.real import MODELS, ollama_program
from tests.support.ollama.scripted import NEW, OLD


@pytest.fixture
def graphics_card(tmp_path, monkeypatch):
    def fit(vendor):
        (device := tmp_path / "pci" / "0000:01:00.0").mkdir(parents=True)
        (device / "class").write_text("0x030000\n")
        (device / "vendor").write_text(f"{vendor}\n")
        monkeypatch.setattr(gpus, "PCI_DEVICES", device.parent)

    return fit


@pytest.fixture
async def old_engine(publish, home):
    publish(OLD)
    async with Engine(home) as engine:
        await engine.installer.get_ollama()
        yield engine


def folders(home):
    return [path.name for path in home.ollama.iterdir()]


@pytest.mark.parametrize("system", ["Linux", "Darwin", "Windows"])
async def test_each_systems_release_is_unpacked(publish, home, tmp_path, system):
    publish(NEW, b"program", system)
    await releases.download_release(NEW, home.downloads, tmp_path, (progress := []).append)
    assert (tmp_path / "bin" / "ollama").read_bytes() == b"program"
    assert progress[0].done == progress[0].total > 0


@pytest.mark.parametrize(("vendor", "has_rocm"), [("0x1002", True), ("0x10de", False)])
async def test_the_newest_release_is_installed_for_this_gpu(
    publish, graphics_card, home, vendor, has_rocm
):
    publish(NEW)
    graphics_card(vendor)
    await install.install_ollama(home, unwatched)
    assert own_server.find_program(home) == home.ollama / NEW / "bin" / "ollama"
    assert (home.ollama / NEW / "lib" / "rocm").exists() is has_rocm
    assert list(home.downloads.iterdir()) == []


async def test_conda_forge_is_for_when_that_cannot_be_reached(
    graphics_card, home, tmp_path, monkeypatch
):
    (tmp_path / "micromamba").write_text(
        f'#!/bin/sh\necho "$9" >> {tmp_path}/asked\ncase "$9" in *cuda*) exit 1;; esac\n'
        f"mkdir -p $5/bin; ln -s {ollama_program()} $5/bin/ollama\n"
    )
    (tmp_path / "micromamba").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    graphics_card("0x10de")
    await install.install_ollama(home, unwatched)
    assert (tmp_path / "asked").read_text().split() == ["ollama=*=cuda*", "ollama=*=cpu*"]
    assert folders(home) == [OLD]


async def test_with_neither_it_says_what_to_do(publish, home):
    with pytest.raises(InglenookError, match="Could not download Ollama"):
        await install.install_ollama(home, unwatched)


async def test_a_412_offers_the_update_that_mends_it(old_engine, publish, registry, home):
    publish(NEW)
    registry.starts.clear()
    with pytest.raises(InglenookError, match="needs a newer version") as refusal:
        await old_engine.installer.get_model("gemma4:12b")
    assert (refusal.value.problem.remedy, registry.starts) == (Remedy.UPDATE_OLLAMA, [])
    assert await old_engine.installer.update_ollama() == f"Ollama is updated to {NEW}."
    await old_engine.installer.get_model("gemma4:12b")
    assert folders(home) == [NEW]
    assert "is the newest" in await old_engine.installer.update_ollama()


@pytest.mark.parametrize("fault", ["arrived damaged", "does not start", "Could not download"])
async def test_a_failed_update_leaves_the_old_one_working(
    old_engine, publish, registry, home, fault
):
    publish(NEW, b"#!/bin/sh\nexit 1\n")
    if fault == "arrived damaged":
        registry.files[f"/v{NEW}/ollama-linux-amd64.tar.zst"] = b"tampered"
    elif fault == "Could not download":
        del registry.files[f"/v{NEW}/ollama-linux-amd64.tar.zst"]
    with pytest.raises(InglenookError, match=fault):
        await old_engine.installer.update_ollama()
    await old_engine.gateway.reconnect()
    assert (await ask(old_engine, Thread(), "Hello")).status is Status.DONE
    assert (old_engine.gateway.machine.version, folders(home)) == (OLD, [OLD])


async def test_the_old_one_stays_while_another_process_uses_it(old_engine, publish, home):
    publish(NEW)
    async with Engine(home) as other:
        await other.gateway.refresh()
        assert "Close Inglenook" in await old_engine.installer.update_ollama()
    await old_engine.gateway.reconnect()
    assert old_engine.gateway.machine.version == NEW


async def test_an_ollama_that_is_not_ours_is_left_to_its_owner(engine, publish, home):
    publish(NEW)
    assert await engine.installer.newer_ollama() == NEW
    with pytest.raises(InglenookError, match=r"ollama\.com/download"):
        await engine.installer.update_ollama()
    assert not home.ollama.exists()


async def test_the_models_in_the_ollama_apps_own_folder_are_found(
    installed_ollama, home, tmp_path, monkeypatch
):
    monkeypatch.delenv("OLLAMA_MODELS")
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path / "Zoë #1"))
    monkeypatch.setattr(ollama_app, "database", app_database)
    (folder := tmp_path / "Zoë #1" / "Ollama").mkdir(parents=True)
    with closing(sqlite3.connect(folder / "db.sqlite")) as db:
        db.execute("CREATE TABLE settings AS SELECT ? AS models", [str(MODELS)])
    async with Engine(home) as engine:
        assert "smollm2:135m" in [model.name for model in await engine.gateway.refresh()]

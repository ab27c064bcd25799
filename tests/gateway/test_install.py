import hashlib
import io
import tarfile
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
import zstandard

from inglenook.errors import InglenookError
from inglenook.gateway import install
from inglenook.gateway.install import install_ollama, install_release, release_asset
from inglenook.gateway.server import find_program

SCRIPT = b"#!/bin/sh\n"


def archive(asset):
    output = io.BytesIO()
    if asset.endswith(".zip"):
        with zipfile.ZipFile(output, "w") as zipped:
            zipped.writestr("bin/ollama", SCRIPT)
        return output.getvalue()
    with tarfile.open(fileobj=output, mode="w:gz" if asset.endswith(".tgz") else "w") as tar:
        member = tarfile.TarInfo("bin/ollama")
        member.size, member.mode = len(SCRIPT), 0o755
        tar.addfile(member, io.BytesIO(SCRIPT))
    return zstandard.compress(output.getvalue()) if asset.endswith(".zst") else output.getvalue()


@pytest.fixture
def release(tmp_path):
    """Every system's archive and their checksums, on a local server."""
    folder, sums = tmp_path / "release", []
    folder.mkdir()
    for system in ("Linux", "Darwin", "Windows"):
        for machine in ("x86_64", "arm64"):
            asset = release_asset(system, machine)
            (folder / asset).write_bytes(data := archive(asset))
            sums.append(f"{hashlib.sha256(data).hexdigest()}  ./{asset}")
    (folder / "sha256sum.txt").write_text("\n".join(sums))
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    ) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}", folder
        server.shutdown()


@pytest.mark.parametrize("system", ["Linux", "Darwin", "Windows"])
async def test_each_systems_release_is_unpacked(release, home, system):
    progress = []
    await install_release(release[0], release_asset(system, "AMD64"), home, progress.append)
    assert (home.ollama / "bin" / "ollama").read_bytes() == SCRIPT
    assert progress[0].done == progress[0].total > 0


async def test_without_micromamba_the_official_release_is_used(release, home, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(install, "RELEASE_URL", release[0])
    await install_ollama(home, lambda _: None)
    monkeypatch.setenv("PATH", str(home.ollama / "bin"))
    assert find_program(home).read_bytes() == SCRIPT


async def test_a_download_that_fails_its_checksum_installs_nothing(release, home):
    url, folder = release
    (folder / "ollama-darwin.tgz").write_bytes(b"tampered")
    with pytest.raises(InglenookError, match="checksum"):
        await install_release(url, "ollama-darwin.tgz", home, lambda _: None)
    assert list(home.root.rglob("*")) == [home.downloads]


async def test_a_missing_release_says_what_to_do(release, home):
    with pytest.raises(InglenookError, match="Could not download Ollama"):
        await install_release(release[0], "absent.zip", home, lambda _: None)

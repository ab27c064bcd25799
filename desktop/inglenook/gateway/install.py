"""Getting Ollama onto a machine that has none, without administrator rights."""

import asyncio
import hashlib
import platform
import shutil
import tarfile
import tempfile
import zipfile
from pathlib import Path

import httpx
import zstandard

from inglenook.errors import InglenookError, Remedy, file_error
from inglenook.gateway.fetch import fetch, internet
from inglenook.paths import Home
from inglenook.progress import OnProgress, Progress

VERSION = "0.24.0"  # the version that the tests run against
RELEASE_URL = f"https://github.com/ollama/ollama/releases/download/v{VERSION}"
_PROCESSORS = {"x86_64": "amd64", "amd64": "amd64", "aarch64": "arm64", "arm64": "arm64"}


def release_asset(system: str, machine: str) -> str:
    processor = _PROCESSORS.get(machine.lower())
    if system == "Darwin":
        return "ollama-darwin.tgz"
    if system == "Linux" and processor:
        return f"ollama-linux-{processor}.tar.zst"
    if system == "Windows" and processor:
        return f"ollama-windows-{processor}.zip"
    raise InglenookError(
        f"Ollama has no release for {system} on {machine}. Use it on another machine instead, by "
        "giving its address in Settings.",
        Remedy.SETTINGS,
    )


async def install_ollama(home: Home, on_progress: OnProgress) -> None:
    micromamba = shutil.which("micromamba")
    if not (micromamba and await _from_conda_forge(micromamba, home.ollama, on_progress)):
        asset = release_asset(platform.system(), platform.machine())
        await install_release(RELEASE_URL, asset, home, on_progress)


async def _from_conda_forge(micromamba: str, target: Path, on_progress: OnProgress) -> bool:
    on_progress(Progress(f"Installing Ollama {VERSION} from conda-forge"))
    await asyncio.to_thread(shutil.rmtree, target, ignore_errors=True)
    process = await asyncio.create_subprocess_exec(
        *(micromamba, "create", "--yes", "--quiet", "--prefix", target),
        *("--override-channels", "--channel", "conda-forge", f"ollama={VERSION}=cpu*"),
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.DEVNULL,
        stderr=asyncio.subprocess.DEVNULL,
    )
    try:
        return await process.wait() == 0
    finally:
        if process.returncode is None:
            process.kill()
        if await process.wait() != 0:
            await asyncio.to_thread(shutil.rmtree, target, ignore_errors=True)


async def install_release(url: str, asset: str, home: Home, on_progress: OnProgress) -> None:
    """Nothing is installed unless the download is whole and matches its checksum."""
    archive, step = home.downloads / f"{VERSION}-{asset}", "Downloading Ollama"
    try:
        async with internet() as http:
            listing = (await http.get(f"{url}/sha256sum.txt")).raise_for_status().text
            await fetch(http, f"{url}/{asset}", archive, step, on_progress, unpacked=True)
        on_progress(Progress("Unpacking Ollama"))
        digest = await asyncio.to_thread(_digest, archive)
        if [digest, f"./{asset}"] not in [line.split() for line in listing.splitlines()]:
            archive.unlink()
            raise InglenookError(
                "The download of Ollama does not match its checksum, and was discarded.",
                Remedy.GET_OLLAMA,
            )
        await asyncio.to_thread(_unpack, archive, home.ollama)
        archive.unlink()
    except httpx.HTTPError as error:
        raise InglenookError(
            "Could not download Ollama. Check the connection, or install it from ollama.com.",
            Remedy.GET_OLLAMA,
        ) from error
    except OSError as error:
        raise file_error("install Ollama", error) from error


def _digest(archive: Path) -> str:
    with archive.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _unpack(archive: Path, target: Path) -> None:
    with tempfile.TemporaryDirectory(dir=archive.parent) as scratch:
        unpacked = Path(scratch, "unpacked")
        if archive.suffix == ".zip":
            with zipfile.ZipFile(archive) as zipped:
                zipped.extractall(unpacked)
        else:
            stream = zstandard.open(archive) if archive.suffix == ".zst" else archive.open("rb")
            with stream, tarfile.open(fileobj=stream, mode="r|*") as tar:
                tar.extractall(unpacked, filter="data")
        shutil.rmtree(target, ignore_errors=True)
        unpacked.rename(target)

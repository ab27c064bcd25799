"""Ollama's own releases: which is the newest, and which of its files this computer needs."""

import asyncio
import hashlib
import platform
import re
import tarfile
import zipfile
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import httpx
import zstandard

from inglenook.common.errors import InglenookError, Remedy
from inglenook.common.progress import OnProgress, Progress
from inglenook.common.translation import tr
from inglenook.gateway.install.file_downloads import fetch, internet
from inglenook.gateway.models import gpus

LATEST_URL = "https://api.github.com/repos/ollama/ollama/releases/latest"  # never a pre-release
FILES_URL = "https://github.com/ollama/ollama/releases/download"
_PROCESSORS = {"x86_64": "amd64", "amd64": "amd64", "aarch64": "arm64", "arm64": "arm64"}
_JETSON_RELEASE = Path("/etc/nv_tegra_release")
_JETPACKS = {"# R35": "jetpack5", "# R36": "jetpack6"}


class NoReleaseError(InglenookError):
    """Its source cannot be reached."""

    def __init__(self) -> None:
        super().__init__(
            tr("Could not download Ollama. Check the connection, or install it from ollama.com."),
            Remedy.GET_OLLAMA,
        )


async def newest_version() -> str:
    try:
        async with internet(LATEST_URL) as http:
            tag = (await http.get(LATEST_URL, timeout=15)).raise_for_status().json()["tag_name"]
        if found := re.fullmatch(r"v(\d+\.\d+\.\d+)", tag):
            return found[1]
    except (httpx.HTTPError, ValueError, KeyError, TypeError) as error:
        raise NoReleaseError from error
    raise NoReleaseError


def release_files(system: str, machine: str, add_ons: Collection[str] = ()) -> list[str]:
    """The first has CUDA and Vulkan, or Metal. The others are unpacked over it."""
    processor = _PROCESSORS.get(machine.lower())
    ending = {"Linux": "tar.zst", "Windows": "zip"}.get(system)
    if system == "Darwin":
        return ["ollama-darwin.tgz"]
    if not (processor and ending):
        raise InglenookError(
            tr(
                "Ollama has no release for {system} on {machine}. Use it on another machine "
                "instead, by giving its address in Settings.",
                system=system,
                machine=machine,
            ),
            Remedy.SETTINGS,
        )
    offered = ["rocm"] if processor == "amd64" else _JETPACKS.values()
    parts = ["", *(f"-{each}" for each in offered if each in add_ons)]
    return [f"ollama-{system.lower()}-{processor}{part}.{ending}" for part in parts]


def files_for_this_computer() -> list[str]:
    add_ons = ["rocm"] if "amd" in gpus.makers() else []
    with suppress(OSError, KeyError):
        add_ons.append(_JETPACKS[_JETSON_RELEASE.read_text()[:5]])
    return release_files(platform.system(), platform.machine(), add_ons)


async def download_release(
    version: str, downloads: Path, target: Path, on_progress: OnProgress
) -> None:
    """Nothing is unpacked unless every file is whole and matches its checksum."""
    url, names = f"{FILES_URL}/v{version}", await asyncio.to_thread(files_for_this_computer)
    archives = {name: downloads / f"{version}-{name}" for name in names}
    try:
        async with internet(url) as http:
            listing = (await http.get(f"{url}/sha256sum.txt")).raise_for_status().text
            for name, archive in archives.items():
                step = (
                    tr("Downloading Ollama")
                    if name == names[0]
                    else tr("Downloading Ollama's support for your GPU")
                )
                await fetch(http, f"{url}/{name}", archive, step, on_progress, unpacked=True)
    except httpx.HTTPError as error:
        raise NoReleaseError from error
    on_progress(Progress(tr("Unpacking Ollama")))
    for name, archive in archives.items():
        digest = await asyncio.to_thread(_digest, archive)
        if [digest, f"./{name}"] not in [line.split() for line in listing.splitlines()]:
            archive.unlink()
            raise InglenookError(
                tr("The download of Ollama arrived damaged. Try again."),
                Remedy.GET_OLLAMA,
            )
    for archive in archives.values():
        await asyncio.to_thread(_unpack, archive, target)
        archive.unlink()


def _digest(archive: Path) -> str:
    with archive.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _unpack(archive: Path, target: Path) -> None:
    if archive.suffix == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            zipped.extractall(target)
    else:
        stream = zstandard.open(archive) if archive.suffix == ".zst" else archive.open("rb")
        with stream, tarfile.open(fileobj=stream, mode="r|*") as tar:
            tar.extraction_filter = getattr(tarfile, "data_filter", None)  # from Python 3.11.4
            tar.extractall(target)

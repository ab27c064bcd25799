"""Installing Ollama into the data folder, without administrator rights.

Each version has a folder of its own, which appears only once its server has been seen to start.
So a failed update leaves the old one as it was, even while that is running.
"""

import asyncio
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from inglenook.common.errors import InglenookError, Remedy, file_error
from inglenook.common.paths import Home
from inglenook.common.progress import OnProgress, Progress
from inglenook.common.translation import tr
from inglenook.gateway.calls.client import Client
from inglenook.gateway.install.releases import NoReleaseError, download_release, newest_version
from inglenook.gateway.models import gpus
from inglenook.gateway.models.machine import version_numbers
from inglenook.gateway.server.own_server import Lease, find_program, installed_versions
from inglenook.system.win32 import NO_CONSOLE, when_free


async def install_ollama(home: Home, on_progress: OnProgress) -> None:
    """The newest release, or conda-forge's if that cannot be reached."""
    on_progress(Progress(tr("Looking for the newest Ollama")))
    try:
        await install_release(home, await newest_version(), on_progress)
    except NoReleaseError:
        builds = ["cuda", "cpu"] if "nvidia" in await asyncio.to_thread(gpus.makers) else ["cpu"]
        for build in builds:
            if await install_from_conda_forge(home, f"ollama=*={build}*", on_progress):
                return
        raise


async def install_release(home: Home, version: str, on_progress: OnProgress) -> None:
    async with _on_trial(home) as folder:
        await download_release(version, home.downloads, folder, on_progress)
        await _keep_if_it_starts(folder, home, on_progress)


async def install_from_conda_forge(home: Home, package: str, on_progress: OnProgress) -> bool:
    if not (micromamba := shutil.which("micromamba")):
        return False
    on_progress(Progress(tr("Installing Ollama from conda-forge")))
    async with _on_trial(home) as folder:
        process = await asyncio.create_subprocess_exec(
            *(micromamba, "create", "--yes", "--quiet", "--prefix", folder),
            *("--override-channels", "--channel", "conda-forge", package),
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.DEVNULL,
            stderr=asyncio.subprocess.DEVNULL,
            creationflags=NO_CONSOLE,
        )
        try:
            if await process.wait() != 0:
                return False
        finally:
            if process.returncode is None:
                process.kill()
                await process.wait()
        await _keep_if_it_starts(folder, home, on_progress)
    return True


def remove_older_versions(home: Home) -> None:
    """Once the newest is the one that runs."""
    for newest in installed_versions(home)[:1]:
        for path in set(home.ollama.iterdir()) - {newest}:
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            else:
                with suppress(OSError):
                    path.unlink()


@asynccontextmanager
async def _on_trial(home: Home) -> AsyncIterator[Path]:
    """A version's folder, in a data folder of its own."""
    trial = Home(home.downloads / "ollama-on-trial")
    try:
        await asyncio.to_thread(shutil.rmtree, trial.root, ignore_errors=True)
        trial.ollama.mkdir(parents=True)
        yield trial.ollama / "0"
    except OSError as error:
        raise file_error(tr("Could not install Ollama"), error) from error
    finally:
        await asyncio.to_thread(shutil.rmtree, trial.root, ignore_errors=True)


async def _keep_if_it_starts(folder: Path, home: Home, on_progress: OnProgress) -> None:
    on_progress(Progress(tr("Checking that Ollama starts")))
    trial, version = Home(folder.parents[1]), None
    if (program := find_program(trial)) and program.is_relative_to(folder):
        with suppress(InglenookError):
            version = await _version_when_started(trial)
    if not (numbers := version_numbers(version or "")):
        raise InglenookError(
            tr("The new Ollama does not start on this computer, so nothing was changed."),
            Remedy.GET_OLLAMA,
        )
    home.ollama.mkdir(exist_ok=True)
    if not (target := home.ollama / ".".join(map(str, numbers))).exists():
        await asyncio.to_thread(when_free, lambda: folder.rename(target))


async def _version_when_started(trial: Home) -> str | None:
    # With no models, since a server that starts deletes unfinished downloads.
    lease = await Lease.take(trial, 1, trial.root / "models")
    client = Client(lease.address)
    try:
        return await lease.until_ready(client)
    finally:
        await client.close()
        await lease.release()

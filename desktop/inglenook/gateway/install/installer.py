"""Getting Ollama and models, when a person asks. The libraries for it load only then."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from inglenook.common.errors import InglenookError, Remedy
from inglenook.common.paths import Home
from inglenook.common.progress import OnProgress, Progress, unwatched
from inglenook.common.translation import tr
from inglenook.gateway.gateway import Gateway
from inglenook.gateway.models.catalogue import (
    EMBEDDER,
    STARTER_BYTES,
    brings_search_model,
    tag_as_copied,
)
from inglenook.gateway.models.machine import version_numbers
from inglenook.gateway.models.model import is_cloud_name
from inglenook.media.audio.whisper_models import KNOWN, STARTER, find_model, is_complete
from inglenook.store.files import free_bytes, require_room

if TYPE_CHECKING:
    from inglenook.gateway.install.gguf import Imported

_SERVICE_MODELS = Path("/usr/share/ollama")  # of the service that Ollama's own installer sets up


class Installer:
    def __init__(self, home: Home, gateway: Gateway) -> None:
        self._home = home
        self._gateway = gateway
        self._one_at_a_time = asyncio.Lock()

    def free_for_models(self) -> int | None:
        """Bytes of disk. None if Ollama is on another machine."""
        return None if self._gateway.machine.memory is None else free_bytes(self._models_folder())

    async def get_ollama(self, on_progress: OnProgress = unwatched) -> None:
        """Installs it only if there is none to connect to or start."""
        try:
            await self._gateway.refresh()
        except InglenookError as error:
            if error.problem.remedy is not Remedy.GET_OLLAMA:
                raise
            from inglenook.gateway.install.ollama_program import install_ollama

            async with self._download():
                await install_ollama(self._home, on_progress)

    async def newer_ollama(self) -> str:
        """The newest version, if it is newer than the one in use. Only ever when asked."""
        from inglenook.gateway.install.releases import NoReleaseError, newest_version

        await self._gateway.refresh()
        try:
            newest = await newest_version()
        except NoReleaseError as error:
            raise InglenookError(
                tr("Could not look for a newer Ollama. Check the connection, then try again.")
            ) from error
        return newest if self._is_newer(newest) else ""

    async def update_ollama(self, on_progress: OnProgress = unwatched) -> str:
        """Says how it went."""
        from inglenook.gateway.install import ollama_program

        gateway = self._gateway
        await gateway.refresh()
        if not gateway.connection.is_own:
            raise InglenookError(
                tr(
                    "Update Ollama from ollama.com/download, on the computer where it runs. "
                    "Inglenook can only update an Ollama that it started."
                )
            )
        if not (version := await self.newer_ollama()):
            return tr("Ollama {version} is the newest version.", version=gateway.machine.version)
        async with self._download():
            if not await asyncio.to_thread((self._home.ollama / version).exists):
                await ollama_program.install_release(self._home, version, on_progress)
            on_progress(Progress(tr("Switching to the new Ollama")))
            await gateway.queue.until_empty()
            await gateway.reconnect()
        if self._is_newer(version):
            return tr(
                "Ollama {version} is installed. Close Inglenook everywhere to start using it.",
                version=version,
            )
        await asyncio.to_thread(ollama_program.remove_older_versions, self._home)
        return tr("Ollama is updated to {version}.", version=version)

    async def get_model(self, name: str, on_progress: OnProgress = unwatched) -> None:
        """The first one to chat with brings the search model along."""
        from inglenook.gateway.install.model_downloads import pull

        tag = tag_as_copied(name)
        if is_cloud_name(tag) and self._gateway.settings.local_only:
            raise InglenookError(
                tr("{tag} runs in Ollama's cloud, and Local only is on.", tag=tag), Remedy.SETTINGS
            )
        await self.get_ollama(on_progress)
        before = [model.name for model in await self._gateway.refresh()]
        is_first = brings_search_model(before) and not is_cloud_name(tag)
        async with self._download(), self._gateway.client() as client:
            await pull(client, tag, on_progress, self._require_room)
        models = {model.name: model for model in self._gateway.models}
        if is_first and tag in models and "completion" in models[tag].capabilities:
            with suppress(InglenookError):  # chats work without it, and it is offered again
                await self.get_model(EMBEDDER.tag, on_progress)

    async def import_model(
        self, paths: Sequence[Path], on_progress: OnProgress = unwatched
    ) -> "Imported":
        """From a GGUF file, and perhaps its projector."""
        from inglenook.gateway.install.gguf import ModelFiles, install

        files = await asyncio.to_thread(ModelFiles.among, paths)
        await self.get_ollama(on_progress)
        async with self._download(), self._gateway.client() as client:
            self._require_room(files.size)
            tag = files.tag({model["name"].lower() for model in await client.installed()})
            return await install(client, files, tag, on_progress)

    async def get_starter_models(self, on_progress: OnProgress = unwatched) -> None:
        from inglenook.gateway.install.starter import build

        await self.get_ollama(on_progress)
        async with self._download(), self._gateway.client() as client:
            present = {model.name for model in self._gateway.models}
            if any(recipe.tag not in present for recipe in build.RECIPES):
                self._require_room(2 * STARTER_BYTES)  # as built and as sent
            await build.install_starter_models(self._home, client, present, on_progress)
            if not is_complete(starter := self._home.whisper / STARTER):
                await build.install_starter_whisper(self._home, starter, on_progress)

    async def get_whisper(self, name: str, on_progress: OnProgress = unwatched) -> None:
        from inglenook.gateway.install.whisper_download import download_whisper

        if name not in KNOWN:
            find_model(self._home, name)  # a folder needs no download, but has to be there
        elif not is_complete(self._home.whisper / name):
            async with self._download():
                await download_whisper(self._home, name, on_progress)

    @asynccontextmanager
    async def _download(self) -> AsyncIterator[None]:
        async with self._one_at_a_time:
            try:
                yield
            finally:  # a download that was stopped may have finished some of its models
                await self._gateway.check()

    def _is_newer(self, version: str) -> bool:
        return version_numbers(version) > version_numbers(self._gateway.machine.version)

    def _require_room(self, size: int) -> None:
        if self._gateway.machine.memory is not None:
            require_room(self._models_folder(), size)

    def _models_folder(self) -> Path:
        """Ollama does not say where it keeps them, so this is where it usually does."""
        from inglenook.gateway.server.own_server import models_folder

        if chosen := models_folder():
            return chosen
        is_service = not self._gateway.connection.is_own and _SERVICE_MODELS.exists()
        return _SERVICE_MODELS if is_service else Path.home() / ".ollama"

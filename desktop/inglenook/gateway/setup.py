"""The downloads that a person can ask for. Their libraries load only then."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from inglenook.errors import InglenookError, Remedy
from inglenook.events import Emit
from inglenook.gateway.gateway import Gateway
from inglenook.gateway.models import tag_of
from inglenook.gateway.status import DownloadChanged
from inglenook.gateway.wire import Progress
from inglenook.media.whisper_models import KNOWN, STARTER, find_model, is_complete
from inglenook.paths import Home


class Setup:
    def __init__(self, home: Home, gateway: Gateway, emit: Emit) -> None:
        self._home = home
        self._gateway = gateway
        self._emit = emit
        self._one_at_a_time = asyncio.Lock()

    async def get_ollama(self) -> None:
        """Installs it only if there is none to connect to or start."""
        try:
            await self._gateway.refresh()
        except InglenookError as error:
            if error.problem.remedy is not Remedy.GET_OLLAMA:
                raise
            from inglenook.gateway.install import install_ollama

            async with self._download():
                await install_ollama(self._home, self._progress)

    async def get_model(self, name: str) -> None:
        from inglenook.gateway.downloads import pull

        await self.get_ollama()
        async with self._download(), self._gateway.client() as client:
            await pull(client.address, tag_of(name), self._progress)

    async def get_starter_models(self) -> None:
        from inglenook.gateway.starter.build import install_starter_models, install_starter_whisper

        await self.get_ollama()
        async with self._download(), self._gateway.client() as client:
            present = {model.name for model in self._gateway.models}
            await install_starter_models(client.address, present, self._progress)
            if not is_complete(starter := self._home.whisper / STARTER):
                await install_starter_whisper(starter, self._progress)

    async def get_whisper(self, name: str) -> None:
        from inglenook.gateway.whisper_download import download_whisper

        if name not in KNOWN:
            find_model(self._home, name)  # a folder needs no download, but has to be there
        elif not is_complete(self._home.whisper / name):
            async with self._download():
                await download_whisper(self._home, name, self._progress)

    @asynccontextmanager
    async def _download(self) -> AsyncIterator[None]:
        async with self._one_at_a_time:
            try:
                yield
                await self._gateway.check()
            finally:
                self._emit(DownloadChanged(None))

    def _progress(self, progress: Progress) -> None:
        self._emit(DownloadChanged(progress))

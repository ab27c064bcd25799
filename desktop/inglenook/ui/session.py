"""What all windows share: the engine, and the latest word from it."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Qt, Signal

from inglenook.chat.personas import Persona
from inglenook.chat.updates import PersonasChanged
from inglenook.composer.auto import usable
from inglenook.errors import Problem, Remedy
from inglenook.events import Event
from inglenook.gateway.models import Model
from inglenook.gateway.status import DownloadChanged, GatewayStatus, ModelsChanged
from inglenook.gateway.wire import Progress
from inglenook.logs import explain
from inglenook.paths import Home
from inglenook.store.settings import Settings, SettingsChanged
from inglenook.sync.status import SyncStatus
from inglenook.ui.engine_thread import EngineThread
from inglenook.ui.markdown.typesetter import Typesetter
from inglenook.ui.tasks import Tasks

if TYPE_CHECKING:
    from inglenook.engine import Engine


class Session(QObject):
    announced = Signal(object)  # an Event, once the attributes below reflect it
    troubled = Signal(object)  # a Problem that belongs to no one chat

    def __init__(self, home: Home, settings: Settings) -> None:
        super().__init__()
        self.home = home
        self.settings = settings
        self.status = GatewayStatus()
        self.sync = SyncStatus()
        self.memory: int | None = None
        self.personas: list[Persona] = []
        self.progress: Progress | None = None
        self.typesetter = Typesetter()
        self.tasks = Tasks(self.troubled.emit)
        self._installed: tuple[Model, ...] = ()
        self._download: asyncio.Future[None] | None = None
        self._thread = EngineThread(home)
        self._thread.announced.connect(self._hear, Qt.ConnectionType.QueuedConnection)
        self._thread.crashed.connect(self.report, Qt.ConnectionType.QueuedConnection)
        self.call = self._thread.call

    @property
    def models(self) -> list[Model]:
        """Those that the picker lists."""
        return usable(self._installed, self.settings)

    def start(self) -> None:
        """Once the window is up: the engine's imports would slow its first frame."""
        self._thread.start()
        self.typesetter.warm_up()

    async def connect_engine(self) -> None:
        """After the first chat is on show, which needs none of this."""
        self._hear(ModelsChanged(await self.call(lambda engine: engine.gateway.models)))
        await self.call(lambda engine: engine.sync.start())
        self.tasks.start(self.call(self._thread.follow_api_setting))
        await self.refresh()
        await self.call(lambda engine: engine.sweep())

    async def refresh(self) -> None:
        """Catches up with what was done outside the app."""
        self.sync_soon()
        await self._load_personas()
        await self.call(lambda engine: engine.library.notice_other_writers())
        await self.call(lambda engine: engine.gateway.check())

    async def download(self, work: Callable[["Engine"], Coroutine[Any, Any, None]]) -> None:
        if self._download and not self._download.done():
            await asyncio.shield(self._download)
        self._hear(DownloadChanged(Progress("Starting the download")))
        self._download = self.call(work)
        try:
            await self._download
        finally:
            self._hear(DownloadChanged(None))

    def sync_soon(self) -> None:
        """Unless it has been halted."""
        if self.sync.address:
            self.tasks.start(self.call(lambda engine: engine.sync.soon(0)))

    def sync_now(self) -> None:
        self.tasks.start(self.call(lambda engine: engine.sync.now()))

    def unload(self) -> None:
        self.tasks.start(self.call(lambda engine: engine.gateway.lifecycle.unload()))

    def cancel_download(self) -> None:
        if self._download:
            self._download.cancel()

    def report(self, error: BaseException) -> None:
        self.troubled.emit(explain(error))

    async def close(self) -> None:
        self.tasks.cancel()
        await self._thread.stop()
        self.typesetter.close()

    async def _load_personas(self) -> None:
        self.personas, self.memory = await self.call(
            lambda engine: (engine.personas.all(), engine.gateway.memory)
        )
        self.announced.emit(PersonasChanged())

    def _hear(self, event: Event) -> None:
        match event:
            case GatewayStatus():
                self.status = event
            case ModelsChanged(models):
                self._installed = models
            case SettingsChanged(settings):
                self.settings = settings
                self.tasks.start(self.call(self._thread.follow_api_setting))
            case SyncStatus():
                if event.halted and not self.sync.halted:
                    self.troubled.emit(
                        Problem(f"Sync is off for now. {event.trouble}", Remedy.SETTINGS)
                    )
                self.sync = event
            case DownloadChanged(progress):
                self.progress = progress
            case PersonasChanged():
                self.tasks.start(self._load_personas())
                return
        self.announced.emit(event)

"""What all windows share: the engine, and the latest word from it."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar, overload

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from inglenook.answering.personas import Persona
from inglenook.chats.updates import (
    HousekeepingFailed,
    MessageChanged,
    PersonasChanged,
    SpaceFilesChanged,
)
from inglenook.common.errors import Problem, Remedy
from inglenook.common.events import Event
from inglenook.common.logs import explain
from inglenook.common.paths import Home
from inglenook.common.progress import OnProgress
from inglenook.common.translation import tr
from inglenook.composer.auto import usable
from inglenook.gateway.models.machine import Machine
from inglenook.gateway.models.model import Model
from inglenook.gateway.status import GatewayStatus, MachineChanged, ModelsChanged
from inglenook.markdown.typesetter import Typesetter
from inglenook.store.database import scrub
from inglenook.store.records import Space, Status
from inglenook.store.settings import Settings, SettingsChanged
from inglenook.sync.status import SyncStatus
from inglenook.tools.mcp.status import McpStatus
from inglenook.ui.bridge.engine_names import ENGINE, find
from inglenook.ui.bridge.engine_thread import EngineThread
from inglenook.ui.bridge.jobs import Ending, Job, JobLine
from inglenook.ui.bridge.tasks import Tasks

if TYPE_CHECKING:
    from inglenook.ui.sound.speaker import Speaker

P = ParamSpec("P")
T = TypeVar("T")

_INDEX_MS = 30_000  # between looks at followed folders
_TEXT_SIZES = (80, 90, 100, 110, 125, 150, 175, 200, 250)


class EngineClient(QObject):
    announced = Signal(object)  # an Event, once the attributes below reflect it
    troubled = Signal(object)  # a Problem that belongs to no one chat
    talk_begun = Signal(object)  # in one window, which ends it in any other
    restored = Signal()  # the chats have been replaced by a backup

    def __init__(self, home: Home, settings: Settings) -> None:
        super().__init__()
        self.home = home
        self.settings = settings
        self.status = GatewayStatus()
        self.sync = SyncStatus()
        self.mcp = McpStatus()
        self.machine = Machine()
        self.personas: list[Persona] = []
        self.installed: tuple[Model, ...] = ()
        self.answering: dict[str, str] = {}  # each running answer's id, and its thread's
        self.has_looked = False  # for Ollama and its models
        self.offered_recovery = False
        self.downloads, self.transfers = JobLine(self), JobLine(self)
        self.skipped: list[str] = []  # by each import since the app started
        self.typesetter = Typesetter()
        self.tasks = Tasks(self.troubled.emit)
        self._indexing = QTimer(self, interval=_INDEX_MS)
        self._indexing.timeout.connect(lambda: self.run(ENGINE.indexer.wake))
        self.engine_thread = EngineThread(home)
        self.engine_thread.announced.connect(self._hear, Qt.ConnectionType.QueuedConnection)
        self.engine_thread.crashed.connect(self.report, Qt.ConnectionType.QueuedConnection)

    @property
    def models(self) -> list[Model]:
        """Those that the picker lists."""
        return usable(self.installed, self.settings)

    @cached_property
    def speaker(self) -> "Speaker":
        from inglenook.ui.sound.qt_multimedia import require_sound

        require_sound()
        from inglenook.ui.sound.speaker import Speaker

        return Speaker(self)

    def start(self) -> None:
        self.engine_thread.start()

    async def connect_engine(self) -> None:
        """After the first chat is on show, which needs none of this."""
        self._hear(ModelsChanged(await self.read(ENGINE.gateway.models)))
        if fault := await self.read(ENGINE.settings_fault):
            self.troubled.emit(Problem(fault))
        await self.call(ENGINE.sync.start)
        self.tasks.start(self.engine_thread.follow_api_setting())
        await self.refresh()
        self.has_looked = True
        self.announced.emit(self.status)
        await self.call(ENGINE.housekeeping.start)
        self._indexing.start()
        await self.call(ENGINE.gateway.offer_embedder)
        self.run(ENGINE.memory_review.go_on)

    async def refresh(self) -> None:
        """Catches up with what was done outside the app."""
        self.sync_soon()
        await self._load_personas()
        await self.call(ENGINE.mcp.refresh)
        await self.call(ENGINE.threads.notice_other_writers)
        await self.call(ENGINE.gateway.check)

    @overload
    def call(
        self, method: Callable[P, Coroutine[Any, Any, T]], /, *args: P.args, **kwargs: P.kwargs
    ) -> asyncio.Future[T]: ...

    @overload
    def call(
        self, method: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs
    ) -> asyncio.Future[T]: ...

    def call(self, method: Any, /, *args: Any, **kwargs: Any) -> asyncio.Future[Any]:
        """`method` is named through ENGINE. Calls begin in the order they are made."""
        return self.engine_thread.call(lambda engine: find(method, engine)(*args, **kwargs))

    def read(self, attribute: T) -> asyncio.Future[T]:
        """`attribute` is named through ENGINE."""
        return self.engine_thread.call(partial(find, attribute))

    def run(self, method: Callable[P, object], /, *args: P.args, **kwargs: P.kwargs) -> None:
        """A call whose result comes back as an event."""
        self.tasks.start(self.call(method, *args, **kwargs))

    def job(
        self,
        title: str,
        method: Callable[..., object],
        *args: object,
        on_done: Callable[[Any], Ending | None],
    ) -> Job:
        """`method` takes, after `args`, a function that hears of its progress."""
        return Job(title, partial(self.call, method, *args), on_done)

    def restore(self, work: Callable[[OnProgress], object], *, passing: bool = False) -> None:
        """`work` replaces the data folder's content, while no engine has it open."""

        def start(tell: OnProgress) -> asyncio.Future[object]:
            restoring = self.engine_thread.while_closed(lambda: work(tell))
            restoring.add_done_callback(lambda _: self.tasks.start(self._begin_again()))
            return restoring

        self.transfers.cancel_all()
        job = Job(
            tr("Restoring"), start, lambda end: Ending(str(end), passing=passing), stoppable=False
        )
        self.transfers.add(job)

    def add_to_space(self, space: Space, paths: Sequence[Path]) -> None:
        title: str = (
            tr("Adding {name} to {space}", name=scrub(paths[0].name), space=space.name)
            if len(paths) == 1
            else tr("Adding files to {space}", space=space.name)
        )
        while self.transfers.holds(title):
            title += " +"
        job = self.job(
            title,
            ENGINE.space_documents.add,
            space.id,
            paths,
            on_done=partial(Ending, passing=True),
        )
        self.transfers.add(job)

    def zoom(self, steps: int) -> None:
        """No steps is back to the usual size."""
        size = self.settings.text_size
        further = [each for each in _TEXT_SIZES if (each - size) * steps > 0]
        size = min(further, key=lambda each: abs(each - size), default=size) if steps else 100
        self.settings = replace(self.settings, text_size=size)  # for a key that is held down
        self.run(ENGINE.change_settings, {"text_size": size})

    def sync_soon(self) -> None:
        """Unless it has been halted."""
        if self.sync.address:
            self.run(ENGINE.sync.soon, 0)

    def sync_now(self) -> None:
        self.run(ENGINE.sync.now)

    def unload(self) -> None:
        self.run(ENGINE.gateway.unload_all)

    def report(self, error: BaseException) -> None:
        self.troubled.emit(explain(error))

    async def close(self) -> None:
        self._indexing.timeout.disconnect()
        self.downloads.cancel_all()
        self.transfers.cancel_all()
        self.tasks.cancel()
        await self.engine_thread.stop()
        self.typesetter.close()
        if "speaker" in vars(self):
            await self.speaker.close()

    async def _begin_again(self) -> None:
        self._hear(SettingsChanged(await self.read(ENGINE.settings)))
        self.offered_recovery = False
        self.restored.emit()
        await self.connect_engine()

    async def _load_personas(self) -> None:
        self.personas, self.machine = await asyncio.gather(
            self.call(ENGINE.personas.all), self.read(ENGINE.gateway.machine)
        )
        self.announced.emit(PersonasChanged())

    def _hear(self, event: Event) -> None:
        match event:
            case MessageChanged(message) if message.status is Status.RUNNING:
                self.answering[message.id] = message.thread_id
            case MessageChanged(message):
                self.answering.pop(message.id, None)
            case GatewayStatus():
                self.status = event
            case McpStatus():
                self.mcp = event
            case MachineChanged(machine):
                self.machine = machine
            case ModelsChanged(models):
                self.installed = models
            case SettingsChanged(settings):
                self.settings = settings
                self.tasks.start(self.engine_thread.follow_api_setting())
            case SyncStatus():
                if event.halted and not self.sync.halted:
                    self.troubled.emit(
                        Problem(
                            tr("Sync is paused. {trouble}", trouble=event.trouble),
                            Remedy.SYNC_SETTINGS,
                        )
                    )
                self.sync = event
            case SpaceFilesChanged():
                self.run(ENGINE.indexer.wake)
            case HousekeepingFailed(problem):
                self.troubled.emit(problem)
            case PersonasChanged():
                self.tasks.start(self._load_personas())
                return
        self.announced.emit(event)

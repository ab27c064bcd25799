"""Keeps the composer's model and toggles in step with those that are stored for its chat."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from inglenook.common.events import Event
from inglenook.composer.snapshot import Scope, Snapshot
from inglenook.gateway.status import ModelsChanged
from inglenook.store.settings import SettingsChanged
from inglenook.sync.status import SnapshotsPulled
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.chat.conversation import Conversation
from inglenook.ui.chat.dialog_opener import DialogOpener
from inglenook.ui.chat.message_actions import MessageActions
from inglenook.ui.composer.composer import Composer


class Choices(QObject):
    changed = Signal()

    def __init__(
        self,
        client: EngineClient,
        tasks: Tasks,
        conversation: Conversation,
        composer: Composer,
        actions: MessageActions,
        dialogs: DialogOpener,
    ) -> None:
        super().__init__(composer)
        self._client = client
        self._tasks = tasks
        self._composer = composer
        self._conversation = conversation
        self._dialogs = dialogs
        self._main: Snapshot | None = None  # while the composer shows a side question's
        self._chose_here = False  # the user has changed one since this thread opened
        self._could_search, self._wants_search = client.settings.can_search, False
        composer.controls.chosen.connect(self._save)
        composer.controls.search_wanted.connect(self._want_search)
        composer.controls.tools.settings_wanted.connect(lambda: dialogs.open_settings("Tools"))
        composer.controls.models_wanted.connect(dialogs.open_models)
        actions.picked.connect(self._go_on_with)
        client.announced.connect(self._hear)

    @property
    def snapshot(self) -> Snapshot:
        """The main thread's, even during a side question."""
        return self._main or self._composer.controls.snapshot

    def arrive(self, snapshot: Snapshot) -> None:
        self._chose_here = self._wants_search = False
        self._show(snapshot)

    def lend(self) -> None:
        """To a side question, whose choices are never saved."""
        self._main = self.snapshot

    def take_back(self) -> None:
        snapshot, self._main = self.snapshot, None
        self._show(snapshot)

    def _go_on_with(self, model: str) -> None:
        if any(each.name == model for each in self._client.models):
            self._composer.controls.choose(model=model)

    def close(self) -> None:
        self._client.announced.disconnect(self._hear)

    def _want_search(self) -> None:
        self._wants_search = True
        self._dialogs.open_settings("Search")

    def _show(self, snapshot: Snapshot) -> None:
        if self._main:
            self._main = snapshot
        else:
            self._composer.controls.show_snapshot(snapshot, morph=True)
            self._composer.fit_controls()
        self.changed.emit()

    def _save(self, snapshot: Snapshot, model_chosen: bool) -> None:
        self._composer.fit_controls()
        if self._main is None:
            self._chose_here = True
            scope = Scope.of(self._conversation.current)
            self._client.run(ENGINE.scopes.change, scope, snapshot, model_chosen=model_chosen)
            self.changed.emit()

    async def _read_again(self, *, whole: bool = False) -> None:
        """After a pull, or else only its model, because the installed ones have changed."""
        thread, before = self._conversation.current, self.snapshot
        stored = await self._client.call(ENGINE.scopes.read, Scope.of(thread))
        if (thread.id, before) == (self._conversation.current.id, self.snapshot):
            self._show(stored if whole else replace(before, model=stored.model))

    def _hear(self, event: Event) -> None:
        match event:
            case SnapshotsPulled(scopes) if not self._chose_here:
                scope = Scope.of(self._conversation.current)
                if {scope.key, scope.area} & scopes:
                    self._tasks.start(self._read_again(whole=True))
            case SettingsChanged(settings) if settings.can_search != self._could_search:
                self._could_search = settings.can_search
                if settings.can_search and self._wants_search:
                    self._composer.controls.choose(search=True)
                else:
                    self._show(replace(self.snapshot, search=False))
            case ModelsChanged() | SettingsChanged():
                self._tasks.start(self._read_again())

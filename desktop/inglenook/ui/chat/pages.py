"""Chooses what fills a chat: its messages, a welcome, or the first run's page."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from inglenook.chats.updates import ChangedElsewhere, PersonasChanged
from inglenook.common.errors import Problem
from inglenook.common.events import Event
from inglenook.gateway.status import GatewayStatus, ModelsChanged
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.chat.conversation import Conversation
from inglenook.ui.chat.drafts import Drafts
from inglenook.ui.chat.widgets.pane import ChatPane
from inglenook.ui.chat.widgets.welcome import Welcome, needs_setting_up

if TYPE_CHECKING:
    from inglenook.ui.chat.widgets.first_run import FirstRun


class Pages(QObject):
    def __init__(
        self,
        client: EngineClient,
        tasks: Tasks,
        conversation: Conversation,
        pane: ChatPane,
        drafts: Drafts,
        mend: Callable[[Problem], None],
        import_chats: Callable[[], None],
    ) -> None:
        super().__init__(pane)
        self._client = client
        self._tasks = tasks
        self._conversation = conversation
        self._pane = pane
        self._drafts = drafts
        self._mend = mend
        self._import_chats = import_chats
        self.welcome: Welcome | None = None
        self.first_run: FirstRun | None = None
        client.announced.connect(self._hear)
        client.downloads.changed.connect(self._refresh_if_open)

    def refresh(self) -> None:
        thread, pages = self._conversation.current, self._pane.pages
        items = self._conversation.items
        is_empty = not (self._conversation.last or any(item.entry.siblings[1:] for item in items))
        if not is_empty or thread.quick or (items and items[0].message.parent_id):
            pages.setCurrentWidget(self._pane.transcript)
        elif needs_setting_up(self._client):
            self._show_first_run()
        else:
            if self.welcome is None:
                self.welcome = Welcome(self._client, self._mend, self._import_chats)
                pages.addWidget(self.welcome)
            self.welcome.refresh(temporary=thread.temporary)
            pages.setCurrentWidget(self.welcome)
            self._tasks.start(self._offer_import(self.welcome))

    def close(self) -> None:
        self._client.announced.disconnect(self._hear)
        self._client.downloads.changed.disconnect(self._refresh_if_open)

    async def _offer_import(self, welcome: Welcome) -> None:
        welcome.bring.setVisible(not await self._client.call(ENGINE.threads.any_stored))

    def _show_first_run(self) -> None:
        from inglenook.ui.chat.widgets.first_run import FirstRun

        pages = self._pane.pages
        if self.first_run is None:
            self.first_run = FirstRun(self._client, self._import_chats)
            pages.addWidget(self.first_run)
        if pages.currentWidget() is not self.first_run or self._client.downloads.job is None:
            self._tasks.start(self.first_run.measure_disk())
        self.first_run.refresh()
        pages.setCurrentWidget(self.first_run)

    def _refresh_if_open(self) -> None:
        if self._drafts.loaded:
            self.refresh()

    def _hear(self, event: Event) -> None:
        if isinstance(event, ModelsChanged | PersonasChanged | GatewayStatus | ChangedElsewhere):
            self._refresh_if_open()

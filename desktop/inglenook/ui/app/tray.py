"""The icon in the system's tray: the model's state, and the ways back in."""

import asyncio
import sys

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QSystemTrayIcon

from inglenook.common.events import Event
from inglenook.common.translation import tr
from inglenook.gateway.status import GatewayStatus, State
from inglenook.store.settings import SettingsChanged
from inglenook.system import autostart
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.look.icons import app_icon
from inglenook.ui.sidebar.status import status_text
from inglenook.ui.widgets.menus import add_item
from inglenook.ui.widgets.text import as_menu_text


class Tray(QSystemTrayIcon):
    window_wanted = Signal()
    quick_wanted = Signal()
    screenshot_wanted = Signal()
    quit_wanted = Signal()

    def __init__(self, client: EngineClient) -> None:
        super().__init__(app_icon())
        self._client = client
        self.menu = menu = QMenu()
        self._state = add_item(menu, "")
        self._unload = add_item(menu, tr("Unload the model"), client.unload)
        menu.addSeparator()
        add_item(menu, tr("Quick ask"), self.quick_wanted.emit)
        add_item(menu, tr("Ask about the screen"), self.screenshot_wanted.emit)
        add_item(menu, tr("Open Inglenook"), self.window_wanted.emit)
        menu.addSeparator()
        self._login = add_item(menu, tr("Start at login"), self._turn_login, checked=False)
        add_item(menu, tr("Quit"), self.quit_wanted.emit)
        self.setContextMenu(menu)
        menu.aboutToShow.connect(lambda: client.tasks.start(self._show_login()))
        self.activated.connect(self._clicked)
        self.messageClicked.connect(self.window_wanted)
        client.announced.connect(self._hear)
        self._hear(client.status)
        self.setVisible(client.settings.tray_icon)

    @property
    def holds_app(self) -> bool:
        """Whether there is a way back in when no window is open."""
        return self.isVisible() and self.isSystemTrayAvailable()

    def _clicked(self, how: QSystemTrayIcon.ActivationReason) -> None:
        # On a Mac, a click opens the menu.
        if how is QSystemTrayIcon.ActivationReason.Trigger and sys.platform != "darwin":
            self.window_wanted.emit()

    def _turn_login(self) -> None:
        self._client.tasks.start(asyncio.to_thread(autostart.turn, self._login.isChecked()))

    async def _show_login(self) -> None:
        self._login.setChecked(await asyncio.to_thread(autostart.is_on))

    def _hear(self, event: Event) -> None:
        if isinstance(event, GatewayStatus):
            self._state.setText(as_menu_text(status_text(event)))
            self._unload.setEnabled(event.state is State.READY)
            self.setToolTip(f"Inglenook: {status_text(event)}")
        elif isinstance(event, SettingsChanged):
            self.setVisible(event.settings.tray_icon)

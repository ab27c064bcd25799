"""The open windows. The app ends with the last of them, unless the tray holds it."""

import asyncio
import os
from functools import partial
from html import escape
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt

from inglenook.common.errors import Problem
from inglenook.common.events import Event
from inglenook.gateway.status import EmbedderWanted, MemoryAdvice
from inglenook.store.records import Thread
from inglenook.store.settings import SettingsChanged
from inglenook.ui.app.actions import ACTIONS
from inglenook.ui.app.frame import Frame
from inglenook.ui.app.instance import ACTIVATION_TOKEN, LaunchRequest
from inglenook.ui.app.main_window import MainWindow
from inglenook.ui.app.quick_opener import QuickOpener
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.look.theme import Theme

if TYPE_CHECKING:
    from inglenook.ui.app.tray import Tray

TRAY_PATIENCE_SECONDS = 10  # at login, the desktop's panel may come up after us
_DRAWING_SECONDS = 0.05  # left to the first chat, before anything else is begun


class Windows(QObject):
    def __init__(self, client: EngineClient, theme: Theme) -> None:
        super().__init__()
        self.client = client
        self.open: list[MainWindow] = []  # the one last used comes last
        self.all_closed = asyncio.Event()
        self._theme = theme
        self.tray: Tray | None = None
        self.first_chat_shown = asyncio.Event()  # or there will be none
        self.quick = QuickOpener(
            self,
            client,
            lambda token: self.take_request(LaunchRequest(quick=True, activation_token=token)),
        )
        self.quick.kept.connect(lambda thread: self.raise_window().open(thread))
        self.quick.left.connect(self._end_if_unused)
        self._quitting = False
        self._closing: list[asyncio.Future[None]] = []
        client.announced.connect(self._hear)
        client.troubled.connect(self._complain)
        client.restored.connect(self._show_restored)

    def start(self, request: LaunchRequest, frame: Frame | None) -> None:
        """`frame` is on show already, if the request is for a window."""
        self.client.start()
        if frame:
            window = self._fill(frame, Thread() if request.files else None)
            window.chat.attaching.attach(request.files)
            frame.replay()
            if frame.entered is not None:
                window.chat.submit(frame.entered)
            self.client.tasks.start(self._connect_after(window.chat.opening))
            return
        self.client.tasks.start(self._connect_after(None))
        if request.quick:
            self.take_request(request)
        else:
            self.client.tasks.start(self._wait_for_tray())

    def show_thread(self, thread: Thread) -> None:
        self._fill(frame := Frame(self.client.home), thread)
        frame.replay()
        frame.show()

    def take_request(self, request: LaunchRequest) -> None:
        if self._quitting or (request.background and not request.files):
            return
        if request.activation_token:
            os.putenv(ACTIVATION_TOKEN, request.activation_token)  # Qt uses it once, and unsets it
        if request.quit:
            self.quit()
            return
        if not request.capture:  # or it would stay behind the window, with no keyboard
            from inglenook.ui.screenshot.picker import cancel_picking

            cancel_picking()
        if request.quick:
            self.quick.ask_about_screen() if request.capture else self.quick.show()
            return
        window = self.raise_window()
        if request.files:
            if window.chat.conversation.items or not window.chat.drafts.loaded:
                window.open(Thread())
            window.chat.attaching.attach(request.files)

    def raise_window(self) -> MainWindow:
        if not self.open:
            self._fill(frame := Frame(self.client.home), None)
            frame.replay()
            frame.show_where_it_was()
        window, frame = self.open[-1], self.open[-1].frame
        frame.setWindowState(frame.windowState() & ~Qt.WindowState.WindowMinimized)
        frame.raise_()
        frame.activateWindow()
        window.chat.pane.setFocus()
        return window

    def reopen_from_dock(self, state: Qt.ApplicationState) -> None:
        is_asked = state is Qt.ApplicationState.ApplicationActive and self.tray is not None
        if is_asked and not (self.open or self.quick.is_in_use or self._quitting):
            self.raise_window()

    def quit(self) -> None:
        self._quitting = True
        for window in list(self.open):
            window.frame.close()
        self.first_chat_shown.set()
        self.all_closed.set()

    async def shut_down(self) -> None:
        self.quit()
        await self.quick.close()
        if self.tray:
            self.tray.hide()
            self.tray.deleteLater()
        await asyncio.gather(*self._closing)
        await self.client.close()

    async def _connect_after(self, shown: asyncio.Future[None] | None) -> None:
        if shown:
            await asyncio.wait([shown])
            await asyncio.sleep(_DRAWING_SECONDS)
        from inglenook.ui.app.tray import Tray

        self.first_chat_shown.set()
        self.client.typesetter.colours_code = True
        for window in self.open:
            window.chat.tasks.start(window.chat.conversation.typeset_again())
            if window.frame.fault:
                window.chat.complain(Problem(window.frame.fault))
        self.tray = Tray(self.client)
        self.tray.window_wanted.connect(self.raise_window)
        self.tray.quick_wanted.connect(self.quick.show)
        self.tray.screenshot_wanted.connect(self.quick.ask_about_screen)
        self.tray.quit_wanted.connect(self.quit)
        self.quick.shortcut.use(self.client.settings.quick_shortcut)
        await self.client.connect_engine()

    async def _wait_for_tray(self) -> None:
        """With no tray to start in, a window shows that Inglenook is running."""
        for _ in range(TRAY_PATIENCE_SECONDS * 4):
            await asyncio.sleep(0.25)
            if self.open or (self.tray and self.tray.holds_app):
                return
            if not self.client.settings.tray_icon:
                break
        self.raise_window()

    def _fill(self, frame: Frame, thread: Thread | None) -> MainWindow:
        """No thread is wherever the user left off."""
        window = MainWindow(frame, self.client, ACTIONS)
        window.chat.open(thread)
        window.sidebar.reload()
        window.window_wanted.connect(self.show_thread)
        window.quit_wanted.connect(self.quit)
        window.quick_wanted.connect(self.quick.show)
        frame.activated.connect(partial(self._activated, window))
        window.closed.connect(partial(self._closed, window))
        self.open.append(window)
        return window

    def _activated(self, window: MainWindow) -> None:
        if window in self.open:
            self.open.remove(window)
            self.open.append(window)
        if self.first_chat_shown.is_set():
            window.sidebar.reload()  # the day may have changed
            window.chat.tasks.start(window.chat.drafts.catch_up())
            self.client.tasks.start(self.client.refresh())

    def _closed(self, window: MainWindow) -> None:
        if window not in self.open:
            return
        self.open.remove(window)
        self._closing = [task for task in self._closing if not task.done()]
        self._closing.append(asyncio.ensure_future(self._dispose(window)))
        self._end_if_unused()

    def _end_if_unused(self) -> None:
        if not (self.open or self.quick.is_in_use or (self.tray and self.tray.holds_app)):
            self.quit()

    def _show_restored(self) -> None:
        if self.quick.bar:
            self.quick.bar.begin_afresh()
        for window in self.open:
            window.chat.open(None)
            window.sidebar.reload()

    @staticmethod
    async def _dispose(window: MainWindow) -> None:
        """Once its draft is saved, and any file that it was reading is in that draft."""
        await window.chat.tasks.finish()
        window.chat.drafts.save()
        await window.chat.tasks.finish()
        # An event that comes before it has gone can still start one.
        window.frame.destroyed.connect(window.chat.tasks.cancel)
        window.frame.deleteLater()

    def _complain(self, problem: Problem) -> None:
        if self.open:
            self.open[-1].chat.complain(problem)
        elif self.tray and not self._quitting:
            self.tray.showMessage("Inglenook", escape(problem.text, quote=False))

    def _hear(self, event: Event) -> None:
        if isinstance(event, SettingsChanged):
            self._theme.follow(event.settings)
            if self.tray and not self._quitting:
                self.quick.shortcut.use(event.settings.quick_shortcut)
        elif isinstance(event, EmbedderWanted) and self.open:
            self.open[-1].chat.offer_embedder()
        elif isinstance(event, MemoryAdvice):
            if self.quick.bar and self.quick.bar.isVisible():
                self.quick.bar.chat.advise(event)
            elif self.open:
                self.open[-1].chat.advise(event)

"""The open windows. The app ends with the last of them."""

import asyncio
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Qt

from inglenook.errors import Problem
from inglenook.events import Event
from inglenook.store.records import Thread
from inglenook.store.settings import SettingsChanged
from inglenook.ui.session import Session
from inglenook.ui.theme import Theme
from inglenook.ui.window import MainWindow


class Windows(QObject):
    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__()
        self.session = session
        self.open: list[MainWindow] = []  # the one last used comes last
        self.all_closed = asyncio.Event()
        self._theme = theme
        self._started = False
        self._closing: list[asyncio.Future[None]] = []
        self._placement = QSettings(
            str(session.home.root / "window.ini"), QSettings.Format.IniFormat
        )
        session.announced.connect(self._hear)
        session.troubled.connect(self._complain)

    def show_first(self) -> MainWindow:
        """Before the engine is running: it takes typing at once, and fills in afterwards."""
        window = self._new_window()
        if geometry := self._placement.value("geometry"):
            window.restoreGeometry(geometry)
        window.show()
        return window

    def start(self, files: Sequence[Path] = ()) -> None:
        window = self.open[0]
        self.session.start()
        opening = window.chat.open(Thread() if files else None)
        window.chat.attach(files)
        window.sidebar.reload()
        self.session.tasks.start(self._connect_after(opening))

    def show_thread(self, thread: Thread) -> MainWindow:
        window = self._new_window()
        window.chat.open(thread)
        window.sidebar.reload()
        window.show()
        return window

    def summon(self, files: Sequence[Path]) -> None:
        if not self.open:
            return
        window = self.open[-1]
        if files:
            if window.chat.conversation.items:
                window.open(Thread())
            window.chat.attach(files)
        window.setWindowState(window.windowState() & ~Qt.WindowState.WindowMinimized)
        window.raise_()
        window.activateWindow()
        window.chat.pane.setFocus()

    def close_all(self) -> None:
        for window in list(self.open):
            window.close()

    async def shut_down(self) -> None:
        self.close_all()
        await asyncio.gather(*self._closing)
        await self.session.close()

    async def _connect_after(self, opening: asyncio.Future[None]) -> None:
        await asyncio.wait([opening])
        self._started = True
        await self.session.connect_engine()

    def _new_window(self) -> MainWindow:
        window = MainWindow(self.session)
        window.window_wanted.connect(self.show_thread)
        window.quit_wanted.connect(self.close_all)
        window.activated.connect(partial(self._activated, window))
        window.closed.connect(partial(self._closed, window))
        self.open.append(window)
        return window

    def _activated(self, window: MainWindow) -> None:
        if window in self.open:
            self.open.remove(window)
            self.open.append(window)
        if self._started:
            window.sidebar.reload()  # the day may have changed
            window.chat.tasks.start(window.chat.drafts.catch_up())
            self.session.tasks.start(self.session.refresh())

    def _closed(self, window: MainWindow) -> None:
        if window not in self.open:
            return
        self.open.remove(window)
        self._placement.setValue("geometry", window.saveGeometry())
        self._closing = [task for task in self._closing if not task.done()]
        self._closing.append(asyncio.ensure_future(self._dispose(window)))
        if not self.open:
            self.session.cancel_download()
            self.all_closed.set()

    @staticmethod
    async def _dispose(window: MainWindow) -> None:
        """Once its draft is saved, and any file that it was reading is in that draft."""
        await window.chat.tasks.finish()
        window.chat.drafts.save()
        await window.chat.tasks.finish()
        window.deleteLater()

    def _complain(self, problem: Problem) -> None:
        if self.open:
            self.open[-1].chat.complain(problem)

    def _hear(self, event: Event) -> None:
        if isinstance(event, SettingsChanged):
            self._theme.choose(event.settings.theme)

"""The ways to the quick bar: by itself, with a screenshot, or by the system-wide shortcut."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication

from inglenook.common.errors import InglenookError, Problem
from inglenook.ui.app.system_shortcut import SystemShortcut
from inglenook.ui.bridge.engine_client import EngineClient

if TYPE_CHECKING:
    from inglenook.ui.app.quick_bar import QuickBar


class QuickOpener(QObject):
    kept = Signal(object)  # the Thread that the bar's chat has become
    left = Signal()  # the bar has closed, or a screenshot was cancelled

    def __init__(
        self, parent: QObject, client: EngineClient, on_shortcut: Callable[[str], object]
    ) -> None:
        super().__init__(parent)
        self._client = client
        self._capturing: asyncio.Future[None] | None = None
        self.bar: QuickBar | None = None
        self.shortcut = SystemShortcut(on_shortcut, self._complain_of_shortcut)

    @property
    def is_in_use(self) -> bool:
        return bool(self._capturing or (self.bar and self.bar.isVisible()))

    def show(self) -> None:
        self._made_bar().bring_up()

    def ask_about_screen(self) -> None:
        if not self._capturing:
            self._capturing = self._client.tasks.start(self._capture(self._made_bar()))

    async def close(self) -> None:
        if self._capturing:
            self._capturing.cancel()
        await self.shortcut.close()
        if self.bar:
            self.bar.close()
            self.bar.chat.close()
            self.bar.chat.tasks.cancel()
            self.bar.deleteLater()

    def _made_bar(self) -> "QuickBar":
        from inglenook.ui.app.quick_bar import QuickBar

        if self.bar is None:
            self.bar = QuickBar(self._client)
            self.bar.kept.connect(self.kept)
            self.bar.closed.connect(self.left)
        return self.bar

    async def _capture(self, bar: "QuickBar") -> None:
        """If it is cancelled, the bar does not appear."""
        from inglenook.ui.screenshot.capture import capture

        try:
            if picture := await capture(bar):
                bar.bring_up()
                bar.chat.attaching.attach([picture])
        except InglenookError as error:
            bar.bring_up()
            bar.chat.complain(error.problem)
        finally:
            self._capturing = None
            self.left.emit()

    def _complain_of_shortcut(self, problem: Problem) -> None:
        """In Settings, if that is where it was just chosen."""
        from inglenook.ui.settings.dialog import SettingsDialog

        if isinstance(dialog := QApplication.activeModalWidget(), SettingsDialog):
            dialog.tasks.on_problem(Problem(problem.text))
        else:
            self._client.troubled.emit(problem)

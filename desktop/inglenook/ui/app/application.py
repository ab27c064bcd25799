"""Qt's application object, as Inglenook sets it up."""

import sys
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QLibraryInfo, QLocale, QTimer, QTranslator, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from inglenook.common.catalogues import ENGLISH, current
from inglenook.system.linux_libraries import app_id
from inglenook.ui.app.instance import LaunchRequest


class Application(QApplication):
    """macOS hands over files, and asks for an end, through events."""

    quit_wanted = Signal()

    def __init__(self) -> None:
        self.is_quit_wanted = False  # for one who was not yet listening
        self._waiting: list[LaunchRequest] = []
        self._take: Callable[[LaunchRequest], None] = self._waiting.append
        super().__init__(["inglenook"])
        prepare(self)

    def hand_files_to(self, take: Callable[[LaunchRequest], None]) -> None:
        self._take = take
        for request in self._waiting:
            take(request)

    def quit_soon(self) -> None:
        """For a signal's handler, which Python may run in the middle of a paint."""
        QTimer.singleShot(0, self, self._want_to_quit)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self._take(LaunchRequest((Path(event.file()),)))
        elif event.type() is QEvent.Type.Quit:
            self._want_to_quit()
        else:
            return super().event(event)
        return True

    def _want_to_quit(self) -> None:
        self.is_quit_wanted = True
        self.quit_wanted.emit()


def prepare(app: QApplication) -> None:
    app.setApplicationName("Inglenook")
    app.setDesktopFileName(app_id())
    app.setStyle("Fusion")
    _translate_qt(app)
    app.setQuitOnLastWindowClosed(False)  # the engine closes first
    # Each call into Qt gives up the interpreter's lock, and waits this long to get it back.
    sys.setswitchinterval(0.0005)


def _translate_qt(app: QApplication) -> None:
    """Its own dialogs, menus, names of keys, and numbers."""
    language = current()
    if language.name != ENGLISH or QLocale().language() is not QLocale.Language.English:
        QLocale.setDefault(QLocale(language.locale))
    folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    if language.name != ENGLISH and (own := QTranslator(app)).load(
        f"qtbase_{language.name}", folder
    ):
        app.installTranslator(own)

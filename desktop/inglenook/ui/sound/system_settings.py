"""The way to a voice, or to the microphone, where only the system can give it."""

import sys

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QGuiApplication

from inglenook.common.errors import Remedy
from inglenook.system.linux_libraries import voices_command

_MAC = "x-apple.systempreferences:com.apple.preference."
_PAGES = {
    ("win32", Remedy.GET_VOICE): "ms-settings:speech",
    ("win32", Remedy.ALLOW_MICROPHONE): "ms-settings:privacy-microphone",
    ("darwin", Remedy.GET_VOICE): f"{_MAC}universalaccess?SpokenContent",
    ("darwin", Remedy.ALLOW_MICROPHONE): f"{_MAC}security?Privacy_Microphone",
}


def mend_sound(remedy: Remedy) -> None:
    if page := _PAGES.get((sys.platform, remedy)):
        QDesktopServices.openUrl(QUrl(page))
    else:
        QGuiApplication.clipboard().setText(voices_command())

"""A line of plain words with the button that mends the matter."""

import sys
from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame

from inglenook.common.errors import Problem, Remedy
from inglenook.common.translation import tr
from inglenook.ui.widgets.access import announce
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.layout import row
from inglenook.ui.widgets.text import Label


def remedy_label(problem: Problem) -> str:
    return {
        Remedy.RETRY: tr("Retry"),
        Remedy.WAIT: tr("Retry"),
        Remedy.GET_OLLAMA: tr("Install Ollama"),
        Remedy.UPDATE_OLLAMA: tr("Update Ollama"),
        Remedy.GET_MODEL: tr("Get {model}", model=problem.model),
        Remedy.GET_WHISPER: tr("Download it"),
        Remedy.SETTINGS: tr("Open Settings"),
        Remedy.SYNC_SETTINGS: tr("Open Settings"),
        Remedy.GET_VOICE: tr("Copy the command")
        if sys.platform == "linux"
        else tr("Open system settings"),
        Remedy.ALLOW_MICROPHONE: tr("Open system settings"),
        Remedy.UNLOCK: tr("Unlock…"),
        Remedy.PERSONAS: tr("Edit personas"),
        Remedy.RECOVER: tr("Recover…"),
        Remedy.START: tr("Start"),
        Remedy.GO_ON: tr("Go on"),
        Remedy.CONTINUE: tr("Continue"),
        Remedy.SPLIT: tr("Send the first part"),
    }.get(problem.remedy, "")


class Notice(QFrame):
    dismissed = Signal()

    def __init__(self, *, closable: bool = True) -> None:
        super().__init__()
        self.setObjectName("notice")
        self.label = Label(wrap=True)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.button = Button(on_click=self._act, look=Look.OUTLINED)
        self._action: Callable[[], object] | None = None
        self._closable = closable
        self._expiry = QTimer(self, singleShot=True)
        self._expiry.timeout.connect(self.hide)
        self._box = box = row(self.label, self.button, spacing=8, margins=(16, 8, 8, 8))
        box.setStretch(0, 1)
        if closable:
            box.addWidget(Button(icon="close", tip=tr("Dismiss"), on_click=self._dismiss))
        self.setLayout(box)
        self.setMinimumHeight(44)
        self.hide()

    def add_button(self, label: str, action: Callable[[], object]) -> None:
        self._box.addWidget(Button(label, on_click=action))

    def say(
        self,
        text: str,
        button: str = "",
        action: Callable[[], object] | None = None,
        seconds: float = 0,
        *,
        calm: bool = False,
    ) -> None:
        """`calm` is for news that is no trouble."""
        if calm != bool(self.property("calm")):
            self.setProperty("calm", calm)
            self.style().polish(self)
        if self._closable:  # the others are part of a message, and are read with it
            announce(self, text)
        self.label.setText(text)
        self._action = action
        self.button.set_label(button)
        self.button.setVisible(bool(button and action))
        self._expiry.stop()
        if seconds:
            self._expiry.start(round(seconds * 1000))
        self.show()

    def _dismiss(self) -> None:
        self.hide()
        self.dismissed.emit()

    def _act(self) -> None:
        if self._closable:
            self.hide()
        if self._action:
            self._action()
        if self._closable and self.isHidden():
            self.dismissed.emit()

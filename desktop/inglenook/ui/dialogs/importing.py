"""Where each program's chats are to be had."""

import asyncio
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from inglenook.common.translation import tr
from inglenook.gateway.server import ollama_app
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.card import Card
from inglenook.ui.widgets.dialog import MARGINS, WorkingDialog
from inglenook.ui.widgets.files import pick
from inglenook.ui.widgets.layout import column, row
from inglenook.ui.widgets.text import Label

_ABOUT = tr("Edited versions and pictures come along, and importing again adds only what is new.")
_SOURCES = {
    "ChatGPT": tr("Settings, Data controls, Export data. Choose the ZIP that it sends you."),
    "Claude": tr("Settings, Privacy, Export data. Choose all the files that you get."),
    "Open WebUI": tr("Export your chats from its Settings. Choose the JSON file."),
    tr("The Ollama app"): tr("Choose its file db.sqlite, which is only read."),
}


class ImportDialog(WorkingDialog):
    def __init__(self, parent: QWidget, take: Callable[[Sequence[Path]], None]) -> None:
        super().__init__(parent, tr("Import chats"), 600, 440)
        self._take = take
        self.cards = [
            Card(name, how, Button(tr("Choose…"), on_click=self._pick, look=Look.OUTLINED))
            for name, how in _SOURCES.items()
        ]
        hint = Label(tr("You can also drop the file on the window."), tone="secondary")
        foot = row(hint, None, Button(tr("Cancel"), on_click=self.reject, look=Look.OUTLINED))
        about = Label(_ABOUT, tone="secondary", wrap=True)
        self.setLayout(column(about, 4, *self.cards, None, foot, spacing=8, margins=MARGINS))
        self.setFocus()
        self.tasks.start(self._look_for_ollama())

    async def _look_for_ollama(self) -> None:
        if found := await asyncio.to_thread(ollama_app.database):
            card = self.cards[-1]
            card.detail.setText(tr("Its chats are on this computer. They are only read."))
            card.buttons[0].set_label(tr("Import"))
            card.buttons[0].clicked.disconnect()
            card.buttons[0].clicked.connect(lambda: self._import([found]))

    def _pick(self) -> None:
        pick(self, tr("Import chats"), self._import, tr("Exports (*.zip *.json *.sqlite)"))

    def _import(self, paths: Sequence[Path]) -> None:
        self._take(paths)
        self.accept()

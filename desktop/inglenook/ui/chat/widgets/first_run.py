"""The page that takes someone from nothing to a model."""

import sys
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from inglenook.common.progress import file_size
from inglenook.common.translation import tr
from inglenook.gateway.models.catalogue import FIRST_CHOICES
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.chat.widgets.welcome import BRING_CHATS
from inglenook.ui.look import theme
from inglenook.ui.look.icons import app_icon
from inglenook.ui.models import downloads
from inglenook.ui.models.offers import ModelOffers, room_text
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.card import Card
from inglenook.ui.widgets.layout import Item, column, row, scrolling
from inglenook.ui.widgets.text import Label

# With the libraries for graphics cards, which a Mac does not need.
_OLLAMA_BYTES = 200_000_000 if sys.platform == "darwin" else 2_000_000_000


class FirstRun(QWidget):
    def __init__(self, client: EngineClient, import_chats: Callable[[], None]) -> None:
        super().__init__()
        self._client = client
        self._free: int | None = None
        get = downloads.Downloads(client)
        mark = QLabel()
        mark.setPixmap(app_icon().pixmap(40, 40))
        heading = Label(tr("Welcome to Inglenook"), 22, bold=True, wrap=True)
        about = tr("Choose a model to talk to. It downloads once, and then works offline.")
        body = Label(about, theme.BODY, "secondary", wrap=True)
        self.ollama = Card(
            "Ollama", "", Button(tr("Install"), on_click=get.ollama, look=Look.OUTLINED)
        )
        self.offers = ModelOffers(client, FIRST_CHOICES)
        choose = Button(tr("Choose…"), on_click=lambda: get.pick_files(self), look=Look.OUTLINED)
        self.own = Card(
            tr("A model of your own"), tr("Choose a GGUF file, or drop it here."), choose
        )
        self.room = Label(size=theme.SMALL, tone="secondary", wrap=True)
        for label in (mark, heading, body, self.room):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.bring = Button(BRING_CHATS, on_click=import_chats, look=Look.ACCENT)
        words = QWidget()
        words.setMaximumWidth(560)
        cards: list[Item] = [self.ollama, 4, *self.offers.cards.values(), self.own]
        words.setLayout(
            column(
                None,
                mark,
                heading,
                body,
                6,
                *cards,
                self.room,
                row(None, self.bring, None),
                None,
                spacing=6,
            )
        )
        middle = row(None, words, None, margins=(20, 0, 20, 8))
        middle.setStretchFactor(words, 100)
        self.setLayout(column(scrolling(middle)))
        client.downloads.changed.connect(self.refresh)

    async def measure_disk(self) -> None:
        self._free = await self._client.call(ENGINE.installer.free_for_models)
        self.refresh()

    def refresh(self) -> None:
        client, free = self._client, self._free
        missing = client.status.problem is not None
        self.ollama.badge.setText("" if missing else tr("Ready"))
        self.ollama.detail.setText(
            tr(
                "Runs the models. Comes with the one you choose. Up to {size}.",
                size=file_size(_OLLAMA_BYTES),
            )
            if missing
            else tr("It runs the models. Inglenook looks after it.")
        )
        self.ollama.buttons[0].setVisible(missing)
        self.ollama.buttons[0].setEnabled(client.downloads.job is None)
        self.offers.refresh(free, _OLLAMA_BYTES * missing)
        self.room.setText(room_text(client.machine, free))

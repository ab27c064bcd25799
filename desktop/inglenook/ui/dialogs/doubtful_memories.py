"""Offers for removal the memories that seem to be requests, and no facts."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from inglenook.common.translation import tr
from inglenook.store.records import Memory
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.look import theme
from inglenook.ui.widgets.buttons import Button, Look, Switch
from inglenook.ui.widgets.dialog import MARGINS, WorkingDialog
from inglenook.ui.widgets.layout import column, row, scrolling
from inglenook.ui.widgets.text import Label

_ABOUT = tr(
    "These were remembered, but look like requests or codes rather than facts "
    "about you. Switch on any that you want to keep."
)
_SHOWN = 200


class DoubtfulMemories(WorkingDialog):
    def __init__(self, parent: QWidget, client: EngineClient) -> None:
        super().__init__(parent, tr("Check Memory"), 560, 480)
        self._client = client
        self.switches: dict[Memory, Switch] = {}
        self._list = column(None, spacing=10, margins=(0, 4, 4, 0))
        self.remove = Button(tr("Remove those not kept"), on_click=self._settle, look=Look.FILLED)
        foot = row(None, Button(tr("Later"), on_click=self.reject), self.remove, spacing=8)
        about = Label(_ABOUT, theme.CONTROL, "secondary", wrap=True)
        box = column(about, scrolling(self._list), self.notice, foot, spacing=12, margins=MARGINS)
        self.setLayout(box)
        self.tasks.start(self._load())

    async def _load(self) -> None:
        for memory in (await self._client.call(ENGINE.memory_review.doubtful))[:_SHOWN]:
            self.switches[memory] = switch = Switch(tr("Keep"))
            switch.set_subject(memory.text)
            line = row(Label(memory.text, wrap=True), spacing=16)
            line.setStretch(0, 1)
            line.addWidget(Label(tr("Keep"), theme.CONTROL, "secondary"))
            line.addWidget(switch, alignment=Qt.AlignmentFlag.AlignVCenter)
            self._list.insertLayout(self._list.count() - 1, line)

    def _settle(self) -> None:
        kept = [memory for memory, switch in self.switches.items() if switch.isChecked()]
        unwanted = [memory for memory in self.switches if memory not in kept]
        self.tasks.start(self._client.call(ENGINE.memory_review.settle, kept, unwanted))
        self.accept()

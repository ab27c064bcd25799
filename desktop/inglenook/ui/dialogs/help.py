"""The guide, which needs no network."""

import asyncio

from PySide6.QtWidgets import QWidget

from inglenook.common.guide import translated_guide
from inglenook.common.translation import tr
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.side_pane.text import FormattedView
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.dialog import MARGINS, WorkingDialog
from inglenook.ui.widgets.layout import column, row


class HelpDialog(WorkingDialog):
    def __init__(self, parent: QWidget, client: EngineClient) -> None:
        super().__init__(parent, tr("Help"), 780, 680)
        close = Button(tr("Close"), on_click=self.reject, look=Look.OUTLINED)
        self._box = column(self.notice, row(None, close), spacing=10, margins=MARGINS)
        self.setLayout(self._box)
        self.tasks.start(self._show_guide(client))

    async def _show_guide(self, client: EngineClient) -> None:
        text = await asyncio.to_thread(translated_guide)
        self.guide = FormattedView(text, self.tasks, client.typesetter)
        self._box.insertWidget(0, self.guide, 1)
        self.guide.show_span(range(0))
        self.guide.setFocus()

"""The guide, which needs no network."""

import asyncio
import re

from PySide6.QtWidgets import QWidget

from inglenook.common.paths import GUIDE
from inglenook.common.translation import tr
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.side_pane.text import FormattedView
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.dialog import MARGINS, WorkingDialog
from inglenook.ui.widgets.layout import column, row

_PICTURE, _LINK_IN_THE_MANUAL = r"!\[.*?\]\(.*?\)", r"\[([^\]]*)\]\((?!http)[^)]*\)"
_WRAPPED = r"(?<=\S)\n *(?=[^\s|#`-]|`[^`])"  # an answer keeps its line breaks, and a page does not


class HelpDialog(WorkingDialog):
    def __init__(self, parent: QWidget, client: EngineClient) -> None:
        super().__init__(parent, tr("Help"), 780, 680)
        close = Button(tr("Close"), on_click=self.reject, look=Look.OUTLINED)
        self._box = column(self.notice, row(None, close), spacing=10, margins=MARGINS)
        self.setLayout(self._box)
        self.tasks.start(self._show_guide(client))

    async def _show_guide(self, client: EngineClient) -> None:
        text = re.sub(_PICTURE, "", await asyncio.to_thread(GUIDE.read_text, "utf-8"))
        text = re.sub(_WRAPPED, " ", re.sub(_LINK_IN_THE_MANUAL, r"\1", text))
        self.guide = FormattedView(text, self.tasks, client.typesetter)
        self._box.insertWidget(0, self.guide, 1)
        self.guide.show_span(range(0))
        self.guide.setFocus()

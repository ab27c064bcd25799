"""Reading and correcting a thread's summary."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from inglenook.common.translation import tr
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.dialog import MARGINS, Dialog, text_box
from inglenook.ui.widgets.layout import column, row
from inglenook.ui.widgets.text import Label

_ABOUT = tr(
    "The model reads this in place of the earlier messages, which all stay in "
    "the chat. Correct what is wrong, and add what it must not forget."
)


class SummaryDialog(Dialog):
    def __init__(self, parent: QWidget, summary: str, save: Callable[[str], None]) -> None:
        super().__init__(parent, tr("Summary"), 600, 440)
        self.text = text_box(tr("Summary"), summary)
        self.save = Button(tr("Save"), on_click=self.accept, look=Look.FILLED)
        cancel = Button(tr("Cancel"), on_click=self.reject, look=Look.OUTLINED)
        about, buttons = Label(_ABOUT, tone="secondary", wrap=True), row(None, cancel, 4, self.save)
        self.setLayout(column(about, self.text, buttons, spacing=12, margins=MARGINS))
        self.accepted.connect(lambda: save(self.text.toPlainText()))

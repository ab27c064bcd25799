"""The bar that shows a question that is waiting for the answer to end."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame

from inglenook.common.phrases import Say
from inglenook.common.translation import tr
from inglenook.store.records import Draft
from inglenook.ui.look import theme
from inglenook.ui.widgets.access import announce
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.layout import row
from inglenook.ui.widgets.text import ElidedLabel, Label

Act = Callable[[], object]


class QueuedBar(QFrame):
    def __init__(self, send: Act, edit: Act, withdraw: Act) -> None:
        super().__init__()
        self.setObjectName("panel")
        self.state = Label(size=theme.SMALL, tone="secondary")
        self.words = ElidedLabel()
        self.send = Button(tr("Send"), on_click=send, look=Look.ACCENT)
        self.edit = Button(tr("Edit"), tip=tr("Take it back into the message box"), on_click=edit)
        self.withdraw = Button(icon="close", tip=tr("Do not send this"), on_click=withdraw)
        box = row(self.state, 4, self.words, self.send, self.edit, self.withdraw)
        box.setContentsMargins(16, 8, 8, 8)
        box.setStretchFactor(self.words, 1)
        self.setLayout(box)
        self.hide()

    def show_draft(self, draft: Draft, *, is_waiting: bool) -> None:
        files = f"({Say.FILES(count=len(draft.attachments))})" if draft.attachments else ""
        self.words.setText(" ".join([*draft.text[:500].split(), files]).strip())
        self.state.setText(tr("Next") if is_waiting else tr("Not sent"))
        self.send.setVisible(not is_waiting)
        if draft and self.isHidden():
            announce(self, f"{self.state.text()}: {self.words.text()}")
        self.setVisible(bool(draft))

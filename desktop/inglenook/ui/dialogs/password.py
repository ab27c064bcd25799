"""Asking for a locked file's password."""

import asyncio

from PySide6.QtWidgets import QLineEdit, QWidget

from inglenook.common.translation import tr
from inglenook.ui.look import theme
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.dialog import MARGINS, Dialog, line_edit
from inglenook.ui.widgets.layout import column, row
from inglenook.ui.widgets.text import Label

_ABOUT = tr(
    "The password is not kept. An unlocked copy stays on this computer only, "
    "until you delete the chat."
)


class PasswordDialog(Dialog):
    def __init__(self, parent: QWidget, reason: str) -> None:
        super().__init__(parent, tr("Password"), 440, 180)
        self.typed: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self.reason = Label(reason, theme.BODY, bold=True, wrap=True)
        self.field = line_edit(tr("Password"), tr("Type its password"))
        self.field.setEchoMode(QLineEdit.EchoMode.Password)
        self.field.returnPressed.connect(self.accept)
        unlock = Button(tr("Unlock"), on_click=self.accept, look=Look.FILLED)
        foot = row(None, Button(tr("Cancel"), on_click=self.reject), unlock, spacing=8)
        about = Label(_ABOUT, theme.SMALL, "secondary", wrap=True)
        self.setLayout(
            column(self.reason, self.field, about, None, foot, spacing=10, margins=MARGINS)
        )
        self.field.setFocus()

    def accept(self) -> None:
        self._answer(self.field.text())
        super().accept()

    def hideEvent(self, _event: object) -> None:
        if not self.isVisible():  # also when its window closes
            self._answer("")

    def _answer(self, password: str) -> None:
        if not self.typed.done():
            self.typed.set_result(password)


async def ask_password(parent: QWidget, reason: str) -> str:
    """Empty if the user gives none."""
    if not parent.isVisible():
        return ""
    dialog = PasswordDialog(parent, reason)
    dialog.open()
    return await dialog.typed

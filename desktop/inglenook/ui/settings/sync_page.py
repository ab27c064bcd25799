"""The page of Settings that sets sync up and shows how it is doing."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from inglenook.common.events import Event
from inglenook.common.local_forms import moment_in_words
from inglenook.common.translation import tr
from inglenook.sync.status import SyncStatus, is_unprotected
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.look import theme
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.dialog import Question, line_edit
from inglenook.ui.widgets.layout import column, row
from inglenook.ui.widgets.text import Label

_ABOUT = tr(
    "Keeps your chats the same on all your computers, through a server of your "
    "own. They are encrypted here with your passphrase. Use the same one "
    "everywhere: it cannot be recovered."
)
_UNPROTECTED = tr("Use an address that begins with https. With http, others can read your token.")


def state_text(status: SyncStatus) -> str:
    if not status.address:
        return tr("Sync is off.")
    if status.working:
        return tr("Syncing…")
    if status.needs_consent:
        return tr("Sync is paused. Allow this address, or connect again with an https address.")
    if status.trouble:
        outlook = (
            tr("Sync is paused until you try again.") if status.halted else tr("It will try again.")
        )
        return f"{status.trouble} {outlook}"
    moment = moment_in_words(status.synced_at or 0, "Hm")
    return tr("Synced at {moment}.", moment=moment) if status.synced_at else tr("Waiting to sync.")


class SyncPage(QWidget):
    def __init__(self, client: EngineClient, tasks: Tasks) -> None:
        super().__init__()
        self._client = client
        self._tasks = tasks
        self.address = line_edit(tr("Server address"), "https://sync.example.org")
        self.token = line_edit(tr("Token"), tr("From whoever runs the server"))
        self.passphrase = line_edit(tr("Passphrase"))
        self.address.setText(client.sync.address)
        self.warning = Label(_UNPROTECTED, theme.SMALL, "accent", wrap=True)
        self.state = Label(wrap=True)
        self.turn_on = Button(tr("Connect"), on_click=self._turn_on, look=Look.OUTLINED)
        self.allow = Button(tr("Allow this address…"), on_click=self._allow, look=Look.OUTLINED)
        self.sync_now = Button(tr("Sync now"), on_click=client.sync_now, look=Look.OUTLINED)
        self.turn_off = Button(
            tr("Turn off"), on_click=lambda: tasks.start(client.call(ENGINE.sync.disconnect))
        )
        form = column(Label(_ABOUT, theme.SMALL, "secondary", wrap=True), margins=(0, 4, 0, 0))
        for field in (self.address, self.token, self.passphrase):
            form.addSpacing(6)
            form.addWidget(Label(field.accessibleName(), theme.SMALL, "secondary"))
            form.addWidget(field)
            field.returnPressed.connect(self.turn_on.click)
        buttons = row(self.turn_on, self.allow, self.sync_now, self.turn_off, None, spacing=8)
        form.addLayout(column(self.warning, 8, buttons, 8, self.state, None))
        self.setLayout(form)
        for secret in (self.token, self.passphrase):
            secret.setEchoMode(QLineEdit.EchoMode.Password)
        self.address.textChanged.connect(self._flag_address)
        client.announced.connect(self._hear)
        self._flag_address()
        self._hear(client.sync)

    def _turn_on(self) -> None:
        if is_unprotected(address := self.address.text().strip()):
            self._ask_consent(address, lambda: self._tasks.start(self._connect(is_allowed=True)))
        else:
            self._tasks.start(self._connect(is_allowed=False))

    def _allow(self) -> None:
        address = self._client.sync.address
        self._ask_consent(
            address, partial(self._client.run, ENGINE.sync.allow_unprotected, address)
        )

    def _ask_consent(self, address: str, then: Callable[[], object]) -> None:
        title = tr("Allow an address that is not secure?")
        risk = tr(
            "{address} does not begin with https, so anyone on the network between here "
            "and there could copy your token. With it they could erase what is on the "
            "server, but not read your chats. Allow this only on a network that you "
            "trust.",
            address=address,
        )
        Question(self, title, risk, {tr("Allow"): then}).open()

    async def _connect(self, *, is_allowed: bool) -> None:
        typed = (self.address.text(), self.token.text(), self.passphrase.text())
        self.turn_on.setEnabled(False)
        try:
            await self._client.call(ENGINE.sync.connect, *typed, allow_unprotected=is_allowed)
        finally:
            self.turn_on.setEnabled(True)
        self.token.clear()
        self.passphrase.clear()

    def _flag_address(self) -> None:
        address, status = self.address.text().strip(), self._client.sync
        is_allowed = address == status.address and not status.needs_consent
        self.warning.setVisible(is_unprotected(address) and not is_allowed)

    def _hear(self, event: Event) -> None:
        if isinstance(event, SyncStatus):
            self.state.setText(state_text(event))
            self._flag_address()
            self.allow.setVisible(event.needs_consent)
            self.sync_now.setVisible(bool(event.address) and not event.needs_consent)
            self.turn_off.setVisible(bool(event.address))
            self.turn_on.set_label(tr("Connect again") if event.address else tr("Connect"))
            for secret in (self.token, self.passphrase):
                secret.setPlaceholderText(
                    tr("Type it only to connect again") if event.address else ""
                )

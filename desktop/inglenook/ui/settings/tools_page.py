"""The page of Settings that adds, tests and removes MCP servers."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from PySide6.QtWidgets import QWidget

from inglenook.common.errors import InglenookError
from inglenook.common.events import Event
from inglenook.common.translation import tr
from inglenook.tools.mcp.status import McpStatus
from inglenook.ui.bridge.engine_client import EngineClient
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.bridge.tasks import Tasks
from inglenook.ui.look import theme
from inglenook.ui.settings.server_card import ServerCard
from inglenook.ui.widgets.buttons import Button, Look
from inglenook.ui.widgets.dialog import WorkingDialog, text_box
from inglenook.ui.widgets.layout import column, row, scrolling
from inglenook.ui.widgets.text import Label

_ABOUT = tr(
    "An MCP server gives the model more tools, such as reading your calendar. It "
    "is someone else's program, which can reach your files and the internet, so "
    "add only those you trust. You are asked before a tool is used."
)
_HOW = tr("Paste the settings from the server's instructions, or its web address")
_KEYS = tr("Its keys and other values are kept with your computer's passwords.")
_EXAMPLE = '{"mcpServers": {"time": {"command": "uvx", "args": ["mcp-server-time"]}}}'


class ToolsPage(QWidget):
    def __init__(self, client: EngineClient, dialog: WorkingDialog) -> None:
        super().__init__()
        self._client = client
        self._tasks, self._notice = dialog.tasks, dialog.notice
        self._tests = Tasks(dialog.complain)  # which closing the dialog does not wait for
        self.cards: dict[str, ServerCard] = {}
        self.fault = Label(tone="accent", wrap=True)
        self.snippet = text_box(_HOW)
        self.snippet.setPlaceholderText(_EXAMPLE)
        self.snippet.setFixedHeight(96)
        self.add = Button(
            tr("Add"), on_click=lambda: self._tasks.start(self._add()), look=Look.OUTLINED
        )
        self.add.setEnabled(False)
        self._list = column(spacing=8)
        form = column(
            Label(_ABOUT, theme.SMALL, "secondary", wrap=True),
            self.fault,
            self._list,
            4,
            Label(_HOW, wrap=True),
            self.snippet,
            row(self.add, Label(_KEYS, theme.SMALL, "secondary", wrap=True), spacing=12),
            None,
            spacing=8,
            margins=(0, 4, 4, 0),
        )
        self.setLayout(column(scrolling(form)))
        self.snippet.textChanged.connect(self._enable_adding)
        dialog.finished.connect(self._tests.cancel)
        client.announced.connect(self._hear)
        self._hear(client.mcp)
        self._run(ENGINE.mcp.refresh)

    def commit(self) -> None:
        """Starts saving whatever is still being typed."""
        for card in self.cards.values():
            if card.editor.is_changed:
                card.editor.save.click()

    def _run(self, method: Callable[..., object], *arguments: object) -> None:
        self._tasks.start(self._client.call(method, *arguments))

    def _enable_adding(self) -> None:
        self.add.setEnabled(bool(self.snippet.toPlainText().strip()))

    async def _add(self) -> None:
        self._notice.hide()
        self.add.setEnabled(False)
        try:
            names = await self._client.call(ENGINE.mcp.add, self.snippet.toPlainText())
        finally:
            self._enable_adding()
        self.snippet.clear()
        words = tr(
            "Added {names:list}. To use it in a chat, click Tools under the message box.",
            names=list(names),
        )
        self._notice.say(words, calm=True)

    async def _test(self, name: str, card: ServerCard) -> None:
        card.set_testing(True)
        with suppress(InglenookError):  # its card says why
            await self._client.call(ENGINE.mcp.test, name)
        if self.cards.get(name) is card:
            card.set_testing(False)

    async def _edit(self, name: str, card: ServerCard) -> None:
        text = await self._client.call(ENGINE.mcp.text_of, name)
        if self.cards.get(name) is card:
            card.start_editing(text)

    async def _save(self, name: str, card: ServerCard, text: str) -> None:
        self._notice.hide()
        await self._client.call(ENGINE.mcp.edit, name, text)
        if self.cards.get(name) is card:
            card.editor.end()

    async def _remove(self, name: str) -> None:
        removed = await self._client.call(ENGINE.mcp.remove, name)
        undo = partial(self._run, ENGINE.mcp.put_back, removed)
        self._notice.say(tr("Removed {name}.", name=name), tr("Undo"), undo, calm=True)

    def _hear(self, event: Event) -> None:
        if not isinstance(event, McpStatus):
            return
        self.fault.setText(event.fault)
        self.fault.setVisible(bool(event.fault))
        for name in self.cards.keys() - {server.name for server in event.servers}:
            (card := self.cards.pop(name)).hide()
            card.deleteLater()
        for server in event.servers:
            if server.name not in self.cards:
                self.cards[server.name] = card = ServerCard(server, self._run)
                self._connect(server.name, card)
                self._list.addWidget(card)
            self.cards[server.name].show_status(server)

    def _connect(self, name: str, card: ServerCard) -> None:
        card.test_wanted.connect(lambda: self._tests.start(self._test(name, card)))
        card.editing_wanted.connect(lambda: self._tasks.start(self._edit(name, card)))
        card.editor.saving_wanted.connect(
            lambda text: self._tasks.start(self._save(name, card, text))
        )
        card.removal_wanted.connect(lambda: self._tasks.start(self._remove(name)))

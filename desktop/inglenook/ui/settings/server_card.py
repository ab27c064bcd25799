"""One MCP server in Settings: what it runs, how it is doing, and its tools."""

import re
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QWidget

from inglenook.common.translation import tr, tr_n
from inglenook.tools.mcp.status import ServerStatus, ToolStatus
from inglenook.ui.bridge.engine_names import ENGINE
from inglenook.ui.look import theme
from inglenook.ui.settings.server_editor import ServerEditor
from inglenook.ui.widgets.buttons import Button, Look, Switch
from inglenook.ui.widgets.dialog import labelled
from inglenook.ui.widgets.layout import clear, column, row
from inglenook.ui.widgets.text import ElidedLabel, Label

_HELD = tr("This came from a backup. Allow it only if you trust what it runs or connects to.")
_PLAIN = tr(
    "This server's values are still written in mcp.json, where other programs can read them."
)
_TOOLS_AT_ONCE = 50


class ServerCard(QFrame):
    test_wanted = Signal()
    removal_wanted = Signal()
    editing_wanted = Signal()

    def __init__(self, status: ServerStatus, run: Callable[..., None]) -> None:
        """`run` has the engine call a method."""
        super().__init__()
        self.setObjectName("card")
        self.setAccessibleName(name := status.name)
        self._status, self._run = status, run
        self._is_testing = False
        self._tools_shown = 0
        self.switches: dict[str, Switch] = {}
        self.ask_again: dict[str, Button] = {}
        self.badge = Label(size=theme.SMALL, tone="good")
        self.definition = Label(size=theme.SMALL, tone="secondary", wrap=True)
        self.warning = Label(size=theme.SMALL, tone="accent", wrap=True)
        for label in (self.definition, self.warning):
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.allow = self._button(tr("Allow"), partial(run, ENGINE.mcp.agree, name))
        self.turn_on = self._button(tr("Turn on"), partial(run, ENGINE.mcp.turn_on, name))
        self.test = self._button(tr("Test"), self.test_wanted.emit)
        self.edit = self._button(tr("Edit"), self.editing_wanted.emit, Look.QUIET)
        self.remove = self._button(tr("Remove"), self.removal_wanted.emit, Look.QUIET)
        self.protect = self._button(
            tr("Keep them with your passwords"), partial(run, ENGINE.mcp.move_secrets, name)
        )
        self.show_tools = Button(on_click=self._toggle_tools, size=theme.SMALL, chevron="down")
        self.show_tools.padding = 2
        self.more = self._button(tr("Show more"), self._show_more, Look.QUIET)
        self.editor = ServerEditor(name)
        self.editor.hide()
        self.editor.closed.connect(self._end_editing)
        self._allowed, self._tools = column(spacing=2), column(spacing=10)
        title = ElidedLabel(name, theme.BODY, bold=True)
        buttons = (self.allow, self.turn_on, self.test, self.edit, self.remove)
        self.setLayout(
            column(
                row(title, 4, self.badge, None, *buttons),
                *(self.definition, self.editor, self.warning, self.protect, self._allowed),
                *(self.show_tools, self._tools, self.more),
                margins=(16, 10, 12, 10),
            )
        )
        self._list_allowed()

    def show_status(self, status: ServerStatus) -> None:
        before, self._status = self._status, status
        self._show_state()
        if _allowed_in(before) != _allowed_in(status):
            self._list_allowed()
        if [tool.name for tool in before.tools] != [tool.name for tool in status.tools]:
            self._list_tools()
        for tool in status.tools:
            if switch := self.switches.get(tool.name):
                switch.setChecked(tool.is_on)

    def set_testing(self, testing: bool) -> None:
        self._is_testing = testing
        self._show_state()

    def start_editing(self, text: str) -> None:
        self.editor.open_with(text)
        self._show_state()

    def _end_editing(self) -> None:
        self._show_state()
        self.edit.setFocus()

    def _show_state(self) -> None:
        status = self._status
        unmoved = status.keyring_fault and f"{status.keyring_fault} {_PLAIN}"
        warnings = [_HELD if status.is_held else status.fault, unmoved]
        is_editing = not self.editor.isHidden()
        works = status.has_started and not (status.fault or self._is_testing)
        self.badge.setText(tr("Works") if works else "")
        for label, text in (
            (self.definition, "" if is_editing else status.definition),
            (self.warning, "\n".join(filter(None, warnings))),
        ):
            label.setText(_breakable(text))
            label.setVisible(bool(text))
        self.allow.setVisible(status.is_held and status.is_valid)
        self.turn_on.setVisible(status.is_disabled and not status.is_held)
        self.test.setVisible(status.can_start)
        self.test.set_label(tr("Testing…") if self._is_testing else tr("Test"))
        self.test.setEnabled(not self._is_testing)
        self.edit.setEnabled(not is_editing)
        self.protect.setVisible(bool(unmoved))
        self.show_tools.setVisible(status.has_started)
        self.show_tools.setEnabled(bool(status.tools))
        self.show_tools.set_label(tr_n("{count:,} tool", "{count:,} tools", len(status.tools)))
        self.show_tools.set_subject(status.name)
        self.more.setVisible(0 < self._tools_shown < len(status.tools))

    def _list_allowed(self) -> None:
        clear(self._allowed)
        self.ask_again = {}
        for tool in _allowed_in(self._status):
            take_back = partial(self._run, ENGINE.mcp.ask_again, self._status.name, tool)
            button = self.ask_again[tool] = self._button(tr("Ask again"), take_back, Look.ACCENT)
            button.set_subject(tool)
            line = QWidget()
            line.setLayout(
                row(
                    ElidedLabel(tr("{tool} runs without asking", tool=tool), theme.SMALL),
                    None,
                    button,
                )
            )
            self._allowed.addWidget(line)

    def _toggle_tools(self) -> None:
        self._tools_shown = 0 if self._tools_shown else _TOOLS_AT_ONCE
        self.show_tools.chevron = "up" if self._tools_shown else "down"
        self._list_tools()

    def _show_more(self) -> None:
        self._tools_shown += _TOOLS_AT_ONCE
        self._list_tools()

    def _list_tools(self) -> None:
        clear(self._tools)
        self.switches = {}
        for tool in self._status.tools[: self._tools_shown] if self._status.has_started else ():
            self._tools.addWidget(self._tool_line(tool))
        self._show_state()

    def _tool_line(self, tool: ToolStatus) -> QWidget:
        switch = self.switches[tool.name] = Switch(tr("Offer this tool to the model"))
        switch.setChecked(tool.is_on)
        switch.clicked.connect(
            lambda on: self._run(ENGINE.mcp.turn_tool, self._status.name, tool.name, on)
        )
        return labelled(_breakable(tool.name), _breakable(tool.description), switch)

    def _button(
        self, label: str, action: Callable[[], object], look: Look = Look.OUTLINED
    ) -> Button:
        button = Button(label, on_click=action, look=look)
        button.set_subject(self._status.name)
        return button


def _allowed_in(status: ServerStatus) -> list[str]:
    return [tool.name for tool in status.tools if tool.is_always_allowed]


def _breakable(text: str) -> str:
    """A label wraps only between words, and would cut off the end of a long path."""
    return re.sub(r"\S{36}(?=\S)", "\\g<0>\N{ZERO WIDTH SPACE}", text)

"""The chip that chooses a chat's MCP servers."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu

from inglenook.common.translation import tr
from inglenook.gateway.models.model import Model
from inglenook.tools.mcp.status import McpStatus, ServerStatus
from inglenook.ui.widgets.menus import add_item, new_menu, pop_up
from inglenook.ui.widgets.toggle import Toggle


class ToolsChip(Toggle):
    chosen = Signal(object)  # the names of the servers that are now on
    settings_wanted = Signal()

    def __init__(self) -> None:
        super().__init__(tr("Tools"), "wrench")
        self._status = McpStatus()
        self._on: frozenset[str] = frozenset()
        self._obstacle = ""
        self.clicked.connect(self._open_menu)

    @property
    def is_wanted(self) -> bool:
        return bool(self._status.servers or (self._status.fault and self._on))

    def show_servers(
        self, status: McpStatus, on: frozenset[str], models: Sequence[Model], *, animate: bool
    ) -> None:
        """`models` are those that might answer."""
        self._status, self._on, self._obstacle = status, on, ""
        if status.fault:
            self._obstacle = tr("The list of servers cannot be read")
        elif models and not any(model.calls_tools for model in models):
            self._obstacle = (
                tr("No installed model can use tools")
                if models[1:]
                else tr("{name} cannot use tools", name=models[0].name)
            )
        names = [server.name for server in status.servers if server.name in on and server.can_start]
        self.name = tr("No tools") if self._obstacle else tr("Tools")
        self.set_brief(not self.label)
        self.show_state(bool(names) and self.isEnabled() and not self._obstacle, animate=animate)
        tip = (
            tr("Tools from {names:list}", names=list(names))
            if names
            else tr("Choose tools for this chat")
        )
        self.set_tip(self._obstacle or tip)

    def fill(self, menu: QMenu) -> None:
        if self._obstacle:
            add_item(menu, self._obstacle)
        for server in self._status.servers:
            name = server.name
            flip = partial(self.chosen.emit, self._on ^ {name})
            can_flip = server.can_start or name in self._on
            add_item(
                menu,
                name,
                flip if can_flip else None,
                detail=_state_of(server),
                checked=name in self._on,
            )
        menu.addSeparator()
        add_item(menu, tr("Add or remove servers…"), self.settings_wanted.emit)

    def nextCheckState(self) -> None:
        """A click only opens the menu."""

    def _open_menu(self) -> None:
        self.fill(menu := new_menu(self))
        pop_up(menu, self)


def _state_of(server: ServerStatus) -> str:
    if server.is_held:
        return tr("allow it in Settings first")
    if server.is_disabled:
        return tr("turned off in Settings")
    return tr("has a problem: see Settings") if server.fault else ""

"""Turns a list of actions into shortcuts, menus, and the palette's commands."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QWidget

W = TypeVar("W", bound=QWidget)
# For the app's menu on a Mac. Qt would guess from the titles, and take "Settings for this chat".
_ROLES = {
    "settings": QAction.MenuRole.PreferencesRole,
    "about": QAction.MenuRole.AboutRole,
    "quit": QAction.MenuRole.QuitRole,
}


@dataclass(frozen=True, slots=True)
class Action(Generic[W]):
    id: str
    menu: str
    title: str
    keys: str
    run: Callable[[W], object]
    enabled: Callable[[W], bool] = lambda _: True
    also: str = ""  # other words that find it in the palette


class Commands(QObject):
    running = Signal()  # one is about to

    def __init__(self, window: W, actions: Sequence[Action[W]]) -> None:
        super().__init__(window)
        self._window = window
        self._actions: Sequence[Action[Any]] = actions
        self._made = {action.id: self._make(action) for action in actions}
        native = QKeySequence.SequenceFormat.NativeText
        self.keys = {name: each.shortcut().toString(native) for name, each in self._made.items()}

    def __getitem__(self, action_id: str) -> QAction:
        return self._made[action_id]

    def enabled(self) -> list[Action[Any]]:
        return [action for action in self._actions if action.enabled(self._window)]

    def fill_menus(self, parent: QMenu | QMenuBar) -> None:
        menus: dict[str, QMenu] = {}
        for action in self._actions:
            if action.menu not in menus:
                menus[action.menu] = parent.addMenu(action.menu)
                menus[action.menu].aboutToShow.connect(self._grey_out)
            menus[action.menu].addAction(self[action.id])

    def enable_all(self) -> None:
        """A shortcut checks for itself, and a menu greys them out as it opens."""
        for made in self._made.values():
            made.setEnabled(True)

    def _make(self, action: Action[Any]) -> QAction:
        made = QAction(action.title, self._window)
        made.setMenuRole(_ROLES.get(action.id, QAction.MenuRole.NoRole))
        made.setShortcuts(QKeySequence.listFromString(action.keys))
        made.triggered.connect(partial(self._run, action))
        self._window.addAction(made)
        return made

    def _run(self, action: Action[Any], _checked: bool = False) -> None:
        if action.enabled(self._window):
            self.running.emit()
            action.run(self._window)

    def _grey_out(self) -> None:
        for action in self._actions:
            self[action.id].setEnabled(action.enabled(self._window))

"""Keeps the system-wide shortcut for the quick bar as Settings has it."""

import asyncio
from collections.abc import Callable
from importlib import import_module

from PySide6.QtGui import QGuiApplication

from inglenook.common.errors import Problem
from inglenook.ui.bridge.tasks import Tasks

_SYSTEMS = {"xcb": "x11", "wayland": "wayland", "windows": "win32", "cocoa": "macos"}


class SystemShortcut:
    def __init__(
        self, on_press: Callable[[str], object], on_problem: Callable[[Problem], None]
    ) -> None:
        self._on_press = on_press
        self._tasks = Tasks(on_problem)
        self._keys = "off"
        self.is_held = False

    def use(self, keys: str) -> None:
        system = _SYSTEMS.get(QGuiApplication.platformName())
        if keys != self._keys:
            self._keys = keys
            self._tasks.cancel()
            if system and keys != "off":
                self._tasks.start(self._hold(system, keys))

    async def close(self) -> None:
        self.use("off")
        await self._tasks.finish()

    async def _hold(self, system: str, keys: str) -> None:
        async with import_module(f"inglenook.system.shortcut.{system}").held(keys, self._on_press):
            self.is_held = True
            try:
                await asyncio.Future()  # until it is cancelled
            finally:
                self.is_held = False

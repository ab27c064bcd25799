"""Moving to the keyring the values that are written in mcp.json, as soon as they are seen."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from inglenook.common.errors import InglenookError
from inglenook.common.logs import explain
from inglenook.common.translation import tr
from inglenook.tools.mcp import keys
from inglenook.tools.mcp.config import ServerFile
from inglenook.tools.mcp.definition import Definition
from inglenook.tools.mcp.permissions import Permissions

_LINKED = tr("Check first that no other app needs mcp.json, which is a link to another file.")


class Mover:
    def __init__(
        self,
        file: ServerFile,
        permissions: Permissions,
        changing: asyncio.Lock,
        on_moved: Callable[[Definition, Definition], None],
        on_done: Callable[[], object],
    ) -> None:
        self._file = file
        self._permissions = permissions
        self._changing = changing
        self._on_moved, self._on_done = on_moved, on_done
        self._task: asyncio.Task[None] | None = None
        self._failed: dict[str, tuple[Any, str]] = {}  # each server's settings then, and the cause

    def notice(self, entries: Mapping[str, Any]) -> None:
        """What has failed is not tried again unasked, since the keyring may want a password."""
        if self._task:
            return
        held = self._permissions.held()  # whose values the user has yet to read
        waiting = {
            name: entry
            for name, entry in entries.items()
            if name not in held and not self.fault_of(name, entry) and keys.has_plain_values(entry)
        }
        if waiting and self._file.path.is_symlink():
            self._failed |= {name: (entry, _LINKED) for name, entry in waiting.items()}
        elif waiting:
            self._task = asyncio.create_task(self._move_in_background(waiting))

    def fault_of(self, name: str, entry: Any) -> str:
        """Why its values are still in the file."""
        then, cause = self._failed.get(name, (None, ""))
        return cause if then == entry else ""

    async def move(self, name: str, entry: Any) -> None:
        async with self._changing:
            moved, secrets = keys.taken_out(entry)
            await asyncio.to_thread(keys.store, secrets)
            is_used = False
            try:
                # With no await from here on, nothing sees the file and the permissions disagree.
                if is_current := self._file.entries().get(name) == entry:
                    self._put_in_place(name, entry, moved)
                is_used = is_current
            finally:
                if not is_used:
                    await asyncio.to_thread(keys.forget, secrets)

    async def finish(self) -> None:
        while self._task:
            await self._task

    def _put_in_place(self, name: str, entry: Any, moved: Any) -> None:
        versions = None
        with suppress(InglenookError):  # one that is not valid has no permissions
            versions = Definition.of(name, entry), Definition.of(name, moved)
        if versions:
            self._permissions.carry_over(*versions)
        self._file.change({name: moved})
        if versions:
            self._on_moved(*versions)

    async def _move_in_background(self, waiting: dict[str, Any]) -> None:
        shared = ""  # the keyring's or the file's fault, which the others would meet too
        for name, entry in waiting.items():
            try:
                if shared:
                    raise InglenookError(shared)
                await self.move(name, entry)
            except Exception as error:  # noqa: BLE001  (its card says why, and a bug is logged)
                self._failed[name] = entry, (cause := explain(error).text)
                shared = cause if isinstance(error, InglenookError) else ""
        self._task = None
        self._on_done()

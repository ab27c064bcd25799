"""One server: started when it is needed, and again after it has failed."""

import asyncio
import logging
import os
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING

from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr
from inglenook.store.records import Thread
from inglenook.tools.mcp import keys
from inglenook.tools.mcp.definition import Definition
from inglenook.tools.mcp.permissions import Permissions
from inglenook.tools.mcp.programs import Launch, launch_of
from inglenook.tools.mcp.schemas import Listed
from inglenook.tools.tool import Arguments

if TYPE_CHECKING:
    from inglenook.tools.mcp.connection import Connection
    from inglenook.tools.mcp.results import Returned

START_SECONDS = 60  # npx and uvx download a server the first time
HELD = tr("It came from a backup. Check it and allow it in Settings, under Tools.")
_CHECK_SECONDS = 3


async def load_sdk() -> None:
    # It has OpenTelemetry's hooks, which do nothing unless the environment sets them up.
    for name in [name for name in os.environ if name.startswith("OTEL_")]:
        del os.environ[name]
    # These would log addresses and messages, with the secrets and the chats in them.
    for name in ("mcp", "client", "httpx2", "httpcore2"):
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    await asyncio.to_thread(import_module, "inglenook.tools.mcp.connection")


class Server:
    def __init__(
        self,
        definition: Definition,
        permissions: Permissions,
        connections: set["Connection"],
        on_change: Callable[[], object],
    ) -> None:
        self.definition = definition
        self._permissions = permissions
        self._connections = connections  # of all servers, until each has ended
        self._on_change = on_change
        self._connection: Connection | None = None
        self._connecting = asyncio.Lock()
        self._may_be_stuck = False  # in a call that was stopped
        self._is_closed = False
        # The SDK's handshakes, in the order to try them. The newer one kills some older servers,
        # and one at a web address cannot be started again.
        self._modes = ("auto", "legacy") if definition.command else ("legacy", "auto")
        self.tools: tuple[Listed, ...] | None = None  # known once it has started
        self.fault = ""  # the latest

    @property
    def tools_on(self) -> list[Listed]:
        return [
            each for each in self.tools or () if each.name not in self.definition.disabled_tools
        ]

    def allows(self, tool: str, thread: Thread) -> bool:
        return self._permissions.allows(self.definition, tool, thread)

    def allow(self, tool: str, thread: Thread) -> None:
        self._permissions.allow(self.definition, tool, thread)
        self._on_change()

    async def connect(self, *, check: bool = False) -> "Connection":
        async with self._connecting:
            if self._connection and self._connection.is_usable and (check or self._may_be_stuck):
                try:
                    self._note(await self._connection.list_tools(_CHECK_SECONDS))
                except InglenookError:
                    self._connection.retire()
            self._may_be_stuck = False
            if not (self._connection and self._connection.is_usable):
                try:
                    self._connection = await self._start()
                except InglenookError as error:
                    self._note(self.tools, str(error))
                    raise
            return self._connection

    async def call(self, tool: str, arguments: Arguments) -> "Returned":
        """A call that may have acted is never repeated."""
        from inglenook.tools.mcp.connection import ForgottenError

        connection, seconds = await self.connect(), self.definition.call_seconds
        try:
            with suppress(ForgottenError):
                return await connection.call(tool, arguments, seconds)
            connection = await self.connect()
            return await connection.call(tool, arguments, seconds)
        except asyncio.CancelledError:
            self._may_be_stuck = True
            raise
        except InglenookError as error:
            if not connection.is_usable:
                self._note(self.tools, str(error))
            raise

    def close(self) -> None:
        self._is_closed = True
        if self._connection:
            self._connection.close()

    async def _start(self) -> "Connection":
        if self.definition.name in self._permissions.held():
            raise InglenookError(HELD)
        filled, known = await asyncio.to_thread(keys.filled_in, self.definition)
        try:
            launch = await asyncio.to_thread(launch_of, filled) if filled.command else None
        except InglenookError as error:
            raise InglenookError(keys.hidden(str(error), known)) from None
        await load_sdk()
        from inglenook.tools.mcp.connection import HandshakeError

        first, second = self._modes
        with suppress(HandshakeError):
            return await self._open(filled, launch, known, first)
        connection = await self._open(filled, launch, known, second)
        self._modes = second, first
        return connection

    async def _open(
        self, filled: Definition, launch: Launch | None, known: list[str], mode: str
    ) -> "Connection":
        from inglenook.tools.mcp.connection import Connection

        if self._is_closed:
            raise InglenookError(tr("It has been changed or removed since this answer began."))
        self._connection = connection = Connection(filled, launch, known, mode)
        self._connections.add(connection)
        connection.task.add_done_callback(lambda _: self._connections.discard(connection))
        try:
            self._note(await connection.list_tools(START_SECONDS))
        except BaseException:
            connection.close()
            raise
        return connection

    def _note(self, tools: tuple[Listed, ...] | None, fault: str = "") -> None:
        self.tools, self.fault = tools, fault
        self._on_change()

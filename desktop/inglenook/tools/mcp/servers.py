"""The servers in mcp.json, started at their first use."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from inglenook.common.errors import InglenookError
from inglenook.common.events import Emit
from inglenook.common.paths import Home
from inglenook.common.phrases import Say
from inglenook.common.translation import joined_sentences, tr
from inglenook.composer.snapshot import Snapshot
from inglenook.store.parts import Step
from inglenook.tools.mcp import editing, keys
from inglenook.tools.mcp.config import ServerFile
from inglenook.tools.mcp.definition import Definition
from inglenook.tools.mcp.moving import Mover
from inglenook.tools.mcp.offered import offered
from inglenook.tools.mcp.permissions import Permissions
from inglenook.tools.mcp.server import Server
from inglenook.tools.mcp.status import McpStatus, ServerStatus, ToolStatus
from inglenook.tools.tool import Tool

if TYPE_CHECKING:
    from inglenook.tools.mcp.connection import Connection

T = TypeVar("T")


class McpServers:
    def __init__(self, home: Home, emit: Emit) -> None:
        self._file = ServerFile(home)
        self._permissions = Permissions(home)
        self._emit = emit
        self._entries: dict[str, Any] = {}
        self._servers: dict[str, Server] = {}  # those that are valid and not disabled
        self._connections: set[Connection] = set()
        self._changing = asyncio.Lock()
        self._mover = Mover(
            self._file, self._permissions, self._changing, self._keep_running, self.refresh
        )
        self._fault = ""
        self._status: McpStatus | None = None

    def refresh(self) -> McpStatus:
        """Reads the file, and has any values that are written there moved to the keyring."""
        self.read()
        self._mover.notice(self._entries)
        return self._announce()

    def read(self) -> McpStatus:
        """Reads the file, which may have been edited by hand. It starts nothing."""
        try:
            self._entries, self._fault = self._file.entries(), ""
        except InglenookError as error:
            self._entries, self._fault = {}, str(error)
        before, self._servers, fingerprints = self._servers, {}, []
        for name, entry in self._entries.items():
            with suppress(InglenookError):  # its status says why
                definition = Definition.of(name, entry)
                fingerprints.append(definition.fingerprint)
                if definition.disabled:
                    continue
                if name in before and before[name].definition.fingerprint == fingerprints[-1]:
                    self._servers[name] = before.pop(name)
                    self._servers[name].definition = definition
                else:
                    self._servers[name] = Server(
                        definition, self._permissions, self._connections, self._announce
                    )
        for server in before.values():
            server.close()
        if not self._fault:
            with suppress(InglenookError):  # they are of no use to another definition anyway
                self._permissions.keep_only(fingerprints)
        return self._announce()

    def turned_on(self, snapshot: Snapshot, names: Sequence[str]) -> Snapshot:
        for name in names:
            self._server(name)
        return replace(snapshot, servers=snapshot.servers | frozenset(names))

    def any_on(self, snapshot: Snapshot) -> bool:
        if snapshot.servers and self._status is None:
            self.refresh()
        return bool(self._on(snapshot))

    async def start(
        self,
        snapshot: Snapshot,
        on_progress: Callable[[str], None],
        context_length: int | None = None,
    ) -> list[Step]:
        """Says which tools the answer has to do without."""
        if not snapshot.servers:
            return []
        status = self.refresh()
        faults = [status.fault] if status.fault else []
        faults += [s.fault for s in status.servers if s.name in snapshot.servers and not s.is_valid]
        if new := [server for server in self._on(snapshot) if server.tools is None]:
            on_progress(
                tr("Starting {names:list}", names=[server.definition.name for server in new])
            )
            faults += filter(None, await asyncio.gather(*map(_fault_in_starting, new)))
        steps = [Step(Say.LINE(text=fault), fault) for fault in faults]
        fit, wanted = len(self.tools(snapshot, context_length)), len(self.tools(snapshot))
        if fit < wanted:
            steps.append(Step(Say.FEWER_TOOLS(given=fit, wanted=wanted), Say.MAKE_ROOM_FOR_TOOLS()))
        return steps

    def tools(self, snapshot: Snapshot, context_length: int | None = None) -> list[Tool]:
        """Of the servers that have started."""
        return offered(self._on(snapshot), context_length)

    async def test(self, name: str) -> None:
        """Starts it, or checks that it still answers."""
        if fault := await _fault_in_starting(self._server(name)):
            raise InglenookError(fault)

    async def add(self, text: str) -> list[str]:
        names = await self._change(editing.add, text)
        self.agree(*names)
        return names

    async def text_of(self, name: str) -> str:
        """For editing. Unlike a status, it holds secrets."""
        async with self._changing:
            return await asyncio.to_thread(editing.text_of, self._file, name)

    async def edit(self, name: str, text: str) -> None:
        await self._change(editing.edit, name, text)

    async def remove(self, name: str) -> editing.Removed:
        return await self._change(editing.remove, name)

    async def put_back(self, removed: editing.Removed) -> None:
        await self._change(editing.put_back, removed)

    async def move_secrets(self, name: str) -> None:
        """Where that did not happen by itself."""
        try:
            await self._mover.move(name, self._file.entries().get(name))
        finally:
            self.refresh()

    async def turn_on(self, name: str) -> None:
        await self._change(editing.turn_on, name)

    async def turn_tool(self, name: str, tool: str, on: bool) -> None:
        await self._change(editing.turn_tool, name, tool, on)

    def agree(self, *names: str) -> None:
        """To servers that came from a backup."""
        self._permissions.agree(names)
        for server in filter(None, map(self._servers.get, names)):
            server.fault = ""
        self.refresh()

    def ask_again(self, name: str, tool: str) -> None:
        """Takes back "Always for this tool"."""
        self._permissions.take_back(Definition.of(name, self._entries.get(name)), tool)
        self._announce()

    async def close(self) -> None:
        await self._mover.finish()
        for server in self._servers.values():
            server.close()
        for connection in self._connections:
            connection.close()
        await asyncio.gather(*(connection.task for connection in self._connections))

    def _on(self, snapshot: Snapshot) -> list[Server]:
        return [server for name, server in self._servers.items() if name in snapshot.servers]

    def _server(self, name: str) -> Server:
        if fault := self.refresh().fault:
            raise InglenookError(fault)
        if name not in self._entries:
            there = tr("The servers are: {names}.", names=", ".join(self._entries))
            add = tr("Add it in Settings, under Tools, or in {path}.", path=self._file.path)
            raise InglenookError(
                joined_sentences(
                    tr("There is no server “{name}”.", name=name), there if self._entries else add
                )
            )
        if Definition.of(name, self._entries[name]).disabled:
            raise InglenookError(
                tr("The server “{name}” is off. Turn it on in Settings, under Tools.", name=name)
            )
        return self._servers[name]

    def _keep_running(self, old: Definition, new: Definition) -> None:
        """Its values have moved, perhaps in the middle of an answer."""
        server = self._servers.get(old.name)
        if server and server.definition.fingerprint == old.fingerprint:
            server.definition = new
        self.read()

    async def _change(self, change: Callable[..., T], *arguments: object) -> T:
        async with self._changing:
            try:
                return await asyncio.to_thread(change, self._file, *arguments)
            finally:
                self.refresh()

    def _announce(self) -> McpStatus:
        held = self._permissions.held()
        servers = tuple(self._status_of(name, name in held) for name in self._entries)
        if (status := McpStatus(servers, self._fault)) != self._status:
            self._status = status
            self._emit(status)
        return status

    def _status_of(self, name: str, is_held: bool) -> ServerStatus:
        try:
            definition = Definition.of(name, self._entries[name])
        except InglenookError as error:
            return ServerStatus(name, fault=str(error), is_valid=False)
        server, always = self._servers.get(name), self._permissions.always(definition)
        listed = server.tools if server else None
        about = {tool.name: tool.description for tool in listed or ()}
        return ServerStatus(
            name,
            keys.shown(definition),
            server.fault if server else "",
            is_disabled=definition.disabled,
            is_held=is_held,
            has_plain_secrets=keys.has_plain_values(self._entries[name]),
            keyring_fault=self._mover.fault_of(name, self._entries[name]),
            has_started=listed is not None,
            tools=tuple(
                ToolStatus(
                    tool, about.get(tool, ""), tool not in definition.disabled_tools, tool in always
                )
                for tool in dict.fromkeys([*about, *always])
            ),
        )


async def _fault_in_starting(server: Server) -> str:
    try:
        await server.connect(check=True)
    except InglenookError as error:
        return tr(
            "Could not start the server “{name}”. {error}", name=server.definition.name, error=error
        )
    return ""

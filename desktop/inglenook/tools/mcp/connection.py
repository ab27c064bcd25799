"""One run of a server, through the SDK. It is slow to import: see `server.load_sdk`."""

import asyncio
import re
from collections.abc import Coroutine, Sequence
from typing import Any, TypeVar

import anyio
import httpx2
import mcp.client.session
from mcp import Client, types
from mcp.shared.exceptions import ConnectionClosedError, MCPError, SessionNotFoundError
from pydantic import ValidationError

from inglenook import __version__
from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr
from inglenook.tools.mcp.definition import Definition
from inglenook.tools.mcp.keys import hidden, spotted_in
from inglenook.tools.mcp.over_http import fault_for, over_http
from inglenook.tools.mcp.over_stdio import over_stdio
from inglenook.tools.mcp.programs import Launch
from inglenook.tools.mcp.results import Returned, returned
from inglenook.tools.mcp.schemas import Listed, listed
from inglenook.tools.mcp.watch import Watch
from inglenook.tools.tool import Arguments

T = TypeVar("T")

MAX_TOOLS = 2000
_SHORTEST_IN_RESULTS = 12  # a password such as "postgres" is also an ordinary word there
_COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")

# A server that this question has broken says nothing, and ends only at the next one. The SDK asks
# again of a newer server that was merely slow.
mcp.client.session.DISCOVER_TIMEOUT_SECONDS = 2


class HandshakeError(InglenookError):
    """The server ended or refused at its first greeting. It may know the other kind."""


class ForgottenError(InglenookError):
    """The server has restarted, and did not act on the request."""


class Connection:
    """A task of its own enters and leaves the SDK's contexts, as anyio requires."""

    def __init__(
        self, definition: Definition, launch: Launch | None, known: Sequence[str], mode: str
    ) -> None:
        self._known = known
        # A result must keep such values as a folder's name, or the model could not use it.
        self._spotted = spotted_in(definition)
        self._scope = anyio.CancelScope()
        self._failed = asyncio.get_running_loop().create_future()
        self._client: asyncio.Future[Client] = asyncio.get_running_loop().create_future()
        self._watch = watch = Watch(self._stop)
        self._requests = 0
        self._retired = False
        transport = over_stdio(launch, watch) if launch else over_http(definition, watch)
        about = types.Implementation(name="Inglenook", version=__version__)
        client = Client(
            transport, mode=mode, client_info=about, validate_tool_results=False, cache=None
        )
        self.task = asyncio.create_task(self._run(client))

    @property
    def is_usable(self) -> bool:
        return not (self._retired or self._watch.fault)

    async def list_tools(self, seconds: float) -> tuple[Listed, ...]:
        return await self._request(self._list_tools(), seconds)

    async def call(self, tool: str, arguments: Arguments, seconds: float) -> Returned:
        result = returned(await self._request(self._call(tool, arguments), seconds))
        if result.is_error:
            return result._replace(text=hidden(result.text, self._known))
        return result._replace(text=hidden(result.text, self._spotted, _SHORTEST_IN_RESULTS))

    def retire(self) -> None:
        """It closes once other chats' calls are over."""
        self._retired = True
        if not self._requests:
            self.close()

    def close(self) -> None:
        self._watch.fail(tr("It was stopped."))

    def _stop(self) -> None:
        if not self._failed.done():
            self._failed.set_result(None)
            self._scope.cancel()

    async def _run(self, client: Client) -> None:
        try:
            with self._scope:
                async with client:
                    self._client.set_result(client)
                    await anyio.sleep_forever()
        except Exception as error:  # noqa: BLE001  (a server can cause any, and the caller is told)
            self._watch.fail(self._explain(error), gave_up=True)

    async def _list_tools(self) -> tuple[Listed, ...]:
        client = await asyncio.shield(self._client)
        tools: dict[str, types.Tool] = {}
        cursor, seen = None, set[str | None]()
        while client.server_capabilities.tools is not None and cursor not in seen:
            seen.add(cursor)
            page = await client.list_tools(cursor=cursor)
            tools |= {tool.name: tool for tool in page.tools}
            if max(len(tools), len(seen)) > MAX_TOOLS:
                raise InglenookError(tr("It has more than {most:,} tools.", most=MAX_TOOLS))
            cursor = page.next_cursor or None
        return await asyncio.to_thread(
            tuple, (listed(t.name, t.description or "", t.input_schema) for t in tools.values())
        )

    async def _call(self, tool: str, arguments: Arguments) -> types.CallToolResult:
        client = await asyncio.shield(self._client)
        return await client.call_tool(tool, dict(arguments))

    async def _request(self, work: Coroutine[Any, Any, T], seconds: float) -> T:
        self._requests += 1
        self._watch.note_request()
        request = asyncio.create_task(work)
        request.add_done_callback(lambda done: done.cancelled() or done.exception())
        try:
            await asyncio.wait(
                [request, self._failed], timeout=seconds, return_when=asyncio.FIRST_COMPLETED
            )
            if request.done() and not (error := request.exception()):
                return request.result()
            if self._watch.fault:
                is_at_greeting = self._watch.gave_up and not self._client.done()
                fault = HandshakeError if is_at_greeting else InglenookError
                raise fault(self._with_last_words(self._watch.fault))
            if not request.done():
                self._retired = True
                raise InglenookError(
                    self._with_last_words(
                        tr("It gave no answer in {seconds} seconds.", seconds=f"{seconds:g}")
                    )
                )
            assert error
            self._retired |= isinstance(error, ConnectionClosedError | SessionNotFoundError)
            kind = ForgottenError if isinstance(error, SessionNotFoundError) else InglenookError
            raise kind(self._explain(error))
        finally:
            request.cancel()
            self._requests -= 1
            if self._retired:
                self.retire()

    def _explain(self, error: BaseException) -> str:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        match error:
            case InglenookError():
                text = str(error)
            case httpx2.TransportError() if "certificate" in str(error).lower():
                text = tr("Its certificate is not trusted by this computer.")
            case httpx2.TransportError() | ConnectionClosedError():
                text = tr("It could not be reached. Check its address, and that it is running.")
            case MCPError():
                text = fault_for(self._watch.http_status) or tr("It said: {error}", error=error)
            case ValidationError():
                text = tr("Its answer could not be understood.")
            case _:
                text = tr("It could not be used ({name}).", name=type(error).__name__)
        return hidden(text, self._known)[:1000]

    def _with_last_words(self, fault: str) -> str:
        log = hidden(_COLOURS.sub("", self._watch.log.decode(errors="replace")), self._known)
        lines = [line.strip() for line in log.splitlines() if line.strip()]
        # Node.js ends with a stack, well after the cause.
        causes = [line for line in lines if re.match(r"\w*Error\b.*: ", line)]
        words = "\n".join(line[:300] for line in causes[-1:] or lines[-3:])
        return tr("{fault} It last said: {words}", fault=fault, words=words) if words else fault

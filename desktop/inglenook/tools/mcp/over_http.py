"""A server at a web address, over streamable HTTP."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpx2
from mcp.client.streamable_http import streamable_http_client

from inglenook import __version__
from inglenook.common import network
from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr
from inglenook.tools.mcp.definition import Definition
from inglenook.tools.mcp.watch import Watch

_CONNECT_SECONDS = 15
# What is counted has to be what is held, so nothing may come compressed.
_HEADERS = {"User-Agent": f"Inglenook/{__version__}", "Accept-Encoding": "identity"}


@asynccontextmanager
async def over_http(definition: Definition, watch: Watch) -> AsyncIterator[Any]:
    async def count(response: httpx2.Response) -> None:
        if response.request.method == "POST":
            watch.http_status = response.status_code
        if response.headers.get("content-encoding", "identity") != "identity":
            watch.fail(tr("It sent a compressed answer, which was not asked for."))
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        response.stream = _Counted(response.stream, watch)

    if not all(value.isascii() and value.isprintable() for value in definition.headers.values()):
        raise InglenookError(tr("One of its headers has a character that cannot be sent."))
    headers = httpx2.Headers({key: value.strip() for key, value in definition.headers.items()})
    for key, value in _HEADERS.items():
        headers.setdefault(key, value)
    url = definition.url
    async with (
        httpx2.AsyncClient(
            headers=headers,
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            verify=network.certificates_for(url.lower()),
            proxy=network.proxy_for(url),
            trust_env=False,
            event_hooks={"response": [count]},
        ) as client,
        streamable_http_client(url, http_client=client, max_sse_event_size=None) as streams,
    ):
        yield streams


def fault_for(status: int) -> str:
    """Nothing where the server's own words say more."""
    if status in (401, 403):
        return tr(
            "It refused the key, or wants one (HTTP {status}). Add it again with the key "
            "that its instructions ask for. Signing in through a browser is not "
            "supported.",
            status=status,
        )
    if status in (404, 405):
        return tr(
            "There is no MCP server at that address (HTTP {status}). It often ends in /mcp.",
            status=status,
        )
    return (
        tr("It has a problem of its own (HTTP {status}).", status=status) if status >= 500 else ""
    )


class _Counted(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream, watch: Watch) -> None:
        self._stream = stream
        self._watch = watch

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for data in self._stream:
            self._watch.note_received(len(data), data.count(b"\ndata:"))
            if self._watch.fault:
                return
            yield data

    async def aclose(self) -> None:
        await self._stream.aclose()

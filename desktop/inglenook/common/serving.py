"""What the HTTP API and the sync server share."""

import asyncio
import signal
import socket
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager, suppress

import uvicorn
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp

from inglenook.common.errors import InglenookError, Remedy
from inglenook.common.translation import tr


class _Uvicorn(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # they belong to whoever runs the loop


class Server:
    """Serves on the running loop from the moment it is made."""

    def __init__(self, app: ASGIApp, host: str, port: int) -> None:
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            listener = socket.create_server((host, port), family=family, backlog=1024)
        except OSError as error:
            cause = (error.strerror or str(error)).partition(" (")[0]
            raise InglenookError(
                tr("Cannot listen on {host}:{port}: {cause}.", host=host, port=port, cause=cause),
                Remedy.SETTINGS,
            ) from error
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it
        self.port = listener.getsockname()[1]
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self.port}"
        config = uvicorn.Config(
            app,
            log_config=None,
            log_level="error",
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=1,
        )
        self._uvicorn = _Uvicorn(config)
        self._task = asyncio.create_task(self._uvicorn.serve([listener]))

    async def close(self) -> None:
        self._uvicorn.should_exit = True
        await self._task

    async def until_told_to_stop(self) -> None:
        told = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            with suppress(NotImplementedError):  # on Windows
                asyncio.get_running_loop().add_signal_handler(number, told.set)
        try:
            await told.wait()
        finally:
            await self.close()


def error_response(status: int, text: str) -> JSONResponse:
    return JSONResponse({"error": text.encode(errors="replace").decode()}, status)


def bearer_token(request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


async def limited_stream(request: Request, limit: int) -> AsyncGenerator[bytes, None]:
    too_large = HTTPException(413, f"The request is larger than {limit:,} bytes.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    async for data in request.stream():
        if (limit := limit - len(data)) < 0:
            raise too_large
        yield data


async def limited_body(request: Request, limit: int) -> bytes:
    return b"".join([data async for data in limited_stream(request, limit)])

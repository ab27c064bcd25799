"""The routes. docs/api.md describes each."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from dataclasses import replace
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from inglenook.answering.options import TurnOptions
from inglenook.api.asking import (
    SCRIPT,
    ask,
    attach,
    http_error,
    passing_thread,
    reply_of,
    snapshot_for,
)
from inglenook.api.fields import Fields, bad, is_multipart
from inglenook.api.sessions import Sessions
from inglenook.common.logs import explain
from inglenook.common.serving import error_response
from inglenook.engine import Engine
from inglenook.gateway.calls.queue import QueueFullError
from inglenook.store.records import Draft, Kind

_SPARE_REQUESTS = 8  # beyond the queue's length, for those that are still being read
_Handler = Callable[[Request, Fields, Send], Coroutine[Any, Any, dict[str, Any] | None]]


def _as_http(error: Exception) -> HTTPException:
    return error if isinstance(error, HTTPException) else http_error(explain(error))


async def _refuse(_request: Request, error: Exception) -> Response:
    refusal = _as_http(error)
    return error_response(refusal.status_code, refusal.detail)


async def _unless_hung_up(request: Request, work: Coroutine[Any, Any, Any]) -> Any:
    """Once the body has been read, all that can still arrive is the client's leaving."""
    working, leaving = asyncio.create_task(work), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
    finally:
        leaving.cancel()
        if working.cancel():
            await asyncio.gather(working, return_exceptions=True)
    return None if working.cancelled() else working.result()


class _Asking:
    """A route that takes a turn. There is a bound on these, so that uploads cannot pile up."""

    def __init__(
        self, routes: "Routes", read: Callable[[Request], Awaitable[Fields]], handle: _Handler
    ):
        self._routes = routes
        self._read = read
        self._handle = handle

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        routes, request = self._routes, Request(scope, receive)
        settings = routes.engine.settings
        routes.in_hand += 1
        try:
            if (
                routes.in_hand
                > settings.queue_concurrency + settings.queue_max_size + _SPARE_REQUESTS
            ):
                raise QueueFullError
            with suppress(ClientDisconnect):
                work = self._handle(request, await self._read(request), send)
                if (result := await _unless_hung_up(request, work)) is not None:
                    await JSONResponse(result)(scope, receive, send)
        except Exception as error:  # noqa: BLE001  (the client is told, and a bug is logged)
            await (await _refuse(request, error))(scope, receive, send)
        finally:
            routes.in_hand -= 1


class Routes:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.in_hand = 0
        self._sessions = Sessions(engine)

    def app(self) -> ASGIApp:
        asking = {
            "/chat": _Asking(self, Fields.from_json, self._chat),
            "/chat/stream": _Asking(self, Fields.from_json, self._stream),
            "/imagine": _Asking(self, self._multipart, self._imagine),
            "/transcribe": _Asking(self, self._multipart, self._transcribe),
            "/context_chat": _Asking(
                self, self._form, lambda _, fields, __: self._sessions.chat(fields)
            ),
        }
        routes = [
            Route("/status", self._status),
            Route("/personas", self._personas),
            Route("/unload", self._unload, methods=["POST"]),
            *(Route(path, endpoint, methods=["POST"]) for path, endpoint in asking.items()),
            Route("/context_chat/{uid}", self._session, methods=["GET", "DELETE"]),
        ]
        return Starlette(
            routes=routes, exception_handlers={HTTPException: _refuse, Exception: _refuse}
        )

    def _persona_names(self) -> list[str]:
        return sorted((persona.name for persona in self.engine.personas.all()), key=str.casefold)

    async def _status(self, _request: Request) -> Response:
        settings, gateway = self.engine.settings, self.engine.gateway
        state, loaded = gateway.lifecycle.state
        model = {
            "state": state,
            "model": loaded or snapshot_for(self.engine).model,
            "idleTtlSeconds": settings.idle_ttl_seconds,
            "idleTimerActive": gateway.lifecycle.is_resting,
        }
        queue = {
            "pending": gateway.queue.waiting,
            "running": gateway.queue.running,
            "concurrency": settings.queue_concurrency,
            "maxSize": settings.queue_max_size,
        }
        return JSONResponse({"model": model, "queue": queue, "personas": self._persona_names()})

    async def _personas(self, _request: Request) -> Response:
        default = self.engine.settings.default_persona
        return JSONResponse({"personas": self._persona_names(), "default": default})

    async def _unload(self, _request: Request) -> Response:
        lifecycle = self.engine.gateway.lifecycle
        lifecycle.unload()
        await lifecycle.finish_unloading()
        return JSONResponse({"ok": True, "state": lifecycle.state[0]})

    async def _session(self, request: Request) -> Response:
        uid = request.path_params["uid"]
        if request.method != "DELETE":
            return JSONResponse(await self._sessions.describe(uid))
        await self._sessions.delete(uid)
        return JSONResponse({"ok": True, "uid": uid, "deleted": True})

    async def _form(self, request: Request) -> Fields:
        return await Fields.from_form(request, self.engine.settings.max_upload_bytes)

    async def _multipart(self, request: Request) -> Fields:
        if not is_multipart(request):
            raise HTTPException(406, "Send this as multipart/form-data.")
        return await self._form(request)

    async def _chat(self, _request: Request, fields: Fields, _send: Send) -> dict[str, Any]:
        return await self._once(fields, fields.text("prompt", required=True))

    async def _imagine(self, _request: Request, fields: Fields, _send: Send) -> dict[str, Any]:
        return await self._once(fields, fields.text("prompt"), ("image", Kind.PICTURE))

    async def _transcribe(self, _request: Request, fields: Fields, _send: Send) -> dict[str, Any]:
        return await self._once(fields, fields.text("prompt"), ("audio", Kind.RECORDING))

    async def _once(
        self,
        fields: Fields,
        prompt: str,
        file: tuple[str, Kind] | None = None,
        on_words: Callable[[str], None] | None = None,
    ) -> dict[str, Any]:
        caller = replace(SCRIPT, on_words=on_words)
        options = TurnOptions(fields.text("persona"), fields.options(), caller)
        async with passing_thread(self.engine, fields) as thread:
            attachments = []
            try:
                if file:
                    if (upload := fields.upload(file[0])) is None:
                        raise bad(f"{file[0]} is required.")
                    attachments.append(await attach(self.engine, thread, upload, file[1]))
                answer = await ask(self.engine, thread, Draft(prompt, tuple(attachments)), options)
            finally:
                await self.engine.threads.memory.remove_unused(item.digest for item in attachments)
        return reply_of(answer)

    async def _stream(self, _request: Request, fields: Fields, send: Send) -> None:
        """The status waits for the first token, so that an early failure gets its own."""

        async def event(data: str, *, last: bool = False) -> None:
            body = f"data: {data}\n\n".encode()
            await send({"type": "http.response.body", "body": body, "more_body": not last})

        tokens: asyncio.Queue[str | None] = asyncio.Queue()
        prompt = fields.text("prompt", required=True)
        answering = asyncio.create_task(self._once(fields, prompt, on_words=tokens.put_nowait))
        answering.add_done_callback(lambda _: tokens.put_nowait(None))
        try:
            if (token := await tokens.get()) is None:
                answering.result()
            headers = [(b"content-type", b"text/event-stream"), (b"cache-control", b"no-cache")]
            await send({"type": "http.response.start", "status": 200, "headers": headers})
            while token is not None:
                await event(json.dumps({"token": token}))
                token = await tokens.get()
            try:
                trouble = answering.result().get("notice")
            except Exception as error:  # noqa: BLE001  (the client is told, and a bug is logged)
                trouble = _as_http(error).detail
            await event(json.dumps({"error": trouble}) if trouble else "[DONE]", last=True)
        finally:
            answering.cancel()
            await asyncio.gather(answering, return_exceptions=True)

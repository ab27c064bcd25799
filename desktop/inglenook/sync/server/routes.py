"""The sync server's routes. It stores what it is given, and cannot read the chats in it."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Annotated, Any

from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from inglenook.common.logs import log
from inglenook.common.serving import bearer_token, error_response, limited_body
from inglenook.sync.protocol import BATCH_ROWS, CHUNK_BYTES, MAX_REQUEST_BYTES, Sealed
from inglenook.sync.server.database import DatabaseDownError
from inglenook.sync.server.store import ConflictError, ServerStore

_Key = Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]
_Base64 = Annotated[str, Field(pattern=r"^[A-Za-z0-9+/=]*$")]
_Number = Annotated[int, Field(ge=0, lt=2**53)]
_Record = tuple[_Key, _Key, _Base64, bool]
_BATCH = Field(max_length=BATCH_ROWS)
_KEY: TypeAdapter[str] = TypeAdapter(_Key)
_NUMBER: TypeAdapter[int] = TypeAdapter(_Number)
_VAULT: TypeAdapter[str] = TypeAdapter(Annotated[_Base64, Field(max_length=1000)])
_RECORDS: TypeAdapter[Any] = TypeAdapter(Annotated[list[_Record], _BATCH])

_Handler = Callable[[Request, str], Awaitable[Any]]


class _Tidying(BaseModel):
    records: list[_Record]
    keep: list[_Key]


def sync_app(store: ServerStore) -> Starlette:
    async def vault(request: Request, user: str) -> str:
        offered = _VAULT.validate_json(await limited_body(request, 2000))
        return await asyncio.to_thread(store.vault, user, offered)

    async def records(request: Request, user: str) -> Any:
        query = request.query_params
        if request.method != "POST":
            bundle = _KEY.validate_python(query["bundle"]) if "bundle" in query else ""
            return await asyncio.to_thread(store.records, user, _after(request), bundle)
        batch = _RECORDS.validate_json(await limited_body(request, MAX_REQUEST_BYTES))
        after = _after(request) if "after" in query else None
        return await asyncio.to_thread(store.put_records, user, batch, after)

    async def bundles(request: Request, user: str) -> Any:
        bundle = _KEY.validate_python(request.path_params["bundle"])
        if request.method != "POST":
            return await asyncio.to_thread(store.chunk_keys, user, bundle)
        asked = _Tidying.model_validate_json(await limited_body(request, MAX_REQUEST_BYTES))
        batch = [Sealed(*record) for record in asked.records]
        return await asyncio.to_thread(store.tidy, user, bundle, batch, asked.keep, _after(request))

    async def snapshots(request: Request, user: str) -> Any:
        """Where format 2 left composer settings, unencrypted. The app takes them away."""
        if request.method == "DELETE":
            through = _NUMBER.validate_python(request.query_params.get("through"))
            return await asyncio.to_thread(store.drop_snapshots, user, through)
        return await asyncio.to_thread(store.snapshots, user, _after(request))

    async def chunks(request: Request, user: str) -> Any:
        bundle, key = (
            _KEY.validate_python(request.path_params[part]) for part in ("bundle", "key")
        )
        if request.method == "POST":
            body = await limited_body(request, CHUNK_BYTES + 1024)
            return await asyncio.to_thread(store.put_chunk, user, bundle, key, body)
        found = await asyncio.to_thread(store.chunk, user, bundle, key)
        # Not 404, which tells a client that there is no sync server here.
        return Response(found, 204 if found is None else 200, media_type="application/octet-stream")

    def route(path: str, handle: _Handler, *methods: str) -> Route:
        async def endpoint(request: Request) -> Response:
            try:
                if (user := await asyncio.to_thread(store.user_of, bearer_token(request))) is None:
                    return error_response(401, "The token is unknown or revoked.")
                result = await handle(request, user)
            except (ValidationError, ClientDisconnect):
                return error_response(400, "The request is malformed.")
            except ConflictError:
                return error_response(409, "The bundle has newer records.")
            except HTTPException as error:
                return error_response(error.status_code, error.detail)
            except DatabaseDownError as error:
                log.error("%s", error)
                return error_response(503, "The database is unavailable.")
            return result if isinstance(result, Response) else JSONResponse(result)

        return Route(f"/v1/{path}", endpoint, methods=methods or ("GET", "POST"))

    return Starlette(
        routes=[
            route("vault", vault, "POST"),
            route("records", records),
            route("bundles/{bundle}", bundles),
            route("snapshots", snapshots, "GET", "DELETE"),
            route("chunks/{bundle}/{key}", chunks),
        ]
    )


def _after(request: Request) -> int:
    return _NUMBER.validate_python(request.query_params.get("after", "0"))

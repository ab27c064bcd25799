"""Reading and checking what a request holds, as JSON or as a form."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.formparsers import FormParser, MultiPartException, MultiPartParser
from starlette.requests import Request

from inglenook.answering.personas import fault_in_options
from inglenook.common.serving import limited_body, limited_stream
from inglenook.common.translation import english
from inglenook.store.database import scrub

MAX_TEXT_BYTES = 4 * 2**20  # a JSON body, or a form's fields together
MAX_FIELDS = 32
MAX_HISTORY = 10_000
ROLES = ("user", "assistant", "system", "summary")


@dataclass(frozen=True, slots=True)
class Upload:
    name: str
    data: bytes


class _InMemoryParser(MultiPartParser):
    spool_max_size = 2**62  # a volatile session's upload must not pass through a temporary file


def bad(text: str) -> HTTPException:
    return HTTPException(400, text)


def _parsed(text: str | bytes, name: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise bad(f"{name} is not valid JSON.") from error


def is_multipart(request: Request) -> bool:
    return request.headers.get("content-type", "").lower().startswith("multipart/form-data")


class Fields:
    def __init__(self, values: Mapping[str, Any]) -> None:
        self._values = values

    @classmethod
    async def from_json(cls, request: Request) -> "Fields":
        values = _parsed(await limited_body(request, MAX_TEXT_BYTES), "The body")
        if not isinstance(values, dict):
            raise bad("The body must be a JSON object.")
        return cls(values)

    @classmethod
    async def from_form(cls, request: Request, upload_limit: int) -> "Fields":
        if "json" in request.headers.get("content-type", "").partition(";")[0]:
            return await cls.from_json(request)
        try:
            if is_multipart(request):
                stream = limited_stream(request, upload_limit + MAX_TEXT_BYTES)
                limits = {"max_files": 4, "max_fields": MAX_FIELDS, "max_part_size": MAX_TEXT_BYTES}
                form = await _InMemoryParser(request.headers, stream, **limits).parse()
            else:
                form = await FormParser(
                    request.headers, limited_stream(request, MAX_TEXT_BYTES)
                ).parse()
        except (MultiPartException, ValueError) as error:
            status = 413 if "size" in str(error) else 400
            raise HTTPException(status, f"The form cannot be read: {error}") from error
        values: dict[str, Any] = dict(form)
        try:
            for key, value in form.items():
                if isinstance(value, UploadFile):
                    if (value.size or 0) > upload_limit:
                        raise HTTPException(413, f"{key} is larger than {upload_limit:,} bytes.")
                    name = scrub(value.filename or key).replace("\\", "/").rpartition("/")[2]
                    values[key] = Upload(name[:255] or key, await value.read())
        finally:
            await form.close()
        return cls(values)

    def text(self, key: str, *, required: bool = False) -> str:
        value = self._values.get(key)
        if not isinstance(value, str | None) or (required and not (value or "").strip()):
            raise bad(f"{key} must be text{', and is required' * required}.")
        return scrub(value or "")

    def switch(self, key: str, on: str, off: str) -> bool | None:
        value = self._values.get(key)
        if value in (None, "") or isinstance(value, bool):
            return None if value == "" else value
        if str(value).lower() not in (on, off):
            raise bad(f"{key} must be {on} or {off}.")
        return str(value).lower() == on

    def upload(self, key: str) -> Upload | None:
        value = self._values.get(key) or None
        if not isinstance(value, Upload | None):
            raise bad(f"{key} must be a file.")
        return value

    def options(self) -> dict[str, object]:
        options = self._structured("options") or {}
        if fault := fault_in_options(options):
            raise bad(english(fault))
        return dict(options)

    def history(self) -> list[tuple[str, str]]:
        """Each message's role and content."""
        return checked_history(self._structured("history") or [])

    def _structured(self, key: str) -> Any:
        value = self._values.get(key)
        return _parsed(value, key) if value and isinstance(value, str) else value


def checked_history(history: object) -> list[tuple[str, str]]:
    if not isinstance(history, list) or not all(
        isinstance(item, dict)
        and item.get("role") in ROLES
        and isinstance(item.get("content"), str)
        for item in history
    ):
        raise bad(
            f"history must be a list of {{role, content}}, with the roles {', '.join(ROLES)}."
        )
    if len(history) > MAX_HISTORY:
        raise HTTPException(413, f"history holds more than {MAX_HISTORY:,} messages.")
    return [(item["role"], scrub(item["content"])) for item in history]

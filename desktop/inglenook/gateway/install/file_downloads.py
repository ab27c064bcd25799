"""Downloading files, with progress, in a way that can be stopped and resumed."""

import asyncio
import os
from collections.abc import Sequence
from pathlib import Path

import httpx

from inglenook.common.network import options_for
from inglenook.common.progress import OnProgress, Progress
from inglenook.store.files import require_room

_UNPACKING = 4  # the room needed to unpack or convert a download, in downloads


def internet(url: str) -> httpx.AsyncClient:
    """Unlike the client for Ollama, this one honours the user's proxy."""
    plain = {"Accept-Encoding": "identity"}  # so that a range counts the file's own bytes
    return httpx.AsyncClient(follow_redirects=True, timeout=60, headers=plain, **options_for(url))


async def fetch(
    http: httpx.AsyncClient,
    url: str,
    path: Path,
    step: str,
    on_progress: OnProgress,
    *,
    unpacked: bool = False,
) -> None:
    """`path` appears only when it is whole. Until then, another call carries on from its part."""
    if await asyncio.to_thread(path.exists):
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    part, version = (path.with_name(path.name + ending) for ending in (".part", ".version"))
    resume = {}
    if part.exists() and version.exists() and (known := version.read_text()):
        # Its last byte is asked for again, so that the range is never empty.
        resume = {"Range": f"bytes={max(part.stat().st_size - 1, 0)}-", "If-Range": known}
    async with http.stream("GET", url, headers=resume) as response:
        headers = response.raise_for_status().headers
        resumed = response.status_code == httpx.codes.PARTIAL_CONTENT
        start = max(part.stat().st_size - 1, 0) if resumed else 0
        total = start + int(headers.get("content-length", -start))
        require_room(path, max(total * (_UNPACKING if unpacked else 1) - start, 0))
        with part.open("rb+" if resumed else "wb") as file:
            version.write_text(headers.get("etag") or headers.get("last-modified", ""))
            file.seek(start)
            async for data in response.aiter_bytes():
                file.write(data)
                on_progress(Progress(step, file.tell(), total))
    part.replace(path)
    version.unlink()


async def fetch_from_hub(
    repository: str,
    folder: Path,
    step: str,
    on_progress: OnProgress,
    required: Sequence[str],
    optional: Sequence[str] = (),
) -> None:
    """Files of a model on huggingface.co, or the mirror that its usual variable names."""
    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
    async with internet(hub) as http:
        for name in (*optional, *required):
            url = f"{hub}/{repository}/resolve/main/{name}"
            try:
                await fetch(http, url, folder / name, step, on_progress)
            except httpx.HTTPStatusError as error:
                if name in required or error.response.status_code != httpx.codes.NOT_FOUND:
                    raise

"""Downloading a file, with progress."""

import hashlib
from pathlib import Path

import httpx

from inglenook.gateway.wire import OnProgress, Progress


def internet() -> httpx.AsyncClient:
    """Unlike the client for Ollama, this one honours the user's proxy."""
    return httpx.AsyncClient(follow_redirects=True, timeout=60)


async def fetch(
    http: httpx.AsyncClient, url: str, path: Path, step: str, on_progress: OnProgress
) -> str:
    """Returns the file's SHA-256."""
    digest = hashlib.sha256()
    async with http.stream("GET", url) as response:
        total = int(response.raise_for_status().headers.get("content-length", 0))
        with path.open("wb") as file:
            async for data in response.aiter_bytes(2**20):
                file.write(data)
                digest.update(data)
                on_progress(Progress(step, file.tell(), total))
    return digest.hexdigest()

"""Putting models into Ollama."""

import os
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import TYPE_CHECKING

import httpx

from inglenook.common.errors import DiskFullError, InglenookError, Remedy
from inglenook.common.progress import OnProgress, Progress
from inglenook.common.translation import tr
from inglenook.gateway.calls.client import Client
from inglenook.gateway.calls.failures import refusal, unreadable
from inglenook.gateway.calls.wire import OllamaTooOldError
from inglenook.gateway.server.address import is_this_machine

if TYPE_CHECKING:
    import ollama


@contextmanager
def _without_ollama_traps() -> Iterator[None]:
    """Importing `ollama` raises on an odd host or proxy, and its client leaks the API key."""
    hidden = {
        name: os.environ.pop(name)
        for name in list(os.environ)
        if name in ("OLLAMA_HOST", "OLLAMA_API_KEY") or name.lower().endswith("_proxy")
    }
    try:
        yield
    finally:
        os.environ.update(hidden)


@asynccontextmanager
async def model_manager(server: Client, model: str) -> AsyncIterator["ollama.AsyncClient"]:
    """A client for installing `model`, whose failures come out in plain words."""
    with _without_ollama_traps():
        import ollama

        timeout = httpx.Timeout(600, connect=5)
        client = ollama.AsyncClient(server.address, timeout=timeout, **server.http_options)
    try:
        async with client:
            yield client
    except ollama.ResponseError as error:
        if error.status_code == httpx.codes.UNAUTHORIZED or error.error.lstrip().startswith("<"):
            raise refusal(server.address, error.status_code, error.error) from error
        if "manifest: 412" in error.error:
            raise OllamaTooOldError(model) from error
        if "no space left" in error.error:
            raise DiskFullError from error
        if "file does not exist" in error.error or "invalid model name" in error.error:
            raise InglenookError(
                tr("Hugging Face has no model named “{model}”.", model=model)
                if model.startswith("hf.co/")
                else tr("Ollama's library has no model named “{model}”.", model=model)
            ) from error
        if "not GGUF" in error.error:
            raise InglenookError(
                tr(
                    "{model} is not in the form that Ollama runs. Choose a copy with GGUF in its "
                    "name.",
                    model=model,
                )
            ) from error
        text = tr("Could not get {model}: {cause}.", model=model, cause=error.error)
        if "dial tcp" in error.error:
            text = tr("Could not get {model}: there is no connection to the internet.", model=model)
        raise InglenookError(text, Remedy.GET_MODEL, model) from error
    except ValueError as error:  # a line that is not Ollama's JSON
        raise unreadable(server.address, getattr(error, "doc", "")) from error
    except (ConnectionError, httpx.TransportError) as error:
        raise InglenookError(
            tr("Ollama stopped while it was getting {model}.", model=model), Remedy.GET_MODEL, model
        ) from error


async def pull(
    server: Client, model: str, on_progress: OnProgress, require_room: Callable[[int], None]
) -> None:
    """Cancelling stops the download; pulling again resumes it."""
    step = tr("Downloading {model}", model=model)
    on_progress(Progress(step))
    layers: dict[str, tuple[int, int]] = {}
    status = None
    # A registry on this machine has no certificate, and nothing to hide from the network.
    plain_http = model.count("/") == 2 and is_this_machine(f"//{model}")
    async with model_manager(server, model) as client:
        async for update in await client.pull(model, insecure=plain_http, stream=True):
            status = update.status
            if update.digest:
                done, total = update.completed or 0, update.total or 0
                if total != layers.get(update.digest, (0, 0))[1]:  # only now is its size known
                    require_room(total - done)
                layers[update.digest] = (done, total)
                done, total = map(sum, zip(*layers.values(), strict=True))
                on_progress(Progress(step, done, total))
    if status != "success":
        raise InglenookError(
            tr("The download of {model} broke off.", model=model), Remedy.GET_MODEL, model
        )

"""Handing Ollama a model that someone has as a GGUF file, with its projector if it has one."""

import asyncio
import hashlib
import re
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx

from inglenook.common.errors import DiskFullError, InglenookError, Remedy, file_error
from inglenook.common.progress import OnProgress, Progress
from inglenook.common.translation import joined_sentences, tr
from inglenook.documents.intake import open_file
from inglenook.gateway.calls.client import Client
from inglenook.gateway.install.turn_formats import TurnFormat, turn_format_in

MAGIC = b"GGUF"
_HEAD_BYTES = 2**16
_METADATA_BYTES = 2**25  # with the largest vocabularies, about 15 MB
_PIECE_BYTES = 2**22
_NO_TEMPLATE = "{{ .Prompt }}"
# A key, the type of a string, its length and its letters.
_PROJECTOR = b"general.architecture\x08\0\0\0\x04\0\0\0\0\0\0\0clip"
_ONE_OF_SEVERAL = re.compile(r"-\d{5}-of-(?!00001)\d{5}$")


@dataclass(frozen=True, slots=True)
class ModelFiles:
    model: Path
    projector: Path | None
    size: int

    @classmethod
    def among(cls, paths: Sequence[Path]) -> "ModelFiles":
        models: list[Path] = []
        projectors: list[Path] = []
        size = 0
        for path in paths:
            with open_file(path) as file:
                head, size = file.read(_HEAD_BYTES), size + file.seek(0, 2)
            if not head.startswith(MAGIC):
                raise InglenookError(tr("“{name}” is not a GGUF file.", name=path.name))
            if _ONE_OF_SEVERAL.search(path.stem):
                raise InglenookError(
                    tr(
                        "“{name}” is one part of a model, and Ollama takes a model only as a "
                        "single file. Get a copy that is not split.",
                        name=path.name,
                    )
                )
            (projectors if _PROJECTOR in head else models).append(path)
        if not models:
            raise InglenookError(
                tr(
                    "“{name}” is a projector, which lets a model see. Add it together with its "
                    "model's own file.",
                    name=projectors[0].name,
                )
            )
        if len(models) > 1 or len(projectors) > 1:
            raise InglenookError(tr("Add one model at a time, with its projector if it has one."))
        return cls(models[0], next(iter(projectors), None), size)

    def tag(self, taken: Collection[str]) -> str:
        """From the file's name, and never that of an installed model."""
        words = re.sub(r"[^a-z0-9._]+", "-", self.model.stem.lower())[:70].strip("-._") or "model"
        tags = (f"{words}{f'-{copy}' * (copy > 1)}:latest" for copy in range(1, len(taken) + 2))
        return next(tag for tag in tags if tag not in taken)


@dataclass(frozen=True, slots=True)
class Imported:
    tag: str
    takes_turns: bool

    def __str__(self) -> str:
        doubt = tr("Its way of taking turns is unknown, so its answers may ramble.")
        ready = tr("{model} is ready.", model=self.tag.removesuffix(":latest"))
        return ready if self.takes_turns else joined_sentences(ready, doubt)


async def install(server: Client, files: ModelFiles, tag: str, on_progress: OnProgress) -> Imported:
    """Not through the `ollama` package, which reads a file on the loop and tells no progress."""
    named = {"model.gguf": files.model, "projector.gguf": files.projector}
    patient = httpx.Timeout(None, connect=5)
    try:
        async with httpx.AsyncClient(
            base_url=server.address, timeout=patient, **server.http_options
        ) as http:
            digests = {
                name: await _upload(http, path, on_progress) for name, path in named.items() if path
            }
            on_progress(Progress(tr("Setting up {tag}", tag=tag)))
            request = {"model": tag, "files": digests, "stream": False}
            _check(await http.post("/api/create", json=request), files.model)
            _check(shown := await http.post("/api/show", json={"model": tag}), files.model)
            if not _lacks_template(shown.json()):
                return Imported(tag, takes_turns=True)
            if turns := await asyncio.to_thread(_turn_format, files.model):
                _check(await http.post("/api/create", json=request | turns.fields), files.model)
            return Imported(tag, takes_turns=turns is not None)
    except httpx.TransportError as error:
        raise InglenookError(
            tr("Ollama stopped while it took in {tag}.", tag=tag), Remedy.RETRY
        ) from error


def _lacks_template(shown: dict[str, Any]) -> bool:
    return (
        "completion" in shown.get("capabilities", ())
        and shown.get("template", _NO_TEMPLATE) == _NO_TEMPLATE
        and "\nRENDERER " not in shown.get("modelfile", "")  # one that is built into Ollama
    )


def _turn_format(path: Path) -> TurnFormat | None:
    with open_file(path) as file:
        return turn_format_in(file.read(_METADATA_BYTES))


async def _upload(http: httpx.AsyncClient, path: Path, on_progress: OnProgress) -> str:
    hasher = hashlib.sha256()
    async for piece in _pieces(path, tr("Checking {name}", name=path.name), on_progress):
        await asyncio.to_thread(hasher.update, piece)
    digest = f"sha256:{hasher.hexdigest()}"
    if not (await http.head(f"/api/blobs/{digest}")).is_success:
        content = _pieces(path, tr("Copying {name}", name=path.name), on_progress)
        _check(await http.post(f"/api/blobs/{digest}", content=content), path)
    return digest


async def _pieces(path: Path, step: str, on_progress: OnProgress) -> AsyncIterator[bytes]:
    try:
        with open_file(path) as file:
            size = file.seek(0, 2)
            file.seek(0)
            while piece := await asyncio.to_thread(file.read, _PIECE_BYTES):
                yield piece
                on_progress(Progress(step, file.tell(), size))
    except OSError as error:
        raise file_error(tr("Could not read “{name}”", name=path.name), error) from error


def _check(response: httpx.Response, path: Path) -> None:
    if "no space left" in response.text:
        raise DiskFullError
    if not response.is_success:
        said = response.text
        with suppress(ValueError, KeyError, TypeError):
            said = str(response.json()["error"])
        raise InglenookError(
            tr(
                "Ollama cannot read “{name}”. It may be cut short, or of a kind that this "
                "Ollama does not know. Ollama said: {said}",
                name=path.name,
                said=said[:200],
            )
        )

"""Attached files, kept whole under the hash of their content. Safe to use from workers."""

import hashlib
from enum import StrEnum
from pathlib import Path
from typing import Protocol

from inglenook.store.files import write_atomically


class Rendition(StrEnum):
    """The original, and the copies made from it, by their file name's ending."""

    ORIGINAL = ""
    FOR_MODEL = ".model"
    THUMBNAIL = ".thumbnail"


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class Blobs(Protocol):
    def read(self, digest: str, rendition: Rendition) -> bytes | None: ...

    def write(self, digest: str, rendition: Rendition, data: bytes) -> None: ...

    def remove(self, digest: str) -> None: ...


class FolderBlobs:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def read(self, digest: str, rendition: Rendition) -> bytes | None:
        try:
            return (self._folder / (digest + rendition)).read_bytes()
        except FileNotFoundError:
            return None

    def write(self, digest: str, rendition: Rendition, data: bytes) -> None:
        write_atomically(self._folder / (digest + rendition), data)

    def remove(self, digest: str) -> None:
        for rendition in Rendition:
            (self._folder / (digest + rendition)).unlink(missing_ok=True)

    def written_before(self, moment: float) -> set[str]:
        originals = self._folder.glob("?" * 64)
        return {path.name for path in originals if path.stat().st_mtime < moment}


class MemoryBlobs:
    def __init__(self) -> None:
        self._data: dict[str, bytes] = {}

    def read(self, digest: str, rendition: Rendition) -> bytes | None:
        return self._data.get(digest + rendition)

    def write(self, digest: str, rendition: Rendition, data: bytes) -> None:
        self._data[digest + rendition] = data

    def remove(self, digest: str) -> None:
        for rendition in Rendition:
            self._data.pop(digest + rendition, None)

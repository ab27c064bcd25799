"""Attached files, kept whole under the hash of their content. Safe to use from workers."""

import io
import os
from collections.abc import Hashable
from contextlib import suppress
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import BinaryIO, Protocol

from inglenook.common.errors import file_error
from inglenook.common.translation import tr
from inglenook.store.files import write_atomically
from inglenook.system.win32 import long_path, open_shared, when_free


class Rendition(StrEnum):
    """The original, and the copies made from it, by their file name's ending."""

    ORIGINAL = ""
    FOR_MODEL = ".model"  # a PNG or JPEG, or a short recording as WAV
    THUMBNAIL = ".thumbnail"  # of a recording, its waveform: a byte for each bar
    TEXT = ".text"  # a document's or a picture's words, or a transcript, in UTF-8
    PLACES = ".places"  # of the words in a scan, or the lines of a transcript. Not synced
    ABOUT = ".about"  # how a document was read, in JSON
    UNLOCKED = ".unlocked"  # a PDF without its password
    UNFINISHED = ".unfinished"  # a transcript so far. It is not synced
    LINK = ".link"  # where the original is, for a file in a followed folder. Nor is this


def may_travel(rendition: str, *, is_unlocked: bool) -> bool:
    """Into a backup, or to another computer. Of a file with a password, only the locked one."""
    return rendition == Rendition.ORIGINAL or not is_unlocked


def stamp_of(status: os.stat_result) -> str:
    return f"{status.st_size}:{status.st_mtime_ns}"


def link_to(path: Path) -> bytes:
    return f"{stamp_of(long_path(path).stat())} ".encode() + os.fsencode(path)


class Blobs(Hashable, Protocol):
    def open(self, digest: str, rendition: Rendition) -> BinaryIO | None: ...

    def has(self, digest: str, rendition: Rendition) -> bool: ...

    def size(self, digest: str, rendition: Rendition) -> int:
        """Zero if there is none."""

    def version(self, digest: str, rendition: Rendition) -> int:
        """Changes when it is written again. Zero if there is none."""

    def write(self, digest: str, rendition: Rendition, content: bytes | BinaryIO) -> None: ...

    def append(self, digest: str, rendition: Rendition, content: bytes) -> None:
        """A crash may leave a part of it."""

    def remove(self, digest: str) -> None: ...


class FolderBlobs:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.rewritten: set[str] = set()  # digests whose text has changed, for sync to collect

    def open(self, digest: str, rendition: Rendition) -> BinaryIO | None:
        try:
            return open_shared(self._folder / (digest + rendition))
        except FileNotFoundError:
            return self._open_linked(digest) if rendition is Rendition.ORIGINAL else None

    def has(self, digest: str, rendition: Rendition) -> bool:
        return (self._folder / (digest + rendition)).exists()

    def size(self, digest: str, rendition: Rendition) -> int:
        return status.st_size if (status := self._status(digest + rendition)) else 0

    def version(self, digest: str, rendition: Rendition) -> int:
        return status.st_mtime_ns if (status := self._status(digest + rendition)) else 0

    def write(self, digest: str, rendition: Rendition, content: bytes | BinaryIO) -> None:
        write_atomically(self._folder / (digest + rendition), content)
        if rendition is Rendition.TEXT:
            self.rewritten.add(digest)

    def append(self, digest: str, rendition: Rendition, content: bytes) -> None:
        try:
            with (self._folder / (digest + rendition)).open("ab") as file:
                file.write(content)
        except OSError as error:
            raise file_error(
                tr("Could not write in {folder}", folder=self._folder), error
            ) from error

    def remove(self, digest: str) -> None:
        for rendition in Rendition:
            when_free(partial((self._folder / (digest + rendition)).unlink, missing_ok=True))

    def written_before(self, moment: float) -> set[str]:
        originals = (*self._folder.glob("?" * 64), *self._folder.glob(f"*{Rendition.LINK}"))
        return {path.stem for path in originals if path.stat().st_mtime < moment}

    def _status(self, name: str) -> os.stat_result | None:
        """Asked of each file of a Space at each question. Making a Path would take most of it."""
        try:
            return os.stat(f"{self._folder}{os.sep}{name}")  # noqa: PTH116
        except FileNotFoundError:
            return None

    def _open_linked(self, digest: str) -> BinaryIO | None:
        """Unless it has changed, and so is no longer the file with that digest."""
        with suppress(OSError):
            stamp, _, path = (self._folder / (digest + Rendition.LINK)).read_bytes().partition(b" ")
            if stamp_of((original := long_path(Path(os.fsdecode(path)))).stat()) == stamp.decode():
                return open_shared(original)
        return None


class MemoryBlobs:
    def __init__(self) -> None:
        self._data: dict[str, bytes] = {}

    def open(self, digest: str, rendition: Rendition) -> BinaryIO | None:
        data = self._data.get(digest + rendition)
        return None if data is None else io.BytesIO(data)

    def has(self, digest: str, rendition: Rendition) -> bool:
        return digest + rendition in self._data

    def size(self, digest: str, rendition: Rendition) -> int:
        return len(self._data.get(digest + rendition, b""))

    def version(self, digest: str, rendition: Rendition) -> int:
        return hash(self._data.get(digest + rendition, 0))

    def write(self, digest: str, rendition: Rendition, content: bytes | BinaryIO) -> None:
        self._data[digest + rendition] = content if isinstance(content, bytes) else content.read()

    def append(self, digest: str, rendition: Rendition, content: bytes) -> None:
        self._data[digest + rendition] = self._data.get(digest + rendition, b"") + content

    def remove(self, digest: str) -> None:
        for rendition in Rendition:
            self._data.pop(digest + rendition, None)


def remove_if_deleted(blobs: Blobs, digest: str) -> bool:
    """After long work on a file: it may have been deleted meanwhile, and nothing of it may stay."""
    if is_gone := not (blobs.has(digest, Rendition.ORIGINAL) or blobs.has(digest, Rendition.LINK)):
        blobs.remove(digest)
    return is_gone

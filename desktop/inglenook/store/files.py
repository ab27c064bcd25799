"""Writing a file so that a crash leaves the old one or the new one, never half."""

import io
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from inglenook.common.errors import UnwritableError, file_error
from inglenook.common.translation import tr
from inglenook.system.win32 import long_path, when_free

_SPARE_BYTES = 200_000_000  # a disk that is quite full breaks other programs


@contextmanager
def replacing(path: Path, *, private: bool = True) -> Iterator[Path]:
    """Yields a file to write, which becomes `path` if all goes well."""
    scratch = long_path(path.with_name(f".{uuid.uuid4().hex}.part"))
    try:
        scratch.parent.mkdir(0o700 if private else 0o777, parents=True, exist_ok=True)
        scratch.touch(0o600 if private else 0o666)
        try:
            yield scratch
            with scratch.open("rb+") as file:
                os.fsync(file.fileno())
            when_free(lambda: scratch.replace(long_path(path)))
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise file_error(tr("Could not write {path}", path=path), error) from error


def write_atomically(path: Path, content: bytes | BinaryIO, *, private: bool = True) -> None:
    with replacing(path, private=private) as scratch, scratch.open("wb") as file:
        shutil.copyfileobj(io.BytesIO(content) if isinstance(content, bytes) else content, file)


def free_bytes(folder: Path) -> int:
    """On the disk where `folder` is, or will be."""
    folder = folder.absolute()
    return shutil.disk_usage(next(filter(os.path.exists, (folder, *folder.parents)))).free


def require_room(folder: Path, size: int) -> None:
    if size and size + _SPARE_BYTES > (free := free_bytes(folder)):
        raise UnwritableError(
            tr(
                "This needs {needed:size} of free disk space, and there is {free:size}. "
                "Free some, then try again.",
                needed=size + _SPARE_BYTES,
                free=free,
            )
        )

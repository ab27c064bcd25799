"""Writing a file so that a crash leaves the old one or the new one, never half."""

import io
import os
import shutil
import uuid
from pathlib import Path
from typing import BinaryIO

from inglenook.errors import file_error


def write_atomically(path: Path, content: bytes | BinaryIO) -> None:
    scratch = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with scratch.open("wb") as file:
                shutil.copyfileobj(
                    io.BytesIO(content) if isinstance(content, bytes) else content, file
                )
                file.flush()
                os.fsync(file.fileno())
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise file_error(f"write {path}", error) from error

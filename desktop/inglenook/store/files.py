"""Writing a file so that a crash leaves the old one or the new one, never half."""

import os
import uuid
from pathlib import Path

from inglenook.errors import file_error


def write_atomically(path: Path, data: bytes) -> None:
    scratch = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with scratch.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise file_error(f"write {path}", error) from error

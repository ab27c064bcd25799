"""Taking in what is dropped, pasted or picked. These calls block: run them on a worker."""

import stat
from pathlib import Path

from inglenook.errors import InglenookError, file_error
from inglenook.store.blobs import Blobs, Rendition, digest_of
from inglenook.store.database import scrub
from inglenook.store.records import Attachment, Kind


def read_file(path: Path, limit: int) -> bytes:
    name = scrub(path.name or str(path))
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise InglenookError(f"“{name}” is a folder. Attach the files in it instead.")
        if not stat.S_ISREG(status.st_mode):
            raise InglenookError(f"“{name}” is not an ordinary file.")
        _check_size(name, status.st_size, limit)
        return path.read_bytes()
    except OSError as error:
        raise file_error(f"read “{name}”", error) from error


def add_picture(blobs: Blobs, name: str, data: bytes, limit: int) -> Attachment:
    from inglenook.media.pictures import prepare_picture  # Pillow loads at first use

    name = scrub(name)
    _check_size(name, len(data), limit)
    picture = prepare_picture(data, name)
    digest = digest_of(data)
    blobs.write(digest, Rendition.ORIGINAL, data)
    blobs.write(digest, Rendition.FOR_MODEL, picture.for_model)
    blobs.write(digest, Rendition.THUMBNAIL, picture.thumbnail)
    return Attachment(digest, name, Kind.PICTURE, len(data), picture.width, picture.height)


def add_text(blobs: Blobs, name: str, text: str, limit: int) -> Attachment:
    data = text.encode(errors="replace")
    _check_size(name, len(data), limit)
    digest = digest_of(data)
    blobs.write(digest, Rendition.ORIGINAL, data)
    return Attachment(digest, name, Kind.TEXT, len(data))


def content_of(blobs: Blobs, attachment: Attachment, rendition: Rendition) -> bytes:
    data = blobs.read(attachment.digest, rendition)
    if data is None:
        raise InglenookError(
            f"The stored copy of “{attachment.name}” is gone. Attach the file again."
        )
    return data


def _check_size(name: str, size: int, limit: int) -> None:
    if size == 0:
        raise InglenookError(f"“{name}” is empty.")
    if size > limit:
        raise InglenookError(
            f"“{name}” is too large: {size / 2**20:,.1f} MB, and the limit is "
            f"{limit / 2**20:,.1f} MB. Attach a smaller copy, or raise the limit in Settings."
        )

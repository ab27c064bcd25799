"""Taking in what is dropped, pasted or picked. These calls block: run them on a worker.

A file is recognised by its content, and each kind's library loads at its first use.
"""

import hashlib
import io
import stat
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from inglenook.common.errors import InglenookError, file_error
from inglenook.common.translation import tr
from inglenook.store.blobs import Blobs, Rendition, link_to
from inglenook.store.database import scrub
from inglenook.store.records import Attachment, Kind
from inglenook.store.settings import DEFINITIONS
from inglenook.system.win32 import long_path, open_shared

if TYPE_CHECKING:
    from inglenook.documents.reading import Layout, Reading

_, _HIGHEST_LIMIT = DEFINITIONS["max_upload_bytes"].bounds
_TIFF = (b"II*\0", b"MM\0*")
_Made = tuple[Attachment, "Reading | dict[Rendition, bytes]"]


def open_file(path: Path) -> BinaryIO:
    name = scrub(path.name or str(path))
    try:
        mode = long_path(path).stat().st_mode
        if stat.S_ISDIR(mode):
            raise InglenookError(
                tr("“{name}” is a folder. Attach the files in it instead.", name=name)
            )
        if not stat.S_ISREG(mode):
            raise InglenookError(tr("“{name}” is not an ordinary file.", name=name))
        return open_shared(path)
    except OSError as error:
        raise file_error(tr("Could not read “{name}”", name=name), error) from error


def add_file(
    blobs: Blobs, path: Path, limit: int, password: str = "", *, name: str = ""
) -> Attachment:
    with open_file(path) as file:
        return add(blobs, name or scrub(path.name), file, limit, password)


def add(blobs: Blobs, name: str, file: BinaryIO, limit: int, password: str = "") -> Attachment:
    size = file.seek(0, io.SEEK_END)
    if size == 0:
        raise InglenookError(tr("“{name}” is empty.", name=name))
    file.seek(0)
    head = file.read(4096)
    file.seek(0)
    details, made = _examine(name, file, head, size, limit, password)
    file.seek(0)
    digest = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
    file.seek(0)
    blobs.write(digest, Rendition.ORIGINAL, file)
    if isinstance(made, dict):
        for rendition, data in made.items():
            blobs.write(digest, rendition, data)
    else:
        from inglenook.documents.stored_documents import keep

        keep(blobs, digest, made)
    return replace(details, digest=digest)


def add_to_space(blobs: Blobs, path: Path, limit: int, *, in_place: bool = False) -> Attachment:
    """In place, the original is not copied. A picture or a recording is only recognised."""
    from inglenook.documents import readers, stored_documents
    from inglenook.documents.about import READERS_VERSION, About, about

    name = scrub(path.name)
    with open_file(path) as file:
        try:
            link, size, _ = link_to(path), file.seek(0, io.SEEK_END), file.seek(0)
            media, reading, _ = _kind_of_media(name, file, size, limit), None, file.seek(0)
            digest = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
            file.seek(0)
            if not (media or stored_documents.is_current(blobs, digest)):
                reading, _ = readers.read(name, file.read()), file.seek(0)
        except OSError as error:
            raise file_error(tr("Could not read “{name}”", name=name), error) from error
        if in_place:
            blobs.write(digest, Rendition.LINK, link)
        else:
            blobs.write(digest, Rendition.ORIGINAL, file)
    if reading:
        stored_documents.keep(blobs, digest, reading)
    elif media and about(blobs, digest).layout is not media:
        About(READERS_VERSION, media).save(blobs, digest)
    return Attachment(digest, name, Kind.TEXT, size)


def _kind_of_media(name: str, file: BinaryIO, size: int, limit: int) -> "Layout | None":
    """None for a document."""
    from inglenook.documents import readers, tiff
    from inglenook.documents.reading import Layout

    if not (head := file.read(4096)):
        raise InglenookError(tr("“{name}” is empty.", name=name))
    if readers.may_be_document(head):
        _check_size(name, size, limit)
        return None

    from inglenook.media import pictures

    if pictures.is_picture(head):
        _check_size(name, size, limit)
        is_scan = head.startswith(_TIFF) and tiff.has_pages(head + file.read())
        return None if is_scan else Layout.PICTURE

    from inglenook.media.audio import recordings

    recordings.tracks_to_hear(name, file)
    return Layout.RECORDING


def _examine(name: str, file: BinaryIO, head: bytes, size: int, limit: int, password: str) -> _Made:
    from inglenook.documents import readers, tiff

    if readers.may_be_document(head):
        _check_size(name, size, limit)
        return Attachment("", name, Kind.TEXT, size), readers.read(name, file.read(), password)

    from inglenook.media import pictures

    if pictures.is_picture(head):
        _check_size(name, size, limit)
        if tiff.has_pages(data := file.read()):
            return Attachment("", name, Kind.TEXT, size), readers.read(name, data)
        picture = pictures.prepare_picture(data, name)
        made = {Rendition.FOR_MODEL: picture.for_model, Rendition.THUMBNAIL: picture.thumbnail}
        return Attachment("", name, Kind.PICTURE, size, picture.width, picture.height), made

    from inglenook.media.audio import recordings

    survey = recordings.survey(name, file)
    made = {Rendition.THUMBNAIL: survey.waveform}
    if survey.clip:
        made[Rendition.FOR_MODEL] = survey.clip
    return Attachment("", name, Kind.RECORDING, size, seconds=survey.seconds), made


def _check_size(name: str, size: int, limit: int) -> None:
    if size > max(limit, _HIGHEST_LIMIT):
        raise InglenookError(
            tr("“{name}” is too large: {size:.1f} GB. Attach a part.", name=name, size=size / 2**30)
        )
    if size > limit:
        raise InglenookError(
            tr(
                "“{name}” is too large: {size:.1f} MB, and the limit is {limit:.1f} MB. "
                "Attach a smaller copy, or raise the limit in Settings.",
                name=name,
                size=size / 2**20,
                limit=limit / 2**20,
            )
        )

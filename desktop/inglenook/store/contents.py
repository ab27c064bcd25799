"""Reading an attachment's stored copies. These calls block."""

from typing import BinaryIO

from inglenook.common.errors import InglenookError
from inglenook.store.blobs import Blobs, Rendition
from inglenook.store.records import Attachment


def open_content(blobs: Blobs, attachment: Attachment, rendition: Rendition) -> BinaryIO:
    file = blobs.open(attachment.digest, rendition)
    if file is None:
        raise InglenookError(
            f"The stored copy of “{attachment.name}” is gone. Attach the file again."
        )
    return file


def content_of(blobs: Blobs, attachment: Attachment, rendition: Rendition) -> bytes:
    with open_content(blobs, attachment, rendition) as file:
        return file.read()

"""Reading an attachment's stored copies. These calls block."""

from typing import BinaryIO

from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr
from inglenook.store.blobs import Blobs, Rendition
from inglenook.store.records import Attachment


def open_content(blobs: Blobs, attachment: Attachment, rendition: Rendition) -> BinaryIO:
    file = blobs.open(attachment.digest, rendition)
    if file is None:
        raise InglenookError(
            tr("The stored copy of “{name}” is gone. Attach the file again.", name=attachment.name)
        )
    return file


def open_readable(blobs: Blobs, attachment: Attachment) -> BinaryIO:
    """The original, or its copy without a password."""
    is_locked = blobs.has(attachment.digest, Rendition.UNLOCKED)
    return open_content(blobs, attachment, Rendition.UNLOCKED if is_locked else Rendition.ORIGINAL)


def content_of(blobs: Blobs, attachment: Attachment, rendition: Rendition) -> bytes:
    with open_content(blobs, attachment, rendition) as file:
        return file.read()

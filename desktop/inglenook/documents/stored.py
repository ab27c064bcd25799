"""An attachment's stored text. These calls block."""

from inglenook.common.errors import InglenookError, PasswordError, Remedy
from inglenook.common.translation import tr
from inglenook.documents.pages import NO_TEXT, beside_the_scan
from inglenook.store.blobs import Blobs, Rendition
from inglenook.store.contents import content_of
from inglenook.store.records import Attachment, Kind


class LockedError(InglenookError):
    """It came from another computer or a backup, which carry only the locked file."""

    def __init__(self, file: Attachment) -> None:
        super().__init__(
            tr("“{name}” is locked with a password.", name=file.name), Remedy.UNLOCK, file.digest
        )


def text_of(blobs: Blobs, attachment: Attachment) -> str | None:
    """None for a recording or a picture that has not been read."""
    if not blobs.has(attachment.digest, Rendition.TEXT):
        if attachment.kind is not Kind.TEXT:
            return None
        _refuse_if_locked(blobs, attachment)
    return content_of(blobs, attachment, Rendition.TEXT).decode()


def words_in_picture(blobs: Blobs, picture: Attachment) -> str:
    """As far as they have been read."""
    return beside_the_scan(text_of(blobs, picture) or "").removeprefix(NO_TEXT)


def _refuse_if_locked(blobs: Blobs, document: Attachment) -> None:
    from inglenook.documents import pdf

    if pdf.begins(data := content_of(blobs, document, Rendition.ORIGINAL)):
        from inglenook.documents.pdf.opening import opened

        try:
            with opened(document.name, data):
                pass
        except PasswordError as error:
            raise LockedError(document) from error

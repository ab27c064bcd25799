"""A document's stored text, and the pictures in its original. These calls block."""

from inglenook.common.errors import InglenookError, PasswordError
from inglenook.common.phrases import Say
from inglenook.common.translation import tr
from inglenook.documents.about import READERS_VERSION, About, about
from inglenook.documents.pages import with_scans_from
from inglenook.documents.reading import Reading
from inglenook.documents.stored import LockedError
from inglenook.store.blobs import Blobs, Rendition
from inglenook.store.contents import content_of, open_readable
from inglenook.store.records import Attachment

_MOST_NOTES = 20


def is_current(blobs: Blobs, digest: str) -> bool:
    return blobs.has(digest, Rendition.TEXT) and about(blobs, digest).version >= READERS_VERSION


def keep(blobs: Blobs, digest: str, reading: Reading) -> None:
    text = reading.text
    if older := blobs.open(digest, Rendition.TEXT):
        with older:
            text = with_scans_from(older.read().decode(), text)
    if reading.unlocked:  # first, since it is what keeps the text on this computer
        blobs.write(digest, Rendition.UNLOCKED, reading.unlocked)
    blobs.write(digest, Rendition.TEXT, text.encode(errors="replace"))
    labels = tuple(picture.label for picture in reading.pictures)
    About(READERS_VERSION, reading.layout, tuple(reading.notes[:_MOST_NOTES]), labels).save(
        blobs, digest
    )


def read_again_if_old(blobs: Blobs, document: Attachment) -> bool:
    if is_current(blobs, document.digest):
        return False
    try:
        keep(blobs, document.digest, _read(blobs, document))
    except PasswordError as error:
        if not blobs.has(document.digest, Rendition.TEXT):
            raise LockedError(document) from error
        return False
    except InglenookError:  # its old text is better than none
        note = Say.READ_BY_OLD_READER()
        About(READERS_VERSION, notes=(note,)).save(blobs, document.digest)
    return True


def unlock(blobs: Blobs, document: Attachment, password: str) -> None:
    """Raises PasswordError if that is not its password."""
    from inglenook.documents import readers

    locked = content_of(blobs, document, Rendition.ORIGINAL)
    keep(blobs, document.digest, readers.read(document.name, locked, password))


def picture_in(blobs: Blobs, document: Attachment, index: int) -> tuple[str, bytes]:
    """With its label."""
    try:
        picture = _read(blobs, document).pictures[index]
        return picture.label, picture.load()
    except (IndexError, ValueError) as error:
        raise InglenookError(
            tr("That picture in “{name}” is damaged.", name=document.name)
        ) from error


def _read(blobs: Blobs, document: Attachment) -> Reading:
    from inglenook.documents import readers

    with open_readable(blobs, document) as file:
        return readers.read(document.name, file.read())

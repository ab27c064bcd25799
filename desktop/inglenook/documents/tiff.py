"""A TIFF of several pages, as scanners and fax machines save them."""

import io
from typing import TYPE_CHECKING, Any

from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr
from inglenook.documents.file import DAMAGE, File
from inglenook.documents.pages import MAX_PAGES, SCANNED, as_pages, too_many_pages
from inglenook.documents.reading import Layout, Reading

if TYPE_CHECKING:
    from PIL.Image import Image

_SUBFILE_TYPE, _PREVIEW_OR_MASK = 254, 0b101


def has_pages(data: bytes) -> bool:
    try:
        return data.startswith((b"II*\0", b"MM\0*")) and len(_frames(data)) > 1
    except DAMAGE:
        return False  # reading it as a picture says what is wrong


def recognises(file: File) -> bool:
    return has_pages(file.data)


def read(file: File) -> Reading:
    if (count := len(_frames(file.data))) > MAX_PAGES:
        raise too_many_pages(file.name)
    return Reading(as_pages([SCANNED] * count), Layout.PAGES)


def picture_of(name: str, data: bytes, page: int) -> bytes:
    from inglenook.media.pictures import prepare_picture

    try:
        return prepare_picture(data, name, _frames(data)[page - 1]).for_model
    except IndexError as error:
        raise InglenookError(tr("“{name}” has no page {page}.", name=name, page=page)) from error


def in_detail(name: str, data: bytes, page: int) -> "Image":
    from inglenook.media import pictures

    return pictures.in_detail(data, name, _frames(data)[page - 1])


def _frames(data: bytes) -> list[int]:
    from PIL import ImageSequence, TiffImagePlugin

    frames: Any = ImageSequence.Iterator(TiffImagePlugin.TiffImageFile(io.BytesIO(data)))
    numbered = zip(range(MAX_PAGES + 1), frames, strict=False)
    return [n for n, each in numbered if not each.tag_v2.get(_SUBFILE_TYPE, 0) & _PREVIEW_OR_MASK]

"""A stored picture, or a page of a stored scan, with all its detail. It blocks."""

from PIL.Image import Image

from inglenook.documents import pdf, tiff
from inglenook.media import pictures
from inglenook.store.blobs import Blobs, Rendition
from inglenook.store.contents import open_content
from inglenook.store.records import Attachment, Kind


def page_in_detail(blobs: Blobs, file: Attachment, page: int) -> Image:
    is_locked = blobs.has(file.digest, Rendition.UNLOCKED)
    with open_content(blobs, file, Rendition.UNLOCKED if is_locked else Rendition.ORIGINAL) as data:
        head, _ = data.read(4096), data.seek(0)
        if file.kind is Kind.PICTURE:
            return pictures.in_detail(data.read(), file.name)
        if not pdf.begins(head):
            return tiff.in_detail(file.name, data.read(), page)
        from inglenook.documents.pdf.pictures import in_detail

        return in_detail(file.name, data, page)

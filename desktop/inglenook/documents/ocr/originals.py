"""A stored picture, or a page of a stored scan, with all its detail. It blocks."""

from PIL.Image import Image

from inglenook.documents import pdf, tiff
from inglenook.media import pictures
from inglenook.store.blobs import Blobs
from inglenook.store.contents import open_readable
from inglenook.store.records import Attachment, Kind


def page_in_detail(blobs: Blobs, file: Attachment, page: int) -> Image:
    with open_readable(blobs, file) as data:
        head, _ = data.read(4096), data.seek(0)
        if file.kind is Kind.PICTURE:
            return pictures.in_detail(data.read(), file.name)
        if not pdf.begins(head):
            return tiff.in_detail(file.name, data.read(), page)
        from inglenook.documents.pdf.pictures import in_detail

        return in_detail(file.name, data, page)

"""PDF. Its layout is worked out here: the libraries that do so swap digits in Arabic and Hebrew."""

import re

from inglenook.documents.file import File
from inglenook.documents.reading import Reading


def begins(head: bytes) -> bool:
    return bool(re.match(rb"(\xef\xbb\xbf)?\s*%PDF-", head))


def recognises(file: File) -> bool:
    return begins(file.data)


def read(file: File) -> Reading:
    from inglenook.documents.pdf import document

    return document.read(file)

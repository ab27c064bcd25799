"""A reader for each kind of document: a module with `recognises` and `read`."""

import re
from functools import partial

from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr
from inglenook.documents import mail, outlook, pdf, text, tiff, web_page
from inglenook.documents.file import DAMAGE, OLE, ZIP, File, damaged
from inglenook.documents.office import doc, docx, epub, open_document, ppt, pptx, rtf
from inglenook.documents.reading import Reading, require_short
from inglenook.documents.sheets import ods, xls, xlsx

# The first that recognises a file reads it.
READERS = (
    *(pdf, tiff),
    *(docx, pptx, xlsx, open_document, ods, epub),
    *(doc, xls, ppt, outlook),
    *(rtf, mail, web_page, text),
)


def may_be_document(head: bytes) -> bool:
    """By a file's first few kilobytes."""
    return head.startswith((ZIP, OLE)) or pdf.begins(head) or text.begins(head)


def read(name: str, data: bytes, password: str = "", depth: int = 0) -> Reading:
    """`depth` counts the e-mails that it is inside."""
    file = File(name, data, password, partial(read, depth=depth + 1), depth)
    try:
        reader = next((each for each in READERS if each.recognises(file)), None)
        if reader is None:
            raise _unknown(file)
        reading: Reading = reader.read(file)
    except DAMAGE as error:
        raise damaged(name) from error
    require_short(name, len(reading.text))
    if not re.search(r"(?m)^(?!\[(p\. \d+|slide \d+|sheet: .*)\]$).*\S", reading.text):
        raise InglenookError(tr("“{name}” holds no text.", name=name))
    return reading


def _unknown(file: File) -> InglenookError:
    if "EncryptedPackage" in file.streams:
        return file.locked()
    return InglenookError(
        tr(
            "“{name}” is an archive, or a kind of document that Inglenook cannot read. "
            "Unpack it, or save it as a PDF.",
            name=file.name,
        )
    )

"""Opening a PDF with PDFium, which only one thread may use at a time."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, BinaryIO

import pypdfium2

from inglenook.common.errors import InglenookError, PasswordError
from inglenook.common.translation import tr
from inglenook.documents.file import damaged

_PDFIUM = threading.Lock()


@contextmanager
def opened(name: str, data: bytes | BinaryIO, password: str = "") -> Iterator[Any]:
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(data, password or None)) as pdf:
            if pdf.get_formtype() == pypdfium2.raw.FORMTYPE_ACRO_FORM:
                pdf.init_forms()
            yield pdf
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise PasswordError(name, was_wrong=bool(password)) from error
        if error.err_code == pypdfium2.raw.FPDF_ERR_SECURITY:
            raise InglenookError(
                tr("“{name}” is copy-protected, so it cannot be read.", name=name)
            ) from error
        raise damaged(name) from error

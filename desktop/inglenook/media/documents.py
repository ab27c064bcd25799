"""The words of a PDF, a Word document or a text file. A page begins with a line such as [p. 3]."""

import io
import json
import re
import threading
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any
from xml.etree import ElementTree

from inglenook.errors import InglenookError

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

MAX_PAGES = 5000
MAX_CHARACTERS = 60_000_000
MAX_XML_BYTES = 200_000_000
SCANNED = "[scanned page, not read yet]"
_SCAN_PIXELS = 1536
_BINARY = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_OFFICE_97 = b"\xd0\xcf\x11\xe0"  # also the wrapper of a Word file that has a password
_PDFIUM = threading.Lock()  # the library is not thread-safe

Reader = Callable[[str, bytes], str]


def reader_for(head: bytes) -> Reader | None:
    """By a file's first few kilobytes."""
    if re.match(rb"(\xef\xbb\xbf)?\s*%PDF-", head):
        return _read_pdf
    if head.startswith(b"PK\x03\x04"):
        return _read_docx
    if head.startswith(_OFFICE_97):
        return _refuse_old_office
    encoding = json.detect_encoding(head)
    start = head.decode(encoding, errors="replace")
    # Anything decodes as UTF-16, so that is believed only of a file that declares it.
    declared = encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-32") or start.isascii()
    return _read_text if declared and not _BINARY.search(start) else None


def checked(name: str, text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise InglenookError(f"“{name}” holds over {MAX_CHARACTERS:,} characters. Attach a part.")
    if not re.sub(r"(?m)^\[p\. \d+\]$", "", text).strip():
        raise InglenookError(f"“{name}” holds no text.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def scanned_pages(text: str) -> list[int]:
    return [int(page) for page in re.findall(rf"(?m)^\[p\. (\d+)\]\n{re.escape(SCANNED)}$", text)]


def with_page_read(text: str, page: int, words: str) -> str:
    return text.replace(f"[p. {page}]\n{SCANNED}", f"[p. {page}]\n{words}", 1)


def render_page(name: str, data: bytes, page: int) -> bytes:
    """As a PNG."""
    output = io.BytesIO()
    with _opened_pdf(name, data) as pdf, closing(pdf[page - 1]) as sheet:
        sheet.render(_SCAN_PIXELS / max(sheet.get_size())).to_pil().save(output, "PNG")
    return output.getvalue()


def _read_text(name: str, data: bytes) -> str:
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        raise InglenookError(
            f"“{name}” is not saved as UTF-8 or UTF-16, so its letters cannot be read for certain. "
            "Save it again as UTF-8."
        ) from error


def _refuse_old_office(name: str, _data: bytes) -> str:
    raise InglenookError(
        f"“{name}” is locked with a password, or is in an old Office format. Save it as a PDF, or "
        "as a DOCX with no password."
    )


@contextmanager
def _opened_pdf(name: str, data: bytes) -> Iterator[Any]:
    import pypdfium2

    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(data)) as pdf:
            yield pdf
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            cause = "is locked with a password. Attach a copy without one."
        else:
            cause = "is damaged or cut short. Save or download it again."
        raise InglenookError(f"“{name}” {cause}") from error


def _read_pdf(name: str, data: bytes) -> str:
    pages = []
    with _opened_pdf(name, data) as pdf:
        if len(pdf) > MAX_PAGES:
            raise InglenookError(f"“{name}” has {len(pdf):,} pages; the limit is {MAX_PAGES:,}.")
        for number in range(len(pdf)):
            with closing(pdf[number]) as page, closing(page.get_textpage()) as layer:
                # U+FFFE marks a hyphen at a line's end.
                text = layer.get_text_range().replace("\ufffe", "").strip()
                if len(text) < 40 and _is_drawn(page, bool(text)):
                    text = SCANNED
            pages.append(f"[p. {number + 1}]\n{text}")
    return "\n\n".join(pages)


def _is_drawn(page: Any, has_text: bool) -> bool:
    """A scan can carry a few real words, such as a page number or a scanner's stamp."""
    import pypdfium2

    kinds = [pypdfium2.raw.FPDF_PAGEOBJ_IMAGE] if has_text else None
    return any(True for _ in page.get_objects(filter=kinds))


def _read_docx(name: str, data: bytes) -> str:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            wanted = re.compile(r"word/(document\d?|footnotes|endnotes)\.xml")
            parts = [part for part in archive.infolist() if wanted.fullmatch(part.filename)]
            if not parts:
                raise InglenookError(
                    f"“{name}” is an archive, or a kind of document that Inglenook cannot read. "
                    "Save it as a PDF, DOCX or CSV."
                )
            if sum(part.file_size for part in parts) > MAX_XML_BYTES:
                raise InglenookError(
                    f"“{name}” unpacks to over {MAX_XML_BYTES // 10**6} MB of text."
                )
            parts.sort(key=lambda part: part.filename)
            return "\n".join(_words(ElementTree.fromstring(archive.read(part))) for part in parts)
    except (zipfile.BadZipFile, zlib.error, ElementTree.ParseError, RuntimeError) as error:
        raise InglenookError(f"“{name}” is damaged or cut short. Save it again.") from error


def _words(element: "Element") -> str:
    """As the document reads with its tracked changes accepted."""
    tag = element.tag.rpartition("}")[2]
    if tag in ("pPr", "del", "moveFrom", "Fallback"):
        return ""
    if tag == "t":
        return element.text or ""
    inner = [_words(child) for child in element]
    if tag == "tr":
        return " | ".join(" ".join(cell.split()) for cell in inner if cell) + "\n"
    return "".join(inner) + {"p": "\n", "br": "\n", "tab": "\t", "noBreakHyphen": "-"}.get(tag, "")

"""Documents for tests, and what is read of them."""

import io

from inglenook.documents import readers
from inglenook.documents.file import packed
from inglenook.documents.intake import add
from inglenook.documents.stored import text_of
from inglenook.store.blobs import MemoryBlobs
from tests.support import INPUTS

DOCUMENTS = INPUTS / "documents"
_SHEET = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def reading(name, password=""):
    return readers.read(name, (DOCUMENTS / name).read_bytes(), password)


def words(data, name="file"):
    blobs = MemoryBlobs()
    return text_of(blobs, add(blobs, name, io.BytesIO(data), 10**8))


def workbook(rows, after=""):
    """An XLSX file with these rows of XML. Styles 1 to 3 are a date, a percentage and a sum."""
    links = "".join(
        f'<Relationship Id="{kind}" Type="{_LINKS}/{kind}" Target="{kind}.xml"/>'
        for kind in ("worksheet", "styles")
    )
    styles = "".join(f'<xf numFmtId="{number}"/>' for number in (0, 14, 10, 4))
    parts = {
        "workbook.xml": f'<workbook {_SHEET} xmlns:r="{_LINKS}">'
        '<sheets><sheet name="S" r:id="worksheet"/></sheets></workbook>',
        "_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
        "styles.xml": f"<styleSheet {_SHEET}><cellXfs>{styles}</cellXfs></styleSheet>",
        "worksheet.xml": f"<worksheet {_SHEET}><sheetData>{''.join(rows)}</sheetData>"
        f"{after}</worksheet>",
    }
    return packed({f"xl/{path}": xml.encode() for path, xml in parts.items()})


def placed(*texts, size=10):
    """A PDF page's content: each text at its x and y."""
    return " ".join(f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET" for x, y, text in texts)

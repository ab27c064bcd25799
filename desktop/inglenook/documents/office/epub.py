"""EPUB books."""

from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr
from inglenook.documents.file import File
from inglenook.documents.office import xml_parts as xml
from inglenook.documents.office.conversion import converted
from inglenook.documents.office.html import as_xhtml, parsed_html
from inglenook.documents.reading import Reading
from inglenook.documents.text import decoded

_CHAPTERS = (".xhtml", ".html", ".htm")


def recognises(file: File) -> bool:
    return "META-INF/container.xml" in file.parts


def read(file: File) -> Reading:
    locked = xml.parsed(file, "META-INF/encryption.xml").iter("{*}CipherReference")
    if any(each.get("URI", "").endswith(_CHAPTERS) for each in locked):
        raise InglenookError(
            tr("“{name}” is copy-protected, so it cannot be read.", name=file.name)
        )
    css = [file.part(path).decode(errors="replace") for path in file.parts if path.endswith(".css")]
    reading = Reading()
    chapters = {
        path: as_xhtml(_chapter(file, path, reading), css)
        for path in file.parts
        if path.lower().endswith(_CHAPTERS)
    }
    reading.text = converted(file, file.repacked(chapters), "epub", reading)
    return reading


def _chapter(file: File, path: str, reading: Reading) -> xml.Element:
    try:
        return xml.parsed(file, path)
    except SyntaxError:  # many books are not the XML that they should be
        return parsed_html(decoded(file.part(path), reading))

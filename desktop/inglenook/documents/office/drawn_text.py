"""Text as Office keeps it in slides, charts and diagrams."""

import re

from inglenook.documents import notation
from inglenook.documents.file import File
from inglenook.documents.office import symbols
from inglenook.documents.office import xml_parts as xml
from inglenook.documents.office.xml_parts import Element

_CHART_OR_DIAGRAM = re.compile(r"\w+/(charts/chart|diagrams/data)[^/]*\.xml")


def with_positions(root: Element) -> Element:
    """Marks what is raised or lowered, and takes out what is hidden."""
    for hidden in root.findall(".//{*}cNvPr[@hidden='1']/../.."):
        hidden.getparent().remove(hidden)
    for run in root.iterfind(".//{*}r"):
        looks, text = run.find("{*}rPr"), run.find("{*}t")
        if looks is not None and text is not None:
            words = symbols.letters(
                xml.attribute(looks.find("{*}latin"), "typeface"), text.text or ""
            )
            shift = float(looks.get("baseline", "0").rstrip("%"))
            text.text = (
                notation.RAISED if shift > 0 else notation.LOWERED if shift else "{}"
            ).format(words)
    return root


def charts_and_diagrams(file: File) -> dict[str, bytes]:
    """Those parts, with their positions marked."""
    return {
        path: xml.as_bytes(with_positions(xml.parsed(file, path)))
        for path, size in file.parts.items()
        if _CHART_OR_DIAGRAM.fullmatch(path) and size <= xml.MAX_PART_BYTES
    }

"""The XML inside an Office or OpenDocument file."""

import posixpath
from typing import Any
from urllib.parse import unquote

from inglenook.documents.file import File
from inglenook.documents.office.conversion import too_large

MAX_PART_BYTES = 16_000_000  # anydoc takes about 50 times a part's size in memory
Element = Any


def parsed(file: File, path: str) -> Element:
    """An empty element if there is no such part."""
    from lxml import etree

    if file.parts.get(path, 0) > MAX_PART_BYTES:
        raise too_large(file)
    parser = etree.XMLParser(
        resolve_entities=False, remove_comments=True, remove_pis=True, huge_tree=True
    )
    return etree.fromstring(file.part(path) or b"<none/>", parser)


def from_text(xml: str) -> Element:
    from lxml import etree

    return etree.fromstring(xml)


def as_bytes(root: Element) -> bytes:
    from lxml import etree

    return bytes(etree.tostring(root, encoding="utf-8", xml_declaration=True))


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element | None, name: str) -> str:
    """In any namespace, since Office's strict files have their own."""
    pairs = () if element is None else element.items()
    return next((value for key, value in pairs if key == name or key.endswith(f"}}{name}")), "")


def beside(element: Element, name: str, text: str | None = None) -> Element:
    """A new element, in the namespace of that one."""
    made = element.makeelement(element.tag.removesuffix(name_of(element)) + name)
    made.text = text
    return made


def replace_with_text(element: Element, text: str) -> None:
    parent, before = element.getparent(), element.getprevious()
    text += element.tail or ""
    if before is None:
        parent.text = (parent.text or "") + text
    else:
        before.tail = (before.tail or "") + text
    parent.remove(element)


def related(file: File, path: str) -> dict[str, tuple[str, str]]:
    """The parts that an Office part refers to, by id: each one's kind and path."""
    folder, name = posixpath.split(path)
    return {
        link.get("Id"): (
            link.get("Type", "").rpartition("/")[2],
            posixpath.normpath(posixpath.join("/", folder, unquote(link.get("Target", "")))).lstrip(
                "/"
            ),
        )
        for link in parsed(file, posixpath.join(folder, "_rels", f"{name}.rels"))
    }


def related_of_kind(file: File, path: str, *kinds: str) -> list[str]:
    return [target for kind, target in related(file, path).values() if kind in kinds]


def main_part(file: File, usual: str) -> str:
    return next(iter(related_of_kind(file, "", "officeDocument")), usual)

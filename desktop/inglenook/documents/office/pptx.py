"""PowerPoint's PPTX."""

from xml.sax.saxutils import escape

from inglenook.documents import notation
from inglenook.documents.file import File
from inglenook.documents.office import slides, symbols
from inglenook.documents.office import xml_parts as xml
from inglenook.documents.office.conversion import converted
from inglenook.documents.office.xml_parts import Element
from inglenook.documents.reading import Reading

_TEXT_BOX = (
    '<sp xmlns="{}" xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main">'
    '<nvSpPr><cNvPr id="0" name=""/><cNvSpPr txBox="1"/><nvPr/></nvSpPr><spPr/>'
    "<txBody><a:bodyPr/><a:p><a:r><a:t>{}</a:t></a:r></a:p></txBody></sp>"
)


def recognises(file: File) -> bool:
    return "ppt/presentation.xml" in file.parts


def read(file: File) -> Reading:
    main, changed, reading = "ppt/presentation.xml", {}, Reading()
    targets = xml.related(file, main)
    for number, listed in enumerate(xml.parsed(file, main).iterfind("{*}sldIdLst/*"), start=1):
        _, path = targets[next(value for key, value in listed.items() if key.endswith("}id"))]
        slide = _with_positions(xml.parsed(file, path))
        if (shapes := slide.find("{*}cSld/{*}spTree")) is not None:
            namespace = shapes.tag[1:].partition("}")[0]
            opening = slides.opening(number, hidden=slide.get("show") in ("0", "false"))
            shapes.insert(0, xml.from_text(_TEXT_BOX.format(namespace, opening)))
            for words in _comments(file, path):
                shapes.append(xml.from_text(_TEXT_BOX.format(namespace, escape(words))))
        changed[path] = xml.as_bytes(slide)
        for notes in xml.related_of_kind(file, path, "notesSlide"):
            changed[notes] = xml.as_bytes(_with_positions(xml.parsed(file, notes)))
    if changed:
        reading.text = slides.tidied(converted(file, file.repacked(changed), "pptx", reading))
    return reading


def _with_positions(root: Element) -> Element:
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


def _comments(file: File, slide: str) -> list[str]:
    roots = (xml.parsed(file, path) for path in xml.related_of_kind(file, slide, "comments"))
    return [notation.comment(" ".join(each.itertext())) for root in roots for each in root]

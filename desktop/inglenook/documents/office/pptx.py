"""PowerPoint's PPTX."""

from xml.sax.saxutils import escape

from inglenook.documents import notation
from inglenook.documents.file import File
from inglenook.documents.office import drawn_text, slides
from inglenook.documents.office import xml_parts as xml
from inglenook.documents.office.conversion import converted
from inglenook.documents.office.reading_order import Frame, Shape, in_reading_order
from inglenook.documents.office.xml_parts import Element, name_of
from inglenook.documents.reading import Reading

_TEXT_BOX = (
    '<sp xmlns="{}" xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main">'
    '<nvSpPr><cNvPr id="0" name=""/><cNvSpPr txBox="1"/><nvPr/></nvSpPr><spPr/>'
    "<txBody><a:bodyPr/><a:p><a:r><a:t>{}</a:t></a:r></a:p></txBody></sp>"
)
_SHAPES = ("sp", "grpSp", "pic", "graphicFrame", "cxnSp", "AlternateContent")
_Frames = dict[str, Frame]  # of placeholders, by their number and by their kind


def recognises(file: File) -> bool:
    return "ppt/presentation.xml" in file.parts


def read(file: File) -> Reading:
    main, changed, reading = "ppt/presentation.xml", {}, Reading()
    targets = xml.related(file, main)
    layouts: dict[str, _Frames] = {}
    for number, listed in enumerate(xml.parsed(file, main).iterfind("{*}sldIdLst/*"), start=1):
        _, path = targets[next(value for key, value in listed.items() if key.endswith("}id"))]
        slide = drawn_text.with_positions(xml.parsed(file, path))
        if (shapes := slide.find("{*}cSld/{*}spTree")) is not None:
            _put_in_reading_order(shapes, _inherited_frames(file, path, layouts))
            namespace = shapes.tag[1:].partition("}")[0]
            opening = slides.opening(number, hidden=slide.get("show") in ("0", "false"))
            shapes.insert(0, xml.from_text(_TEXT_BOX.format(namespace, opening)))
            for words in _comments(file, path):
                shapes.append(xml.from_text(_TEXT_BOX.format(namespace, escape(words))))
        changed[path] = xml.as_bytes(slide)
        for notes in xml.related_of_kind(file, path, "notesSlide"):
            changed[notes] = xml.as_bytes(drawn_text.with_positions(xml.parsed(file, notes)))
    if changed:
        changed |= drawn_text.charts_and_diagrams(file)
        reading.text = slides.tidied(converted(file, file.repacked(changed), "pptx", reading))
    return reading


def _put_in_reading_order(group: Element, inherited: _Frames) -> None:
    members = [each for each in group if name_of(each) in _SHAPES]
    for inner in (each for each in members if name_of(each) == "grpSp"):
        _put_in_reading_order(inner, inherited)
    group.extend([members[n] for n in in_reading_order([_shape(m, inherited) for m in members])])


def _shape(member: Element, inherited: _Frames) -> Shape:
    keys = _keys_of(member)
    frame = _frame(member) or next((inherited[key] for key in keys if key in inherited), None)
    text = "".join(each.text or "" for each in member.iter("{*}t"))
    is_shown = name_of(member) in ("pic", "graphicFrame") or member.find(".//{*}pic") is not None
    return Shape(frame, text or "…" * is_shown, is_title=bool({"title", "ctrTitle"} & {*keys}))


def _keys_of(shape: Element) -> list[str]:
    holder = shape.find("*/{*}nvPr/{*}ph")
    return [] if holder is None else [holder.get("idx", "0"), holder.get("type", "body")]


def _frame(shape: Element) -> Frame | None:
    corner, size = shape.find(".//{*}xfrm/{*}off"), shape.find(".//{*}xfrm/{*}ext")
    if corner is None or size is None:
        return None
    values = corner.get("x"), corner.get("y"), size.get("cx"), size.get("cy")
    return Frame(*map(slides.length, values))


def _inherited_frames(file: File, path: str, known: dict[str, _Frames]) -> _Frames:
    """From a slide's layout, or else from that layout's master."""
    found: _Frames = {}
    for kind in ("slideLayout", "slideMaster"):
        if not (path := next(iter(xml.related_of_kind(file, path, kind)), "")):
            break
        if path not in known:
            known[path] = {
                key: frame
                for shape in xml.parsed(file, path).iter("{*}sp")
                if (frame := _frame(shape))
                for key in _keys_of(shape)[kind == "slideMaster" :]
            }
        found = known[path] | found
    return found


def _comments(file: File, slide: str) -> list[str]:
    roots = (xml.parsed(file, path) for path in xml.related_of_kind(file, slide, "comments"))
    return [notation.comment(" ".join(each.itertext())) for root in roots for each in root]

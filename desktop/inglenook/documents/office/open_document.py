"""LibreOffice's ODT and ODP."""

from xml.sax.saxutils import escape

from inglenook.common.phrases import Say
from inglenook.documents import notation
from inglenook.documents.file import File
from inglenook.documents.office import slides, symbols
from inglenook.documents.office import xml_parts as xml
from inglenook.documents.office.conversion import converted
from inglenook.documents.office.open_styles import HIDDEN, Styles, words_in
from inglenook.documents.office.reading_order import Frame, Shape, in_reading_order
from inglenook.documents.office.xml_parts import Element, attribute, name_of
from inglenook.documents.reading import Reading

_KINDS = {"text": "odt", "presentation": "odp", "graphics": "odp"}
_SPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in {"draw": "drawing", "text": "text", "p": "presentation"}.items()
)
_TEXT_BOX = (
    f"<draw:frame {_SPACES} {{}}><draw:text-box><text:p>{{}}</text:p></draw:text-box></draw:frame>"
)


def recognises(file: File) -> bool:
    return _kind(file) is not None


def _kind(file: File) -> str | None:
    return _KINDS.get(file.media_type.partition("opendocument.")[2].partition("-")[0])


def read(file: File) -> Reading:
    content, shared = xml.parsed(file, "content.xml"), xml.parsed(file, "styles.xml")
    reading, kind, styles = Reading(), _kind(file) or "", Styles(shared, content)
    _mark_changes(content, styles)
    _mark_comments(content, styles)
    _mark_positions(content, styles, reading)
    _write_out_charts(file, content, styles)
    _write_out_fields(content, reading)
    for preview in content.findall(".//{*}frame/{*}table/../{*}image"):
        preview.getparent().remove(preview)
    for number, page in enumerate(content.iterfind("{*}body/*/{*}page"), start=1):
        _put_in_reading_order(page)
        page.insert(0, xml.from_text(_TEXT_BOX.format('p:class="title"', slides.opening(number))))
    body = converted(file, file.repacked({"content.xml": xml.as_bytes(content)}), kind, reading)

    def margins(label: str) -> list[str]:
        found = shared.iterfind("{*}master-styles/{*}master-page/*") if kind == "odt" else ()
        texts = (words_in(e, Styles(shared)) for e in found if name_of(e).startswith(label.lower()))
        return notation.labelled(label, texts)

    blocks = [*margins("Header"), slides.tidied(body), *margins("Footer")]
    reading.text = notation.finished("\n\n".join(blocks))
    return reading


def _put_in_reading_order(group: Element) -> None:
    members = [each for each in group if name_of(each) != "notes"]
    for inner in group.iterchildren("{*}g"):
        _put_in_reading_order(inner)
    group[:] = [
        *(members[n] for n in in_reading_order([_shape(each) for each in members])),
        *group.iterchildren("{*}notes"),
    ]


def _shape(member: Element) -> Shape:
    """A group is as large as its shapes together."""
    edges = []
    for each in member.iter() if name_of(member) == "g" else [member]:
        if attribute(each, "x") and attribute(each, "height"):
            x, y, width, height = (
                slides.length(attribute(each, key)) for key in ("x", "y", "width", "height")
            )
            edges += [(x, y), (x + width, y + height)]
    xs, ys = [x for x, _ in edges], [y for _, y in edges]
    frame = Frame(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)) if edges else None
    text = "".join(member.itertext()).strip() or "…" * (member.find(".//{*}image") is not None)
    return Shape(frame, text, is_title=attribute(member, "class") == "title")


def _mark_changes(content: Element, styles: Styles) -> None:
    changes = {attribute(r, "id"): r[0] for r in content.iter("{*}changed-region") if len(r)}
    for mark in list(content.iter("{*}change", "{*}change-start", "{*}change-end")):
        change = changes.get(attribute(mark, "change-id"))
        kind, is_inline = "" if change is None else name_of(change), _in_paragraph(mark)
        if kind == "deletion" and name_of(mark) == "change":
            words = f"[deleted: {' '.join(words_in(change, styles).split())}]"
            if is_inline:
                xml.replace_with_text(mark, words)
            else:
                mark.addnext(xml.beside(mark, "p", words))
        elif kind in ("insertion", "deletion") and is_inline:
            opening = "[inserted: " if kind == "insertion" else "[deleted: "
            xml.replace_with_text(mark, "]" if name_of(mark) == "change-end" else opening)


def _in_paragraph(element: Element) -> bool:
    return name_of(element.getparent()) in ("p", "h", "span", "a")


def _mark_comments(content: Element, styles: Styles) -> None:
    for remark in list(content.iter("{*}annotation")):
        if "MathML" in remark.tag:
            continue
        words = notation.comment(words_in(remark, styles), remark.findtext("{*}creator") or "")
        if not _in_paragraph(remark):
            remark.addnext(xml.from_text(_TEXT_BOX.format("", escape(words))))
        xml.replace_with_text(remark, words * _in_paragraph(remark))


def _mark_positions(content: Element, styles: Styles, reading: Reading) -> None:
    for span in list(content.iter("{*}span", "{*}p")):
        form, font = styles.form_of(span), styles.fonts.get(attribute(span, "style-name"), "")
        span.text = span.text and symbols.letters(font, span.text)
        if form == HIDDEN:
            reading.note(Say.HIDDEN_TEXT())
            xml.replace_with_text(span, "")
        elif form in (notation.RAISED, notation.LOWERED) and span.find("{*}note") is None:
            span.text = form[0] + (span.text or "")
            span.append(xml.beside(span, "span", form[-1]))


def _write_out_fields(content: Element, reading: Reading) -> None:
    for field in list(content.iter("{*}fieldmark", "{*}page-number", "{*}control")):
        if attribute(field, "type").endswith("FORMCHECKBOX"):
            is_ticked = any(attribute(each, "value") == "true" for each in field)
            xml.replace_with_text(field, " ☑ " if is_ticked else " ☐ ")
        elif name_of(field) != "page-number":
            reading.note(Say.TICK_BOXES_UNREAD())
        elif not (field.text or "").isalnum():  # only a stand-in
            xml.replace_with_text(field, "")


def _write_out_charts(file: File, content: Element, styles: Styles) -> None:
    """As the table of numbers that each one keeps."""
    for embedded in list(content.iter("{*}object")):
        path = f"{attribute(embedded, 'href').removeprefix('./').rstrip('/')}/content.xml"
        chart = xml.parsed(file, path).find(".//{*}chart/{*}chart")
        if chart is not None and (table := chart.find("{*}table")) is not None:
            titles = " ".join(words_in(each, styles) for each in chart.iter("{*}title"))
            frame = xml.from_text(_TEXT_BOX.format("", escape(f"Chart: {titles}")))
            frame[0].append(table)
            embedded.getparent()[:] = frame[:]

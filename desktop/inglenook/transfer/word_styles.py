"""An empty Word document with our styles, and the parts of its XML that python-docx lacks."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor

CODE, CODE_WORDS, ASIDE, LINK = "Code", "Code Words", "Aside", "Hyperlink"
LEVELS, INDENT = 9, Pt(24)
_MARGIN = Mm(25)
_INK, _QUIET, _ACCENT = map(RGBColor.from_string, ("24211D", "6B645A", "B4491B"))
_HEADING_POINTS = (18, 14, 12, 11, 11, 11)


def new_document(title: str, *, is_letter_size: bool) -> Document:
    document = docx.Document()
    about, page, styles = document.core_properties, document.sections[0], document.styles
    about.title, about.author, about.last_modified_by, about.comments = title[:255], "", "", ""
    about.created = about.modified = datetime.now(UTC)
    if not is_letter_size:
        page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = _MARGIN
    for language in styles.element.xpath("w:docDefaults//w:lang"):  # or Word checks it as English
        language.getparent().remove(language)
    styles["Normal"].font.name = "Calibri"
    styles["Normal"].paragraph_format.space_after = Pt(8)
    for level, points in enumerate(_HEADING_POINTS, start=1):
        heading = styles[f"Heading {level}"]
        heading.font.size, heading.font.color.rgb = Pt(points), _INK
        heading.paragraph_format.space_before = Pt(14)
        heading.paragraph_format.space_after = Pt(4)
    styles["Title"].font.color.rgb = _INK
    for border in styles["Title"].element.xpath("w:pPr/w:pBdr"):
        border.getparent().remove(border)
    styles["Quote"].paragraph_format.left_indent = INDENT
    code, aside = (styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH) for name in (CODE, ASIDE))
    code.base_style = aside.base_style = styles["Normal"]
    code.font.name, code.font.size = "Consolas", Pt(9.5)
    aside.font.color.rgb, aside.font.size = _QUIET, Pt(9)
    aside.paragraph_format.space_after = Pt(4)
    styles.add_style(CODE_WORDS, WD_STYLE_TYPE.CHARACTER).font.name = "Consolas"
    link = styles.add_style(LINK, WD_STYLE_TYPE.CHARACTER, builtin=True).font
    link.color.rgb, link.underline = _ACCENT, True
    for setting in document.settings.element.xpath("//*[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), "15")  # or Word would call it an old file
    return document


def element(tag: str, attributes: Mapping[str, object] | None = None, *children: Any) -> Any:
    made = OxmlElement(f"w:{tag}", {qn(f"w:{k}"): str(v) for k, v in (attributes or {}).items()})
    made.extend(children)
    return made


def new_list(document: Document, start: int | None) -> int:
    """The id of a list that is numbered from `start`, or has bullets."""
    numbering = document.part.numbering_part.element
    shape_id = len(numbering.xpath("w:abstractNum")) + 100
    levels = (
        element(
            "lvl",
            {"ilvl": level},
            element("start", {"val": 1 if start is None else start}),
            element("numFmt", {"val": "bullet" if start is None else "decimal"}),
            element("lvlText", {"val": "•◦"[level % 2] if start is None else f"%{level + 1}."}),
            element(
                "pPr", None, element("ind", {"left": INDENT.twips * (level + 1), "hanging": 360})
            ),
        )
        for level in range(LEVELS)
    )
    shape = element("abstractNum", {"abstractNumId": shape_id}, *levels)
    numbering.xpath("w:num")[0].addprevious(shape)
    return int(numbering.add_num(shape_id).numId)

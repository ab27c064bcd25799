"""A page as a Word file, with Word's own headings, lists, tables and links. It blocks."""

import io
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from docx.shared import Emu
from docx.text.paragraph import Paragraph as WordParagraph

from inglenook.common.translation import tr
from inglenook.markdown.html import SAFE_LINK
from inglenook.markdown.pieces import (
    CodeLine,
    Drawing,
    Paragraph,
    Pieces,
    Rule,
    Span,
    Spans,
    Style,
    Table,
    in_blocks,
    runs_leftwards,
)
from inglenook.markdown.splitting import GOES_ON
from inglenook.store.files import write_atomically
from inglenook.transfer import word_styles
from inglenook.transfer.page_blocks import (
    Aside,
    Block,
    Picture,
    Sources,
    Speaker,
    Title,
    Transcript,
    Words,
)
from inglenook.transfer.word_styles import ASIDE, INDENT, LEVELS, element

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SIDES = {"right": WD_ALIGN_PARAGRAPH.RIGHT, "center": WD_ALIGN_PARAGRAPH.CENTER}
_PIXEL, _WIDEST, _TALLEST = 9525, 600, 820  # in Word's units; and pixels, which fit a page
_MOST_COLUMNS = 63  # that Word allows
# What may follow a paragraph's borders and its direction, in the order that Word insists on.
_AFTER_BORDERS = ("w:shd", "w:bidi", "w:spacing", "w:ind", "w:jc")


def write_word(
    path: Path,
    title: str,
    blocks: Iterable[Block],
    as_png: Callable[[Drawing], bytes] | None = None,
    *,
    is_letter_size: bool = False,
) -> None:
    """Without `as_png`, a formula or a diagram is its source."""
    document = word_styles.new_document(_fit(title), is_letter_size=is_letter_size)
    writer, file = _Writer(document, as_png), io.BytesIO()
    for block in blocks:
        writer.add(block)
    document.save(file)
    write_atomically(path, file.getvalue(), private=False)


class _Writer:
    def __init__(self, document: Document, as_png: Callable[[Drawing], bytes] | None) -> None:
        self.document = document
        self._as_png = as_png
        self._end = self.document.element.body.sectPr
        self._bullets = word_styles.new_list(self.document, None)
        self._numbered: dict[int, tuple[int, int]] = {}  # by depth, a list's id and its next number
        self._style_ids = {style.name: style.style_id for style in self.document.styles}
        self._under_speaker = False

    def add(self, block: Block) -> None:
        match block:
            case Title(text):
                self._paragraph((Span(text),), "Title")
            case Speaker(name, about):
                self._under_speaker = True
                self._paragraph((Span(name),), "Heading 1")
                self._paragraph((Span(about),), ASIDE).paragraph_format.keep_with_next = True
            case Words(pieces):
                self._pieces(pieces)
            case Transcript(pieces):
                self._pieces(pieces, "Quote")
            case Aside(text):
                self._paragraph((Span(text),), ASIDE)
            case Picture(data, name, width, height):
                _add_picture(self._paragraph(()), data, name, width, height)
            case Sources():
                self._paragraph((Span(tr("Sources"), Style.BOLD),), ASIDE)
                for item in (p for each in block.each for p in each if isinstance(p, Paragraph)):
                    self._paragraph((Span(f"[{item.marker[:-1]}] "), *item.spans), ASIDE)

    def _pieces(self, pieces: Pieces, style: str = "Normal") -> None:
        self._numbered.clear()
        for group in in_blocks(pieces):
            first = group[0]
            self._numbered = {d: v for d, v in self._numbered.items() if d <= first.place.lists}
            if isinstance(first, Table):
                self._table(
                    first, [r for each in group if isinstance(each, Table) for r in each.rows]
                )
            elif isinstance(first, Rule):
                line = element("pBdr", None, element("bottom", {"val": "single", "sz": 4}))
                self._paragraph(())._p.get_or_add_pPr().insert_element_before(line, *_AFTER_BORDERS)
            elif isinstance(first, CodeLine):
                self._paragraph(_lines(group), word_styles.CODE)
            else:
                self._prose(replace(first, spans=_lines(group)), style)

    def _prose(self, piece: Paragraph, style: str) -> None:
        depth, is_numbered = min(piece.place.lists, LEVELS), piece.marker[:1].isdigit()
        if piece.heading:
            style = f"Heading {min(piece.heading + self._under_speaker, 6)}"
        elif piece.marker:
            style = "List Number" if is_numbered else "List Bullet"
        elif piece.place.quotes:
            style = "Quote"
        box = (Span(f"{piece.marker} "),) * (piece.marker in ("☐", "☑"))
        paragraph = self._paragraph((*box, *piece.spans), style)
        properties = paragraph._p.get_or_add_pPr()
        if piece.marker:
            listed = properties.get_or_add_numPr()
            listed.get_or_add_ilvl().val = depth - 1
            listed.get_or_add_numId().val = self._list_id(piece) if is_numbered else self._bullets
        elif depth:
            paragraph.paragraph_format.left_indent = Emu(INDENT * depth)
        if piece.centred:
            paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
        if runs_leftwards(piece):
            properties.insert_element_before(element("bidi"), *_AFTER_BORDERS[2:])

    def _list_id(self, item: Paragraph) -> int:
        number = int(item.marker[:-1])
        list_id, expected = self._numbered.get(item.place.lists, (0, -1))
        if number != expected:
            list_id = word_styles.new_list(self.document, number)
        self._numbered[item.place.lists] = list_id, number + 1
        return list_id

    def _table(self, shape: Table, rows: list[tuple[Spans, ...]]) -> None:
        for start in range(0, len(shape.alignments), _MOST_COLUMNS):
            sides = shape.alignments[start : start + _MOST_COLUMNS]
            table = self.document.add_table(len(rows), len(sides), "Table Grid")
            table.rows[0]._tr.get_or_add_trPr().append(element("tblHeader"))
            for row, cells in zip(table.rows, rows, strict=True):
                for cell, spans, side in zip(row.cells, cells[start:], sides, strict=False):
                    self._spans(paragraph := cell.paragraphs[0], spans)
                    paragraph.alignment = _SIDES.get(side)
                    spacing = paragraph.paragraph_format
                    spacing.space_before = spacing.space_after = Emu(4 * _PIXEL)
            self._paragraph(()).paragraph_format.space_after = Emu(0)

    def _paragraph(self, spans: Spans, style: str = "Normal") -> WordParagraph:
        # python-docx would look through all paragraphs and all styles for each.
        self._end.addprevious(xml := element("p"))
        xml.style = self._style_ids[style]
        self._spans(paragraph := WordParagraph(xml, self.document), spans)
        return paragraph

    def _spans(self, paragraph: WordParagraph, spans: Spans) -> None:
        for span in spans:
            if (drawing := span.formula) and self._as_png:
                _add_picture(
                    paragraph, self._as_png(drawing), span.text, drawing.width, drawing.height
                )
                continue
            run, style = paragraph.add_run(_fit(span.text)), span.style
            run.bold, run.italic = Style.BOLD in style or None, Style.ITALIC in style or None
            run.font.strike = Style.STRUCK in style or None
            if style & (Style.RAISED | Style.LOWERED):
                setattr(run.font, "superscript" if Style.RAISED in style else "subscript", True)
            if Style.CODE in style:
                run._r.style = self._style_ids[word_styles.CODE_WORDS]
            if SAFE_LINK.match(span.link):
                run._r.style, link = self._style_ids[word_styles.LINK], element("hyperlink")
                target = self.document.part.relate_to(
                    _fit(span.link), RELATIONSHIP_TYPE.HYPERLINK, is_external=True
                )
                link.set(qn("r:id"), target)
                paragraph._p.append(link)
                link.append(run._r)


def _lines(group: Pieces) -> Spans:
    """A paragraph that was cut for drawing, or the lines of a block of code."""
    spans = list[Span]()
    for piece in (each for each in group if isinstance(each, Paragraph | CodeLine)):
        if spans and spans[-1].text == GOES_ON:
            spans.pop()
        elif piece is not group[0]:
            spans.append(Span("\n"))
        spans += piece.spans
    return tuple(spans)


def _add_picture(
    paragraph: WordParagraph, data: bytes, name: str, width: float, height: float
) -> None:
    scale = _PIXEL * min(1, _WIDEST / width, _TALLEST / height)
    size = Emu(round(width * scale)), Emu(round(height * scale))
    shape = paragraph.add_run().add_picture(io.BytesIO(data), *size)
    shape._inline.docPr.set("descr", _fit(" ".join(name.split()))[:1000])


def _fit(text: str) -> str:
    return _NOT_IN_XML.sub("", text)

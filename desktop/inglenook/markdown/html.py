"""Pieces as HTML, with no colours of the window's. All text is escaped, and nothing is fetched."""

import re
from collections.abc import Callable
from html import escape

from inglenook.documents.sheets.csv_text import as_cell
from inglenook.markdown.pieces import (
    CodeLine,
    Drawing,
    Paragraph,
    Piece,
    Pieces,
    Rule,
    Span,
    Spans,
    Style,
    Table,
    in_blocks,
    runs_leftwards,
)
from inglenook.markdown.plain_text import words_in
from inglenook.markdown.splitting import GOES_ON, rejoined

_TAGS = {
    Style.CODE: "code",
    Style.BOLD: "b",
    Style.ITALIC: "i",
    Style.STRUCK: "s",
    Style.RAISED: "sup",
    Style.LOWERED: "sub",
}
SAFE_LINK = re.compile(r"(?i)https?://|mailto:")
_WIDEST, _TALLEST = 600, 820  # pixels, which fit a page
_FEW_COLUMNS = 7


class HtmlWriter:
    """Without `address_of` it is for the clipboard, where a formula is its source."""

    def __init__(
        self,
        address_of: Callable[[Drawing], str] | None = None,
        *,
        mirrors: bool = False,
        address_of_diagram: Callable[[Drawing], str] | None = None,
    ) -> None:
        self._address_of = address_of
        self._address_of_diagram = address_of_diagram
        self._mirrors = mirrors  # Qt lays every table out from the left

    def write(self, pieces: Pieces) -> str:
        parts, opened = [], list[str]()  # the quotes and lists that are open, outermost first
        for group in in_blocks(pieces):
            first = group[0]
            marker = first.marker if isinstance(first, Paragraph) else ""
            wanted = _containers(first, marker, opened)
            while opened != wanted[: len(opened)]:
                parts.append(f"</{opened.pop()}>")
            for tag in wanted[len(opened) :]:
                start = f' start="{marker[:-1]}"' if tag == "ol" and marker[:-1].isdigit() else ""
                parts.append(f"<{tag}{start}>")
                opened.append(tag)
            parts.append(self._block(group))
        return "".join([*parts, *(f"</{tag}>" for tag in reversed(opened))])

    def _block(self, group: Pieces) -> str:
        first, direction = group[0], ' dir="rtl"' * runs_leftwards(group[0])
        if isinstance(first, Rule):
            return "<hr>"
        if isinstance(first, Table):
            rows = (row for each in group if isinstance(each, Table) for row in each.rows)
            body = "".join(f"<tr>{self._cells(row, first)}</tr>" for row in rows)
            wide = ' class="wide"' * (len(first.alignments) > _FEW_COLUMNS)
            lines_round = 'border="1" cellspacing="0" cellpadding="5"'
            return f"<table{direction}{wide} {lines_round}>{body}</table>"
        lines = (
            self._spans(each.spans) for each in group if isinstance(each, Paragraph | CodeLine)
        )
        text = rejoined("\n".join(lines)).replace(GOES_ON, "")
        if isinstance(first, CodeLine):
            return f"<p>{text}</p>" if text.startswith("<img") else f"<pre>{text}</pre>"
        tag = "li" if first.marker else f"h{first.heading}" if first.heading else "p"
        box = f"{first.marker} " if first.marker in ("☐", "☑") else ""
        centred = ' align="center"' * first.centred + ' style="list-style-type:none"' * bool(box)
        return f"<{tag}{direction}{centred}>{box}{_spaced(text)}</{tag}>"

    def _cells(self, row: tuple[Spans, ...], table: Table) -> str:
        cells = []
        for cell, alignment in zip(row, table.alignments, strict=True):
            text, words = self._spans(cell), words_in(cell)
            if self._address_of is None and as_cell(words) != words:
                text = escape(as_cell(words))
            side = f' align="{alignment}"' if alignment in ("right", "center") else ""
            cells.append(f"<td{side}>{_spaced(text)}</td>")
        return "".join(cells[::-1] if self._mirrors and runs_leftwards(table) else cells)

    def _spans(self, spans: Spans) -> str:
        return "".join(map(self._span, spans))

    def _span(self, span: Span) -> str:
        text = escape(span.text)
        is_diagram = span.formula and span.formula.has_colours
        address_of = self._address_of or (self._address_of_diagram if is_diagram else None)
        if span.formula and address_of:
            scale = min(1, _WIDEST / span.formula.width, _TALLEST / span.formula.height)
            width, height = round(span.formula.width * scale), round(span.formula.height * scale)
            size, source = f'width="{width}" height="{height}"', address_of(span.formula)
            words = " ".join(text.split())
            return f'<img src="{source}" {size} alt="{words}" style="vertical-align:middle">'
        for style, tag in _TAGS.items():
            text = f"<{tag}>{text}</{tag}>" if style in span.style else text
        if SAFE_LINK.match(span.link):
            return f'<a href="{escape(span.link)}">{text}</a>'
        is_coloured = self._address_of and span.tone.name != "TEXT"
        return f'<span class="{span.tone.name.lower()}">{text}</span>' if is_coloured else text


def _containers(piece: Piece, marker: str, opened: list[str]) -> list[str]:
    lists = [tag for tag in opened if tag != "blockquote"][: piece.place.lists]
    lists += ["ul"] * (piece.place.lists - len(lists))
    if marker and lists:
        lists[-1] = "ol" if marker[0].isdigit() else "ul"
    return ["blockquote"] * piece.place.quotes + lists


def _spaced(html: str) -> str:
    """Keeps line breaks and indents."""
    indented = re.sub(r"(?m)^[ \t]+| {2,}", lambda run: "&nbsp;" * len(run[0].expandtabs(4)), html)
    return indented.replace("\n", "<br>")

"""From Markdown to pieces. HTML stays text, and a picture becomes a link: nothing is fetched."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count

from markdown_it import MarkdownIt
from markdown_it.token import Token

from inglenook.markdown.code import colour
from inglenook.markdown.columns import widest_in
from inglenook.markdown.maths import MAX_FORMULAS, Formulas, diagram_span, maths_plugin
from inglenook.markdown.pieces import (
    CodeLine,
    Paragraph,
    Piece,
    Pieces,
    Place,
    Rule,
    Span,
    Spans,
    Style,
    Table,
    Tex,
)
from inglenook.markdown.repairs import repairs_plugin
from inglenook.markdown.splitting import in_small_pieces

MAX_LENGTH = 500_000  # characters; a longer message is shown as plain text
MAX_NESTING = 100
_STYLES = {"strong": Style.BOLD, "em": Style.ITALIC, "s": Style.STRUCK}
BARE_LINK = re.compile(r"(https?://[^\s<>\"]*[^\s<>\".,;:!?)\]'])")
_TASK = re.compile(r"\[([ xX])\] ")
_ALERT = re.compile(r"\[!(NOTE|TIP|IMPORTANT|WARNING|CAUTION)\]")
_MakeFormula = Callable[[Token, bool], Span]
_MakeLines = Callable[[str, str, Place], Iterator[CodeLine]]

_parser = MarkdownIt("js-default", {"html": False, "maxNesting": MAX_NESTING})
_parser.use(maths_plugin).use(repairs_plugin)
_parser.disable("reference")  # a definition would vanish, and footnotes look like them


def tokenize(text: str) -> list[Token]:
    return _parser.parse(text)


def parse(text: str, formulas: Formulas | None = None, *, coloured: bool = True) -> Pieces:
    if len(text) <= MAX_LENGTH:
        tokens = tokenize(text)
        # Past its nesting limit the parser drops text.
        if all(token.level < MAX_NESTING - 1 for token in tokens):
            return tuple(build(tokens, formulas or Formulas(), coloured=coloured))
    return tuple(in_small_pieces([Paragraph((Span(text),))]))


def parse_to_edit(text: str) -> Pieces:
    """No piece is cut or coloured, and a formula or a diagram is its source."""
    tokens = tokenize(text)
    if any(token.level >= MAX_NESTING - 1 for token in tokens):
        return tuple(Paragraph((Span(line),)) for line in text.split("\n"))
    return tuple(_pieces(tokens, lambda token, _: Span(token.markup), _plain_lines))


def _plain_lines(code: str, language: str, place: Place) -> Iterator[CodeLine]:
    for number, line in enumerate(code.split("\n")):
        yield CodeLine((Span(line),) * bool(line), place, None if number else language)


def language_of(fence: Token) -> str:
    return next(iter(fence.info.split()), "")[:30]


def build(tokens: Sequence[Token], formulas: Formulas, *, coloured: bool = True) -> Iterator[Piece]:
    numbers = count()

    def formula(token: Token, display: bool) -> Span:
        if next(numbers) >= MAX_FORMULAS:
            return Span(token.markup)
        return formulas.span(token.markup, Tex(token.content, display))

    return in_small_pieces(_pieces(tokens, formula, partial(code_lines, coloured=coloured)))


def _pieces(tokens: Sequence[Token], formula: _MakeFormula, lines: _MakeLines) -> Iterator[Piece]:
    counters: list[int | None] = []  # the next number of each open list; None for bullets
    quotes, marker = 0, ""
    stream = iter(tokens)
    for token in stream:
        place = Place(len(counters), quotes)
        if marker and token.type not in ("paragraph_open", "heading_open", "maths"):
            yield Paragraph((), place, marker)
            marker = ""
        match token.type:
            case "bullet_list_open":
                counters.append(None)
            case "ordered_list_open":
                counters.append(int(token.attrs.get("start", 1)))
            case "bullet_list_close" | "ordered_list_close":
                counters.pop()
            case "list_item_open":
                if (number := counters[-1]) is None:
                    marker = "•" if len(counters) % 2 else "◦"
                else:
                    marker, counters[-1] = f"{number}.", number + 1
            case "blockquote_open" | "blockquote_close":
                quotes += token.nesting
            case "paragraph_open" | "heading_open":
                heading = int(token.tag[1]) if token.type == "heading_open" else 0
                spans = _with_alert_named(_spans(next(stream), formula), place)
                yield _ticked(Paragraph(spans, place, marker, heading))
                marker = ""
            case "maths":
                yield Paragraph((formula(token, True),), place, marker, centred=not marker)
                marker = ""
            case "fence" | "code_block":
                code, language = token.content.removesuffix("\n"), language_of(token)
                yield from lines(code, language, place)
            case "table_open":
                yield _table(stream, place, formula)
            case "hr":
                yield Rule(place)


def code_lines(code: str, language: str, place: Place, *, coloured: bool) -> Iterator[CodeLine]:
    """A diagram is one line, whose text is its source. Until it is drawn, that shows."""
    diagram = diagram_span(code) if language.lower() == "mermaid" else Span("")
    if diagram.formula:
        yield CodeLine((diagram,), place, language)
        return
    lines, _ = colour(code, language if coloured else "")
    yield CodeLine((*lines[0], *[diagram] * bool(diagram.waiting)), place, language)
    yield from (CodeLine(line, place) for line in lines[1:])


def _with_alert_named(spans: Spans, place: Place) -> Spans:
    """GitHub's “> [!NOTE]”."""
    if place.quotes and spans and (alert := _ALERT.match(spans[0].text)):
        rest = replace(spans[0], text=spans[0].text[alert.end() :])
        return (Span(alert[1].capitalize(), Style.BOLD), *[rest] * bool(rest.text), *spans[1:])
    return spans


def _ticked(item: Paragraph) -> Paragraph:
    if item.marker and item.spans and (task := _TASK.match(item.spans[0].text)):
        first = replace(item.spans[0], text=item.spans[0].text[task.end() :])
        return replace(item, spans=(first, *item.spans[1:]), marker="☐" if task[1] == " " else "☑")
    return item


def _table(stream: Iterator[Token], place: Place, formula: _MakeFormula) -> Table:
    rows: list[list[Spans]] = []
    alignments = []
    for token in stream:
        if token.type == "table_close":
            break
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "th_open":
            alignments.append(str(token.attrs.get("style", "")).removeprefix("text-align:"))
        elif token.type == "inline":
            style = Style.BOLD if len(rows) == 1 else Style.PLAIN
            spans = _spans(token, formula, style)
            rows[-1].append(tuple(map(_with_breaks, spans)))
    shown = [tuple(row) for number, row in enumerate(rows) if number or any(row)]
    cells = tuple(shown or map(tuple, rows))
    return Table(cells, tuple(alignments), place, widest_in(cells))


def _with_breaks(span: Span) -> Span:
    """A cell has no other way to begin a new line."""
    is_broken = "<br" in span.text and Style.CODE not in span.style
    return replace(span, text=re.sub(r"<br ?/?>", "\n", span.text)) if is_broken else span


def _spans(inline: Token, formula: _MakeFormula, base: Style = Style.PLAIN) -> Spans:
    spans: list[Span] = []
    styles, link = [base], ""
    for token in inline.children or ():
        style = styles[-1]
        if token.tag in _STYLES:
            styles = [*styles, style | _STYLES[token.tag]] if token.nesting > 0 else styles[:-1]
        elif token.tag == "a":
            link = str(token.attrs.get("href", ""))
        elif token.type == "image":
            source = str(token.attrs["src"])
            spans.append(Span(token.content or source, style, link or source))
        elif token.type == "code_inline":
            spans.append(Span(token.content, style | Style.CODE, link))
        elif token.type in ("sup", "sub"):
            shift = Style.RAISED if token.type == "sup" else Style.LOWERED
            spans.append(Span(token.content, style | shift, link))
        elif token.type == "maths":
            spans.append(formula(token, False))
        elif token.type in ("softbreak", "hardbreak"):
            spans.append(Span("\n", style))
        else:
            for number, text in enumerate(BARE_LINK.split(token.content)):
                if text:
                    spans.append(Span(text, style, link or (text if number % 2 else "")))
    return tuple(spans)

"""A text that is being edited, from Markdown to pieces and back with nothing lost.

Words are written as they are if they read back the same, so that a model and a person see few
escapes. Otherwise every sign is escaped.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from inglenook.markdown.parser import parse_to_edit
from inglenook.markdown.pieces import (
    CodeLine,
    Paragraph,
    Piece,
    Pieces,
    Rule,
    Span,
    Spans,
    Style,
    Table,
    in_blocks,
    with_spans,
)

BLANK = "&nbsp;"  # an empty paragraph, which Markdown has no other way to write
_APART = "[]()"  # shows nothing, and lets a bold word touch any other
_MARKS = {Style.STRUCK: "~~", Style.ITALIC: "*", Style.BOLD: "**"}
_TAGS = {Style.RAISED: "sup", Style.LOWERED: "sub"}
_PLAIN = re.compile(r"[^\W\d_](?:[^\W_]|[ ,.;:!?'’“”\"()-])*(?<! )")
_SIGN = re.compile(r"[\\`*_~$<&|#]|^[-+=>:]|!\Z|(?<=\d)[.)](?!\S)", re.MULTILINE)
_BY_NUMBER = re.compile(r"[\[\]]|^\s|\s\Z|[^\S ]")  # “\[” would begin a formula
_BREAK = re.compile(r"(?<=\w)&#10;(?=[\w\\])")
_RULES = {"left": ":--", "center": ":-:", "right": "--:"}
_TASKS = {"☐": "- [ ] ", "☑": "- [x] "}


def from_markdown(text: str) -> Pieces:
    def tidy(spans: Spans) -> Spans:
        return () if [span.text for span in spans] == ["\xa0"] else joined(spans)

    def each(piece: Piece) -> Piece:
        if isinstance(piece, Table):
            rows = tuple(tuple(map(tidy, row)) for row in piece.rows)
            return Table(rows, piece.alignments)
        if isinstance(piece, Paragraph):
            return replace(piece, spans=tidy(piece.spans), centred=False)
        return piece if isinstance(piece, CodeLine) else Rule()

    return tuple(map(each, parse_to_edit(text)))


def tidied(text: str) -> str:
    """For other programs: without the spaces at a paragraph's ends, which only typing needs."""

    def trimmed(spans: Spans) -> Spans:
        if not spans:
            return spans
        spans = (replace(spans[0], text=spans[0].text.lstrip(" \n")), *spans[1:])
        return joined((*spans[:-1], replace(spans[-1], text=spans[-1].text.rstrip(" \n"))))

    return as_markdown(with_spans(from_markdown(text), trimmed))


def joined(spans: Sequence[Span]) -> Spans:
    """Neighbours that look alike become one."""
    runs = groupby((span for span in spans if span.text), lambda span: (span.style, span.link))
    return tuple(Span("".join(span.text for span in run), *look) for look, run in runs)


def as_markdown(pieces: Pieces) -> str:
    levels, parts, before = list[_Level](), list[str](), None
    for group in in_blocks(pieces):
        piece = group[0]
        if before and before.place.quotes != piece.place.quotes:
            levels.clear()
        marker, follows_closely = _enter(levels, piece)
        if before:
            gap = ("> " * min(piece.place.quotes, before.place.quotes)).rstrip()
            is_tight = follows_closely and isinstance(before, Paragraph) and before.marker
            parts.append("\n" if is_tight else f"\n{gap}\n")
        quote, widths = "> " * piece.place.quotes, [level.width for level in levels]
        start = quote + " " * sum(widths[: -1 if marker else None]) + marker
        parts.append(start + _block(group).replace("\n", f"\n{quote}{' ' * sum(widths)}"))
        before = piece
    return "".join(parts)


class _Level(NamedTuple):
    """A list that is open."""

    depth: int
    width: int
    number: int | None
    sign: str


def _enter(levels: list[_Level], piece: Piece) -> tuple[str, bool]:
    """Its marker, and whether it needs no empty line above it."""
    marker = piece.marker if isinstance(piece, Paragraph) else ""
    depth = max(piece.place.lists, bool(marker))
    levels[:] = (level for level in levels if level.depth <= depth)
    if not marker:
        return "", False
    last = levels.pop() if levels and levels[-1].depth == depth else None
    if not marker[0].isdigit():
        is_close = last.number is None if last else bool(levels)
        levels.append(_Level(depth, 2, None, "-"))
        return _TASKS.get(marker, "- "), is_close
    number = int(marker[:-1])
    is_next = last is not None and last.number == number - 1
    # Only another sign starts a new list straight after one.
    sign = "." if not last else last.sign if is_next else ")" if last.sign == "." else "."
    is_close = is_next or bool(levels and not last and number == 1)
    levels.append(_Level(depth, len(marker) + 1, number, sign))
    return f"{number}{sign} ", is_close


def _block(group: Sequence[Piece]) -> str:
    match first := group[0]:
        case Table():
            return _table(first)
        case CodeLine():
            lines = (each.spans for each in group if isinstance(each, CodeLine))
            code = "\n".join("".join(span.text for span in line) for line in lines)
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
            return f"{fence}{first.language or ''}\n{code}\n{fence}"
        case Paragraph(spans, place, marker, heading):
            start = f"{'#' * heading} " * bool(heading)
            around = "> " * bool(place.quotes) + "- " * bool(marker) + start + "{}"
            return start + (_words(joined(spans), around) or BLANK)
    return "***"


def _table(table: Table) -> str:
    def line(row: Sequence[Spans], empty: str = "") -> str:
        cells = (_words(joined(cell), "| a |\n| - |\n| {} |") or empty for cell in row)
        return f"| {' | '.join(cells)} |"

    first, *rest = table.rows
    has_header = all(Style.BOLD in span.style for cell in first for span in cell)
    header = [tuple(replace(s, style=s.style & ~Style.BOLD) for s in cell) for cell in first]
    top = line(header, BLANK * (not any(first))) if has_header else line([()] * len(first))
    rule = f"| {' | '.join(_RULES.get(each, '---') for each in table.alignments)} |"
    return "\n".join([top, rule, *map(line, rest if has_header else table.rows)])


@lru_cache(maxsize=4096)
def _words(spans: Spans, around: str) -> str:
    """`around` is Markdown in which they would be read as they are in their place."""
    if not spans or (spans == (Span(spans[0].text),) and _PLAIN.fullmatch(spans[0].text)):
        return "".join(span.text for span in spans)
    is_cell = around.startswith("|")
    simple = "".join(map(_simple, spans)).replace("\n", "<br>" if is_cell else "  \n")
    simple = simple.replace("|", r"\|") if is_cell else simple
    margin = "> " * around.startswith(">") + "  " * ("- " in around and not is_cell)
    read = parse_to_edit(around.replace("{}", simple.replace("\n", f"\n{margin}")))
    if len(read) == 1 and _letters(_spans_read(read[0], around)) == _letters(spans):
        return simple
    if (first := spans[0]).text.startswith("["):  # or it might be taken for a tick box
        spans = (replace(first, text="["), replace(first, text=first.text[1:]), *spans[1:])
    can_break = not is_cell and "#" not in around
    return _APART.join(_escaped(s, is_cell=is_cell, can_break=can_break) for s in spans if s.text)


def _spans_read(piece: Piece, around: str) -> Spans:
    if isinstance(piece, Table):
        return piece.rows[1][0] if around.startswith("|") and len(piece.rows) == 2 else ()
    shape = ("•" * ("- " in around), around.count("#"), around.count(">"), int("- " in around))
    if not isinstance(piece, Paragraph):
        return ()
    read = (piece.marker, piece.heading, piece.place.quotes, piece.place.lists)
    return piece.spans if read == shape else ()


def _letters(spans: Spans) -> list[tuple[object, ...]]:
    """The look of a space does not count, and an address is a link in any case."""
    return [
        (letter,) if letter.isspace() else (letter, s.style, s.link * (s.link not in s.text))
        for s in spans
        for letter in s.text
    ]


def _simple(span: Span) -> str:
    if not (words := span.text.strip()):
        return span.text
    before, _, after = span.text.partition(words)
    return before + _marked(_code(words) if Style.CODE in span.style else words, span) + after


def _escaped(span: Span, *, is_cell: bool, can_break: bool) -> str:
    if Style.CODE in span.style:
        lines = (_code(line) if line else "" for line in span.text.split("\n"))
        return _marked("&#10;".join(lines).replace("|", r"\|" if is_cell else "|"), span)
    text = _SIGN.sub(r"\\\g<0>", span.text)
    if span.style & (Style.RAISED | Style.LOWERED):  # nothing in these is read as a mark
        is_fit = re.fullmatch(r"[^<>\n|\\]{1,100}", span.text)
        if is_fit:
            return _marked(span.text, span)
        span = replace(span, style=span.style & ~(Style.RAISED | Style.LOWERED))
    numbered = _BY_NUMBER.sub(lambda found: f"&#{ord(found[0])};", text)
    return _marked(_BREAK.sub("  \n", numbered) if can_break else numbered, span)


def _marked(words: str, span: Span) -> str:
    for style, tag in _TAGS.items():
        words = f"<{tag}>{words}</{tag}>" if style in span.style else words
    if span.link and span.link != span.text.strip():
        address = re.sub(r"[\s()<>|\\]", lambda found: f"%{ord(found[0]):02X}", span.link)
        words = f"[{words}]({address})"
    for style, mark in _MARKS.items():
        words = f"{mark}{words}{mark}" if style in span.style else words
    return words


def _code(text: str) -> str:
    ticks = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    pad = " " * bool(text.strip() and (text[0] in "` " or text[-1] in "` "))
    return f"{ticks}{pad}{text}{pad}{ticks}"

"""Parsing an answer as it grows, at a cost that does not grow with it."""

import re
from dataclasses import dataclass

from markdown_it.token import Token

from inglenook.markdown.code import colour
from inglenook.markdown.maths import Formulas
from inglenook.markdown.parser import build, language_of, tokenize
from inglenook.markdown.pieces import CodeLine, Piece, Pieces
from inglenook.markdown.repairs import HOLDS_FENCES
from inglenook.markdown.splitting import in_small_pieces

_MAX_OPEN_LINES = 24  # of code that is coloured again with each token
# Might be the start of a closing fence, which must not flash up as code.
_HALF_FENCE = re.compile(r"(?<=\n)[ >]*[`~]{0,2}\Z")


@dataclass(slots=True)
class _OpenFence:
    closing: re.Pattern[str]
    language: str
    at_first_line: bool = True


class MarkdownStream:
    """Finished blocks, list items and lines of code are settled, and never read again."""

    def __init__(self) -> None:
        self._text = ""
        self._offset = 0
        self._settled: list[Piece] = []
        self._fence: _OpenFence | None = None

    def feed(self, text: str) -> Pieces:
        """`text` is the whole answer so far."""
        if not text.startswith(self._text):
            self._offset, self._settled, self._fence = 0, [], None
        self._text, formulas = text, Formulas()
        while True:
            tail = _HALF_FENCE.sub("", text[self._offset :])
            unsettled = (
                self._code(self._fence, tail) if self._fence else self._blocks(tail, formulas)
            )
            if unsettled is not None:
                return (*self._settled, *unsettled)

    def _blocks(self, tail: str, formulas: Formulas) -> list[Piece] | None:
        """The unsettled pieces, or None after a step that calls for another look."""
        tokens = tokenize(tail)
        line_starts = [0, *(match.end() for match in re.finditer(r"\r\n?|\n", tail))]
        # Until its first line is complete, a block may yet turn out to belong to the one before.
        starts = [
            (token.map[0], token)
            for token in tokens
            if token.map and _starts_block(token) and token.map[0] + 1 < len(line_starts)
        ]
        if starts and not _inside_formula(tail[: line_starts[starts[-1][0]]]):
            line, last = starts[-1]
            if line:
                self._settled += build(tokenize(tail[: line_starts[line]]), formulas)
                self._offset += line_starts[line]
                return None
            is_read_whole = language_of(last).lower() in HOLDS_FENCES
            if last.type == "fence" and tail.startswith(last.markup) and not is_read_whole:
                closing = rf"^ {{0,3}}{last.markup}{last.markup[0]}*[ \t]*(\n|\Z)"
                self._fence = _OpenFence(re.compile(closing, re.MULTILINE), language_of(last))
                self._offset += line_starts[1]
                return None
        return list(build(tokens, formulas))

    def _code(self, fence: _OpenFence, tail: str) -> list[Piece] | None:
        closing = fence.closing.search(tail)
        code = tail[: closing.start()] if closing else tail
        if not code.strip("`~") and "\n" not in code:
            code = ""
        lines, closed = colour(code.removesuffix("\n"), fence.language)
        pieces: list[Piece] = [CodeLine(line) for line in lines if code or fence.at_first_line]
        if fence.at_first_line:
            pieces[0] = CodeLine(lines[0], language=fence.language)
        if closing and closing[1]:
            self._settled += in_small_pieces(pieces)
            self._offset += closing.end()
            self._fence = None
            return None
        if settle := max(closed, len(lines) - _MAX_OPEN_LINES):
            self._settled += in_small_pieces(pieces[:settle])
            self._offset += sum(len(line) + 1 for line in code.split("\n")[:settle])
            fence.at_first_line = False
        return list(in_small_pieces(pieces[settle:]))


def _starts_block(token: Token) -> bool:
    return token.level == 0 or (token.level == 1 and token.type == "list_item_open")


def _inside_formula(text: str) -> bool:
    """The lines of an unclosed formula can pass for other blocks until it closes."""
    if len(text) >= 2000:
        return False
    opened = len(re.findall(r"(?m)^ *\\(?:\[|begin\{)", text))
    return text.count("$$") % 2 == 1 or opened > text.count("\\]") + text.count("\\end{")

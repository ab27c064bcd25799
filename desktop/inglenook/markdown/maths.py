"""Finding TeX in Markdown without mistaking prices for it, and typesetting it."""

import re
from collections import OrderedDict

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from inglenook.markdown.pieces import Drawing, Span, Tex

MAX_LENGTH = 2000
MAX_FORMULAS = 2500  # in one text; any more are shown as their source
_AT_ONCE = 40
_MAX_LINES = 60
_ENVIRONMENTS = r"(?:align(?:ed)?|equation|gather(?:ed)?|multline|cases|array|[pbvV]?matrix)\*?"
_INLINE = re.compile(
    rf"\$\$(?P<display>(?:\\.|[^$\\]){{1,{MAX_LENGTH}}}+)\$\$"
    rf"|\\\[(?P<bracket>.{{1,{MAX_LENGTH}}}?)\\\]"
    rf"|\\\((?P<paren>.{{1,{MAX_LENGTH}}}?)\\\)"
    # Pandoc's rule, tightened for words such as $HOME/$USER.
    rf"|(?<![A-Za-z0-9$])\$(?P<dollar>(?:\\.|[^$`\n\\]){{1,{MAX_LENGTH}}}+)\$(?![A-Za-z0-9])"
    rf"|(?P<environment>\\begin\{{(?P<name>{_ENVIRONMENTS})\}}.{{1,{MAX_LENGTH}}}?"
    r"\\end\{(?P=name)\})",
    re.DOTALL,
)
_OPENER = re.compile(rf"\$\$|\\\[|\\begin\{{({_ENVIRONMENTS})\}}")
_PLAINLY_MATHS = re.compile(r"[=\\^_]")
_PRICE_IN_PROSE = re.compile(r"\d.*(\s[^\W\d]{2,}\s|[,.;]\s[^\W\d]{2,})")
_CLOSERS = {"$$": "$$", "\\[": "\\]"}
_typeset: OrderedDict[Tex, Drawing | None] = OrderedDict()  # the last used comes last


def maths_plugin(parser: MarkdownIt) -> None:
    parser.inline.ruler.before("escape", "maths", _inline)
    parser.block.ruler.before("fence", "maths", _block, {"alt": ["paragraph"]})


def _inline(state: StateInline, silent: bool) -> bool:
    match = _INLINE.match(state.src, state.pos, state.posMax)
    if match is None or (match["dollar"] and not _is_maths(match["dollar"])):
        return False
    if not silent:
        token = state.push("maths", "", 0)
        token.content, token.markup = match[match.lastgroup or 0], match[0]
    state.pos = match.end()
    return True


def _is_maths(text: str) -> bool:
    """Or else the words between two prices."""
    if text != text.strip():
        is_padded = text[0].isspace() and text[-1].isspace()
        return is_padded and bool(_PLAINLY_MATHS.search(text) or re.fullmatch(" [a-zA-Z] ", text))
    return bool(_PLAINLY_MATHS.search(text)) or not _PRICE_IN_PROSE.match(text)


def _block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A formula on lines of its own, which would otherwise be read as lists and headings."""

    def line(number: int) -> str:
        return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]

    if (opener := _OPENER.match(line(start))) is None:
        return False
    closer = f"\\end{{{opener[1]}}}" if opener[1] else _CLOSERS[opener[0]]
    source = ""
    for number in range(start, min(end, start + _MAX_LINES)):
        source += line(number).rstrip() + "\n"
        tex, closed, rest = source[opener.end() :].partition(closer)
        tex = opener[0] + tex + closer if opener[1] else tex
        if closed:
            if rest.strip():
                return False
            if not silent:
                token = state.push("maths", "", 0)
                token.content, token.markup, token.map = tex, source.strip(), [start, number + 1]
                state.line = number + 1
            return True
    return False


class Formulas:
    """Those of one call. Only a few are typeset in it, so that no other message waits long."""

    def __init__(self) -> None:
        self._left = _AT_ONCE

    def span(self, markup: str, tex: Tex) -> Span:
        if tex not in _typeset:
            if not self._left:
                return Span(markup, waiting=tex)
            self._left -= 1
        return Span(markup, formula=typeset(tex))


def diagram_span(source: str) -> Span:
    """It takes a process to draw one, so that is always left for later."""
    if (tex := Tex(source, display=True, is_diagram=True)) not in _typeset:
        return Span("", waiting=tex)
    return Span(source, formula=typeset(tex))


def keep(tex: Tex, drawing: Drawing | None) -> None:
    _typeset[tex] = drawing
    if len(_typeset) > 2 * MAX_FORMULAS:
        _typeset.popitem(last=False)


def typeset(tex: Tex) -> Drawing | None:
    """None for what cannot be typeset, which is then shown as its source."""
    if tex in _typeset:
        _typeset.move_to_end(tex)
    else:
        from inglenook.markdown.formulas import draw_formula  # it takes a fifth of a second

        is_drawable = tex.source.strip() and len(tex.source) <= MAX_LENGTH
        keep(tex, draw_formula(tex.source, display=tex.display) if is_drawable else None)
    return _typeset[tex]

"""Rules for what models write, where strict Markdown would lose text or show its marks."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline, emphasis

from inglenook.common.markdown_rows import cells_in, fitted

HOLDS_FENCES = ("markdown", "md")
_HIDDEN_BAR = "\0"  # the parser has taken out any that the text had
_DELIMITER_ROW = re.compile(r"[ >]*\|? *:?-+:? *(\| *:?-+:? *)*\|? *")
_SPACELESS = re.compile("[\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef]")
_RAISED_OR_LOWERED = re.compile(r"<(su[bp])>([^<>\n]{1,100})</\1>")
_FOOTNOTE = re.compile(r"(?<![^\n])\[\^(\d{1,3})\]:|(?<=\S)\[\^(\d{1,3})\]")  # its text, or mark
_NO_EMPHASIS = re.compile(r"(?<=\d)\*\*?(?=[\d(])|__[a-z_]+__(?=[.(]\w|\()")  # 2*3*4, __init__.py
_FENCE = re.compile(r"(`{3,}|~{3,})\s*([^`\s]*)")


def repairs_plugin(parser: MarkdownIt) -> None:
    parser.core.ruler.before("block", "hide_bars", _hide_inner_bars)
    parser.core.ruler.after("block", "show_bars", _show_bars)
    interrupts = ["paragraph", "blockquote", "list"]
    parser.block.ruler.before("fence", "nested_fence", _nested_fence, {"alt": interrupts})
    parser.inline.ruler.at("emphasis", _emphasis)
    parser.inline.ruler.before("autolink", "raised_or_lowered", _raised_or_lowered)
    parser.inline.ruler.before("link", "footnote", _footnote)


def _hide_inner_bars(state: StateCore) -> None:
    """A table drops whatever lies past its last column."""
    if "|" not in state.src:
        return
    lines, columns = state.src.split("\n"), 0
    for number, line in enumerate(lines):
        if number and "|" in line and "-" in line and not columns and _is_delimiter_row(line):
            columns = cells_in(line)
            lines[number - 1] = fitted(lines[number - 1], columns, _HIDDEN_BAR, is_header=True)
        elif columns and "|" in line:
            lines[number] = fitted(line, columns, _HIDDEN_BAR)
        elif not line.strip(" >"):
            columns = 0
    state.src = "\n".join(lines)


def _is_delimiter_row(line: str) -> bool:
    return bool(_DELIMITER_ROW.fullmatch(re.sub(r"\s+", " ", line)))


def _show_bars(state: StateCore) -> None:
    if _HIDDEN_BAR in state.src:
        for token in state.tokens:
            token.content = token.content.replace(_HIDDEN_BAR, "|")
            token.markup = token.markup.replace(_HIDDEN_BAR, "|")


def _nested_fence(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A Markdown file in a fence, with fences of its own that name their language."""

    def fence_at(number: int) -> re.Match[str] | None:
        first = state.bMarks[number] + state.tShift[number]
        return _FENCE.fullmatch(state.src[first : state.eMarks[number]].rstrip())

    if state.src[state.bMarks[start] + state.tShift[start]] not in "`~":
        return False
    if not (opening := fence_at(start)) or opening[2].lower() not in HOLDS_FENCES:
        return False
    if silent:
        return True
    last, is_inside = start + 1, False
    while last < end and (state.isEmpty(last) or state.sCount[last] >= state.blkIndent):
        if (fence := fence_at(last)) and fence[1].startswith(opening[1]):
            if not (fence[2] or is_inside):
                break
            is_inside = bool(fence[2])
        last += 1
    state.line = last + (last < end and fence_at(last) is not None)
    token = state.push("fence", "code", 0)
    token.info, token.markup, token.map = opening[2], opening[1], [start, state.line]
    token.content = state.getLines(start + 1, last, state.sCount[start], True)
    return True


def _emphasis(state: StateInline, silent: bool) -> bool:
    """Markdown wants a space beside **“bold”**, which Chinese, Japanese and Korean do not write."""
    start = state.pos
    if not silent and (code := _NO_EMPHASIS.match(state.src, start, state.posMax)):
        state.pending += code[0]
        state.pos = code.end()
        return True
    if not emphasis.tokenize(state, silent):
        return False
    before, after = state.src[start - 1 : start], state.src[state.pos : state.pos + 1]
    if state.src[start] == "*" and before.strip() and after.strip():
        for delimiter in state.delimiters[start - state.pos :]:
            delimiter.open |= bool(_SPACELESS.match(before))
            delimiter.close |= bool(_SPACELESS.match(after))
    return True


def _raised_or_lowered(state: StateInline, silent: bool) -> bool:
    if not (found := _RAISED_OR_LOWERED.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push(found[1], "", 0).content = found[2]
    state.pos = found.end()
    return True


def _footnote(state: StateInline, silent: bool) -> bool:
    """It keeps its brackets, so that it is not taken for a power."""
    if not (found := _FOOTNOTE.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.pending += f"[{found[1] or found[2]}]"
    state.pos = found.end()
    return True

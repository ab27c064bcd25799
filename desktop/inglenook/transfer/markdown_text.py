"""Other people's text, written into Markdown so that it shows whole and ends where it ends."""

import re
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.common.html_re import HTML_TAG_RE
from markdown_it.token import Token

from inglenook.common.markdown_rows import fitted

_LONGEST = 500_000  # characters that are worth parsing
_DEEPEST = 18  # readers drop what is nested deeper
_MARKUP = re.compile(r"[\\`*\[\]<>#&|~$]|(?<![^\W_])_|_(?![^\W_])")
_BEGINS_A_BLOCK = re.compile(r"^(\d*)((?<=\d)[.)](?!\S)|(?<!\d)[-+=:](?![^\W_]))")
_CODE_SPAN = re.compile(r"(?<!`)(`[^`]+`)(?!`)")
_OPENING = re.compile(r"(`{3,}) ?([\w+#.-]{0,30}) *")

# Where an answer has a tag, a picture that would be fetched, or a definition that would vanish.
_RISK = re.compile(
    r"\\.|<br ?/?>|<(su[bp])>[\w +−-]{1,100}</\1>|<https?://[^\s<>`]+>"  # harmless
    r"|(?P<risk><(?=[A-Za-z/!?])|!\[\](?=\()|!(?=\[[^\]]{1,999}\]\()"
    r"|\[(?=(?:\\.|[^\[\]\\]){1,999}\]:))"
)
_HARMLESS_TAG = re.compile(r"<br ?/?>|</?su[bp]>")
_BLOCK_MARKS = re.compile(r"[\s>*+\d.)-]*")
_MATHS = re.compile(r"\$\$[^$]+\$\$|\$[^$\n]+\$")
_NUMBERED = re.compile("\ufdd0(\\d+)\ufdd1")  # no text has these characters
_CODE = ("fence", "code_block", "code_inline")
_END = "\n\n# end"

_as_in_the_window = MarkdownIt("js-default").disable("reference")
_with_html = MarkdownIt("js-default", {"html": True})
_blocks = MarkdownIt("js-default").disable(["reference", "inline"])


def one_line(text: str) -> str:
    return _BEGINS_A_BLOCK.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", " ".join(text.split())))


def as_typed(text: str) -> str:
    """Nothing in it is markup, but for code."""
    blocks: list[str] = []
    held: list[str] = []
    opening = None
    for line in text.splitlines():
        if opening is None and (opening := _OPENING.fullmatch(line)):
            blocks += _paragraphs(held)
            held = []
        elif opening and line.rstrip() == opening[1]:
            blocks.append(_fenced("\n".join(held), opening[2]))
            held, opening = [], None
        else:
            held.append(line)
    blocks += [_fenced("\n".join(held), opening[2])] if opening else _paragraphs(held)
    return "\n\n".join(blocks)


def as_answered(text: str) -> str:
    """Its Markdown stays. As in the window, HTML is text and a picture is a link."""
    text = re.sub(r"\r\n?", "\n", text).strip("\n")
    if len(text) > _LONGEST or _NUMBERED.search(text):
        return _fenced(text)
    if not re.search(r"[<\[|]|```|~~~|(?:[>*+-] *){9}", text):
        return text
    mended = _closed(_without_risks(_with_whole_rows(text)))
    return mended if _is_sound(mended) else _fenced(text)


def _paragraphs(lines: Sequence[str]) -> Iterator[str]:
    for block in re.split(r"\n\s*\n", "\n".join(lines)):
        if not (block := block.strip("\n")).strip():
            continue
        if re.search(r"(?m)^[ \t]+\S", block):  # only code keeps its indents
            yield _fenced(block)
        else:
            yield "  \n".join(_typed_line(line.strip()) for line in block.strip().split("\n"))


def _typed_line(line: str) -> str:
    parts = _CODE_SPAN.split(line)
    parts[::2] = (_MARKUP.sub(r"\\\g<0>", part) for part in parts[::2])
    return _BEGINS_A_BLOCK.sub(r"\1\\\2", "".join(parts))


def _fenced(code: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{code}\n{fence}"


def _with_whole_rows(text: str) -> str:
    if "|" not in text:
        return text
    lines, columns = text.split("\n"), 0
    for token in _blocks.parse(text):
        columns = 0 if token.type == "table_open" else columns + (token.type == "th_open")
        if token.type == "tr_open" and columns and token.map:
            lines[token.map[0]] = fitted(lines[token.map[0]], columns, r"\|")
    return "\n".join(lines)


def _without_risks(text: str) -> str:
    """The parser gives no places, so each risk is numbered, and looked for in the code."""
    numbered = _RISK.sub(lambda m: f"{m[0]}\ufdd0{m.start()}\ufdd1" if m["risk"] else m[0], text)
    if numbered == text:
        return text
    code = (each.content for each in _all(_as_in_the_window.parse(numbered)) if each.type in _CODE)
    in_code = set(map(int, _NUMBERED.findall(" ".join(code))))
    in_maths = {place for found in _MATHS.finditer(text) for place in range(*found.span())}

    def harmless(found: re.Match[str]) -> str:
        place, risk = found.start(), found["risk"]
        if not risk or place in in_code:
            return found[0]
        if risk.startswith("!"):
            return "[picture]" if risk == "![]" else ""
        if risk == "[" and not _BLOCK_MARKS.fullmatch(text, text.rfind("\n", 0, place) + 1, place):
            return risk
        is_less_than = place in in_maths and not HTML_TAG_RE.match(text[place : place + 1000])
        return risk if risk == "<" and is_less_than else f"\\{risk}"

    return _RISK.sub(harmless, text)


def _closed(text: str) -> str:
    """A code block that was cut off would swallow the rest of the chat."""
    last = _blocks.parse(text + _END)[-1]
    return f"{text}\n{last.markup}" if last.type == "fence" else text


def _is_sound(text: str) -> bool:
    """To a reader that allows HTML. Escaping one thing can change how the next is read."""
    found: dict[str, object] = {}
    tokens = _with_html.parse(text + _END, found)
    return (
        tokens[-1].type == "heading_close"
        and not found.get("references")
        and not any(
            each.level > _DEEPEST
            or each.type == "image"
            or (each.type.startswith("html") and not _HARMLESS_TAG.fullmatch(each.content.strip()))
            for each in _all(tokens)
        )
    )


def _all(tokens: Sequence[Token]) -> Iterator[Token]:
    for token in tokens:
        yield token
        yield from _all(token.children or ())

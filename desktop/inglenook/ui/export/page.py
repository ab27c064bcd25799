"""A chat as one page of HTML. It holds its own pictures, runs nothing and fetches nothing."""

from collections.abc import Callable, Iterable
from html import escape

from inglenook.markdown.html import HtmlWriter
from inglenook.markdown.pieces import Drawing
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
from inglenook.ui.look.theme import LIGHT

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
# Sizes of text are in points: on paper, Qt would take a pixel for one of the printer's dots.
_STYLE = f"""
body {{ color: {LIGHT.text}; font-size: 10.5pt; }}
h1 {{ font-size: 17pt; }}
a, .keyword {{ color: {LIGHT.accent}; }}
.literal {{ color: {LIGHT.good}; }}
.who, .quiet, .comment {{ color: {LIGHT.secondary}; }}
.who {{ font-size: 9pt; margin-top: 26px; margin-bottom: 4px; }}
pre {{ background-color: {LIGHT.sidebar}; font-size: 9pt; white-space: pre-wrap; }}
table {{ border-color: {LIGHT.line}; border-style: solid; margin: 8px 0; }}
"""
_PAPER_STYLE = "table.wide td { font-size: 6pt; padding: 2px; }"
_BROWSER_STYLE = f"""
body {{ max-width: 720px; margin: 40px auto; padding: 0 20px; line-height: 1.5;
  font-family: system-ui, sans-serif; overflow-wrap: break-word; }}
pre {{ padding: 12px 15px; border-radius: 10px; }}
img {{ max-width: 100%; object-fit: contain; }}
table {{ border-collapse: collapse; display: block; overflow-x: auto; border: none; }}
td {{ border: 1px solid {LIGHT.line}; }}
li[dir="rtl"] {{ margin-right: 28px; }}
blockquote {{ margin-left: 0; padding-left: 14px; border-left: 3px solid {LIGHT.line}; }}
.asked {{ background: {LIGHT.selection}; border-radius: 16px; padding: 1px 14px; }}
"""


def html_of(
    title: str,
    blocks: Iterable[Block],
    address_of: Callable[[Drawing | bytes], str],
    *,
    for_browser: bool,
) -> str:
    writer = HtmlWriter(address_of, mirrors=not for_browser)
    body = "".join(_html(block, writer, address_of) for block in blocks)
    own_style = _BROWSER_STYLE if for_browser else _PAPER_STYLE
    head = (
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"<title>{escape(title)}</title><style>{_STYLE}{own_style}</style>"
    )
    return f"<!DOCTYPE html><html><head>{head}</head><body>{body}</body></html>\n"


def _html(block: Block, writer: HtmlWriter, address_of: Callable[[bytes], str]) -> str:
    match block:
        case Title(text, is_later):
            return f"{'<hr>' * is_later}<h1>{escape(text)}</h1>"
        case Speaker(name, about):
            return f'<p class="who"><b>{escape(name)}</b> · {about}</p>'
        case Words(pieces, is_asked):
            said = writer.write(pieces)
            return f'<div class="asked">{said}</div>' if is_asked else said
        case Aside(text):
            return f'<p class="quiet">{escape(text)}</p>'
        case Transcript(pieces):
            return f'<blockquote class="quiet">{HtmlWriter().write(pieces)}</blockquote>'
        case Picture(data, name, width, height):
            size = f'width="{width}" height="{height}"'
            return f'<p><img src="{address_of(data)}" {size} alt="{escape(name)}"></p>'
        case Sources():
            return "".join(f'<div class="quiet">{writer.write(each)}</div>' for each in block.each)
    return ""

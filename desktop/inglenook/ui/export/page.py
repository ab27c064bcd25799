"""A chat as one page of HTML. It holds its own pictures, runs nothing and fetches nothing."""

from collections.abc import Callable, Iterator, Sequence
from html import escape

from inglenook.markdown.citations import citation_pieces
from inglenook.markdown.html import HtmlWriter
from inglenook.markdown.pieces import Drawing, Pieces, Span, Style, Table
from inglenook.markdown.splitting import plain
from inglenook.store.parts import FileTable, PlanStep, ResultTable, Text, Thinking, ToolUse
from inglenook.store.records import Message, Role
from inglenook.transfer.chat_page import ChatPage, heading_of_problem
from inglenook.ui.look.theme import LIGHT

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_PICTURE_WIDTH, _PICTURE_HEIGHT = 480, 360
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
    page: ChatPage,
    texts: Sequence[tuple[Pieces, ...]],
    address_of: Callable[[Drawing | bytes], str],
    *,
    for_browser: bool,
) -> str:
    """`texts` are those of each section's message."""
    title, writer = escape(page.thread.title), HtmlWriter(address_of, mirrors=not for_browser)
    body = [f"<h1>{title}</h1>"]
    if system := page.thread.options.system:
        body.append(_quiet(f"System prompt: {system}"))
    for section, own in zip(page.sections, texts, strict=True):
        message = section.message
        body += ["<hr><h1>Other versions</h1>"] * section.begins_other_versions
        body.append(f'<p class="who"><b>{escape(section.heading)}</b> · {section.about}</p>')
        body += _attachments(message, page, address_of)
        said = "".join(_parts(message, own, writer))
        body.append(f'<div class="asked">{said}</div>' if message.role is Role.USER else said)
    own_style = _BROWSER_STYLE if for_browser else _PAPER_STYLE
    head = (
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"<title>{title}</title><style>{_STYLE}{own_style}</style>"
    )
    return f"<!DOCTYPE html><html><head>{head}</head><body>{''.join(body)}</body></html>\n"


def _attachments(
    message: Message, page: ChatPage, address_of: Callable[[bytes], str]
) -> Iterator[str]:
    for item in message.attachments:
        if picture := page.pictures.get(item.digest):
            scale = min(1, _PICTURE_WIDTH / item.width, _PICTURE_HEIGHT / item.height)
            size = f'width="{round(item.width * scale)}" height="{round(item.height * scale)}"'
            yield f'<p><img src="{address_of(picture)}" {size} alt="{escape(item.name)}"></p>'
        else:
            yield _quiet(f"Attached: {item.name}")
        if transcript := page.transcripts.get(item.digest):
            yield f'<blockquote class="quiet">{HtmlWriter().write(plain(transcript))}</blockquote>'


def _parts(message: Message, texts: Sequence[Pieces], writer: HtmlWriter) -> Iterator[str]:
    """As the window shows them, with thinking and the steps' details folded away."""
    remaining = iter(texts)
    for part in message.parts:
        if isinstance(part, Text):
            yield writer.write(next(remaining))
        elif not isinstance(part, Thinking):
            yield _quiet(part.title)
        if isinstance(part, ToolUse | PlanStep | FileTable) and part.table:
            yield writer.write((_as_piece(part.table),))
        yield from map(_quiet, part.totals if isinstance(part, FileTable) else ())
    if message.problem:
        yield _quiet(f"{heading_of_problem(message)}: {message.problem.text}")
    yield from map(_quiet, message.findings)
    for each in message.sources or message.citations:  # each apart, since their marks have gaps
        yield f'<div class="quiet">{writer.write(citation_pieces([each]))}</div>'


def _as_piece(table: ResultTable) -> Table:
    header = tuple((Span(name, Style.BOLD),) for name in table.columns)
    rows = (tuple((Span(cell),) for cell in row) for row in table.rows)
    sides = ("right" if n in table.numeric else "" for n in range(len(header)))
    return Table((header, *rows), tuple(sides))


def _quiet(text: str) -> str:
    return f'<p class="quiet">{escape(text)}</p>'

"""A chat as a Markdown file, with its attachments in a folder beside it. These calls block."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from PIL import Image

from inglenook.common.stored_names import shown_name, shown_source
from inglenook.common.translation import tr
from inglenook.documents.stored import text_of
from inglenook.store.blobs import Blobs, Rendition
from inglenook.store.files import write_atomically
from inglenook.store.parts import (
    Citation,
    FileTable,
    Part,
    Passage,
    PlanStep,
    ResultTable,
    Text,
    Thinking,
    ToolUse,
)
from inglenook.store.records import Attachment, Kind, Message, Role, Thread
from inglenook.transfer.chat_page import ChatPage, heading_of_problem
from inglenook.transfer.markdown_text import as_answered, as_typed, one_line

_NAME_BYTES = 100
_NOT_IN_A_NAME = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*\u202a-\u202e\u2066-\u2069]+')
# On Windows, such a name is a device, whatever its ending.
_DEVICE = re.compile(r"(?i)^(con(in\$|out\$)?|prn|aux|nul|(com|lpt)[0-9¹²³])(?= *(\.|$))")
_SHOWN_EVERYWHERE = (".png", ".jpg", ".jpeg", ".gif", ".webp")


def file_name(thread: Thread, ending: str = ".md") -> str:
    """Fit for every system, and the same for the same chat, so that exporting again updates it."""
    day = time.strftime("%Y-%m-%d", time.localtime(thread.created_at))
    return f"{day} {plain_name(thread.title)} ({plain_name(thread.id)[-8:]}){ending}"


def write_markdown(path: Path, page: ChatPage, blobs: Blobs) -> None:
    thread, blocks = page.thread, list[str]()
    if not page.is_alone:
        blocks.append(f"# {one_line(thread.title)}")
        blocks += (
            [_quoted(tr("System prompt"), thread.options.system)] if thread.options.system else []
        )
    for each in page.sections:
        blocks += ["---", f"# {tr('Other versions')}"] * each.begins_other_versions
        blocks += [f"## {one_line(each.heading)}", f"*{each.about}*"] * (not page.is_alone)
        blocks += _body(each.message, path, blobs, with_steps=not page.is_alone)
    write_atomically(path, ("\n\n".join(filter(None, blocks)) + "\n").encode(), private=False)


def _body(message: Message, path: Path, blobs: Blobs, *, with_steps: bool) -> Iterator[str]:
    for item in message.attachments if with_steps else message.pictures:
        yield _attachment(item, path, blobs)
        if item.kind is Kind.RECORDING and (transcript := text_of(blobs, item)):
            yield _quoted(tr("Transcript"), transcript)
    for is_text, parts in groupby(message.parts, lambda part: isinstance(part, Text)):
        if is_text:  # together, since a list or a code block may run on from one to the next
            text = "\n\n".join(part.with_marks for part in parts if isinstance(part, Text))
            yield as_typed(text) if message.role is Role.USER else as_answered(text)
        else:
            yield from (block for part in parts for block in _step(part, with_steps))
    if message.problem:
        yield _quoted(heading_of_problem(message), message.problem.text)
    yield from (f"*{one_line(line)}*" for line in message.findings)
    if sources := message.sources or message.citations:
        yield f"**{tr('Sources')}**"
        yield "\n".join(f"- \\[{each.mark}\\] {_source(each)}" for each in sources)


def _step(part: Part, with_title: bool) -> Iterator[str]:
    if isinstance(part, Thinking):
        yield _quoted(tr("Thinking"), part.text) * with_title
    elif not isinstance(part, Text):
        yield f"*{one_line(part.title)}*" * bool(with_title and part.title)
        if isinstance(part, ToolUse | PlanStep | FileTable) and part.table:
            yield _table(part.table)
        yield from map(one_line, part.totals if isinstance(part, FileTable) else ())


def _source(cited: Citation) -> str:
    if Passage.at(cited.url):
        return one_line(shown_source(cited.title))
    return f"[{one_line(cited.title or cited.url)}]({quote(cited.url, safe=':/?#@!$&+,;=%')})"


def _table(table: ResultTable) -> str:
    rule = ["---:" if n in table.numeric else "---" for n in range(len(table.columns))]
    header, *rows = ([*map(one_line, row)] for row in (table.columns, *table.rows))
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, rule, *rows))


def _attachment(item: Attachment, beside: Path, blobs: Blobs) -> str:
    given = PurePosixPath(_NOT_IN_A_NAME.sub(" ", item.name))
    ending = given.suffix if re.fullmatch(r"\.\w{1,8}", given.suffix) else ""
    stem = f"{item.digest[:8]} {plain_name(given.name.removesuffix(ending))}"

    if item.kind is Kind.PICTURE and not ending:  # such as one that was pasted
        ending = _ending_of(item, blobs)

    def copy(rendition: Rendition, ending: str) -> str:
        if (file := blobs.open(item.digest, rendition)) is None:
            return ""
        with file:
            if rendition is Rendition.FOR_MODEL:
                ending = ".shown.png" if file.read(4) == b"\x89PNG" else ".shown.jpg"
                file.seek(0)
            write_atomically(beside.parent / "attachments" / (stem + ending), file, private=False)
        return quote(f"attachments/{stem}{ending}")

    name = one_line(shown_name(item.name))
    if not (original := copy(Rendition.ORIGINAL, ending)):
        return tr("{name} (its stored copy is gone)", name=name)
    if item.kind is not Kind.PICTURE:
        return f"[{name}]({original})"
    if ending.lower() in _SHOWN_EVERYWHERE:
        return f"![{name}]({original})"
    return f"[![{name}]({copy(Rendition.FOR_MODEL, '')})]({original})"


def _ending_of(picture: Attachment, blobs: Blobs) -> str:
    if file := blobs.open(picture.digest, Rendition.ORIGINAL):
        with file, suppress(OSError), Image.open(file) as image:
            return f".{image.format}".lower()
    return ""


def plain_name(text: str) -> str:
    words = " ".join(_NOT_IN_A_NAME.sub(" ", text).split())
    name = words.encode()[:_NAME_BYTES].decode(errors="ignore").strip(". ") or tr("Untitled")
    return _DEVICE.sub(r"\g<0>_", name)


def _quoted(heading: str, text: str) -> str:
    lines = f"**{heading}**\n\n{as_typed(text)}".split("\n")
    return "\n".join(f"> {line}" if line else ">" for line in lines)

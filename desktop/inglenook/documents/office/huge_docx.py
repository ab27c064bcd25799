"""A Word document that is too large for anydoc, read as a stream and more simply."""

import io
from collections.abc import Sequence
from typing import IO
from xml.parsers import expat

from inglenook.common.phrases import Say
from inglenook.documents import notation
from inglenook.documents.file import File
from inglenook.documents.office.conversion import too_large
from inglenook.documents.reading import Layout, Reading, require_short

MAX_XML_BYTES = 200_000_000
MAX_DEPTH = 500
_LEFT_OUT = ("pPr", "del", "moveFrom", "Fallback", "oMath")
_ENDINGS = {"p": "\n", "br": "\n", "tab": "\t", "noBreakHyphen": "-"}
_FORMS = {
    ("vertAlign", "superscript"): notation.RAISED,
    ("vertAlign", "subscript"): notation.LOWERED,
    **{("strike", on): notation.STRUCK for on in ("", "1", "true")},
}


def read(file: File, paths: Sequence[str]) -> Reading:
    if sum(file.parts[path] for path in paths) > MAX_XML_BYTES:
        raise too_large(file)
    text = "\n".join(_words(file, file.zipped.open(path)) for path in paths)
    return Reading(notation.finished(text), Layout.PLAIN, [Say.READ_SIMPLY()])


def _words(file: File, xml: IO[bytes]) -> str:
    """As the document reads with its tracked changes accepted. No tree is built: it can be huge."""
    tags: list[str] = []  # those that are open
    texts = [io.StringIO()]  # the document's, and that of each open cell
    rows: list[list[str]] = []
    left_out, form = 0, "{}"

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal left_out, form
        tags.append(tag := tag.rpartition(":")[2])
        if len(tags) > MAX_DEPTH:
            raise too_large(file)
        left_out += tag in _LEFT_OUT
        if tag == "r":
            form = "{}"
        elif tag in ("vertAlign", "strike"):
            form = _FORMS.get((tag, "".join(attributes.values())), form)
        elif tag == "oMath":
            texts[-1].write("[equation, not read]")
        elif tag == "tr":
            rows.append([])
        elif tag == "tc":
            texts.append(io.StringIO())

    def end(_tag: str) -> None:
        nonlocal left_out
        tag = tags.pop()
        ending = _ENDINGS.get(tag, "")
        if tag == "tc" and (cell := texts.pop().getvalue()) and rows:
            rows[-1].append(" ".join(cell.split()))
        elif tag == "tr":
            ending = " | ".join(rows.pop()) + "\n"
        if not left_out:
            texts[-1].write(ending)
        left_out -= tag in _LEFT_OUT

    def take(text: str) -> None:
        if tags[-1] == "t" and not left_out:
            texts[-1].write(form.format(text))

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.buffer_text = take, True
    with xml:
        while piece := xml.read(2**20):
            parser.Parse(piece)
            require_short(file.name, texts[-1].tell())
        parser.Parse(b"", True)
    return texts[0].getvalue()

"""Brings each catalogue in step with the source. See docs/translating.md."""

import ast
import io
import re
from collections.abc import Iterator
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.pofile import read_po, write_po

import inglenook
from bundler.translated import english_texts
from inglenook.common import guide
from inglenook.common.catalogues import SHIPPED
from inglenook.common.phrases import Say
from inglenook.common.translation import PLACEHOLDER, Message

_UNUSED_HEADERS = re.compile(rb'(?m)^"(Project|Report|POT?-|Last-|Language-Team|Generated).*\n')
_SOURCE = Path(inglenook.__file__).parent


def messages() -> dict[Message, str]:
    """Each with the first file that has it."""
    found = dict[Message, str]()
    for path in sorted(_SOURCE.rglob("*.py")):
        for message in _marked_in(path):
            found.setdefault(message, path.relative_to(_SOURCE).as_posix())
    for each in Say:
        if any(map(str.isalpha, PLACEHOLDER.sub("", each.message.text))):
            found.setdefault(each.message._replace(counter="count"), "common/phrases.py")
    for text in english_texts():
        found.setdefault(Message(text), "packaging")
    return found


def guide_messages() -> dict[Message, str]:
    lines = (line for line in guide.english_lines() if any(map(str.isalpha, line)))
    return dict.fromkeys(map(Message, lines), "docs/guide.md")


def _marked_in(path: Path) -> Iterator[Message]:
    calls = (node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Call))
    for call in sorted(calls, key=lambda node: (node.lineno, node.col_offset)):
        match getattr(call.func, "id", ""), call.args:
            case "tr", [ast.Constant(str(text))]:
                yield Message(text)
            case "tr_n", [ast.Constant(str(text)), ast.Constant(str(plural)), _]:
                yield Message(text, plural)
            case "tr_as", [ast.Constant(str(context)), ast.Constant(str(text))]:
                yield Message(text, "", context)
            case "tr" | "tr_n" | "tr_as", _:
                raise ValueError(f"{path}:{call.lineno}: a message has to be written out")


def read(path: Path) -> Catalog:
    with path.open("rb") as file:
        return read_po(file, abort_invalid=True)


def update(path: Path, wanted: dict[Message, str]) -> None:
    old = read(path)
    new = Catalog(old.locale, header_comment=old.header_comment, fuzzy=False)
    for message, place in wanted.items():
        key = (message.text, message.plural) if message.plural else message.text
        had = old.get(message.text, context := message.context or None)
        new.add(key, had.string if had else "", [(place, 0)], context=context)
    for each in new:
        each.flags.clear()  # Babel takes a percentage for a format
    write_po(written := io.BytesIO(), new, width=0, include_lineno=False)
    path.write_bytes(_UNUSED_HEADERS.sub(b"", written.getvalue()))


if __name__ == "__main__":
    for folder, wanted in ((SHIPPED, messages()), (SHIPPED / guide.FOLDER, guide_messages())):
        for catalogue in sorted(folder.glob("*.po")):
            update(catalogue, wanted)

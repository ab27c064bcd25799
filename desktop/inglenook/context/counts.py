"""How many headings, items and rows a document has. Notes on it would lose count."""

import re
from collections import defaultdict
from collections.abc import Sequence

from inglenook.documents.stored import text_of
from inglenook.store.blobs import Blobs
from inglenook.store.blocks import Block, BlockKind
from inglenook.store.records import Attachment

_ENTRY = re.compile(
    r"(?m)^(?:(?P<headings>#{1,6}) |(?P<items> *(?:[-*+•]|\d+[.)])) |(?P<rows>\|) )"
    r"(?!--- \|)(?P<words>.+)$(?!\n\| --- \|)"
)
_KINDS = {"headings": "headings", "items": "items in lists", "rows": "rows in tables"}
_FEWEST, _MOST_FILES, _MOST_KINDS, _SHOWN = 5, 5, 3, 60


def counts(blobs: Blobs, files: Sequence[Attachment]) -> list[Block]:
    """It blocks."""
    said = {file.name: _counted(text_of(blobs, file) or "") for file in files[:_MOST_FILES]}
    return [
        Block(BlockKind.COUNTS, f"(Counted exactly, {name} has {each}.)", name)
        for name, each in said.items()
        if each and len(files) <= _MOST_FILES
    ]


def _counted(text: str) -> str:
    alike = defaultdict[tuple[str, str], list[str]](list)
    for found in _ENTRY.finditer(text):
        kind = next(filter(found.group, _KINDS))
        alike[_KINDS[kind], re.sub(r"\d+", "", found[kind])].append(found["words"][:_SHOWN])
    most = sorted(alike.items(), key=lambda pair: -len(pair[1]))[:_MOST_KINDS]
    return "; ".join(
        f"{len(entries):,} {kind}, from “{entries[0]}” to “{entries[-1]}”"
        for (kind, _), entries in most
        if len(entries) >= _FEWEST
    )

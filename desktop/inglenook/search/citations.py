"""Passages as a model gets them, numbered, and as an answer lists them."""

from collections.abc import Sequence

from inglenook.documents.stored import text_of
from inglenook.search.passages import Excerpt
from inglenook.store.blobs import Blobs
from inglenook.store.blocks import Block, BlockKind, Blocks
from inglenook.store.marks import Marks
from inglenook.store.records import Attachment

CITE = "Cite those you use by their numbers, such as [{}]."
SNIPPET = 160  # characters: enough to find the passage again if the file's text changes


def numbered(
    blobs: Blobs, files: Sequence[Attachment], excerpts: Sequence[Excerpt], marks: Marks
) -> Blocks:
    """It blocks."""
    used = {each.passage.digest for each in excerpts}
    texts = {f.digest: text_of(blobs, f) or "" for f in files if f.digest in used}
    return tuple(
        Block(
            BlockKind.PASSAGE,
            f"[{mark}] {each.source}, {each.place}\n{each.text}",
            each.source,
            each.place,
            mark,
            (each.passage.url,),
            texts[each.passage.digest][each.passage.start : each.passage.end][:SNIPPET],
        )
        for mark, each in ((marks.of(each.passage.url), each) for each in excerpts)
    )

"""Passages as a model gets them, numbered, and as an answer lists them."""

from collections.abc import Sequence

from inglenook.media.stored import text_of
from inglenook.recall.passages import Excerpt
from inglenook.store.blobs import Blobs
from inglenook.store.parts import Citation
from inglenook.store.records import Attachment

CITE = "Cite those you use by their numbers, such as [{}]."
_SNIPPET = 160  # characters: enough to find the passage again if the file's text changes


def numbered(
    blobs: Blobs, files: Sequence[Attachment], excerpts: Sequence[Excerpt], first: int
) -> tuple[str, tuple[Citation, ...]]:
    """It blocks."""
    used = {each.passage.digest for each in excerpts}
    texts = {f.digest: text_of(blobs, f) or "" for f in files if f.digest in used}
    citations = tuple(
        Citation(
            f"{each.source}, {each.place}",
            place.url,
            texts[place.digest][place.start : place.end][:_SNIPPET],
        )
        for each in excerpts
        for place in [each.passage]
    )
    pairs = enumerate(zip(citations, excerpts, strict=True), start=first)
    return "\n\n".join(f"[{n}] {cited.title}\n{each.text}" for n, (cited, each) in pairs), citations


def without_titles(text: str, citations: Sequence[Citation], first: int) -> str:
    """Of what `numbered` gave, the files' own words."""
    for number, cited in enumerate(citations, start=first):
        text = text.replace(f"[{number}] {cited.title}\n", "", 1)
    return text

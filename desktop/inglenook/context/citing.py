"""Passages as context for a question."""

from collections.abc import Sequence

from inglenook.common.phrases import Phrase
from inglenook.context.source import Context, ContextRequest
from inglenook.search.citations import CITE, numbered
from inglenook.search.passages import Excerpt
from inglenook.store.blocks import citations_of, instruction, text_of_blocks
from inglenook.store.parts import Step
from inglenook.store.records import Attachment


def cited(
    request: ContextRequest,
    files: Sequence[Attachment],
    excerpts: Sequence[Excerpt],
    heading: str,
    title: Phrase,
    model: str = "",
) -> Context:
    """It blocks."""
    passages = numbered(request.store.blobs, files, excerpts, request.marks)
    step = Step(title, text_of_blocks(passages), model, citations_of(passages))
    return Context(instruction(f"{heading} {CITE.format(passages[0].mark)}"), *passages, step=step)

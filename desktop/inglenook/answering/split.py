"""Cutting a draft that is too large for the context into what fits now, and the rest."""

from bisect import bisect_right

from inglenook.answering.prompt.writer import PromptMessage
from inglenook.answering.setup import Setup
from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr
from inglenook.store.records import Draft, Role


def split_draft(setup: Setup, draft: Draft) -> tuple[Draft, Draft]:
    """A question that is short enough goes with each batch of the pictures attached to it."""
    room, text = setup.question_room() * 9 // 10, draft.text  # counts are estimates

    def size(length: int, attached: int = 0) -> int:
        return setup.budget.count(
            [PromptMessage(Role.USER, text[:length], draft.attachments[:attached])]
        )

    if draft.attachments and size(len(text)) <= room // 2:
        batches = range(1, len(draft.attachments) + 1)
        fitting = bisect_right(batches, room, key=lambda count: size(len(text), count))
        if not fitting:
            raise InglenookError(
                tr(
                    "No part of this fits {model}. Choose one with a longer context length.",
                    model=setup.model.name,
                )
            )
        rest = draft.attachments[fitting:]
        return Draft(text, draft.attachments[:fitting]), Draft(text if rest else "", rest)
    end = bisect_right(range(1, min(len(text), room * 10) + 1), room, key=size)
    if end < len(text):  # at a line's end if one is near, else at a word's
        end = text.rfind("\n", end // 2, end) + 1 or text.rfind(" ", end // 2, end) + 1 or end
    return Draft(text[:end]), Draft(text[end:], draft.attachments)

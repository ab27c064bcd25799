"""Cutting a draft that is too large for the window into what fits now, and the rest."""

from bisect import bisect_right

from inglenook.chat.plan import Plan
from inglenook.chat.prompt import Part
from inglenook.errors import InglenookError
from inglenook.media.attachments import add_text, content_of
from inglenook.store.blobs import Rendition
from inglenook.store.records import Attachment, Draft, Kind, Role

_PART = ", part "
_FRAME_TOKENS = 40  # an attachment's name and markers


def split_draft(plan: Plan, draft: Draft) -> tuple[Draft, Draft]:
    """A question that is short enough goes with each part of what is attached to it."""
    room = plan.question_room() * 9 // 10  # counts are estimates
    asked = plan.budget.count([Part(Role.USER, draft.text)])
    if not draft.attachments or asked > room // 2:
        head, tail = _cut(plan, draft.text, room)
        return Draft(head), Draft(tail, draft.attachments)
    room -= asked
    now: list[Attachment] = []
    later = list(draft.attachments)
    while later and (room := room - _FRAME_TOKENS) > 0:
        item = later[0]
        if item.kind is Kind.PICTURE:
            room -= plan.budget.count([Part(Role.USER, "", (item,))])
            if room < 0:
                break
        else:
            text = content_of(plan.store.blobs, item, Rendition.ORIGINAL).decode()
            head, tail = _cut(plan, text, room)
            if tail:
                if head:
                    name, _, number = item.name.partition(_PART)
                    part = int(number) if number.isdecimal() else 1
                    now.append(add_text(plan.store.blobs, f"{name}{_PART}{part}", head, item.size))
                    later[0] = add_text(
                        plan.store.blobs, f"{name}{_PART}{part + 1}", tail, item.size
                    )
                break
            room -= plan.budget.count([Part(Role.USER, text)])
        now.append(later.pop(0))
    if not now:
        raise InglenookError(
            f"No part of this fits {plan.model.name}. Choose a model with a larger window."
        )
    return Draft(draft.text, tuple(now)), Draft(draft.text if later else "", tuple(later))


def _cut(plan: Plan, text: str, tokens: int) -> tuple[str, str]:
    """At a line's end if one is near, else at a word's."""
    lengths = range(1, min(len(text), max(tokens, 0) * 10) + 1)
    end = bisect_right(
        lengths, tokens, key=lambda n: plan.budget.count([Part(Role.USER, text[:n])])
    )
    if end < len(text):
        end = text.rfind("\n", end // 2, end) + 1 or text.rfind(" ", end // 2, end) + 1 or end
    return text[:end], text[end:]

"""The texts that the user has edited beside the chat. Earlier messages stay as they were sent."""

from collections.abc import AsyncIterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from inglenook.common.phrases import Say
from inglenook.context.source import Context, ContextRequest
from inglenook.search.words import terms
from inglenook.store.blocks import Block, BlockKind
from inglenook.store.parts import Step
from inglenook.store.rows.text_versions import MadeBy, TextVersion

_WHOLE = (
    "I have edited “{}”. It now reads as follows, in place of any earlier version.\n\n{}\n[end]"
)
_CHANGES = "I have edited “{}”. The rest of it is the same.\n\n{}\n[end]"
_PARTS = "I have edited “{}”. You see only these parts of it. Say so if you need more.\n\n{}\n[end]"
_MOST_TEXTS = 4
_SHORT = 3000  # characters. A small model does better with all of a text than with its changes


async def as_they_stand(request: ContextRequest) -> AsyncIterator[Context]:
    if request.only_attached:
        return
    rows, room = request.store.text_versions, request.room * 2 // 3
    for listed in reversed(rows.listed(request.thread.id)[:_MOST_TEXTS]):
        if (text := rows.current(request.thread.id, listed.source)) and (
            context := _news_of(request, text, room)
        ):
            room -= request.work.helper.count(context.blocks[0].text)
            yield context


def _news_of(request: ContextRequest, text: TextVersion, room: int) -> Context | None:
    blocks = (block for message in request.history.messages for block in message.blocks)
    told = [b.keys for b in blocks if b.kind is BlockKind.EDITED_TEXT and b.place == text.source]
    known = _known_whole(request, text, told)
    if known and told[-1:] in ([(text.id,)], [(text.id, known.id)]):
        return None
    if known and known.markdown == text.markdown and not told:
        return None
    now, count = _paragraphs(text), request.work.helper.count
    words = _WHOLE.format(text.name, "\n\n".join(now))
    keys: tuple[str, ...] = (text.id,)
    step = Step(Say.READ_EDITED_TEXT(name=text.name), "")
    if known and len(text.markdown) > _SHORT:
        changes = _changes(_paragraphs(known), now)
        if changes and len(changes) < len(text.markdown) // 2:
            words, keys = _CHANGES.format(text.name, changes), (text.id, known.id)
    if count(words) > room:
        words, keys = _PARTS.format(text.name, _best_parts(request, now, room)), ()
        step = Step(Say.READ_PART_OF_EDITED_TEXT(name=text.name), Say.TOO_LONG_FOR_THE_MODEL())
    return Context(
        Block(BlockKind.EDITED_TEXT, words, text.name, text.source, keys=keys), step=step
    )


def _known_whole(
    request: ContextRequest, text: TextVersion, told: Sequence[tuple[str, ...]]
) -> TextVersion | None:
    """The last version that the model has all of in view."""
    rows = request.store.text_versions
    if whole := [keys[0] for keys in told if len(keys) == 1]:
        return rows.get(whole[-1])
    in_view = {each.id for each in request.history.messages}
    for question, answer in pairwise(request.history.messages):
        in_view |= {each.digest for each in question.attachments if not answer.documents_left_out}
    copies = (v for v in rows.of(text.thread_id, text.source) if v.made_by is MadeBy.COPYING)
    return next((rows.get(each.id) for each in copies if text.source in in_view), None)


def _paragraphs(text: TextVersion) -> list[str]:
    from inglenook.markdown.round_trip import BLANK

    return [each for each in text.markdown.split("\n\n") if each != BLANK]


def _changes(old: Sequence[str], new: Sequence[str]) -> str:
    lines = list[str]()
    for tag, first, last, start, end in SequenceMatcher(None, old, new).get_opcodes():
        was, now = "\n\n".join(old[first:last]), "\n\n".join(new[start:end])
        if tag == "insert":
            place = f"after “…{old[first - 1][-60:]}”" if first else "at the start"
            lines.append(f"Added {place}:\n{now}")
        elif tag != "equal":
            lines += [f"Removed:\n{was}", *[f"In its place:\n{now}"] * bool(now)]
    return "\n\n".join(lines)


def _best_parts(request: ContextRequest, paragraphs: Sequence[str], room: int) -> str:
    """Those that share the most words with the question, in their order."""
    asked, kept = set(terms(request.question.content)), list[int]()
    room -= request.work.helper.count(_PARTS)
    for n in sorted(range(len(paragraphs)), key=lambda n: -len(asked & {*terms(paragraphs[n])})):
        if (size := request.work.helper.count(paragraphs[n])) <= room:
            kept.append(n)
            room -= size
    return "\n\n".join(paragraphs[n] for n in sorted(kept))

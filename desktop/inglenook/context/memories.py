"""What the user has written about themselves, and has said elsewhere that bears on the question."""

import time
from collections.abc import AsyncIterator, Sequence
from itertools import groupby
from math import inf

from inglenook.common.phrases import Say
from inglenook.context.source import Context, ContextRequest, key_of
from inglenook.memory.remembering import MemoryRecall
from inglenook.store.blocks import Block, BlockKind, instruction
from inglenook.store.parts import Step
from inglenook.store.records import Memory

MAX_CHARACTERS = 2400
_HEADING = (
    "Things I told you before. Use them only if relevant. If two disagree, the later is true."
)
_ABOUT_ME = "About me, to use where it is relevant:"
_ALL = "(You remember nothing of me but what I tell you in this chat, below included.)"
_NEWEST = "(You remember more of me than fits here. These are the newest things.)"
_FORGOTTEN = "(That has now been removed from your memory. Say so, briefly.)"
_NOT_FORGOTTEN = "(Nothing like that was found in your memory, so nothing was removed. Say so.)"
_MOST_LISTED = 500
_MOST_SECONDS = 10  # that a question waits for the memories' vectors


async def memories(recall: MemoryRecall, request: ContextRequest) -> AsyncIterator[Context]:
    if not request.snapshot.memory or request.thread.private:
        return
    about_me, work, kind = recall.about_me(), request.work, BlockKind.ABOUT_ME
    if about_me and [key := key_of(about_me)] != request.told(kind)[-1:]:
        block = Block(kind, f"{_ABOUT_ME}\n{about_me}", keys=(key,))
        yield Context(block, step=Step(Say.USED_ABOUT_ME(), about_me))
    question, intent = request.question.content, request.intent
    if intent.only_reworks_a_text:
        return
    await recall.review.go_on(_MOST_SECONDS)
    in_view, wait = {each.id for each in request.history.messages}, work.wait(_MOST_SECONDS)
    if intent.wants_forgetting:
        yield _on_forgetting(await recall.forget_as_asked(question, work.embedder, wait))
        return
    if intent.wants_all_memories:
        known = list({each.text: each for each in recall.newest(_MOST_LISTED, "")}.values())
        used = _fitting(known, request.room * 2 // 3, request)
        yield Context(instruction(_ALL if len(used) == len(known) else _NEWEST))
    else:
        room = min(work.helper.context_length // 5, request.room // 2)
        found = await recall.recall(question, intent, work.embedder, wait, in_view)
        used = _fitting(found, room, request, MAX_CHARACTERS)
    if used:
        told = request.told(BlockKind.MEMORIES)
        if new := [memory for memory in used if key_of(memory.text) not in told]:
            keys = tuple(key_of(memory.text) for memory in new)
            yield Context(Block(BlockKind.MEMORIES, _as_sent(new), keys=keys))
        shown = [Say.MEMORY_FROM(text=m.text, chat=m.title) if m.title else m.text for m in used]
        title = Say.USED_MEMORIES(count=len(used))
        yield Context(step=Step(title, Say.PARAGRAPHS(texts=shown)))


def _on_forgetting(forgotten: Sequence[Memory]) -> Context:
    if not forgotten:
        return Context(
            instruction(_NOT_FORGOTTEN), step=Step(Say.FORGOT_NOTHING(), Say.SEE_MEMORIES())
        )
    step = Step(Say.FORGOT(text=forgotten[0].text), Say.SEE_MEMORIES())
    return Context(instruction(_FORGOTTEN), step=step)


def _fitting(
    best_first: Sequence[Memory], room: int, request: ContextRequest, most_characters: float = inf
) -> list[Memory]:
    used: list[Memory] = []
    for memory in best_first:
        text = _as_sent([*used, memory])
        if len(text) > most_characters or request.work.helper.count(text) > room:
            break
        used.append(memory)
    return used


def _as_sent(used: Sequence[Memory]) -> str:
    """The oldest first. What was said in one message stays on one line."""
    lines = [_HEADING]
    in_order = sorted(used, key=lambda memory: (memory.created_at, memory.number))
    for day, that_day in groupby(in_order, _day):
        said = groupby(that_day, lambda memory: memory.message_id or memory.id)
        lines += [day, *("- " + " ".join(each.text for each in run) for _, run in said)]
    return "\n".join(lines)


def _day(memory: Memory) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(memory.created_at))

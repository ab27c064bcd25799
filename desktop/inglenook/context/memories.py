"""What the user has written about themselves, and has said elsewhere that bears on the question."""

import time
from collections.abc import AsyncIterator, Sequence
from itertools import groupby

from inglenook.context.source import Context, ContextRequest
from inglenook.recall.memory import MemoryRecall
from inglenook.recall.own_words import only_reworks_a_text
from inglenook.store.parts import Step
from inglenook.store.records import Memory

MAX_CHARACTERS = 2400
_HEADING = (
    "Things I told you before. Use them only if relevant. If two disagree, the later is true."
)
_ABOUT_ME = "About me, to use where it is relevant:"
_MOST_SECONDS = 10  # that a question waits for the memories' vectors


async def memories(recall: MemoryRecall, request: ContextRequest) -> AsyncIterator[Context]:
    if not request.snapshot.memory or request.thread.private:
        return
    told = [message.context for message in request.history.messages]
    if (about_me := recall.about_me()) and about_me not in _latest_about_me(told):
        yield Context(f"{_ABOUT_ME}\n{about_me}", Step("Used “About me”", about_me))
    if only_reworks_a_text(request.question.content):
        return
    in_view, wait = {each.id for each in request.history.messages}, request.wait(_MOST_SECONDS)
    found = await recall.recall(request.question.content, request.embedder, wait, in_view)
    used = _fitting(found, request)
    if used:
        new = [memory for memory in used if not any(memory.text in each for each in told)]
        shown = (f"{m.text}\nFrom “{m.title}”" if m.title else m.text for m in used)
        title = "Used 1 memory" if len(used) == 1 else f"Used {len(used)} memories"
        yield Context(_as_sent(new) if new else "", Step(title, "\n\n".join(shown)))


def _latest_about_me(contexts: Sequence[str]) -> str:
    return next((each for each in reversed(contexts) if _ABOUT_ME in each), "")


def _fitting(best_first: Sequence[Memory], request: ContextRequest) -> list[Memory]:
    room = min(request.helper.context_length // 5, request.room // 2)
    used: list[Memory] = []
    for memory in best_first:
        text = _as_sent([*used, memory])
        if len(text) > MAX_CHARACTERS or request.helper.count(text) > room:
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

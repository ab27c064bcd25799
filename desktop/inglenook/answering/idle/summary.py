"""Summarising a branch's older messages into one rolling summary."""

from collections.abc import Callable

from inglenook.answering.model_calls import ModelCalls
from inglenook.answering.prompt.writer import SYSTEM, Prompt, PromptMessage, opening
from inglenook.answering.setup import Setup
from inglenook.common.errors import InglenookError, Remedy
from inglenook.common.translation import tr
from inglenook.context.answer_language import reminded
from inglenook.gateway.calls.wire import PromptTooLongError
from inglenook.store.records import Role

_INSTRUCTION = (
    "Summarise our whole conversation so far in at most {words} words, in its own language. "
    "First keep every fact of any earlier summary. Then add every name, number, date, code, "
    "decision and open question that I gave, exactly as I gave it. Of your own answers, give only "
    "the gist. Write the summary only."
)
_REFUSALS = 4  # each one raises the token rates, so the next attempt is smaller

OnSaved = Callable[[str], None]  # with the id of the message that now ends the summary


def cut_point(setup: Setup) -> str | None:
    """The last message to summarise, or None if summarising would gain nothing."""
    prompt = setup.prompt
    spoken = [message for message in prompt if message.message_id]
    # Half the threshold, so that the next summary is many turns away.
    room = setup.budget.threshold // 2
    first_kept = len(spoken)
    while first_kept > 0 and len(spoken) - first_kept < setup.keep_recent:
        room -= setup.budget.count([spoken[first_kept - 1]])
        if room < 0:
            break
        first_kept -= 1
    # What is kept starts with a question, and includes one that is still to be answered.
    while first_kept < len(spoken) and spoken[first_kept].role != Role.USER:
        first_kept += 1
    if spoken and spoken[-1].role == Role.USER:
        first_kept = min(first_kept, len(spoken) - 1)
    return spoken[first_kept - 1].message_id if first_kept else None


async def summarise(
    calls: ModelCalls, setup: Setup, leaf_id: str, through_id: str, on_saved: OnSaved
) -> None:
    """Works in steps that fit the context. Each is saved, so an interruption loses none."""
    refusals = 0
    while True:
        prompt = setup.prompt
        # Only what the summary covers goes in: a branch from a later message will share it.
        ends = [i + 1 for i, message in enumerate(prompt) if message.message_id == through_id]
        covered = prompt[: ends[0]] if ends else tuple(p for p in prompt if not p.message_id)
        try:
            last_id, summary = await _step(calls, setup, covered)
        except PromptTooLongError:
            if (refusals := refusals + 1) > _REFUSALS:
                raise
            continue
        last_id = last_id or setup.history.summary_id
        setup.store.messages.set_summary(last_id, summary)
        on_saved(last_id)
        if last_id == through_id or not ends:
            return
        setup = setup.at(leaf_id)


async def _step(calls: ModelCalls, setup: Setup, covered: Prompt) -> tuple[str, str]:
    room = _reading_room(setup)
    fitting = 0
    for message in covered:
        room -= setup.budget.count([message])
        if room < 0:
            break
        fitting += 1
    if fitting and (covered[fitting - 1].message_id or fitting == len(covered)):
        return covered[fitting - 1].message_id, await _summarise(calls, setup, covered[:fitting])
    # A message or a summary written for a larger context is read a slice at a time.
    first = next((i for i, message in enumerate(covered) if message.message_id), len(covered) - 1)
    messages = [message for message in covered[: first + 1] if message.role != SYSTEM]
    text = "\n\n".join(f"{message.role}: {message.words}" for message in messages)
    return covered[first].message_id, await _summarise_in_slices(calls, setup, text)


async def _summarise_in_slices(calls: ModelCalls, setup: Setup, text: str) -> str:
    summary = ""
    while text:
        start = opening("", summary)
        room = _reading_room(setup) - setup.budget.count(start)
        length = min(len(text), setup.budget.context_length * 6)
        while length > 16 and setup.budget.count([PromptMessage(Role.USER, text[:length])]) > room:
            length = length * 4 // 5
        summary = await _summarise(calls, setup, (*start, PromptMessage(Role.USER, text[:length])))
        text = text[length:]
    return summary


async def _summarise(calls: ModelCalls, setup: Setup, prompt: Prompt) -> str:
    cap = setup.budget.summary_tokens
    instruction = reminded(_INSTRUCTION.format(words=cap * 3 // 5), setup.history)
    summary = await calls.help(setup, prompt, instruction, cap)
    if not summary:
        raise InglenookError(
            tr(
                "{model} could not summarise the earlier messages. Nothing is lost: try "
                "again, or choose another model.",
                model=setup.model.name,
            ),
            Remedy.RETRY,
        )
    return summary


def _reading_room(setup: Setup) -> int:
    budget = setup.budget
    instruction = budget.count([PromptMessage(Role.USER, reminded(_INSTRUCTION, setup.history))])
    return budget.context_length * 19 // 20 - budget.summary_tokens - instruction

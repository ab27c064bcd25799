"""The context of a side question: enough of its thread to be understood, and no more."""

from dataclasses import replace

from inglenook.answering.model_calls import ModelCalls
from inglenook.answering.prompt.writer import SYSTEM, Prompt, PromptMessage, opening
from inglenook.answering.setup import Setup
from inglenook.common.errors import InglenookError
from inglenook.common.translation import tr
from inglenook.store.records import Role

SUMMARY_TOKENS = 1200
RECENT_TOKENS = 3000
MESSAGE_TOKENS = 800


def side_prompt(side: Setup, main: Setup, calls: ModelCalls, *, has_cache: bool) -> Prompt:
    """The side thread after the main one: all of that if the model holds it, else its gist."""
    budget, asked = side.budget, side.prompt
    if budget.count(asked) + 64 > budget.limit:
        raise InglenookError(tr("This is too long for a side question. Ask it in the chat."))
    own = tuple(message for message in asked if message.role != SYSTEM)
    room, whole = budget.limit - budget.count(own), main.prompt
    # The last message may be an answer that is still growing.
    held = has_cache and calls.held(main, whole) >= max(len(whole) - 1, 2)
    return (*(whole if held and budget.count(whole) <= room else compact_context(main, room)), *own)


def compact_context(main: Setup, room: int) -> Prompt:
    """Text only: the summary and the latest turns, the last exchange always."""
    budget, system = main.budget, main.persona.system
    room -= budget.count(opening(system))
    summary = _clipped(
        main, PromptMessage(Role.USER, main.history.summary), min(SUMMARY_TOKENS, room // 4)
    )
    start = opening(system, summary.text)
    room = min(RECENT_TOKENS, room - budget.count([summary]))
    each = min(MESSAGE_TOKENS, room // 2)
    recent: list[PromptMessage] = []
    text_only = replace(main, model=replace(main.model, capabilities=())).prompt
    for message in reversed([m for m in text_only if m.message_id and m.words]):
        message = _clipped(main, replace(message, text=message.words, rounds=()), each)
        room -= budget.count([message])
        if room < 0 and len(recent) >= 2:
            break
        recent.insert(0, message)
    return (*start, *recent)


def _clipped(setup: Setup, message: PromptMessage, tokens: int) -> PromptMessage:
    """Keeps both ends, where a question and a conclusion tend to be."""
    text, keep = message.text, len(message.text) // 2
    while keep and (size := setup.budget.count([message])) > tokens:
        keep = max(min(keep * tokens // size, keep - 1), 0)
        message = replace(message, text=f"{text[:keep]} […] {text[len(text) - keep :]}")
    return message

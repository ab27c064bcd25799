"""Gathering from a chat the texts that a model's numbers may have come from."""

import re
from collections.abc import Iterable, Iterator

from inglenook.store.blobs import Blobs, Rendition
from inglenook.store.parts import PlanStep, ToolState, ToolUse
from inglenook.store.records import Kind, Message, Role
from inglenook.tools.calculator.meaning import Sources
from inglenook.tools.tool import ToolChat

NAME = "calculate"
_MESSAGES, _DOCUMENTS, _CHARACTERS = 20, 5, 100_000
_MOST_CELLS = 12
_RESULT = re.compile(r"-?(\d+(?:\.\d+)?)")


def recent_messages(chat: ToolChat) -> list[Message]:
    """The latest first."""
    return [chat.question, *chat.store.messages.branch(chat.question.parent_id, _MESSAGES)[::-1]]


def sources_of(answer: Message, recent: list[Message], blobs: Blobs) -> Sources:
    """Blocks."""
    questions = [message for message in recent if message.role is Role.USER]
    answers = [answer, *(message for message in recent if message.role is Role.ASSISTANT)]
    digests = [file.digest for each in questions for file in each.of_kind(Kind.TEXT)]
    found = [use.result for each in answers for use in each.tool_uses if use.name != NAME]
    return Sources(
        [question.content[:_CHARACTERS] for question in questions],
        [*_starts_of(digests[:_DOCUMENTS], blobs), *(each.context for each in answers), *found],
        [result for each in answers for result, _ in results_in(each)],
        [str(use.arguments.get("expression")) for use in answer.tool_uses if _is_sum(use)],
        any((use.name, use.state) == (NAME, ToolState.FAILED) for use in answer.tool_uses),
    )


def results_in(answer: Message) -> Iterator[tuple[str, ToolUse | PlanStep]]:
    """The numbers that its sums and queries gave, each with the part that gave it."""
    for part in answer.parts:
        if not isinstance(part, ToolUse | PlanStep):
            continue
        texts = []
        if part.table:
            texts = [cell for row in part.table.rows[:_MOST_CELLS] for cell in row][:_MOST_CELLS]
        elif isinstance(part, ToolUse) and _is_sum(part):
            texts = [_result_of(part)]
        yield from ((found[1], part) for text in texts if (found := _RESULT.fullmatch(text)))


def calculations_in(answer: Message) -> Iterator[tuple[str, str]]:
    """Each sum with its result, which may be a date or a span of time."""
    for use in filter(_is_sum, answer.tool_uses):
        yield str(use.arguments["expression"]), _result_of(use)


def _result_of(use: ToolUse) -> str:
    return use.result.partition("\n")[0].removeprefix("About ")


def _is_sum(use: ToolUse) -> bool:
    return (use.name, use.state) == (NAME, ToolState.DONE)


def _starts_of(digests: Iterable[str], blobs: Blobs) -> Iterator[str]:
    for digest in digests:
        if file := blobs.open(digest, Rendition.TEXT):
            with file:
                yield file.read(_CHARACTERS).decode(errors="ignore")

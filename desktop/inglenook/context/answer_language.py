"""Naming the language to answer in, where a model would otherwise fall into English."""

import asyncio
import re
from collections.abc import AsyncIterator, Sequence

from inglenook.common.catalogues import ENGLISH
from inglenook.common.languages import (
    by_language,
    english_name,
    language_of,
    likeliest_languages,
    names_another,
    odds_of_languages,
)
from inglenook.context.history import History
from inglenook.context.source import Context, ContextRequest
from inglenook.store.blocks import Block, BlockKind
from inglenook.store.records import Kind, Role

_QUESTIONS, _CHARACTERS = 6, 500
_LIKELY = 0.01  # enough for a short question to be in the language of those before it
_BREAK = re.compile(r"[\n:：\"“„«「]|(?<=[.?!])\s|(?<=[。？！])")


async def named(request: ContextRequest) -> AsyncIterator[Context]:
    """A file with no question comes with our own English one, which misleads any model."""
    question = request.question
    if question.content:
        is_needed = not request.work.helper.model.trust.keeps_language
    else:  # a recording is written out in its own language
        is_needed = not question.of_kind(Kind.RECORDING)
    if not is_needed or BlockKind.LANGUAGE in request.withheld:
        return
    asked = [m.content for m in request.history.messages if m.role is Role.USER and m.content]
    latest = request.store.messages.last_asked(_QUESTIONS + 1)
    earlier = [each for each in (*asked[::-1], *latest) if each != question.content]
    wishes = [request.system, request.history.summary, *asked, *_about_me(request)]
    if language := await asyncio.to_thread(to_name, question.content, earlier, wishes):
        yield Context(Block(BlockKind.LANGUAGE, f"(Answer in {english_name(language)}.)"))


def reminded(instruction: str, history: History) -> str:
    """A title or a summary is asked for in English too."""
    answers = [each for each in history.messages if each.role is Role.ASSISTANT]
    last = (block for answer in answers[-1:] for block in answer.blocks)
    return " ".join([instruction, *(b.text for b in last if b.kind is BlockKind.LANGUAGE)])


def to_name(question: str, earlier: Sequence[str], wishes: Sequence[str]) -> str:
    """The latest of `earlier` comes first. Nothing for English, or where there is any doubt."""
    before = "\n".join(each[:_CHARACTERS] for each in earlier[:_QUESTIONS])
    text = _ends(question) or before
    if not text or likeliest_languages(text) == {ENGLISH}:
        return ""
    language = language_of(text)
    if not language and (usual := language_of(before)):
        language = usual if odds_of_languages(text)[usual] > _LIKELY else ""
    # What is asked stands before or after what is pasted, which may be in any language.
    sentences = [each for each in _BREAK.split(_ends(question)) if any(map(str.isalpha, each))]
    ends = sentences[:1] + sentences[-1:]
    if language in ("", ENGLISH) or not all(_may_be(language, each) for each in ends):
        return ""
    return "" if any(names_another(_ends(each), language) for each in wishes) else language


def _may_be(language: str, sentence: str) -> bool:
    """The identifier takes some Russian for Bulgarian, and a few English words for anything."""
    by_words = likeliest_languages(sentence)
    is_unlisted = len(by_words) == 1 and language not in by_language("small_words")
    return (
        not (by_words == {ENGLISH} or is_unlisted) and language_of(sentence, language) == language
    )


def _ends(text: str) -> str:
    return text if len(text) <= 2 * _CHARACTERS else f"{text[:_CHARACTERS]}\n{text[-_CHARACTERS:]}"


def _about_me(request: ContextRequest) -> list[str]:
    earlier = (block for message in request.history.messages for block in message.blocks)
    kinds = (BlockKind.ABOUT_ME, BlockKind.MEMORIES)
    return [block.text for block in (*earlier, *request.gathered) if block.kind in kinds]

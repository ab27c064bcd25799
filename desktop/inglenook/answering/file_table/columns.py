"""A table's columns: proposed from the question, or typed by the user."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from inglenook.answering.model_calls import ModelCalls
from inglenook.answering.prompt.writer import PromptMessage
from inglenook.answering.setup import Setup
from inglenook.chats.titles import one_line
from inglenook.common.errors import InglenookError
from inglenook.common.languages import plain
from inglenook.common.translation import tr
from inglenook.intents.labels import Classify, Label
from inglenook.store.database import scrub
from inglenook.store.records import Role

MAX_COLUMNS, MAX_NAME = 20, 80
_MOST_OF_A_QUESTION, _SAMPLE, _FEW = 1000, 1500, 4
_FROM_REQUEST = (
    "I will make a table with one row for each file. Name the columns that this request asks "
    "for, in its own words, as JSON. Request: {}"
)
_FROM_SAMPLE = (
    "{}\n\nI have many documents like this one, and will list them in a table. "
    f'Name its {_FEW} most useful columns, as JSON: {{{{"columns": […]}}}}'
)
_EXAMPLES = {
    "Give me the sender and postage of each parcel, and the total": ["sender", "postage"],
    "How long is the trial period in each of these?": ["trial period"],
    "Komponist und Tonart von jedem Stück": ["Komponist", "Tonart"],
    "add these too": [],
}
_NAMES = {"type": "array", "items": {"type": "string", "maxLength": 40}, "maxItems": 12}
_SCHEMA = {"type": "object", "properties": {"columns": _NAMES}, "required": ["columns"]}


class Wanted(NamedTuple):
    name: str
    is_date: bool = False
    is_money: bool = False
    is_total: bool = False  # of a whole bill


def checked(names: Iterable[str]) -> list[str]:
    """Each once."""
    tidy = (" ".join(scrub(name).split()) for name in names)
    kept = list({name.casefold(): name for name in tidy if name}.values())
    if len(kept) > MAX_COLUMNS:
        raise InglenookError(tr("Choose up to {most} columns.", most=MAX_COLUMNS))
    if long := [name for name in kept if len(name) > MAX_NAME]:
        raise InglenookError(
            tr("Shorten “{long}” to {most} characters.", long=one_line(long[0]), most=MAX_NAME)
        )
    return kept


def typed_in(text: str) -> list[str]:
    return checked(re.split(r"[,;，、；\n]", text))


async def understood(classify: Classify, names: Sequence[str]) -> list[Wanted]:
    scores = await classify(names) if names else []
    return [
        Wanted(name, each.has(Label.DATE), each.has(Label.MONEY), each.has(Label.TOTAL))
        for name, each in zip(names, scores, strict=True)
    ]


async def asked_for(calls: ModelCalls, setup: Setup, classify: Classify) -> list[str]:
    """Empty if the question names none."""
    if not (question := setup.question.content[:_MOST_OF_A_QUESTION].strip()):
        return []
    shown = [
        PromptMessage(role, text)
        for request, names in _EXAMPLES.items()
        for role, text in (
            (Role.USER, _FROM_REQUEST.format(request)),
            (Role.ASSISTANT, json.dumps({"columns": names}, ensure_ascii=False)),
        )
    ]
    reply = await calls.fill_in(setup, (*shown,), _FROM_REQUEST.format(question), _SCHEMA, 150)
    copied = {plain(name) for names in _EXAMPLES.values() for name in names}
    names = [_spelt_as_in(question, name) for name in _names_in(reply)]
    names = [name for name in names if plain(name) in plain(question) or plain(name) not in copied]
    wanted = await understood(classify, checked(names))
    # In “the amount of each, and the total”, the total is the column's.
    totals = [each for each in wanted if each.is_total]
    return [each.name for each in wanted if each not in totals[1:]]


async def suited_to(calls: ModelCalls, setup: Setup, sample: str) -> list[str]:
    reply = await calls.fill_in(setup, (), _FROM_SAMPLE.format(sample[:_SAMPLE]), _SCHEMA, 150)
    return checked(_names_in(reply)[:_FEW])


def _names_in(reply: object) -> list[str]:
    names = reply.get("columns") if isinstance(reply, dict) else reply
    listed = names[:MAX_COLUMNS] if isinstance(names, list) else []
    return [re.sub(r"[_,;]", " ", name)[:MAX_NAME] for name in listed if isinstance(name, str)]


def _spelt_as_in(question: str, name: str) -> str:
    return next((word for word in re.findall(r"\w+", question) if plain(word) == plain(name)), name)
